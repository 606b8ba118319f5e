package heap

import (
	"math/bits"
	"time"

	"golang.org/x/sys/unix"
)

const (
	firstEden = 8 * mib
	usualEden = 64 * mib
	maxEden   = 256 * mib
	firstOld  = 64 * mib
	// headroom stays allocatable in a full heap, so that a handler can run.
	headroom = 256 * kib

	pauseGoal = 8 * time.Millisecond
	// Eden grows while the program runs for less than busyRatio times the
	// length of a pause, and shrinks while it runs for over idleRatio times that.
	busyRatio = 40
	idleRatio = 2000
	// From thriftyEden on, memory counts too: it grows only while pauses have of late taken strainedShare of the time.
	thriftyEden   = 32 * mib
	strainedShare = 0.1
)

// youngOutcome is what the size of eden is decided from.
type youngOutcome struct {
	pause, ran time.Duration
	share      float64 // of the time that the last few pauses have taken
	// held is what the survivor space held before, and aged how much of that was still alive.
	held, aged uintptr
	// promotionsDie says that objects which outlive the survivor space might not outlive a larger eden.
	promotionsDie bool
}

// nextEden returns the size that eden should have after a collection.
func (o youngOutcome) nextEden(size uintptr) uintptr {
	// Objects that go on living are copied whatever eden's size, so a smaller one shortens the pause at no cost.
	lasting := o.aged > o.held/4*3 && !o.promotionsDie
	busy := o.ran < o.pause*busyRatio && (size < thriftyEden || o.share > strainedShare)
	switch {
	case lasting && o.pause > pauseGoal, o.ran > o.pause*idleRatio:
		return max(size/2, firstEden)
	case busy && (!lasting || o.pause < pauseGoal/2):
		return 2 * size
	}
	return size
}

// tenure is what full collections learn of how long promoted objects live.
type tenure struct {
	start     uintptr // where the objects begin that have been promoted since the last one
	allocated uintptr // the bytes of eden used since then
	brief     bool    // on average they die before the largest eden would be full
}

// measureTenure comes after marking. The share of the promoted objects that still lives is about their lifetime's
// share of the time in which they were promoted, if it is well below all.
func (h *Heap) measureTenure() {
	t := &h.tenure
	if promoted := h.old.top - t.start; promoted >= firstEden {
		live := 0
		for _, word := range h.marks[t.start>>CardShift : h.old.top>>CardShift] {
			live += 8 * bits.OnesCount64(word)
		}
		share := float64(live) / float64(promoted)
		t.brief = share < 0.8 && share*float64(t.allocated) < float64(h.edenCapacity())
	}
	t.allocated = 0
}

// Expect tells a new heap that the program may use this much before anything is done to save memory.
func (h *Heap) Expect(size uintptr) {
	h.leastOld = max(firstOld, size)
	h.resizeOld(0)
}

// resizeEden goes by the shorter of two pauses, since one may have been drawn out by page faults or by other processes.
func (h *Heap) resizeEden(o youngOutcome) {
	h.pauseShare += (o.pause.Seconds()/(o.pause+o.ran+1).Seconds() - h.pauseShare) / 4
	o.share = h.pauseShare
	previous := h.lastPause
	h.lastPause = o.pause
	if previous == 0 || h.Stressed {
		return
	}
	o.pause = min(o.pause, previous)
	if size := min(o.nextEden(h.edenSize), h.edenCapacity()); size != h.edenSize {
		h.prefault(max(h.edenDirty, h.youngStart+h.edenSize), h.youngStart+size)
		h.edenSize = size
		h.lastPause = 0
	}
}

func (h *Heap) edenCapacity() uintptr { return h.eden.end - h.youngStart }

// survivorSize returns how much of a survivor space the next young collection may fill.
func (h *Heap) survivorSize() uintptr { return min(max(h.edenSize, usualEden), h.edenCapacity()) / 4 }

// large reports whether an object goes straight to the old generation.
func (h *Heap) large(size uintptr) bool { return size > min(h.edenCapacity(), usualEden)/8 }

// openEden empties eden and decides how much of it may be used.
func (h *Heap) openEden() {
	h.edenDirty = max(h.edenDirty, h.eden.top)
	// Under stress eden is used as a ring, so that poison stays for a while.
	h.eden.start = h.eden.top
	if !h.Stressed || h.eden.start+h.edenSize/2 > h.eden.end {
		h.eden.start = h.youngStart
	}
	h.eden.top = h.eden.start
	used := h.used()
	room := min(max(h.limit-min(used, h.limit), headroom), h.old.end-objectsStart-used)
	h.edenLimit = min(h.eden.start+min(h.edenSize, room)&^7, h.eden.end)
}

// resizeOld decides when the next full collection is due, given an object that waits for room.
func (h *Heap) resizeOld(size uintptr) {
	live := h.old.used() + size
	// The side tables, and in a large heap eden, come out of the limit unless live objects need the room.
	overhead := h.limit/tableShare + min(h.limit/16, maxEden)
	free := h.limit - min(live, h.limit)
	ceiling := max(h.limit-overhead, live+free/2)
	h.fullAt = min(max(h.leastOld, live*5/2), ceiling, h.limit)
	h.release(max(h.old.top, objectsStart+h.fullAt), &h.oldDirty)
}

// release returns to the system the whole huge pages from an offset up to a mark of touched memory, which it lowers.
func (h *Heap) release(from uintptr, dirty *uintptr) {
	from = roundUp(from, hugePage)
	if from >= *dirty {
		return
	}
	pages := h.Bytes(0, from, roundUp(*dirty, hugePage)-from)
	if err := unix.Madvise(pages, unix.MADV_DONTNEED); err == nil {
		*dirty = from
	}
}
