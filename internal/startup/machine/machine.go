// Package machine assembles a VM from its options, and runs a program on it. These are the second and third
// steps of start-up, which the command, the embedding API and the laboratory share.
//
// [New] makes a [Machine] that has run nothing. [Machine.Run] does what a command line asks. Or else
// [Machine.Start] boots the class library on the main thread and hands that thread to a function, and
// [Machine.Wait] tells why the VM halted. [Machine.Close] returns its memory.
package machine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tosvm/tosvm/engine/strategy"
	"github.com/tosvm/tosvm/internal/loading/jdk"
	"github.com/tosvm/tosvm/internal/runtime/bootstrap"
	"github.com/tosvm/tosvm/internal/runtime/exceptions"
	"github.com/tosvm/tosvm/internal/runtime/instrument"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/threads"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/runtime/xlog"
	"github.com/tosvm/tosvm/internal/serviceability/diagnostics"
	"github.com/tosvm/tosvm/internal/startup/container"
	"github.com/tosvm/tosvm/internal/startup/options"
	"github.com/tosvm/tosvm/internal/startup/tiers"
	"github.com/tosvm/tosvm/natives/classlib"
)

// Config describes a machine. Its zero value is a VM with java's defaults, and no input or output.
type Config struct {
	// Host has the options, and all else that the natives see.
	classlib.Host
	// JavaHome stands for JAVA_HOME, if it is set.
	JavaHome string
	// Executable is this program, if the launchers of a home can run it. Without one, java.home is the folder
	// through which the JDK was found.
	Executable string
	// Linker is jni.Linker, if the VM may load libraries.
	Linker classlib.Linker
	// Strategies are engines that the spec may name.
	Strategies []strategy.Strategy
	Probe      tiers.Probe
}

// ForCommand returns the configuration that a command line asks for, without input or output.
func ForCommand(c *options.Command) Config {
	config := Config{Host: classlib.Host{VM: c.VM, FromCommandLine: true}}
	config.Properties = slices.Concat([]options.Property{
		{Key: "java.class.path", Value: c.ClassPath},
		{Key: "sun.java.launcher", Value: "SUN_STANDARD"},
	}, c.Properties)
	return config
}

// Machine is a VM with its natives and its tiers.
type Machine struct {
	VM    *vm.VM
	Host  *classlib.Host
	Tiers *tiers.Tiers

	natives     io.Closer
	agents      []instrument.Jar
	stopping    sync.Once
	loadingMain atomic.Bool
	// reportedOutOfMemory is read and written only at a safepoint.
	reportedOutOfMemory bool
}

// Supported reports whether the VM runs on the class library of a feature release.
func Supported(feature int) bool {
	return java.OldestRelease <= feature && feature <= java.NewestRelease
}

// FindJDK returns the JDK in a folder, or with "" the one that the environment leads to.
func FindJDK(home string) (jdk.JDK, error) {
	return jdk.Find(Supported, func(name string) string {
		if name == "JAVA_HOME" && home != "" {
			return home
		}
		return os.Getenv(name)
	})
}

// New makes a machine: it finds the JDK, sizes the VM, and makes the log, the natives, the runtime and the tiers.
// Nothing runs before [Machine.Start].
func New(config Config) (*Machine, error) {
	spec, err := tiers.Parse(config.Engine, config.Strategies...)
	if err != nil {
		return nil, err
	}
	library, err := FindJDK(config.JavaHome)
	if err != nil {
		return nil, err
	}
	config.settleChildren(library, spec)
	h := &config.Host
	h.Engine = spec.String()
	connectStreams(h)
	settleSizes(h)
	log, err := h.Log.Open(h.Stdout, h.Stderr)
	if err != nil {
		return nil, err
	}
	natives := classlib.New(h)
	if config.Linker != nil {
		natives = config.Linker.Extend(natives)
	}
	m := &Machine{Host: h, natives: natives}
	m.VM, err = bootstrap.NewVM(vm.Config{
		JDK: library, Natives: natives, Log: log, Stderr: h.Stderr,
		MaxHeap: uintptr(h.MaxHeap), StackSize: int(h.StackSize), Preview: h.Preview, GCStress: h.GCStress,
		Policy: h.Policy(), OnOutOfMemory: m.outOfMemory,
	})
	if err != nil {
		return nil, errors.Join(err, natives.Close(), log.Close())
	}
	if err := m.prepareAgents(); err != nil {
		return nil, errors.Join(err, m.VM.Close(0), natives.Close(), log.Close())
	}
	m.VM.Heap.Expect(uintptr(h.InitialHeap))
	m.VM.Heap.UseProcessors(collectors(h))
	m.Tiers, err = spec.Install(m.VM, config.Probe)
	if err != nil {
		return nil, errors.Join(err, m.VM.Close(0), natives.Close(), log.Close())
	}
	h.Diagnostics = diagnostics.New(m.VM, diagnostics.Config{
		Options: &h.VM, Console: h.Console(), OwnsProcess: h.OwnsProcess, Operations: m.attachOperations(),
	})
	m.announce()
	return m, nil
}

