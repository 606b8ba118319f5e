package vm

import (
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/bootpath"
	"github.com/tosvm/tosvm/internal/loading/jdk"
	"github.com/tosvm/tosvm/internal/loading/jimage"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/locks"
	"github.com/tosvm/tosvm/internal/runtime/xlog"
)

// Config is what a VM is made from.
type Config struct {
	JDK       jdk.JDK
	MaxHeap   uintptr
	StackSize int  // of a thread that names none, in bytes as -Xss counts them
	Preview   bool // accept class files that use preview features
	// GCStress, if positive, is the number of allocations between checked
	// collections, once gc.StartStress has been called.
	GCStress int
	Natives  Natives
	Stderr   io.Writer // for what the VM itself has to say
	// Started, if set, runs first on each OS thread that a Java thread starts.
	Started func(*Thread)
	Policy
	Log *xlog.Log
	// OnOutOfMemory, if set, runs on a thread that finds the heap or the metaspace full.
	// An error that it returns takes the place of the OutOfMemoryError.
	OnOutOfMemory func(t *Thread, message string) error
}

// Policy holds the options that change what the runtime does.
type Policy struct {
	// MaxMetaspace bounds the estimated size of the classes outside the boot loader, in bytes.
	MaxMetaspace int64
	// MaxTraceDepth bounds the frames that a throwable records.
	MaxTraceDepth int
	// SoftReferenceLife is how long an unused soft reference lasts, in milliseconds for each free MiB of the heap.
	SoftReferenceLife int64
	Finalization      bool
	ClassUnloading    bool
}

// Unlimited is a MaxMetaspace or a MaxTraceDepth that is never reached.
const Unlimited = 1<<63 - 1

// VM is one Java virtual machine.
type VM struct {
	Config
	classes.Registry
	Image *jimage.Image
	// BootPath is where the boot loader looks outside the image.
	BootPath bootpath.Path
	Created  time.Time

	// The engines and the tools set these before the VM starts.
	Engine    Engine
	Optimizer Optimizer
	Relinker  Relinker
	Agents    Agents
	Watch     Watch
	// Unloaded, if set, is told the methods of the classes that a collection has
	// found dead, at its safepoint. None of them can run again.
	Unloaded func(dead []*classes.Method)
	// ForeignRoots, if set, is asked before collections. It is set at a safepoint.
	ForeignRoots ForeignRoots

	// Package slowpath sets these.
	EnterSlowly Label // where a call goes when [Thread.NeedsPoll] its new frame
	Faults      Faults

	// Package bootstrap sets these.
	MainGroup   java.Object
	OutOfMemory java.Object // thrown when not even an error can be allocated

	Monitors        locks.Table   // for package monitors
	Strings         StringTable   // for package alloc
	Collector       Collector     // for package gc
	Initializations atomic.Uint32 // for package loaders: those logged
	Niceness        int           // for package threads: that of a thread of normal priority

	// Redefinitions counts those that have replaced a method in use. It changes at a safepoint.
	Redefinitions uint64

	// These are for java.lang.management.
	TimesStatuses    atomic.Bool  // makes each thread keep its [StatusTimes]
	CompileTime      atomic.Int64 // the nanoseconds that the compilers have taken
	AllocatedByEnded atomic.Int64 // the bytes that the threads which have ended allocated

	world   world
	halting halting
}

// Collector is what package gc keeps between collections.
type Collector struct {
	YoungCause, FullCause string // of the last collection of each kind, set at its safepoint
	Stressing             atomic.Bool
	StressRounds          int
	ReferencesPending     chan struct{} // signalled when references wait to be enqueued
}

// New makes a VM that has loaded nothing yet, and whose labels lead nowhere.
func New(config Config) (*VM, error) {
	image, err := jimage.Open(config.JDK.Modules())
	if err != nil {
		return nil, err
	}
	h, err := heap.New(config.MaxHeap)
	if err != nil {
		_ = image.Close() // the heap's error is the one to report
		return nil, err
	}
	h.Reference.Pending, err = h.NewRoot(0)
	if err != nil {
		return nil, err
	}
	vm := &VM{
		Config:    config,
		Image:     image,
		Created:   time.Now(),
		Monitors:  locks.Table{Heap: h.Memory},
		Strings:   StringTable{heap: h, roots: make(map[string]heap.Root, 4096)},
		Collector: Collector{ReferencesPending: make(chan struct{}, 1)},
		Niceness:  processNiceness(),
		halting:   halting{signal: make(chan struct{})},
	}
	vm.Finalizes = config.Finalization
	vm.SetUp(h, java.ReleaseOf(config.JDK.Feature))
	vm.world.changed.L = &vm.world.mu
	return vm, nil
}

// processNiceness returns the niceness that a thread of normal priority has.
func processNiceness() int {
	const bias = 20 // the system call answers 20 for a niceness of 0, and less for a nicer process
	raw, err := unix.Getpriority(unix.PRIO_PROCESS, 0)
	if err != nil {
		return 0
	}
	return bias - raw
}

// MaxMajor returns the version of the class files of the JDK's own release.
func (vm *VM) MaxMajor() uint16 { return uint16(44 + vm.JDK.Feature) }

// Exhausted returns the OutOfMemoryError for a full heap or metaspace, unless the options end the VM instead.
func Exhausted(t *Thread, message string) error {
	if report := t.VM.OnOutOfMemory; report != nil {
		if err := report(t, message); err != nil {
			return err
		}
	}
	return &java.Exception{Class: java.OutOfMemoryError, Message: message}
}
