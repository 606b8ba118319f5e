// Package jit is the threaded engine with two compilers above it, which make amd64 code of its hot methods.
//
// None of its names is promised to other modules: they choose it as the engine "jit" or "opt" of package engine.
//
// Calls and back edges lower a counter for each method. When that overflows, the method is queued (queue.go) and
// compiled (compile.go), and its entries are switched over. A frame that is in a loop follows at its next back edge.
// Interpreted and baseline frames have one layout, so this on-stack replacement is a jump. Compiled code calls
// compiled code directly. run.go enters machine code and deals with its exits, and runtime.go serves its calls of the
// runtime. Instructions that were not linked when the code was made are left to the runtime, until that has cost
// about as much as compiling again. Code is freed with its class.
//
// With an optimizing tier, baseline code also fills in a profile, and a method that stays hot is optimized
// (optimize.go). That code speculates, and its frames have a layout of their own. When a speculation fails,
// deoptimize.go turns the frame into plain ones: those of the interpreter's layout.
//
// The work is done in the packages under jit/internal:
//
//	baseline  the one-pass compiler
//	profile   counters, type profiles and the record of uncommon traps
//	ssa       the optimizing compiler's graph
//	build     bytecode to graph, with inlining, speculation and intrinsics
//	passes    graph to better graph
//	escape    escape analysis, whole and partial
//	loops     counted loops, and copies of loops
//	vector    the vectorizer, whose kernels package avx encodes
//	emit      the back end, which has a Machine select and encode instructions
//	lir       the machine-level form
//	regalloc  the register allocator and its checker
//	x64       the Machine for amd64
//	routines  the machine code behind intrinsics
//	masm      the sequences that both compilers emit
//	abi       the conventions and stubs that machine code and Go share
//	amd64     the assembler, and the memory for code
package jit

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/interpreters/threaded"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/unwind"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/baseline"
	"github.com/tosvm/tosvm/jit/internal/templates"
	"github.com/tosvm/tosvm/tos"
)

// MaxRegisters is the most values of the operand stack that machine registers hold.
const MaxRegisters = templates.MaxRegisters

const (
	defaultThreshold = 300
	codeLimit        = 512 << 20
)

// Options are the factors of the engine.
type Options struct {
	// Registers is the number of the operand stack's values that machine registers hold.
	Registers int
	// Threshold is the number of calls and back edges after which a method is
	// compiled, by the thread that runs it. If it is negative, the engine
	// chooses one, and compiles in the background.
	Threshold int
	// Strict halts the VM if a method is declined for any reason but a documented limit.
	Strict bool
	// Optimize, if set, adds the optimizing tier. A Threshold is then that tier's, and the baseline compiler's is 0.
	Optimize *Optimization
	// Fallback runs the methods that the threaded engine declines.
	Fallback vm.Engine
}

// Engine is the engine of one VM.
type Engine struct {
	// Placed, if set before the VM starts, hears of each piece of machine code.
	Placed func(m *classes.Method, optimized bool, address uintptr, size int)

	runner
	options  Options
	machine  *vm.VM
	threaded *threaded.Engine
	queues   queues

	setUpOnce func() error
	compiling sync.Mutex // guards compiler
	compiler  *baseline.Compiler
	optimizer
}

// New returns an engine, or says why this system cannot run one.
func New(machine *vm.VM, options Options) (*Engine, error) {
	e := &Engine{options: options, machine: machine}
	if err := e.open(machine); err != nil {
		return nil, err
	}
	e.threaded = threaded.New(threaded.Options{
		Registers: 1, Supers: threaded.AllSupers, Fallback: options.Fallback, Above: e,
	})
	e.setUpOnce = sync.OnceValue(e.setUp)
	e.afterCall.Set(e.resumeAfterCall)
	e.landingPad.Set(e.enterLandingPad)
	e.dependents = map[*classes.Method][]*optimized{}
	e.callers = map[*classes.Method][]directCall{}
	machine.Optimizer = e
	machine.Unloaded = e.unloaded
	return e, nil
}

// method is the engine's record of a method.
type method struct {
	*classes.Method
	engine    *Engine
	counter   uint32 // the count's offset in the heap
	newest    atomic.Pointer[version]
	requested atomic.Bool  // a compilation has been asked for and has not ended
	misses    atomic.Int64 // instructions that the newest code has had to perform
	declined  atomic.Pointer[string]
	optimizations
}

// version is a method's code, and the code before it, in which frames may still run.
type version struct {
	*abi.Unit
	older   *version
	enter   vm.Op
	entries []vm.Label // one for each of Entries
}

