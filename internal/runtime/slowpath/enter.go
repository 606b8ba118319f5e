package slowpath

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/nativecall"
	"github.com/tosvm/tosvm/internal/runtime/unwind"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// SetLabels points a new VM's labels at the slow paths, before it defines any class.
func SetLabels(jvm *vm.VM) {
	(*vm.Label)(&jvm.FirstEntry).Set(enterNew)
	jvm.EnterSlowly.Set(enterSlowly)
	setFaultLabels(&jvm.Faults)
}

// enterNew decides how a method is run, at its first call. It passes on every call of one that is obsolete.
func enterNew(fp frames.Frame, cache vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
	switch m := classes.MethodOf(fp); {
	case m.Obsolete():
		caller, current := fp.Caller(), m.Current()
		fp = vm.PushFrame(caller, caller.SlotOf(fp)-m.Span, current, (*vm.Label)(fp.Resume()))
		return fp, cache, t.EntryOf(fp, current)
	case m.IsHandleIntrinsic():
		vm.EntryLabel(m).Set(enterHandleIntrinsic)
	case m.IsNative():
		vm.EntryLabel(m).Set(nativecall.EnterNative)
	case m.Flags.Has(classfile.Abstract):
		return unwind.Raise(t, fp.Caller(), abstractError(t, fp, m))
	default:
		vm.EntryLabel(m).Set(t.VM.Engine.Enter(m))
	}
	return fp, cache, vm.EntryLabel(classes.MethodOf(fp))
}

func abstractError(t *vm.Thread, fp frames.Frame, m *classes.Method) error {
	receiver := heap.Ref(*fp.Half(m.Local(0)))
	return classes.AbstractMethod(t.VM.ClassAt(t.Heap.Class(receiver)), m)
}

func enterSlowly(fp frames.Frame, cache vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
	if err := CheckEntry(t, fp); err != nil {
		return unwind.Raise(t, fp.Caller(), err)
	}
	return fp, cache, vm.EntryLabel(classes.MethodOf(fp))
}

// CheckEntry is for a new frame that [vm.Thread.NeedsPoll]. It fails if the frame really does not fit, and polls
// otherwise. The error is the caller's to raise.
func CheckEntry(t *vm.Thread, fp frames.Frame) error {
	if err := Overflow(t, fp); err != nil {
		return err
	}
	t.SaveFrame(fp, frames.EntryPC)
	return t.Poll()
}

// Overflow returns the error for a new frame that lies past the stack's limit, or nil.
func Overflow(t *vm.Thread, fp frames.Frame) error {
	if fp.Address() > t.Stack.Limit() {
		return java.ErrOverflow
	}
	return nil
}

// PollAt polls at a back edge, whose frame is in plain form at pc, and then goes on at a label.
func PollAt(t *vm.Thread, fp frames.Frame, pc uint32, next *vm.Label) (frames.Frame, vm.Cache, *vm.Label) {
	t.SaveFrame(fp, pc)
	if err := t.Poll(); err != nil {
		return unwind.Raise(t, fp, err)
	}
	return fp, vm.Cache{}, next
}
