package slowpath

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/memory/raw"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/unwind"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Method handles run as the library's lambda forms. Those rest on invokeBasic
// and the linkTo methods, which replace their own frame with their target's.

func enterHandleIntrinsic(fp frames.Frame, cache vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
	caller := fp.Caller()
	callee, err := HandleTarget(t, fp)
	if err != nil {
		return unwind.Raise(t, caller, err)
	}
	fp = vm.PushFrame(caller, caller.SlotOf(fp)-classes.MethodOf(fp).Span, callee, (*vm.Label)(fp.Resume()))
	return fp, cache, t.EntryOf(fp, callee)
}

// HandleTarget returns the method that a new frame of invokeBasic or of a linkTo method is meant for. It is no
// safepoint.
func HandleTarget(t *vm.Thread, fp frames.Frame) (*classes.Method, error) {
	raw.RaceObserve()
	m, h := classes.MethodOf(fp), t.Heap
	form, entry, target, _ := t.VM.HandleOffsets()
	receiver := heap.Ref(*fp.Half(m.Local(0)))
	if m.Name == "invokeBasic" {
		member := h.Load(h.Load(receiver, form), entry)
		return raw.PointerIn[classes.Method](h.Field64(member, target)).Load(), nil
	}
	member := heap.Ref(*fp.Half(m.Local(m.Body().ArgSlots - 1)))
	callee := raw.PointerIn[classes.Method](h.Field64(member, target)).Load()
	switch {
	case m.Name == "linkToStatic":
	case receiver == 0:
		return nil, java.ErrNull
	case m.Name == "linkToSpecial":
	case callee.VIndex >= 0:
		return (*classes.Method)(h.VTableEntry(h.Class(receiver), uint32(callee.VIndex))), nil
	case callee.Class.IsInterface():
		return objects.Dispatch(t, receiver, callee.OwnSelector())
	}
	return callee, nil
}
