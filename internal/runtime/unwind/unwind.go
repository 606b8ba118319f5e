package unwind

import (
	"errors"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/exceptions"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/monitors"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Raise throws in a frame at a safepoint. It returns where the handler starts, or no
// Label if it reaches a call from Go first.
func Raise(t *vm.Thread, fp frames.Frame, err error) (frames.Frame, vm.Cache, *vm.Label) {
	if err == java.ErrSuspended {
		return fp, vm.Cache{}, nil
	}
	for ; ; fp = fp.Caller() {
		fp.Abandon()
		t.LastFrame = fp
		err = exceptions.Materialize(t, err)
		var handler *vm.Label
		if fp.Optimized() {
			fp, handler, err = unwindOptimized(t, fp, err)
			if handler != nil {
				return fp, vm.Cache{}, handler
			}
			if fp.Optimized() {
				continue
			}
			fp.Abandon()
		}
		m := classes.MethodOf(fp)
		if m == nil {
			if !errors.Is(err, java.ErrThrown) {
				t.Unwinding = err
			}
			return fp, vm.Cache{}, nil
		}
		if body := m.Body(); len(body.Handlers) == 0 && !body.Locks && t.VM.Watch.Unwind == nil {
			continue // most frames have nothing to do
		}
		handler, err = unwindPlain(t, fp, err)
		if handler != nil {
			return fp, vm.Cache{}, handler
		}
	}
}

// RaiseAt is Raise for a frame whose pc is not set yet.
//
//go:noinline
func RaiseAt(t *vm.Thread, fp frames.Frame, pc uint32, err error) (frames.Frame, vm.Cache, *vm.Label) {
	fp.SetPC(pc)
	return Raise(t, fp, err)
}

// unwindPlain searches a frame's exception table. It returns where a handler starts, with the throwable as its
// operand; or else it releases the frame's monitors, and returns what the caller is to throw.
func unwindPlain(t *vm.Thread, fp frames.Frame, err error) (*vm.Label, error) {
	if watch := t.VM.Watch.Unwind; watch != nil && errors.Is(err, java.ErrThrown) {
		watch(t, fp, java.HandleAt(&t.Pending))
	}
	m := classes.MethodOf(fp)
	body := m.Body()
	for _, h := range body.HandlersNear(fp.PC()) {
		if !h.Covers(fp.PC()) || !errors.Is(err, java.ErrThrown) {
			continue
		}
		var catches bool
		catches, err = handlerCatches(t, m.Version(), h.CatchType)
		if catches {
			*fp.Word(frames.Operand(0)) = uint64(TakeThrown(t))
			return t.VM.Engine.Resume(fp, int(h.Target), 1), nil
		}
	}
	if !body.Locks {
		return nil, err
	}
	balanced := monitors.UnlockFrame(t, fp)
	if !balanced && errors.Is(err, java.ErrThrown) {
		err = exceptions.Materialize(t, &java.Exception{Class: java.IllegalMonitorStateException})
	}
	return nil, err
}

// handlerCatches reports whether a handler's type covers the thread's throwable. If the
// type cannot be resolved, that failure is thrown instead.
func handlerCatches(t *vm.Thread, from *classes.Version, catchType uint16) (bool, error) {
	if catchType == 0 {
		return true, java.ErrThrown
	}
	defer t.Release(t.Mark())
	thrown := t.Handle(t.Pending)
	c, err := linker.ResolveClass(t, from, catchType)
	if err != nil {
		return false, exceptions.Materialize(t, err)
	}
	return objects.IsInstance(t, thrown.Ref(), c.Word), t.Throw(thrown)
}

// unwindOptimized takes a failure through an optimized frame. See [vm.Optimizer.Unwind].
func unwindOptimized(t *vm.Thread, fp frames.Frame, err error) (top frames.Frame, handler *vm.Label, _ error) {
	top = fp
	if err == java.ErrThrown { // Materialize gives it bare
		top, handler, err = t.VM.Optimizer.Unwind(t, fp, java.HandleAt(&t.Pending))
	}
	if handler == nil && top.Optimized() {
		monitors.UnlockFrame(t, top)
	}
	t.LastFrame = top
	return top, handler, err
}

// TakeThrown ends the unwinding, where a frame catches. It returns the throwable.
func TakeThrown(t *vm.Thread) (thrown heap.Ref) {
	thrown = t.Pending
	t.Pending = 0
	return thrown
}
