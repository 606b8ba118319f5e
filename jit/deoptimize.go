package jit

import (
	"slices"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/bytecode/flow"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/monitors"
	"github.com/tosvm/tosvm/internal/runtime/slowpath"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/unwind"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
	"github.com/tosvm/tosvm/tos"
)

// optimizedFrame is the topmost frame of a thread, which is optimized.
type optimizedFrame struct {
	*abi.Safepoint
	code    *optimized
	t       *vm.Thread
	fp      frames.Frame
	objects []java.Object
}

// safepointOf returns the code that an optimized frame runs, and where in it the frame is.
func safepointOf(fp frames.Frame) (*optimized, *abi.Safepoint) {
	version, number := abi.SafepointOf(fp)
	code := recordOf(classes.MethodOf(fp)).allVersions()[version]
	return code, &code.Safepoints[number]
}

func optimizedFrameAt(t *vm.Thread, fp frames.Frame) optimizedFrame {
	code, at := safepointOf(fp)
	return optimizedFrame{Safepoint: at, code: code, t: t, fp: fp}
}

// MapOf implements [vm.Optimizer].
func (e *Engine) MapOf(fp frames.Frame) *vm.FrameMap {
	_, at := safepointOf(fp)
	return &at.FrameMap
}

// ClassesOf implements [vm.Optimizer].
func (e *Engine) ClassesOf(fp frames.Frame) []*classes.Class {
	code, _ := safepointOf(fp)
	return code.unloadable
}

// ValuesOf implements [vm.Optimizer].
func (e *Engine) ValuesOf(t *vm.Thread, fp frames.Frame) []uint64 {
	s := optimizedFrameAt(t, fp)
	return s.values()
}

func (s *optimizedFrame) read(location abi.Location) uint64 {
	switch tag, n := location.Split(); tag {
	case abi.InSlot:
		return *s.fp.Word(frames.Operand(n))
	case abi.Constant:
		return s.code.Constants[n]
	case abi.InHandle:
		return uint64(s.t.Heap.Get(heap.Root(4 * n)))
	case abi.Virtual:
		return uint64(s.object(n))
	default:
		return 0
	}
}

func (s *optimizedFrame) input(wanted int) int32 {
	for i, location := range s.code.LocationsAt(s.Safepoint) {
		if i == wanted {
			return int32(s.read(location))
		}
	}
	panic("a safepoint lacks an input")
}

// values reads the slots and then the monitors of each scope, from the innermost out.
func (s *optimizedFrame) values() (values []uint64) {
	for i, location := range s.code.LocationsAt(s.Safepoint) {
		if i >= int(s.Inputs) {
			values = append(values, s.read(location))
		}
	}
	return values
}

// serveOptimized does what an optimized frame has called the runtime for.
// Unless there is a detour, the frame goes on with the result.
func serveOptimized(t *vm.Thread, fp frames.Frame) (result uint64, detour bool) {
	s := optimizedFrameAt(t, fp)
	if s.Op == ssa.Poll && ssa.Phase(s.Scope.Phase) == ssa.Entering {
		if err := slowpath.Overflow(t, fp); err != nil {
			t.Detour.Frame, _, t.Detour.Label = unwind.Raise(t, fp.Caller(), err)
			return 0, true
		}
	}
	t.SetLastFrame(fp)
	result, goesOn, err := s.serve()
	switch {
	case err != nil:
		t.Detour.Frame, _, t.Detour.Label = unwind.Raise(t, fp, err)
	case !goesOn || s.code.invalid.Load():
		t.Detour.Frame, _, t.Detour.Label = s.deoptimize(result)
	default:
		return result, false
	}
	return 0, true
}

