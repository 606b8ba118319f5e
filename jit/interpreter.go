package jit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/interpreters/threaded"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/runtime/unwind"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/handlers"
	"github.com/tosvm/tosvm/jit/internal/masm"
	"github.com/tosvm/tosvm/jit/internal/stream"
	"github.com/tosvm/tosvm/tos"
)

// Dispatch is how an [Interpreter] gets from one handler to the next.
type Dispatch = handlers.Dispatch

// The dispatch techniques.
const (
	Token      = handlers.Token
	Direct     = handlers.Direct
	Subroutine = handlers.Subroutine
	Copy       = handlers.Copy
)

// InterpreterOptions are the factors of an [Interpreter].
type InterpreterOptions struct {
	Dispatch Dispatch
	// Registers is the number of cached values, and Policy how they are kept.
	Registers int
	Policy    tos.Policy
	// Pushed gives every load, store and constant a step of its own.
	Pushed bool
	// SharedJump and Replicas say how many indirect jumps there are: one, one in each handler, or one in each copy.
	SharedJump bool
	Replicas   int
	Supers     []tos.Sequence
}

// Interpreter is an interpreter in machine code, whose handlers come from the baseline compiler's templates.
//
// A method is translated at its first call. An instruction that is not linked by then is left to the runtime,
// until that has cost about as much as translating again. A frame that meets such an instruction in an old
// translation goes on in the newest.
type Interpreter struct {
	runner
	machine  *vm.VM
	fallback vm.Engine
	observer Observer

	translating sync.Mutex
	translator  *stream.Translator
}

// NewInterpreter returns an interpreter, or says why this system cannot run one. The fallback runs methods with jsr.
func NewInterpreter(
	machine *vm.VM, options InterpreterOptions, fallback vm.Engine, observer Observer,
) (*Interpreter, error) {
	e := &Interpreter{machine: machine, fallback: fallback, observer: observer}
	if err := e.open(machine); err != nil {
		return nil, err
	}
	if err := e.setUp(options); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	e.afterCall.Set(e.resumeAfterCall)
	machine.Unloaded = e.unloaded
	return e, nil
}

func (e *Interpreter) setUp(o InterpreterOptions) (err error) {
	assembler := amd64.NewAssembler()
	e.stubs, err = abi.NewStubs(assembler, e.memory, toGoAddress())
	if err != nil {
		return err
	}
	options := stream.Options{Policy: o.Policy, Registers: o.Registers, Pushed: o.Pushed, Supers: o.Supers}
	options.Options = handlers.Options{
		Dispatch: o.Dispatch, SharedJump: o.SharedJump, Replicas: o.Replicas,
		Counts: e.observer.Translated != nil, Traces: e.observer.Jumped != nil,
	}
	e.translator, err = stream.New(masm.New(assembler, e.stubs, e.machine), e.memory, e.machine.Heap, options)
	return err
}

// interpreted is the interpreter's record of a method.
type interpreted struct {
	*classes.Method
	engine *Interpreter
	newest atomic.Pointer[translation]
	misses atomic.Int64 // instructions that the newest translation has left to the runtime
	// declined is set in place of a translation.
	declined error
}

// translation is a method's instructions, and those before them, in which frames may still run.
type translation struct {
	*stream.Code
	older *translation
	start handlers.Entry
	// entrances are by pc, and fragments the code of those that lie within a block.
	entrances sync.Map
	fragments atomic.Pointer[translation]
}

// entrance is where a frame in plain form enters a translation.
type entrance struct {
	vm.Label
	handlers.Entry
}

func interpretedOf(m *classes.Method) *interpreted {
	return classes.Record[interpreted](m, classes.MachineInterpreterTier)
}

// Interprets reports whether an [Interpreter] runs a method, or else why it declined it, if it did.
func Interprets(m *classes.Method) (runs bool, declined string) {
	if !m.Used() || interpretedOf(m) == nil {
		return false, ""
	}
	if reason := interpretedOf(m).declined; reason != nil {
		return false, reason.Error()
	}
	return true, ""
}

