// Package threaded runs methods that are decoded into closures.
//
// A method is decoded one trace at a time, when control first reaches a label.
// Package tos plans the trace, fuse.go groups its steps into superinstructions,
// and decode.go builds a closure for each, from the last to the first. A closure
// ends by calling its successor, with the frame and the cached values in Go's
// argument registers. Taken branches, calls, returns and faults go back to the
// driver loop with a label, so Java calls never nest in Go.
//
// A trace ends at an instruction that is not linked yet. Once that has run, the
// trace is decoded again, and its label is switched over while threads pass through.
package threaded

import (
	"sync"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/tos"
)

// Options are the factors of the engine.
type Options struct {
	// Registers is the number of cached values: 0, 1 or 2.
	Registers int
	// Pushed gives every load, store and constant a step of its own, where it would be folded into another.
	Pushed bool
	// Supers is how many of the list's superinstructions are used, from the best on. [AllSupers] is all.
	Supers int
	// Looped makes every closure return to the driver loop.
	Looped bool
	// Fallback runs the methods that this engine declines.
	Fallback vm.Engine
	// Above, if set, hears of hot loops, for on-stack replacement.
	Above Compiler
	// Observe, if set, sees every step that runs.
	Observe Observer

	chosen map[string]bool // see Choosing
}

// AllSupers is the count that takes a whole list, as any negative one does.
const AllSupers = -1

// Choosing returns options that use those of the built-in superinstructions that a list names, and no others.
// Closures are compiled in, so a sequence that has none is left as its steps.
func (o Options) Choosing(list []tos.Sequence) Options {
	o.Supers = AllSupers
	o.chosen = make(map[string]bool, len(list))
	for _, sequence := range list {
		o.chosen[sequence.String()] = true
	}
	return o
}

// Compiler is a tier above this one. It owns the methods' entries.
type Compiler interface {
	// Counter returns the offset in the heap of a count that each back edge lowers.
	Counter(m *classes.Method) uint32
	// Hot is told of a frame at a safepoint whose count has run out. It returns where to go on, or nil.
	Hot(t *vm.Thread, fp frames.Frame, at tos.Point) *vm.Label
}

// Engine is the threaded engine of one VM.
type Engine struct {
	options  Options
	decoders sync.Pool
}

// New returns an engine.
func New(options Options) *Engine {
	e := &Engine{options: options}
	e.decoders.New = func() any { return newDecoder(e) }
	return e
}

// Declines returns why a method is left to the fallback, or nothing.
func Declines(m *classes.Method) string {
	if m.Body().Subroutines {
		return "it uses jsr"
	}
	return ""
}

// Runs reports whether the engine has been given a method.
func Runs(m *classes.Method) bool {
	return m.Used() && classes.Record[method](m, classes.ThreadedTier) != nil
}

// method holds the traces of a method, and so keeps alive the labels in its callees' frames.
type method struct {
	*classes.Method
	engine *Engine
	mu     sync.Mutex
	traces map[tos.Point]*trace
}

// trace is the code at a point.
type trace struct {
	own    vm.Label
	label  *vm.Label // own, or the method's entry
	method *method
	from   tos.Point
}

func (e *Engine) methodFor(m *classes.Method) *method {
	if record := classes.Record[method](m, classes.ThreadedTier); record != nil {
		return record
	}
	return classes.KeepRecord(m, classes.ThreadedTier, &method{Method: m, engine: e, traces: map[tos.Point]*trace{}})
}

// Enter implements [vm.Engine].
func (e *Engine) Enter(m *classes.Method) vm.Op {
	if Declines(m) != "" {
		return e.options.Fallback.Enter(m)
	}
	entry := &trace{label: vm.EntryLabel(m), method: e.methodFor(m), from: tos.Point{Arrival: tos.Calling}}
	return entry.decodeAndRun
}

// Resume implements [vm.Engine]. It polls first, since handlers alone can make a loop.
func (e *Engine) Resume(fp frames.Frame, pc, depth int) *vm.Label {
	m := classes.MethodOf(fp)
	if Declines(m) != "" {
		return e.options.Fallback.Resume(fp, pc, depth)
	}
	return e.LabelAt(m, tos.Point{PC: uint16(pc), Depth: uint16(depth), Arrival: tos.BackEdge})
}

// LabelAt returns the code at a point of a method that is not declined.
func (e *Engine) LabelAt(m *classes.Method, at tos.Point) *vm.Label {
	return e.methodFor(m).labelAt(at)
}

func (m *method) labelAt(at tos.Point) *vm.Label {
	m.mu.Lock()
	defer m.mu.Unlock()
	known := m.traces[at]
	if known == nil {
		known = &trace{method: m, from: at}
		known.label = &known.own
		known.forget()
		m.traces[at] = known
	}
	return known.label
}

// Relink has all the traces of a method decoded again, at a safepoint.
func (e *Engine) Relink(m *classes.Method) {
	if !Runs(m) {
		return
	}
	record := e.methodFor(m)
	record.mu.Lock()
	defer record.mu.Unlock()
	for _, x := range record.traces {
		x.forget()
	}
	if e.options.Above == nil && !m.Obsolete() {
		vm.EntryLabel(m).Set(e.Enter(m))
	}
}

// forget makes the trace be decoded when it is next reached. An obsolete method's entry is no longer its own.
func (x *trace) forget() {
	if x.label == &x.own || !x.method.Obsolete() {
		x.label.Set(x.decodeAndRun)
	}
}

func (x *trace) decodeAndRun(fp frames.Frame, cache vm.Cache, _ *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
	pool := &x.method.engine.decoders
	d := pool.Get().(*decoder)
	x.label.Set(d.decode(x))
	pool.Put(d)
	return fp, cache, x.label
}