func (s *optimizedFrame) serve() (result uint64, goesOn bool, err error) {
	t := s.t
	defer t.Release(t.Mark())
	var made java.Object
	switch {
	case s.Op == ssa.Poll:
		return 0, true, t.Poll()
	case s.Op == ssa.Lock:
		return 0, s.lock(heap.Ref(s.input(0))), nil
	case s.Op == ssa.Guard || s.Op == ssa.Deopt:
		s.recordTrap(s.Trap)
		return 0, false, nil
	case s.Inputs == 0:
		made, err = alloc.New(t, s.Class)
	case s.Op == ssa.New:
		made, err = alloc.NewArray(t, s.Class, int(s.input(0)))
	default:
		lengths := make([]int32, s.Inputs)
		for i := range lengths {
			lengths[i] = s.input(i)
		}
		made, err = alloc.NewMultiArray(t, s.Class, lengths)
	}
	if err != nil {
		return 0, false, err
	}
	return uint64(made.Ref()), true, nil
}

// lock takes a monitor, unless that is left to plain frames: a virtual thread can only leave its carrier from those.
func (s *optimizedFrame) lock(object heap.Ref) (taken bool) {
	t := s.t
	taken = monitors.TryLock(t, s.fp, object)
	if taken || stacks.IsCarrier(t) {
		return taken
	}
	if err := monitors.Lock(t, t.Handle(object)); err != nil {
		return false
	}
	if s.code.invalid.Load() {
		monitors.UnlockLast(t)
		return false
	}
	return true
}

// recordTrap records a speculation that has failed, and makes the code not entrant.
func (s *optimizedFrame) recordTrap(trap profile.Trap) {
	e := s.code.method.engine
	if trap == 0 {
		if e.stress != 0 {
			*s.t.Heap.Field32(0, uintptr(e.stress)) = uint32(e.options.Optimize.Stress)
		}
		return
	}
	e.recordTrapIn(s.Scope, trap)
	s.code.retire()
}

// recordTrapIn records a trap at a scope's pc. Without memory for a profile the speculation is made again, until
// the method's versions are used up.
func (e *Engine) recordTrapIn(scope *vm.Scope, trap profile.Trap) {
	if m, err := e.ensureRecord(scope.Method); err == nil {
		if p, err := m.ensureProfile(); err == nil {
			p.RecordTrap(int(scope.PC), trap)
		}
	}
}

// recordCatch records that a call has thrown to a handler, to which the code has no way. It does so at each of
// the inlined calls too, any of which may have been inlined too late to be given one.
func (s *optimizedFrame) recordCatch() {
	learnt := s.Op != ssa.Throw
	for scope := s.Scope; scope != nil; scope = scope.Caller {
		learnt = learnt || !hasTrapped(scope.Method, int(scope.PC), profile.Exception)
		s.code.method.engine.recordTrapIn(scope, profile.Exception)
	}
	if learnt {
		s.code.retire()
	}
}

// deoptimize turns the frame into plain ones, and returns where the topmost goes on. A call's result is given.
func (s *optimizedFrame) deoptimize(result uint64) (frames.Frame, vm.Cache, *vm.Label) {
	t := s.t
	scope := s.Scope
	at := tos.Point{PC: scope.PC, Depth: depthOf(scope)}
	phase := ssa.Phase(scope.Phase)
	kind := bytecode.Void
	mark := t.Mark()
	var object java.Object
	if phase == ssa.During {
		at, kind = afterCall(scope)
		if kind == bytecode.Ref {
			object = t.Handle(heap.Ref(result))
		}
	}
	top, err := s.rebuild()
	if kind == bytecode.Ref {
		result = uint64(object.Ref())
	}
	t.Release(mark)
	switch {
	case err != nil:
		monitors.UnlockFrame(t, s.fp)
		return unwind.Raise(t, s.fp.Caller(), err)
	case phase == ssa.Throwing:
		return slowpath.ThrowObject(t, top, uint32(scope.PC), heap.Ref(*top.Half(0)))
	case phase == ssa.Entering:
		at.Arrival = tos.Calling
	case kind != bytecode.Void:
		*top.Word(frames.Operand(int(depthOf(scope)))) = result
		at.Arrival = tos.Jumping
	}
	return top, vm.Cache{}, s.code.method.engine.threaded.LabelAt(scope.Method, at)
}

func depthOf(scope *vm.Scope) uint16 { return uint16(int(scope.Slots) - scope.Method.Body().MaxLocals) }

