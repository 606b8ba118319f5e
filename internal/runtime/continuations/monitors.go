package continuations

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/exceptions"
	"github.com/tosvm/tosvm/internal/runtime/futex"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/locks"
	"github.com/tosvm/tosvm/internal/runtime/monitors"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/unwind"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// LockOrUnmount is [monitors.LockFor] for a frame that can be suspended. The error is for [unwind.Raise].
func LockOrUnmount(t *vm.Thread, fp frames.Frame, r heap.Ref, why Suspension) error {
	m := monitors.Contend(t, fp, r)
	if m == nil {
		return nil
	}
	if mayUnmount(t) && unmountFor(t, m, why) {
		return java.ErrSuspended
	}
	if err := monitors.AcquireOrAbort(t, m); err != nil {
		return err
	}
	t.Locks = append(t.Locks, locks.HeldBy(fp, m.Object))
	return nil
}

// retryLock goes on with a frame that was suspended for want of a monitor.
func retryLock(t *vm.Thread, fp frames.Frame, why Suspension) (frames.Frame, vm.Cache, *vm.Label) {
	r := wantedBy(t, fp, why)
	pc, depth := 0, 0
	if why != LockingMethod {
		pc, depth = fp.PC()+1, int(why)-1
	}
	forgetQueued(t, t.VM.Monitors.Inflate(r))
	if err := LockOrUnmount(t, fp, r, why); err != nil {
		return unwind.Raise(t, fp, err)
	}
	return fp, vm.Cache{}, t.VM.Engine.Resume(fp, pc, depth)
}

// wantedBy returns the object for whose monitor a frame was suspended.
func wantedBy(t *vm.Thread, fp frames.Frame, why Suspension) heap.Ref {
	switch why {
	case waitedOnMonitor:
		return monitors.FirstArgument(fp)
	case LockingMethod:
		return monitors.MethodLock(t, fp)
	default:
		return heap.Ref(*fp.Half(frames.Operand(int(why) - 1)))
	}
}

// WaitOrUnmount is Object.wait0.
func WaitOrUnmount(fp frames.Frame, _ vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
	t.LastFrame = fp
	mark := t.Mark()
	err := waitOrUnmount(t, t.Handle(monitors.FirstArgument(fp)), int64(*fp.Word(classes.MethodOf(fp).Local(1))))
	t.Release(mark)
	return endNative(t, fp, err)
}

func waitOrUnmount(t *vm.Thread, o java.Object, millis int64) error {
	if millis >= 0 && mayUnmount(t) && monitors.HoldsLock(t, o) && *t.InterruptFlag() == 0 {
		state := monitors.Waiting
		if millis > 0 {
			state = monitors.TimedWaiting
		}
		objects.Set(t, t.CurrentObject(), "notified", java.Bool(false))
		objects.Set(t, t.CurrentObject(), "timeout", java.Long(millis))
		if virtual := unmount(t, waitedOnMonitor, state); !virtual.IsNull() {
			m := t.VM.Monitors.Inflate(o.Ref())
			m.Pin()
			m.AddWaiter(locks.Waiter{Virtual: virtual})
			m.Release()
			return java.ErrSuspended
		}
	}
	return monitors.WaitMillis(t, o, millis)
}

// finishVirtualWait takes the monitor back for a virtual thread that was notified, interrupted or out of time.
func finishVirtualWait(t *vm.Thread, fp frames.Frame) (frames.Frame, vm.Cache, *vm.Label) {
	current := t.CurrentObject()
	m := t.VM.Monitors.Inflate(monitors.FirstArgument(fp))
	forgetQueued(t, m)
	if !m.TryAcquire(t.ID) {
		if mayUnmount(t) && unmountFor(t, m, waitedOnMonitor) {
			return unwind.Raise(t, fp, java.ErrSuspended)
		}
		monitors.Acquire(t, m)
	}
	m.Unpin()
	if objects.Get(t, current, "notified").Bool() {
		return endNative(t, fp, nil)
	}
	waiter := m.RemoveWaiter(func(w locks.Waiter) bool { return w.Virtual.Same(current) })
	t.Free(waiter.Virtual)
	if objects.Get(t, current, "interrupted").Bool() {
		return endNative(t, fp, &java.Exception{Class: java.InterruptedException})
	}
	return endNative(t, fp, nil)
}

// endNative leaves the frame of a native without a result.
func endNative(t *vm.Thread, fp frames.Frame, err error) (frames.Frame, vm.Cache, *vm.Label) {
	switch {
	case err == nil:
		return vm.Return(fp, -classes.MethodOf(fp).Span, 0)
	case err != java.ErrSuspended:
		err = exceptions.Materialize(t, err) // while the frame is there to show in the trace
	}
	return unwind.Raise(t, fp.Caller(), err)
}

// mayUnmount reports whether the thread carries a virtual one that can leave at a monitor.
func mayUnmount(t *vm.Thread) bool {
	return t.Mount != nil && ownsItsMonitors(t) && Pinned(t) == NotPinned &&
		monitors.InState(t, t.CurrentObject(), monitors.Running)
}

// unmount suspends the virtual thread in a state, and returns it in a global
// handle. If there is no memory for that it returns null, and the thread stays.
func unmount(t *vm.Thread, why Suspension, state monitors.VirtualState) java.Object {
	virtual, err := t.Global(t.CurrentObject())
	if err != nil || freeze(t, why) != nil {
		t.Free(virtual)
		return java.Object{}
	}
	monitors.ChangeState(t, virtual, monitors.Running, state)
	return virtual
}

// unmountFor suspends the virtual thread until a monitor is released, and reports whether it could.
func unmountFor(t *vm.Thread, m *locks.Monitor, why Suspension) bool {
	m.Pin()
	virtual := unmount(t, why, monitors.Blocking)
	if virtual.IsNull() {
		m.Unpin()
		return false
	}
	m.JoinQueue(objects.Get(t, virtual, "tid").Long(), virtual)
	return true
}

// forgetQueued is for a virtual thread that runs again: if that is by chance, it must not use up another's wake-up.
func forgetQueued(t *vm.Thread, m *locks.Monitor) {
	t.Free(m.LeaveQueue(objects.Get(t, t.CurrentObject(), "tid").Long()))
}

// passMonitors changes the owner of a continuation's monitors, but not of one that it waits on.
func passMonitors(t *vm.Thread, held locks.Stack, from, to uint32, why Suspension, top frames.Frame) {
	for _, lock := range held {
		if why != waitedOnMonitor || lock.Object != monitors.FirstArgument(top) {
			t.VM.Monitors.Inflate(lock.Object).Pass(from, to)
		}
	}
}

// TakeUnblocked waits for a virtual thread that may run again.
func TakeUnblocked(t *vm.Thread) (java.Object, error) {
	u := &t.VM.Monitors.Unblocker
	virtual := u.Take()
	for virtual.IsNull() {
		if err := t.BlockOrAbort(func() { u.Ready.Await(futex.Forever) }, u.Ready.Signal); err != nil {
			return java.Object{}, err
		}
		virtual = u.Take()
	}
	defer t.Free(virtual)
	objects.Set(t, virtual, "onWaitingList", java.Bool(true))
	return t.Handle(virtual.Ref()), nil
}
