package heap

const (
	plabSize = 32 * kib
	// plabWaste is the most of a buffer that is given up for an object that does not fit.
	plabWaste = 2 * kib
)

// plab is a promotion-local allocation buffer: a scavenger's own piece of the space that it copies to.
// The chunk after its end is its own too, so what it leaves unused always has room for a filler.
type plab struct {
	top, end uintptr
	source   *space // nil while it has no memory
}

// makeRoom returns a buffer with room for an object that does not fit in the one that it should go to.
func (s *scavenger) makeRoom(full *plab, size uintptr) *plab {
	s.spaces.Lock()
	defer s.spaces.Unlock()
	if full == &s.survivors {
		if buffer, ok := s.refill(full, &s.to, size); ok {
			return buffer
		}
		s.overflowed = size <= plabWaste
		if s.promoted.top+size <= s.promoted.end {
			return &s.promoted
		}
	}
	buffer, ok := s.refill(&s.promoted, &s.old, size)
	if !ok {
		panic("the old generation has no room for a survivor, though eden was sized for that")
	}
	return buffer
}

// refill renews a buffer from its space. If that would waste much, the object gets a buffer of its own.
func (s *scavenger) refill(buffer *plab, source *space, size uintptr) (*plab, bool) {
	wanted := max(size, plabSize)
	if buffer.end-buffer.top > plabWaste && !buffer.isLast() {
		buffer = &s.single
		wanted = size
	}
	s.retire(buffer)
	if source.top+size > source.end {
		return nil, false
	}
	*buffer = plab{top: source.top, end: min(source.top+wanted, source.end), source: source}
	source.top = buffer.end + chunkSize
	return buffer, true
}

// isLast reports whether nothing has been taken from the buffer's space since. That always holds without helpers.
func (b *plab) isLast() bool { return b.end+chunkSize == b.source.top }

// retire gives the rest of a buffer back to its space, or else fills it.
func (h *Heap) retire(b *plab) {
	switch {
	case b.source == nil:
	case b.isLast():
		b.source.top = b.top
	default:
		h.fill(b.top, b.end+chunkSize-b.top)
	}
	*b = plab{}
}

// fill lays a filler over a gap, so that a space can be walked object by object. With the class word of null, whose
// block is all zero, it measures as an array of bytes.
func (h *Heap) fill(start, size uintptr) {
	*h.Field64(0, start) = 0
	*h.Field32(0, start+ArrayLength) = uint32(size - ArrayData)
	if start < h.youngStart {
		h.noteStart(start, size)
	}
}

func (s *scavenger) retireBuffers() {
	s.retire(&s.single)
	s.retire(&s.survivors)
	s.retire(&s.promoted)
}