// Enter implements [vm.Engine].
func (e *Interpreter) Enter(m *classes.Method) vm.Op {
	record, err := e.ensureRecord(m)
	switch {
	case err != nil:
		return func(fp frames.Frame, _ vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
			vm.EntryLabel(m).Set((*vm.Label)(&e.machine.FirstEntry).Op()) // there may be memory next time
			return unwind.Raise(t, fp.Caller(), err)
		}
	case record.declined != nil:
		return e.fallback.Enter(m)
	}
	return func(fp frames.Frame, _ vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
		t.MachineEntry = uintptr(amd64.AddressOf(&record.newest.Load().start))
		return e.run(t, e.stubs.Enter, fp, uint64(e.translator.Handlers.Resume))
	}
}

func (e *Interpreter) ensureRecord(m *classes.Method) (*interpreted, error) {
	e.translating.Lock()
	defer e.translating.Unlock()
	if record := interpretedOf(m); record != nil {
		return record, nil
	}
	record := &interpreted{Method: m, engine: e}
	if reason := threaded.Declines(m); reason != "" {
		record.declined = errors.New(reason)
		return classes.KeepRecord(m, classes.MachineInterpreterTier, record), nil
	}
	err := record.translate()
	if errors.Is(err, amd64.ErrFull) || errors.Is(err, handlers.ErrOpcodes) {
		record.declined = err
	} else if err != nil {
		return nil, err
	}
	classes.KeepRecord(m, classes.MachineInterpreterTier, record)
	if record.declined == nil {
		m.MachineEntry.Store(e.translator.Handlers.MethodEntry)
	}
	return record, nil
}

// translate gives the method a new translation. The caller holds translating.
func (m *interpreted) translate() error {
	code, err := m.engine.translator.Translate(m.Method)
	if err != nil {
		return err
	}
	m.resolveCatches(code)
	m.engine.report(m.Method)
	m.misses.Store(0)
	m.newest.Store(&translation{Code: code, older: m.newest.Load(), start: m.engine.entryAt(code.Start, 0)})
	m.Stream.Store(uint32(code.Start))
	return nil
}

// resolveCatches keeps the search for handlers in machine code, unless a tool is to see each frame of it.
func (m *interpreted) resolveCatches(code *stream.Code) {
	if m.engine.machine.Watch.Unwind == nil {
		code.ResolveCatches(m.Method)
	}
}

func (e *Interpreter) entryAt(offset uintptr, depth uint16) handlers.Entry {
	return handlers.Entry{
		Code:        e.translator.Handlers.Start,
		Instruction: e.machine.Heap.Base() + offset,
		Top:         int64(frames.Operand(int(depth))),
	}
}

// resume enters machine code, with the result of a call if one has just returned.
func (e *Interpreter) resume(
	t *vm.Thread, at *handlers.Entry, fp frames.Frame, result uint64,
) (frames.Frame, vm.Cache, *vm.Label) {
	t.MachineEntry = uintptr(amd64.AddressOf(at))
	return e.run(t, e.translator.Handlers.Resume, fp, result)
}

// resumeAfterCall goes on in the newest code that makes the call at a frame's pc. Any translation will do.
func (e *Interpreter) resumeAfterCall(
	fp frames.Frame, cache vm.Cache, t *vm.Thread,
) (frames.Frame, vm.Cache, *vm.Label) {
	for whole := interpretedOf(classes.MethodOf(fp)).newest.Load(); whole != nil; whole = whole.older {
		for code := range whole.withFragments {
			i, found := slices.BinarySearchFunc(code.Calls, fp.PC(), func(c stream.Call, pc int) int {
				return cmp.Compare(int(c.PC), pc)
			})
			if found {
				return e.resume(t, &code.Calls[i].Entry, fp, cache.Top)
			}
		}
	}
	panic(fmt.Sprint("no translation has a call at pc ", fp.PC()))
}

// withFragments yields a translation's code, and that of its fragments.
func (whole *translation) withFragments(yield func(*stream.Code) bool) {
	goesOn := yield(whole.Code)
	for f := whole.fragments.Load(); goesOn && f != nil; f = f.older {
		goesOn = yield(f.Code)
	}
}

