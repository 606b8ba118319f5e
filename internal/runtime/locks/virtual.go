package locks

import (
	"sync"
	"sync/atomic"

	"github.com/tosvm/tosvm/internal/runtime/futex"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// Since JDK 24 a virtual thread leaves its carrier to wait for a monitor, or on
// one. The VM suspends it in a state that tells the library why, and later hands
// it to the library's unblocker thread. It then tries for the monitor again.

// UnmountedOwner owns the monitors of every suspended virtual thread.
const UnmountedOwner = chores>>LockTagBits - 1

// virtualQueue is the virtual threads that want a monitor, in global handles by their ids. Monitors are not fair.
type virtualQueue struct {
	mu      sync.Mutex
	threads map[int64]java.Object
	length  atomic.Int32
}

// JoinQueue queues a suspended virtual thread, which has pinned the monitor, until that is released.
func (m *Monitor) JoinQueue(id int64, virtual java.Object) {
	q := &m.virtual
	q.mu.Lock()
	if q.threads == nil {
		q.threads = map[int64]java.Object{}
	}
	q.threads[id] = virtual
	q.length.Add(1)
	q.mu.Unlock()
	if m.flag(chores) == free { // its last owner may have missed the newcomer
		m.unblockOne()
	}
}

// LeaveQueue takes a virtual thread out of the queue and returns it, or null if it is not there.
func (m *Monitor) LeaveQueue(id int64) java.Object {
	m.virtual.mu.Lock()
	defer m.virtual.mu.Unlock()
	return m.dequeue(id)
}

// unblockOne hands any one of the queued virtual threads to the unblocker.
func (m *Monitor) unblockOne() {
	var virtual java.Object
	m.virtual.mu.Lock()
	for id := range m.virtual.threads {
		virtual = m.dequeue(id)
		break
	}
	m.virtual.mu.Unlock()
	if !virtual.IsNull() {
		m.unblocker.unblock(virtual)
	}
}

// dequeue is LeaveQueue for one who has the queue's mutex.
func (m *Monitor) dequeue(id int64) java.Object {
	virtual, queued := m.virtual.threads[id]
	if queued {
		delete(m.virtual.threads, id)
		m.virtual.length.Add(-1)
		m.Unpin()
	}
	return virtual
}

// Unblocker is the virtual threads that may run again, in global handles.
type Unblocker struct {
	// Ready is signalled when there is one more.
	Ready   futex.Event
	mu      sync.Mutex
	threads []java.Object
}

func (u *Unblocker) unblock(virtual java.Object) {
	u.mu.Lock()
	u.threads = append(u.threads, virtual)
	u.mu.Unlock()
	u.Ready.Signal()
}

// Take removes and returns the one that has waited longest, or null.
func (u *Unblocker) Take() java.Object {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.threads) == 0 {
		return java.Object{}
	}
	virtual := u.threads[0]
	u.threads = u.threads[1:]
	return virtual
}
