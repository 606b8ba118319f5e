package vm

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/heap"
)

// The low bits of a lock word say what the rest holds.
const (
	tagHash     = 0 // the identity hash, or 0 for none; the object is not locked
	tagThin     = 1 // the id of the thread that holds the lock
	tagInflated = 2 // the number of a monitor
	tagBits     = 2
	tagMask     = 1<<tagBits - 1
)

// heldLock is an entry of a thread's lock stack.
type heldLock struct {
	object heap.Ref
	frame  uint32 // the low half of the frame's address, plus reentered
}

const reentered = 1

// monitor stands in for the lock word of an object that is contended, waited on,
// or both hashed and locked. A collection takes it away again once it is idle.
type monitor struct {
	state  atomic.Uint32
	owner  atomic.Uint32 // a thread's id
	hash   atomic.Uint32
	users  atomic.Int32 // threads that queue or wait
	object heap.Ref
	// Guarded by the monitor itself.
	waiters, notified []*Thread
}

const (
	free uint32 = iota
	taken
	contended
)

func (t *Thread) lockWord(r heap.Ref) *atomic.Uint32 {
	return (*atomic.Uint32)(unsafe.Pointer(t.Heap.Field32(r, heap.LockWord)))
}

func (t *Thread) monitorOf(word uint32) *monitor {
	if word&tagMask != tagInflated {
		return nil
	}
	return t.VM.monitors.get(word >> tagBits)
}

// TryLock takes an object's monitor for a frame if that needs no waiting. It never stops.
func (t *Thread) TryLock(fp frames.Frame, r heap.Ref) bool {
	entry := heldLock{r, uint32(fp.Address())}
	switch lock := t.lockWord(r); {
	case lock.Load() == t.thin:
		entry.frame |= reentered
	case lock.Load() == 0 && lock.CompareAndSwap(0, t.thin):
	case lock.Load()&tagMask == tagThin:
		return false
	default:
		if m := t.inflate(r); m.owner.Load() == t.id {
			entry.frame |= reentered
		} else if !m.tryAcquire(t) {
			return false
		}
	}
	t.locks = append(t.locks, entry)
	return true
}

// lock takes a monitor for the topmost frame, which is stopped.
func (t *Thread) lock(fp frames.Frame, r heap.Ref) {
	if t.TryLock(fp, r) {
		return
	}
	lock := t.lockWord(r)
	if spinUntil(func() bool { return lock.Load()&tagMask != tagThin }) && t.TryLock(fp, r) {
		return
	}
	m := t.inflate(r)
	t.acquire(m)
	t.locks = append(t.locks, heldLock{m.object, uint32(fp.Address())})
}

// Lock takes an object's monitor. UnlockLast releases it.
func (t *Thread) Lock(o Object) error {
	if o.IsNull() {
		return ErrNull
	}
	t.lock(t.frame, o.Ref())
	return nil
}

// LockMethod takes the monitor of a synchronized method that has just been entered.
func (t *Thread) LockMethod(fp frames.Frame) {
	m := MethodOf(fp)
	r := t.Heap.Get(m.Class.mirror)
	if !m.IsStatic() {
		r = heap.Ref(*fp.Half(m.Local(0)))
	}
	t.Stop(fp, entryPC)
	t.lock(fp, r)
}

func (m *monitor) tryAcquire(t *Thread) bool {
	if m.state.Load() != free || !m.state.CompareAndSwap(free, taken) {
		return false
	}
	m.owner.Store(t.id)
	return true
}

func (t *Thread) acquire(m *monitor) {
	if spinUntil(func() bool { return m.tryAcquire(t) }) {
		return
	}
	m.users.Add(1)
	t.blockedOn = m
	t.Blocks.Add(1)
	t.setStatus(Contending)
	t.Leave()
	for m.state.Swap(contended) != free {
		futexWait(&m.state, contended, forever)
	}
	m.owner.Store(t.id)
	t.Enter()
	t.setStatus(Runnable)
	t.blockedOn = nil
	m.users.Add(-1)
}

func (m *monitor) release() {
	notified := m.notified
	m.notified = nil
	m.owner.Store(0)
	if m.state.Swap(free) == contended {
		futexWake(&m.state, 1)
	}
	for _, waiter := range notified {
		waiter.wakeUp.give()
	}
}

