package heap

const (
	minTLAB = 2 * kib
	// A buffer takes at most a tlabShare of eden. From loneSize on, an object that does not fit goes beside it.
	tlabShare = 32
	loneSize  = 16 * kib

	// ZeroAhead is how much of a TLAB is zeroed at a time. Compiled code prefetches that far ahead of each new
	// object, so that zeroing finds the memory in the cache.
	ZeroAhead = 32 * kib
)

// TLAB is a thread-local allocation buffer: a thread's own piece of eden, zeroed from Top to End.
// Those count words from the base, so Top is the next object's Ref.
type TLAB struct {
	Top, End uint64
	limit    uintptr // the offset at which the piece ends
	next     uintptr // the size of the next piece
	taken    uintptr // the bytes of all objects, and those from Top to End
}

// Allocated returns the bytes of all the objects that the buffer's thread has made.
func (b *TLAB) Allocated() uintptr { return b.taken - uintptr(b.End-b.Top)*8 }

// Retire gives the TLAB up. Every one is retired before a collection.
func (b *TLAB) Retire() { *b = TLAB{next: b.next / 2, taken: b.Allocated()} }

// Allocate returns zeroed memory for an object, or null if a collection has to come first.
func (h *Heap) Allocate(b *TLAB, size uintptr) Ref {
	if uintptr(b.Top)*8+size > b.limit {
		if size >= loneSize {
			return h.allocateAlone(b, size)
		}
		if !h.renew(b, size) {
			return 0
		}
	}
	r := Ref(b.Top)
	b.Top += uint64(size / 8)
	if b.Top > b.End {
		from, to := uintptr(b.End)*8, min(uintptr(b.Top)*8+ZeroAhead, b.limit)
		clear(h.Bytes(0, from, to-from))
		b.taken += to - from
		b.End = uint64(to / 8)
		h.markUnzeroed(to, b.limit)
	}
	return r
}

// renew gives a buffer a new piece of eden with room for an object, if there is one.
func (h *Heap) renew(b *TLAB, size uintptr) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	b.next = min(max(2*b.next, minTLAB), h.edenSize/tlabShare)
	if h.Stressed {
		b.next = minTLAB
	}
	start := h.eden.top
	room := h.edenLimit - start
	spare := min(b.next, max(room/4, minTLAB)) // no thread hoards the last of eden
	piece := min(size+spare&^7, room)
	if piece < size {
		return false
	}
	h.eden.top += piece
	*b = TLAB{Top: uint64(start / 8), End: uint64(start / 8), limit: h.eden.top, next: b.next, taken: b.Allocated()}
	return true
}

// allocateAlone is Allocate outside the buffer.
func (h *Heap) allocateAlone(b *TLAB, size uintptr) (r Ref) {
	if h.large(size) {
		r = h.allocateOld(size)
	} else {
		r = h.allocateYoung(size)
	}
	if r != 0 {
		b.taken += size
	}
	return r
}

func (h *Heap) allocateYoung(size uintptr) Ref {
	h.mu.Lock()
	start := h.eden.top
	if size > h.edenLimit-start {
		h.mu.Unlock()
		return 0
	}
	h.eden.top += size
	h.mu.Unlock()
	clear(h.Bytes(0, start, size))
	return Ref(start / 8)
}

func (h *Heap) allocateOld(size uintptr) Ref {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.old.used()+size > h.fullAt || h.used()+size > h.limit {
		return 0
	}
	start := h.old.top
	h.old.top += size
	h.noteStart(start, size)
	if start < h.oldDirty {
		clear(h.Bytes(0, start, min(size, h.oldDirty-start)))
	}
	h.oldDirty = max(h.oldDirty, h.old.top)
	// Eden shrinks to match, so that promotion always finds room.
	h.edenLimit = min(h.edenLimit, h.eden.top+roundUp(h.limit-h.used(), 8))
	return Ref(start / 8)
}

// noteStart enters an old object in the crossing map, for the cards that begin inside it.
func (h *Heap) noteStart(start, size uintptr) {
	for card := (start + cardSize - 1) >> CardShift; card<<CardShift < start+size; card++ {
		h.crossingMap[card] = Ref(start / 8)
	}
}