// Resume implements [vm.Engine].
func (e *Interpreter) Resume(fp frames.Frame, pc, depth int) *vm.Label {
	m := interpretedOf(classes.MethodOf(fp))
	if m.declined != nil {
		return e.fallback.Resume(fp, pc, depth)
	}
	label, err := m.entranceAt(tos.Point{PC: uint16(pc), Depth: uint16(depth)})
	if err != nil {
		label = new(vm.Label)
		label.Set(func(fp frames.Frame, _ vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
			return unwind.Raise(t, fp, err)
		})
	}
	return label
}

// entranceAt returns where a frame in plain form goes on in the newest translation.
func (m *interpreted) entranceAt(at tos.Point) (*vm.Label, error) {
	e := m.engine
	whole := m.newest.Load()
	if known, ok := whole.entrances.Load(at.PC); ok {
		return &known.(*entrance).Label, nil
	}
	m.resolveCatches(whole.Code) // the runtime may just have resolved a handler's class
	offset, found := whole.Block(at.PC)
	if !found {
		fragment, err := m.addFragment(whole, at)
		if err != nil {
			return nil, err
		}
		offset = fragment.Start
	}
	fresh := &entrance{Entry: e.entryAt(offset, at.Depth)}
	fresh.Set(func(fp frames.Frame, _ vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
		if t.NeedsPoll(fp) { // handlers of exceptions alone can make a loop
			t.SaveFrame(fp, uint32(frames.CompiledPC(int(at.PC))))
			if err := t.Poll(); err != nil {
				return unwind.Raise(t, fp, err)
			}
			if m.newest.Load() != whole { // a redefinition may have made this one stale
				return fp, vm.Cache{}, e.Resume(fp, int(at.PC), int(at.Depth))
			}
		}
		return e.resume(t, &fresh.Entry, fp, 0)
	})
	known, _ := whole.entrances.LoadOrStore(at.PC, fresh)
	return &known.(*entrance).Label, nil
}

func (m *interpreted) addFragment(whole *translation, at tos.Point) (*stream.Code, error) {
	e := m.engine
	e.translating.Lock()
	defer e.translating.Unlock()
	code, err := e.translator.TranslateFrom(m.Method, at, whole.Code)
	if err != nil {
		return nil, err
	}
	e.report(m.Method)
	whole.fragments.Store(&translation{Code: code, older: whole.fragments.Load()})
	return code, nil
}

// bytesPerMiss is how much bytecode can be translated in the time that the runtime takes to run an instruction.
const bytesPerMiss = 2

// countUnlinked counts an instruction that was not linked when it was translated.
// It returns where the frame goes on if there is a newer translation, or nil.
func (m *interpreted) countUnlinked(site *abi.Site) *vm.Label {
	seen := m.newest.Load()
	code := m.Body().Bytes
	_, linked := linker.Linked(m.Method, bytecode.Decode(code, int(site.At.PC)))
	if !linked { // a new translation would leave it to the runtime again
		return nil
	}
	if &seen.Unit == site.Unit && (m.misses.Add(bytesPerMiss) <= int64(len(code)) || !m.retranslate(seen)) {
		return nil
	}
	label, _ := m.entranceAt(site.At) // without memory for it, the old translation will do
	return label
}

// retranslate replaces a translation unless another thread has, and reports whether there is a newer one.
func (m *interpreted) retranslate(old *translation) bool {
	m.engine.translating.Lock()
	defer m.engine.translating.Unlock()
	if m.newest.Load() != old {
		return true
	}
	m.misses.Store(0)
	return m.translate() == nil
}

// unloaded frees the machine code of dead methods. Their instructions go with their classes.
func (e *Interpreter) unloaded(dead []*classes.Method) {
	for _, m := range dead {
		if runs, _ := Interprets(m); !runs {
			continue
		}
		for whole := interpretedOf(m).newest.Load(); whole != nil; whole = whole.older {
			for code := range whole.withFragments {
				if len(code.Code) > 0 {
					e.memory.Free(code.Address, code.Code)
				}
			}
		}
	}
}