func recordOf(m *classes.Method) *method { return classes.Record[method](m, classes.CompiledTier) }

// Status reports whether a method has machine code, or else why it was declined, if it was.
func Status(m *classes.Method) (compiled bool, declined string) {
	if !m.Used() || recordOf(m) == nil {
		return false, ""
	}
	if reason := recordOf(m).declined.Load(); reason != nil {
		declined = *reason
	}
	return recordOf(m).newest.Load() != nil, declined
}

// Optimized is Status for the optimizing tier.
func Optimized(m *classes.Method) (optimized bool, declined string) {
	if !m.Used() || recordOf(m) == nil {
		return false, ""
	}
	if reason := recordOf(m).bailout.Load(); reason != nil {
		declined = *reason
	}
	return len(recordOf(m).allVersions()) > 0, declined
}

// Enter implements [vm.Engine].
func (e *Engine) Enter(m *classes.Method) vm.Op {
	if threaded.Declines(m) != "" {
		return e.threaded.Enter(m)
	}
	record, err := e.ensureRecord(m)
	if err != nil {
		return func(fp frames.Frame, _ vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
			return unwind.Raise(t, fp.Caller(), err)
		}
	}
	first := e.threaded.LabelAt(m, tos.Point{Arrival: tos.Calling})
	return func(fp frames.Frame, cache vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
		if t.Heap.CountDown(record.counter) && record.counterOverflow() != nil {
			e.installing.Lock()
			defer e.installing.Unlock()
			record.publish() // another thread's first call may have undone this
			return fp, cache, vm.EntryLabel(m)
		}
		return first.Op()(fp, cache, t)
	}
}

// ensureRecord returns the record of a method, which the threaded engine needs in order to run it.
func (e *Engine) ensureRecord(m *classes.Method) (*method, error) {
	if record := recordOf(m); record != nil {
		return record, nil
	}
	counter, err := m.Class.NewMetadata(4)
	if err != nil {
		return nil, err
	}
	fresh := &method{Method: m, engine: e, counter: uint32(counter)}
	if e.options.Threshold < 0 {
		fresh.setCount(defaultThreshold)
	} else if e.options.Optimize == nil {
		fresh.setCount(e.options.Threshold)
	}
	return classes.KeepRecord(m, classes.CompiledTier, fresh), nil
}

func (m *method) count() *uint32 { return m.engine.machine.Heap.Field32(0, uintptr(m.counter)) }
func (m *method) setCount(n int) { *m.count() = uint32(n) }

// counterOverflow is for a method whose count has run out. It returns the method's code, if there is any by now.
func (m *method) counterOverflow() *version {
	switch {
	case m.newest.Load() != nil:
		m.setCount(0)
	case m.declined.Load() != nil:
		m.setCount(math.MaxInt32)
	default:
		m.setCount(defaultThreshold)
		m.engine.request(m)
	}
	return m.newest.Load()
}

// Counter implements [threaded.Compiler].
func (e *Engine) Counter(m *classes.Method) uint32 { return recordOf(m).counter }

// Hot implements [threaded.Compiler].
func (e *Engine) Hot(_ *vm.Thread, fp frames.Frame, at tos.Point) *vm.Label {
	m := recordOf(classes.MethodOf(fp))
	if int32(*m.count()) >= 0 {
		return nil
	}
	return e.toBaseline(m.counterOverflow(), fp, int(at.PC))
}

// toBaseline returns where a frame of either tier goes on in some code, or nil if it cannot.
func (e *Engine) toBaseline(v *version, fp frames.Frame, pc int) *vm.Label {
	if v == nil {
		return nil
	}
	i, found := abi.Find(v.Entries, pc)
	if !found {
		return nil
	}
	if !fp.Compiled() {
		*fp.ReturnAddress() = uint64(e.stubs.Return)
	}
	fp.SetPC(uint32(frames.CompiledPC(pc)))
	return &v.entries[i]
}

// toInterpreter readies a frame of either tier for the threaded engine.
func (e *Engine) toInterpreter(fp frames.Frame) {
	if fp.Compiled() && *fp.ReturnAddress() != uint64(e.stubs.Return) {
		vm.SetResume(fp, &e.afterCall)
	}
	fp.SetPC(uint32(fp.PC()))
}

// Resume implements [vm.Engine].
func (e *Engine) Resume(fp frames.Frame, pc, depth int) *vm.Label {
	if m := recordOf(classes.MethodOf(fp)); m != nil {
		if label := e.toBaseline(m.newest.Load(), fp, pc); label != nil {
			return label
		}
	}
	e.toInterpreter(fp)
	return e.threaded.Resume(fp, pc, depth)
}