// inflate returns an object's monitor, after making one that takes over from its lock word.
func (t *Thread) inflate(r heap.Ref) *monitor {
	for lock := t.lockWord(r); ; {
		word := lock.Load()
		if m := t.monitorOf(word); m != nil {
			return m
		}
		m := &monitor{object: r}
		if word&tagMask == tagThin {
			m.state.Store(taken)
			m.owner.Store(word >> tagBits)
		} else {
			m.hash.Store(word >> tagBits)
		}
		id := t.VM.monitors.add(m)
		if lock.CompareAndSwap(word, id<<tagBits|tagInflated) {
			return m
		}
		t.VM.monitors.remove(id)
	}
}

// deflate frees the idle monitors while the world is stopped, and returns the others.
func (t *Thread) deflate() (busy []*monitor) {
	for id, m := range t.VM.monitors.all() {
		switch {
		case m == nil:
		case m.users.Load() > 0 || m.state.Load() != free:
			busy = append(busy, m)
		default:
			t.lockWord(m.object).Store(m.hash.Load() << tagBits)
			t.VM.monitors.remove(uint32(id))
		}
	}
	return busy
}

// Unlock releases a monitor, and reports whether the frame held it. It never stops.
func (t *Thread) Unlock(fp frames.Frame, r heap.Ref) bool {
	for i := len(t.locks) - 1; i >= 0 && t.locks[i].frame&^reentered == uint32(fp.Address()); i-- {
		if entry := t.locks[i]; entry.object == r {
			copy(t.locks[i:], t.locks[i+1:])
			t.locks[len(t.locks)-1] = entry
			t.UnlockLast()
			return true
		}
	}
	return false
}

// UnlockLast releases the monitor that was taken last.
func (t *Thread) UnlockLast() {
	entry := t.locks[len(t.locks)-1]
	t.locks = t.locks[:len(t.locks)-1]
	if lock := t.lockWord(entry.object); entry.frame&reentered == 0 && (lock.Load() != t.thin || !lock.CompareAndSwap(t.thin, 0)) {
		t.monitorOf(lock.Load()).release()
	}
}

// UnlockFrame releases every monitor of a frame that ends. It reports whether
// those were as they should be: the method's own, or none.
func (t *Thread) UnlockFrame(fp frames.Frame) bool {
	held := 0
	for ; len(t.locks) > 0 && t.locks[len(t.locks)-1].frame&^reentered == uint32(fp.Address()); held++ {
		t.UnlockLast()
	}
	if MethodOf(fp).Synchronized() {
		held--
	}
	return held == 0
}

// HoldsLock reports whether the thread owns the monitor of an object that is not null.
func (t *Thread) HoldsLock(o Object) bool {
	word := t.lockWord(o.Ref()).Load()
	if m := t.monitorOf(word); m != nil {
		return m.owner.Load() == t.id
	}
	return word == t.thin
}

// IdentityHash returns an object's identity hash, and 0 for null. It never stops.
func (t *Thread) IdentityHash(r heap.Ref) int32 {
	if r == 0 {
		return 0
	}
	lock := t.lockWord(r)
	if lock.Load() == 0 {
		lock.CompareAndSwap(0, t.newHash()<<tagBits)
	}
	if word := lock.Load(); word&tagMask == tagHash && word != 0 {
		return int32(word >> tagBits)
	}
	m := t.inflate(r)
	if m.hash.Load() == 0 {
		m.hash.CompareAndSwap(0, t.newHash())
	}
	return int32(m.hash.Load())
}

func (t *Thread) newHash() uint32 {
	t.hash ^= t.hash << 13
	t.hash ^= t.hash >> 17
	t.hash ^= t.hash << 5
	return max(t.hash>>tagBits, 1)
}

// HeldMonitor is a monitor that a thread holds, and the depth of the frame that
// took it among those that Stack yields.
type HeldMonitor struct {
	Object Object
	Depth  int
}

// MonitorState is what a thread has to do with monitors.
type MonitorState struct {
	Held []HeldMonitor
	// Wanted is the object that the thread queues for, or waits on if Waits is set, and Owner holds its monitor.
	Wanted Object
	Waits  bool
	Owner  *Thread
}

// MonitorsOf describes a thread while the world is stopped.
func (t *Thread) MonitorsOf(other *Thread) (state MonitorState) {
	depth := 0
	for site := range other.Stack() {
		for _, entry := range slices.Backward(other.locks) {
			if entry.frame&^reentered == uint32(site.Frame.Address()) {
				state.Held = append(state.Held, HeldMonitor{t.Handle(entry.object), depth})
			}
		}
		depth++
	}
	m := other.blockedOn
	if state.Waits = other.waitingOn != nil; state.Waits {
		m = other.waitingOn
	}
	if m != nil {
		state.Wanted = t.Handle(m.object)
		if id := m.owner.Load(); id != 0 {
			state.Owner = t.VM.threads.get(id)
		}
	}
	return state
}