// afterCall returns where a frame goes on once its call has returned, and what that gives.
func afterCall(scope *vm.Scope) (tos.Point, bytecode.Kind) {
	in := bytecode.Decode(scope.Method.Body().Bytes, int(scope.PC))
	_, kind := flow.Effect(scope.Method.Pool(), in)
	arrival := [...]tos.Arrival{tos.Jumping, tos.AfterWord, tos.AfterPair}[kind.Slots()]
	return tos.Point{PC: uint16(in.Next), Depth: depthOf(scope) + uint16(kind.Slots()), Arrival: arrival}, kind
}

// rebuild writes the plain frames over the optimized one, and returns the topmost. If it fails, the frame is as it was.
func (s *optimizedFrame) rebuild() (frames.Frame, error) {
	t := s.t
	e := s.code.method.engine
	defer t.Release(t.Mark())
	var scopes []*vm.Scope
	for scope := s.Scope; scope != nil; scope = scope.Caller {
		if _, err := e.ensureRecord(scope.Method); err != nil {
			return s.fp, err
		}
		scopes = append(scopes, scope)
	}
	if err := s.materialize(); err != nil {
		return s.fp, err
	}
	values := s.values()
	fp := s.fp
	monitorList := monitors.Detach(t, s.fp)
	e.toInterpreter(fp)
	for _, scope := range slices.Backward(scopes) {
		m := scope.Method
		locals := scope.Method.Body().MaxLocals
		if caller := scope.Caller; caller != nil {
			resume, _ := afterCall(caller)
			fp = vm.PushFrame(fp, frames.Operand(int(depthOf(caller))), m, e.threaded.LabelAt(caller.Method, resume))
		}
		fp.SetPC(uint32(scope.PC))
		own := values[len(values)-int(scope.Slots)-int(scope.Monitors):]
		values = values[:len(values)-len(own)]
		for i, value := range own {
			switch {
			case i < locals:
				*fp.Word(m.Local(i)) = value
			case i < int(scope.Slots):
				*fp.Word(frames.Operand(i - locals)) = value
			case value != 0:
				monitors.TryLock(t, fp, heap.Ref(value)) // nobody else knows the object
			default:
				monitors.Attach(t, fp, monitorList[0])
				monitorList = monitorList[1:]
			}
		}
	}
	t.SetLastFrame(fp)
	return fp, nil
}

// Unwind implements [vm.Optimizer].
func (e *Engine) Unwind(t *vm.Thread, fp frames.Frame, throwable java.Object) (frames.Frame, *vm.Label, error) {
	s := optimizedFrameAt(t, fp)
	switch {
	case s.LandingPad != 0 && !s.code.invalid.Load():
		return fp, &e.landingPad, nil
	case !s.Handled || !s.mayCatch(t.ClassOf(throwable)):
		return fp, nil, java.ErrThrown
	case s.Op.Calls() && s.LandingPad == 0:
		s.recordCatch()
	}
	top, err := s.rebuild()
	if err == nil {
		err = java.ErrThrown
	}
	return top, nil, err
}

// mayCatch reports whether one of the plain frames may have something to do about a throwable.
func (s *optimizedFrame) mayCatch(class *classes.Class) bool {
	for scope := s.Scope; scope != nil; scope = scope.Caller {
		m := scope.Method
		pc := int(scope.PC)
		if ssa.Phase(scope.Phase) == ssa.Entering {
			continue
		}
		for _, h := range m.Body().HandlersNear(pc) {
			if !h.Covers(pc) {
				continue
			}
			if h.CatchType == 0 {
				return true
			}
			if caught := linker.ResolvedClass(m.Version(), h.CatchType); caught == nil || class.Is(caught) {
				return true
			}
		}
		if scope.Monitors > 1 || scope.Monitors == 1 && !m.Synchronized() {
			return true
		}
	}
	return false
}

func (e *Engine) enterLandingPad(fp frames.Frame, _ vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
	s := optimizedFrameAt(t, fp)
	return e.run(t, s.code.Address+uintptr(s.LandingPad), fp, uint64(unwind.TakeThrown(t)))
}
