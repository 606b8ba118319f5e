package futex

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// The waits between the tries of SpinUntil double from firstBackOff to lastBackOff. Each try takes a cache line
	// from the thread that is waited for, which gets most done if it is left alone.
	firstBackOff = 500 * time.Nanosecond
	lastBackOff  = 4 * time.Microsecond

	// pollTime is longer than waking a thread takes, or two that hand work to and fro would never stop sleeping.
	pollTime = 50 * time.Microsecond
	// lostTurn is a yield so long that a thread with other business has had the processor. The rest that follows
	// spreads the loss over so many waits that each bears lossPerWait.
	lostTurn    = 500 * time.Microsecond
	lossPerWait = 2 * time.Microsecond
	maxRest     = 255
)

// SpinUntil tries a condition for about as long as it takes to sleep and be woken.
func SpinUntil(done func() bool) bool {
	for backOff := firstBackOff; backOff <= lastBackOff && runtime.NumCPU() > 1; backOff *= 2 {
		if done() {
			return true
		}
		for began := time.Now(); time.Since(began) < backOff; {
		}
	}
	return done()
}

// poller looks for a permit for a while before its thread sleeps. Between looks it yields, since the thread that
// will give the permit may need this very processor. After a failure it rests, for twice as many waits each time.
type poller struct{ rest, lastRest int }

// polling counts the threads that poll. Each holds a P, and some must be left for those that have work.
var (
	polling    atomic.Int32
	maxPolling = sync.OnceValue(func() int32 { return int32(max(runtime.GOMAXPROCS(0)-2, 1)) })
)

// poll reports whether it has taken the permit.
func (p *poller) poll(e *Event, start time.Time, timeout time.Duration) bool {
	if p.rest > 0 {
		p.rest--
		return false
	}
	defer polling.Add(-1)
	if polling.Add(1) > maxPolling() {
		return false
	}
	limit := pollTime
	if timeout != Forever {
		limit = min(limit, timeout)
	}
	taken, waited := false, time.Duration(0)
	for !taken && waited < limit {
		_, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0)
		taken = e.TryTake()
		waited = time.Since(start)
	}
	switch {
	case waited > lostTurn:
		p.rest = int(min(waited, 20*lostTurn) / lossPerWait)
	case taken:
		p.lastRest /= 2
	default:
		p.rest = p.lastRest
		p.lastRest = min(2*p.lastRest+1, maxRest)
	}
	return taken
}