// settleSizes works out whatever the options leave open, from the limits of the machine and its container.
func settleSizes(h *classlib.Host) {
	h.Resources = container.Host()
	if h.Flags.On("UseContainerSupport") {
		h.Resources = h.Resources.Within(container.Own())
	}
	if count := h.Flags.Int("ActiveProcessorCount"); count > 0 {
		h.Resources.Processors = int(min(count, math.MaxInt32))
	}
	h.InitialHeap, h.MaxHeap = h.HeapSizes(h.Resources.Memory)
	h.StackSize = cmp.Or(h.StackSize, vm.DefaultStackSize)
}

// collectors returns how many threads may work on a collection.
func collectors(h *classlib.Host) int {
	if given := h.Flags.Int("ParallelGCThreads"); given > 0 {
		return int(given)
	}
	return min(h.Resources.Processors, container.Host().Processors)
}

// announce says what there is to say about a VM before it starts.
func (m *Machine) announce() {
	h, library, log := m.Host, m.VM.JDK, m.VM.Log
	if !java.Tested(library.Feature) {
		fmt.Fprintf(h.Stderr, "tosvm: warning: Java %s in %s is untested; 17, 21 and 25 are tested\n",
			library.Version, library.Home)
	}
	if reports := h.FlagReports(); reports != "" {
		fmt.Fprint(h.Console(), reports)
	}
	log.Info(xlog.GC, "Using tosvm")
	log.Info(xlog.GCInit, "Version: %s", library.Version)
	log.Info(xlog.GCInit, "CPUs: %d total, %d available", container.Host().Processors, h.Resources.Processors)
	log.Info(xlog.GCInit, "Memory: %dM", h.Resources.Memory>>20)
	log.Info(xlog.GCInit, "Heap Initial Capacity: %dM", h.InitialHeap>>20)
	log.Info(xlog.GCInit, "Heap Max Capacity: %dM", h.MaxHeap>>20)
}

// BootError is why the class library did not start.
type BootError struct{ Cause error }

func (e BootError) Error() string { return "the class library did not start: " + e.Cause.Error() }
func (e BootError) Unwrap() error { return e.Cause }

// Start boots the class library on a new OS thread, and runs main there. It does not wait.
// Main must end the thread, with [Machine.Finish] or [threads.End]. If the boot fails, the VM halts.
func (m *Machine) Start(main func(*vm.Thread)) {
	t, err := bootstrap.NewMainThread(m.VM)
	if err != nil {
		_ = m.VM.Halt(BootError{err})
		return
	}
	go threads.Run(t, func() {
		if err := m.boot(t); err != nil {
			_ = m.VM.Halt(err)
			t.Discard()
			return
		}
		main(t)
	})
	m.Host.Diagnostics.Prepare()
}

func (m *Machine) boot(t *vm.Thread) error {
	if err := bootstrap.StartLibrary(t); err != nil {
		return BootError{err}
	}
	if err := m.startAgents(t); err != nil {
		return err
	}
	if err := m.Host.Diagnostics.Start(t); err != nil {
		return fmt.Errorf("the management agent did not start: %w", exceptions.Detach(t, err))
	}
	return nil
}

// Wait returns why the VM halted, once it has: a [vm.ExitStatus], a [*vm.Fault], a [*HeapCrash],
// a [BootError], or what was given to [vm.VM.Halt].
func (m *Machine) Wait() error {
	<-m.VM.Halted()
	return m.VM.Exit()
}

// CloseLog writes the last lines of the log, and reports whether all reached their files.
func (m *Machine) CloseLog() error {
	// After a fault, the heap's lock may never be released.
	if _, clean := errors.AsType[vm.ExitStatus](m.VM.Exit()); clean && m.VM.Log.Enabled(xlog.GCExit) {
		used, committed := m.VM.Heap.Usage()
		m.VM.Log.Info(xlog.GCExit, "Heap")
		m.VM.Log.Info(xlog.GCExit, " total %dK, used %dK", committed>>10, used>>10)
	}
	return m.VM.Log.Close()
}

// Close halts the VM, waits a while for its threads to end, and returns its memory and files.
// After [vm.ErrThreadsRemain] it may be called again.
func (m *Machine) Close(patience time.Duration) error {
	m.stopping.Do(m.Tiers.Stop)
	m.Host.Diagnostics.Close()
	incomplete := m.CloseLog()
	if err := m.VM.Close(patience); err != nil {
		return errors.Join(err, incomplete)
	}
	return errors.Join(m.Tiers.Close(), m.natives.Close(), incomplete)
}
