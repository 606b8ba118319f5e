package locks

import (
	"math"
	"sync/atomic"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/futex"
)

// Monitor stands in for the lock word of an object that is contended, waited on,
// or both hashed and locked. A collection takes it away again once it is idle.
type Monitor struct {
	// State is 0 while the monitor is free, and else the thin lock of its owner with any of [StateFlags].
	// Machine code takes a free monitor, and releases one without flags, as it does a thin lock.
	State  atomic.Uint32
	Object heap.Ref
	hash   atomic.Uint32
	users  atomic.Int32 // threads that queue or wait

	waiters, notified []Waiter // guarded by the monitor itself
	virtual           virtualQueue
	unblocker         *Unblocker
}

// The parts of a monitor's State, which make it a futex-based mutex.
const (
	free = 0
	// sleepers says that a platform thread may be asleep for the monitor.
	sleepers = 1 << 1
	// chores says that there may be notified threads to wake, or virtual ones that queue.
	chores = 1 << 31
	// StateFlags are what leaves the release of a monitor to [Monitor.Release].
	StateFlags = sleepers | chores
)

func ownerIn(state uint32) uint32 { return state &^ StateFlags >> LockTagBits }

// Owner returns the id of the thread that holds the monitor, or 0.
func (m *Monitor) Owner() uint32 { return ownerIn(m.State.Load()) }

// Pass gives the monitor to another owner, if the first has it.
func (m *Monitor) Pass(from, to uint32) {
	for {
		state := m.State.Load()
		if ownerIn(state) != from || m.State.CompareAndSwap(state, Thin(to)|state&StateFlags) {
			return
		}
	}
}

// flag sets a flag for the owner to find, and returns the new state. That is free if there is no owner.
func (m *Monitor) flag(flag uint32) uint32 {
	for {
		state := m.State.Load()
		if state == free {
			return free
		}
		if m.State.CompareAndSwap(state, state|flag) {
			return state | flag
		}
	}
}

// Pin keeps the monitor from being deflated while a thread queues for it or waits on it.
func (m *Monitor) Pin() { m.users.Add(1) }

// Unpin undoes one Pin.
func (m *Monitor) Unpin() { m.users.Add(-1) }

// TryAcquire takes the monitor for a thread if it is free.
func (m *Monitor) TryAcquire(thread uint32) bool { return m.take(Thin(thread)) }

// take gives a free monitor a state. A virtual thread that comes from the queue passes here, and so sees to it that
// the next one is not forgotten.
func (m *Monitor) take(state uint32) bool {
	if m.State.Load() != free || !m.State.CompareAndSwap(free, state) {
		return false
	}
	if m.virtual.length.Load() > 0 {
		m.flag(chores)
	}
	return true
}

// SpinAcquire is TryAcquire for a short while.
func (m *Monitor) SpinAcquire(thread uint32) bool {
	return futex.SpinUntil(func() bool { return m.TryAcquire(thread) })
}

// Acquire sleeps until a thread has the monitor, which is pinned. It fails if giveUp says so before a sleep.
func (m *Monitor) Acquire(thread uint32, giveUp func() bool) bool {
	for !m.take(Thin(thread) | sleepers) { // others may sleep still
		state := m.flag(sleepers)
		if state == free {
			continue
		}
		if giveUp() {
			return false
		}
		futex.Wait(&m.State, state, futex.Forever)
	}
	return true
}

// WakeAll makes the threads that sleep in Acquire ask again whether to give up.
func (m *Monitor) WakeAll() { futex.Wake(&m.State, math.MaxInt32) }

// Release frees the monitor. It wakes one platform thread and one virtual thread that want it, and all that have
// been notified.
func (m *Monitor) Release() {
	var notified []Waiter
	if m.State.Load()&chores != 0 {
		notified = m.notified
		m.notified = nil
	}
	if m.State.Swap(free)&sleepers != 0 {
		futex.Wake(&m.State, 1)
	}
	if m.virtual.length.Load() > 0 {
		m.unblockOne()
	}
	for _, w := range notified {
		if w.IsVirtual() {
			m.unblocker.unblock(w.Virtual)
		} else {
			w.WakeUp.Signal()
		}
	}
}
