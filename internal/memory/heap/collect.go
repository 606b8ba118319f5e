package heap

import "time"

// Roots visits every reference that is held outside the heap's memory, each once.
// It may also visit a scratch copy of what a [Root] holds.
type Roots func(visit func(*Ref))

// CollectionKind says how hard a collection tries.
type CollectionKind uint8

// The kinds, weakest first.
const (
	Young     CollectionKind = iota // the young generation, unless the old one is due
	Full                            // everything
	LastDitch                       // everything, and soft references are cleared
)

// Collect frees memory, and reports whether an object of the given size now fits and which kind of collection it
// made. All threads are at a safepoint, and their TLABs retired.
func (h *Heap) Collect(roots Roots, kind CollectionKind, size uintptr) (fits bool, made CollectionKind) {
	h.mu.Lock()
	defer h.mu.Unlock()
	began := time.Now()
	before, poolsBefore := h.used(), poolsUsed(h)
	h.tenure.allocated += h.eden.used()
	wanted := h.old.used()
	if h.large(size) {
		wanted += size
	}
	if kind == Young && wanted > h.fullAt {
		kind = Full
	}
	if kind == Young {
		outcome := youngOutcome{ran: began.Sub(h.lastGC), held: h.from.used(), promotionsDie: h.tenure.brief}
		outcome.aged = h.collectYoung(roots)
		outcome.pause = time.Since(began)
		h.stats.Young++
		h.stats.YoungTime += outcome.pause
		h.resizeEden(outcome)
	} else {
		h.markLive(roots, kind == LastDitch)
		h.sweepArenas()
		h.measureTenure()
		h.compact(roots)
		h.tenure.start = h.old.top
		h.resizeOld(size)
		h.stats.Full++
		h.stats.FullTime += time.Since(began)
	}
	if !h.large(size) {
		h.edenSize = max(h.edenSize, roundUp(4*size, hugePage))
	}
	h.edenSize = min(h.edenSize, h.edenCapacity())
	h.openEden()
	if h.Stressed {
		h.check(roots)
	} else if kind != Young {
		h.release(h.edenLimit, &h.edenDirty)
	}
	h.lastGC = time.Now()
	last := &h.stats.LastFull
	if kind == Young {
		last = &h.stats.LastYoung
	}
	*last = Collection{Began: began, Ended: h.lastGC, Before: before, After: h.used()}
	last.PoolsBefore, last.PoolsAfter = poolsBefore, poolsUsed(h)
	h.stats.notePeaks(poolsBefore)
	// A heap that is all but full counts as full, or it would collect without end.
	return h.used()+size+h.limit/64 <= h.limit, kind
}

// EachSurvivor visits every object, directly after a collection.
func (h *Heap) EachSurvivor(visit func(Ref)) {
	for _, s := range []space{h.old, h.from} {
		for at := s.start; at < s.top; at += h.Size(Ref(at / 8)) {
			if r := Ref(at / 8); h.Class(r) != 0 { // not a filler
				visit(r)
			}
		}
	}
}

// ReferenceLayout locates the fields of java.lang.ref.Reference that the
// collector uses, and the head of the list of references waiting to be enqueued.
type ReferenceLayout struct {
	Referent, Next, Discovered uintptr
	Pending                    Root
}

// enqueue puts a reference on the pending list.
func (h *Heap) enqueue(r Ref) {
	h.Store(r, h.Reference.Discovered, h.Get(h.Reference.Pending))
	h.Set(h.Reference.Pending, r)
}
