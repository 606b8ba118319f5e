// Package osthread keeps Go's runtime away from the system's limit of threads.
//
// Go makes an OS thread whenever it wants one, and ends the process if the system
// refuses. But it never ends an idle thread. So whoever is about to occupy a thread
// calls [Reserve], which sees to it that Go already has that one, and as many idle
// ones as its scheduler can use. What other processes take afterwards does no harm.
//
// Only the kernel knows all the limits. It is asked by making threads that Go does not know of.
package osthread

import (
	"os"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

const (
	// helpers is how many threads Go may need besides one for each P: its monitor, its
	// template thread, its poller, two for signals, and some for short system calls.
	helpers = 8
	// essential is how many threads a VM needs to boot. Refusing those would save nothing.
	essential = 4
	// few threads are taken to fit below any limit that the process cannot read, such as a pod's.
	few = 900
	// batch is the most threads that are made ahead of need, to share the cost of asking.
	batch = 64
)

// The threads belong to the process, and so does the account of them.
var (
	processID = os.Getpid()
	reserving sync.Mutex
	occupied  atomic.Int64
	starting  sync.WaitGroup // those that are reserved, and still idle
)

// Reservation is the right to occupy one OS thread. One call of [Reservation.Go] or [Reservation.Cancel] is due.
type Reservation struct{}

// Reserve reports whether one more OS thread may be occupied, by a locked goroutine or by a long system call.
func Reserve() (Reservation, bool) {
	reserving.Lock()
	defer reserving.Unlock()
	wanted := int(occupied.Load()) + 1
	needed := wanted + procs() + helpers
	if wanted > few || limitIsNear(needed) {
		if !provide(needed, min(wanted/4, batch)) && wanted > essential {
			return Reservation{}, false
		}
	}
	occupied.Add(1)
	starting.Add(1)
	return Reservation{}, true
}

// Go runs a function on a new goroutine that has the thread to itself.
func (Reservation) Go(body func()) {
	go offFirstThread(func() {
		starting.Done()
		defer occupied.Add(-1)
		body()
	})
}

// offFirstThread runs a function on a locked thread that Go would end with its goroutine. The process's first thread
// never ends, and so would not run C's destructors.
func offFirstThread(body func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if unix.Gettid() != processID {
		body()
		return
	}
	elsewhere := make(chan struct{})
	go offFirstThread(func() {
		close(elsewhere)
		body()
	})
	<-elsewhere
}

// Cancel gives the thread back unused.
func (Reservation) Cancel() {
	starting.Done()
	occupied.Add(-1)
}

// procs is how many Ps threads are kept for. Go seldom uses all of very many, and a host may not have fitted them.
func procs() int { return min(runtime.GOMAXPROCS(0), MaxProcs()) }

// limitIsNear counts all of the machine's threads, since that is cheap, and no fewer than any limit counts.
func limitIsNear(needed int) bool {
	const margin = 256 // for what others start before the next look
	var system unix.Sysinfo_t
	return unix.Sysinfo(&system) != nil || int(system.Procs)+needed+margin > limit()
}

// provide reports whether Go has a number of threads. If it must make any, it tries for some spare ones too.
func provide(needed, spare int) bool {
	// Go counts a thread before the system has made it. Each such has a P, so room is left for that many.
	overshoot := procs()
	for {
		before := ownedByGo()
		if before >= needed {
			return true
		}
		starting.Wait() // or they would find no idle thread, and have Go make more than there is room for
		free := room(needed + spare - before + overshoot)
		// A thread that has ended meanwhile may be among the free ones, and must not count twice.
		have := min(before, ownedByGo())
		target := have + free - overshoot
		growTo(target)
		if target < needed && have == before {
			return false
		}
	}
}

// growTo holds Go's idle threads, since it makes one only when none is idle.
func growTo(target int) {
	locked, done := make(chan struct{}), make(chan struct{})
	var holders sync.WaitGroup
	for ownedByGo() < target {
		holders.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			locked <- struct{}{}
			<-done
		})
		<-locked
	}
	close(done)
	holders.Wait()
}

func ownedByGo() int {
	sample := []metrics.Sample{{Name: "/sched/threads/total:threads"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

// dismissed is the futex on which trial threads wait for a value other than 0.
var dismissed atomic.Uint32

// startTrial makes a thread that uses no stack, takes no signal, and ends once it is dismissed.
// It returns the thread's id, or a negative errno.
func startTrial() int

// wakeTrials wakes all that wait on dismissed.
func wakeTrials()

// room returns how many more threads the system gives now, up to a number.
func room(most int) int {
	dismissed.Store(0)
	var trials []int
	for range most {
		id := startTrial()
		if id < 0 {
			break
		}
		trials = append(trials, id)
	}
	dismissed.Store(1)
	wakeTrials()
	for _, id := range trials {
		for unix.Tgkill(processID, id, 0) == nil { // it counts for as long as it can be found
			_ = unix.Nanosleep(&unix.Timespec{Nsec: 1000}, nil)
		}
	}
	return len(trials)
}
