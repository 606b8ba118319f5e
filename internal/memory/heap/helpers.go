package heap

import (
	"runtime/debug"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxCollectors = 8
	// lonelyWork is the bytes that the leader copies by itself, in several times the time that a thread takes to wake.
	lonelyWork = 512 * kib
	// offerStep is the bytes that a scavenger copies between two looks for a thread without work.
	offerStep = 8 * kib
	// A batch of fields that changes hands has from minBatch to maxBatch.
	minBatch, maxBatch = 2, 1024

	// worthwhile is the speed-up that pays for racing for each object.
	worthwhile = 1.2
	maxRest    = 64
)

// helpRecord keeps helpers out of young collections for as long as they have been no use: on a busy machine, one
// that loses its processor holds up the rest, and a linked list gives them nothing to do.
type helpRecord struct {
	collectors int
	rest       int // the collections that are still to go without helpers
	lastRest   int

	began    time.Time // when the leader of the current collection recruited
	beganCPU time.Duration
}

// UseProcessors lets young collections run on up to so many threads.
func (h *Heap) UseProcessors(count int) { h.help.collectors = min(count, maxCollectors) }

// affordableHelpers returns how many helpers the next young collection may have.
func (h *Heap) affordableHelpers() int {
	// Each may take room for every object and lose it to another, and leaves its last buffers unused.
	worstWaste := h.eden.used() + h.from.used() + 3*plabSize
	affordable := int((h.limit - min(h.used(), h.limit)) / worstWaste)
	return max(min(h.help.collectors, affordable)-1, 0)
}

func (h *Heap) recruitAfter() uintptr {
	if h.Stressed {
		return offerStep
	}
	return lonelyWork
}

// offerWork gives the older half of the waiting fields, which lead to most, to a scavenger that has none.
func (s *scavenger) offerWork() {
	s.nextOffer = s.work + offerStep
	if !s.shared {
		s.recruit()
	}
	n := min(len(s.waiting)/2, maxBatch)
	if n < minBatch || !s.team.hungry() {
		return
	}
	s.team.give(slices.Clone(s.waiting[:n]))
	kept := len(s.waiting) - n
	copy(s.waiting, s.waiting[kept:])
	s.waiting = s.waiting[:kept]
}

// recruit starts the leader's helpers, if it is to have any.
func (s *scavenger) recruit() {
	record := &s.help
	if s.wanted == 0 || record.rest > 0 {
		record.rest = max(record.rest-1, 0)
		s.nextOffer = ^uintptr(0)
		return
	}
	record.began = time.Now()
	record.beganCPU = threadTime()
	s.shared = true
	s.team.start()
	for range s.wanted {
		helper := s.newScavenger()
		helper.shared = true
		helper.nextOffer = offerStep
		s.helpers = append(s.helpers, helper)
		go helper.assist()
	}
}

// assist is a helper's whole life. Should it meet a damaged heap, the leader reports that.
func (s *scavenger) assist() {
	if !s.team.join() { // one that comes too late must not touch the heap
		return
	}
	debug.SetPanicOnFault(true)
	defer func() {
		if cause := recover(); cause != nil {
			s.team.fail(cause)
		}
	}()
	s.scanStripes()
	s.serve()
}

// serve takes batches until no scavenger has work, and returns for how long it waited for them.
func (s *scavenger) serve() (idled time.Duration) {
	for {
		began := time.Now()
		batch, ok := s.team.take()
		idled += time.Since(began)
		if !ok {
			return idled
		}
		s.waiting = append(s.waiting, batch...)
		s.drain()
	}
}

// lead is serve for the leader, after which no helper touches the heap.
func (s *scavenger) lead() {
	idled := s.serve()
	if s.team.failure != nil {
		panic(s.team.failure)
	}
	s.judgeHelp(s.work-s.recruitAfter(), idled)
}

// judgeHelp compares the time since the leader recruited with what it would have taken by itself, at its own pace.
func (e *evacuation) judgeHelp(leadersWork uintptr, idled time.Duration) {
	record := &e.help
	own := float64(leadersWork) + 1
	all := own
	for _, helper := range e.helpers {
		all += float64(helper.work)
	}
	alone := float64(threadTime()-record.beganCPU-idled) * all / own
	if e.Stressed || alone > worthwhile*float64(time.Since(record.began)) {
		record.lastRest /= 2
		return
	}
	record.rest = record.lastRest
	record.lastRest = min(2*record.lastRest+1, maxRest)
}

// threadTime returns the processor time of the calling thread, to which a Java thread's goroutine is locked.
func threadTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // every Linux has this clock
	return time.Duration(now.Nano())
}
