package heap

import (
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long a member without work spins before it sleeps.
const patience = 100 * time.Microsecond

// team passes batches of fields between the threads of a collection, and finds out when all are out of work.
// It never waits for a thread that has not joined.
type team struct {
	mu      sync.Mutex
	changed sync.Cond
	batches [][]uintptr
	busy    int // the members that are not in take
	failure any // what a member panicked with

	wanted  atomic.Int32  // the members in take, less the batches
	changes atomic.Uint32 // what a spinning member watches
}

// start makes the caller the first member.
func (t *team) start() {
	t.changed.L = &t.mu
	t.busy = 1
}

// join adds a member, unless the work is over.
func (t *team) join() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.over() {
		return false
	}
	t.busy++
	return true
}

// fail takes out a member that has panicked.
func (t *team) fail(cause any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failure = cause
	t.busy--
	t.changed.Broadcast()
}

func (t *team) over() bool { return t.busy == 0 && len(t.batches) == 0 }

// hungry reports whether a member waits for a batch.
func (t *team) hungry() bool { return t.wanted.Load() > 0 }

func (t *team) give(batch []uintptr) {
	t.mu.Lock()
	t.batches = append(t.batches, batch)
	t.wanted.Add(-1)
	t.mu.Unlock()
	t.changes.Add(1)
	t.changed.Signal()
}

// take waits for a batch, for a member that has run out of work. It fails once all have.
func (t *team) take() ([]uintptr, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.busy--
	t.wanted.Add(1)
	idle := func() bool { return len(t.batches) == 0 && t.busy > 0 }
	if idle() {
		t.spin()
	}
	for idle() {
		t.changed.Wait()
	}
	batch, ok := pop(&t.batches)
	if ok {
		t.busy++
	} else {
		t.changes.Add(1)
		t.changed.Broadcast()
	}
	return batch, ok
}

// spin lets go of the mutex until something changes, or patience runs out.
func (t *team) spin() {
	seen := t.changes.Load()
	t.mu.Unlock()
	defer t.mu.Lock()
	for began := time.Now(); t.changes.Load() == seen && time.Since(began) < patience; {
	}
}
