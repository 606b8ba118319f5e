package futex

import (
	"sync/atomic"
	"time"
)

// Event is a permit that one thread waits for and any may give.
type Event struct {
	state  atomic.Uint32
	poller poller // belongs to the thread that waits
}

const (
	eventClear uint32 = iota
	eventGiven
	eventAwaited
)

// Signal gives the permit.
func (e *Event) Signal() {
	if e.state.Swap(eventGiven) == eventAwaited {
		Wake(&e.state, 1)
	}
}

// TryTake takes the permit if it has been given.
func (e *Event) TryTake() bool {
	return e.state.Load() == eventGiven && e.state.Swap(eventClear) == eventGiven
}

// Await waits for the permit, or for the timeout.
func (e *Event) Await(timeout time.Duration) {
	start := time.Now()
	if e.TryTake() || e.poller.poll(e, start, timeout) {
		return
	}
	e.state.CompareAndSwap(eventClear, eventAwaited)
	for e.state.Load() == eventAwaited {
		left := Forever
		if timeout != Forever {
			left = max(timeout-time.Since(start), 0)
		}
		if left == 0 {
			break
		}
		Wait(&e.state, eventAwaited, left)
	}
	e.state.Store(eventClear)
}
