package threaded

import (
	"slices"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/monitors"
	"github.com/tosvm/tosvm/internal/runtime/slowpath"
	"github.com/tosvm/tosvm/internal/runtime/unwind"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/tos"
)

// byHand returns the closure of a step that has one form and joins no superinstruction, or nil for any other.
func (x *trace) byHand(s *tos.Step, next vm.Op, after *vm.Label) vm.Op {
	build := builderFor(s)
	if build == nil {
		return nil
	}
	if after != nil {
		next = returning(after)
	}
	return build(x, s, next)
}

func builderFor(s *tos.Step) func(x *trace, s *tos.Step, next vm.Op) vm.Op {
	switch def := s.Op.Def(); {
	case s.Op == bytecode.Lookupswitch:
		return (*trace).lookupSwitch
	case s.Op == bytecode.Unlinked:
		return (*trace).link
	case s.Op == bytecode.EnsureInit:
		return (*trace).ensureInit
	case s.Op == bytecode.LockMethod:
		return (*trace).lockMethod
	case s.Op == bytecode.Monitorenter || def.Traits.Has(bytecode.Links):
		return (*trace).perform
	}
	return nil
}

func (x *trace) cases(s *tos.Step) (keys []int32, targets []*vm.Label) {
	table := bytecode.SwitchAt(x.method.Body().Bytes, int(s.At.PC))
	keys, targets = make([]int32, table.Len()), make([]*vm.Label, table.Len())
	for i := range keys {
		var target int
		keys[i], target = table.Case(i)
		targets[i] = x.method.labelAt(tos.Branch(int(s.At.PC), target, s.To.Depth))
	}
	return keys, targets
}

func (x *trace) lookupSwitch(s *tos.Step, _ vm.Op) vm.Op {
	keys, targets := x.cases(s)
	key := s.In[0].Slot
	otherwise := x.method.labelAt(s.To)
	return func(fp frames.Frame, cache vm.Cache, _ *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
		if i, found := slices.BinarySearch(keys, int32(*fp.Half(key))); found {
			return fp, cache, targets[i]
		}
		return fp, cache, otherwise
	}
}

// link links an instruction, and goes on in a trace that starts with it.
func (x *trace) link(s *tos.Step, _ vm.Op) vm.Op {
	m := x.method
	at, next := s.At, s.To
	return func(fp frames.Frame, cache vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
		t.SaveFrame(fp, uint32(at.PC))
		in := bytecode.Decode(m.Body().Bytes, int(at.PC))
		if slowpath.SkipsNull(fp, in.Op, int(at.Depth)) {
			return fp, cache, m.labelAt(next)
		}
		if _, err := linker.Resolve(t, m.Method, in); err != nil {
			return unwind.Raise(t, fp, err)
		}
		x.forget()
		return fp, cache, m.labelAt(at)
	}
}

func (x *trace) ensureInit(s *tos.Step, next vm.Op) vm.Op {
	class := s.Class
	at := s.At
	return func(fp frames.Frame, cache vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
		if !t.Initializes(class) {
			redefinitions := t.VM.Redefinitions
			t.SaveFrame(fp, uint32(at.PC))
			if err := loaders.Initialize(t, class); err != nil {
				return unwind.Raise(t, fp, err)
			}
			x.forget()
			if t.VM.Redefinitions != redefinitions {
				return x.leave(fp, at)
			}
		}
		return next(fp, cache, t)
	}
}

func (x *trace) lockMethod(_ *tos.Step, next vm.Op) vm.Op {
	return func(fp frames.Frame, cache vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
		redefinitions := t.VM.Redefinitions
		if err := slowpath.LockMethod(t, fp); err != nil {
			return unwind.Raise(t, fp, err)
		}
		if t.VM.Redefinitions != redefinitions {
			return x.leave(fp, tos.Point{})
		}
		return next(fp, cache, t)
	}
}

// leave goes on in another trace, since the rest of this one may have inlined what has just been redefined.
func (x *trace) leave(fp frames.Frame, at tos.Point) (frames.Frame, vm.Cache, *vm.Label) {
	return fp, vm.Cache{}, x.method.labelAt(tos.Point{PC: at.PC, Depth: at.Depth, Arrival: tos.Jumping})
}

func (x *trace) perform(s *tos.Step, next vm.Op) vm.Op {
	at, after := s.At, s.To
	first := s.Arguments
	locks := s.Op == bytecode.Monitorenter
	return func(fp frames.Frame, cache vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
		r := heap.Ref(*fp.Half(first))
		locked := locks && r != 0 && monitors.TryLock(t, fp, r)
		if !locked {
			redefinitions := t.VM.Redefinitions
			t.SaveFrame(fp, uint32(at.PC))
			if _, err := slowpath.Execute(t, fp, int(at.Depth)); err != nil {
				return unwind.Raise(t, fp, err)
			}
			if t.VM.Redefinitions != redefinitions {
				return x.leave(fp, after)
			}
		}
		return next(fp, cache, t)
	}
}
