package heap

import (
	"math/bits"

	"golang.org/x/sys/unix"
)

// maxShift bounds how far a stressed collection displaces the old generation.
const maxShift = 8 << CardShift

// marker is the first half of a full collection. It sets a bit for every word
// of every live object, so that a count of bits gives an object's new address.
type marker struct {
	*Heap
	clearSoft bool
	stack     []Ref
	found     [PhantomReference + 1][]Ref // references met, by shape
}

// collectFull slides every live object, young ones too, to the bottom of the old generation.
func (h *Heap) collectFull(roots Roots, clearSoft bool) {
	m := marker{Heap: h, clearSoft: clearSoft}
	visit := func(slot *Ref) { m.mark(*slot) }
	roots(visit)
	h.eachCell(&h.cells, visit)
	m.drain()
	m.decideReferents()
	h.compact(roots)
}

func (h *Heap) marked(r Ref) bool { return h.marks[r/64]>>(r%64)&1 != 0 }

func (m *marker) mark(r Ref) {
	if r == 0 || m.marked(r) {
		return
	}
	if m.Stressed {
		m.checkHeader(r)
	}
	for at, left := uintptr(r), m.Size(r)/8; left > 0; {
		n := min(left, 64-at%64)
		m.marks[at/64] |= ^uint64(0) >> (64 - n) << (at % 64)
		at, left = at+n, left-n
	}
	m.stack = append(m.stack, r)
}

func (m *marker) drain() {
	for len(m.stack) > 0 {
		r := m.stack[len(m.stack)-1]
		m.stack = m.stack[:len(m.stack)-1]
		b := m.Block(m.Class(r))
		switch {
		case b.Shape == ObjectArray:
			for i := range int32(m.Length(r)) {
				m.mark(Ref(*m.Element32(r, i)))
			}
		case b.Shape == SoftReference && !m.clearSoft,
			b.Shape == FinalReference && m.Load(r, m.Reference.Next) != 0: // already found once
			m.mark(m.Load(r, m.Reference.Referent))
		case b.Shape >= SoftReference:
			m.found[b.Shape] = append(m.found[b.Shape], r)
		}
		for _, offset := range m.RefOffsets(b) {
			m.mark(m.Load(r, uintptr(offset)))
		}
	}
}

// decideReferents treats references in order of strength, as java.lang.ref specifies.
func (m *marker) decideReferents() {
	m.clearDead(SoftReference)
	m.clearDead(WeakReference)
	for len(m.found[FinalReference]) > 0 {
		dead := m.takeDead(FinalReference)
		for _, r := range dead {
			m.mark(m.Load(r, m.Reference.Referent))
			m.Store(r, m.Reference.Next, r)
			m.enqueue(r)
		}
		m.drain()
	}
	// Keeping objects for their finalizers may have met more references.
	m.clearDead(SoftReference)
	m.clearDead(WeakReference)
	m.clearDead(PhantomReference)
	m.eachCell(&m.weak, func(slot *Ref) {
		if !m.marked(*slot) {
			*slot = 0
		}
	})
}

// takeDead empties a list of references, and returns those whose referents are unmarked.
func (m *marker) takeDead(shape Shape) (dead []Ref) {
	for _, r := range m.found[shape] {
		if referent := m.Load(r, m.Reference.Referent); referent != 0 && !m.marked(referent) {
			dead = append(dead, r)
		}
	}
	m.found[shape] = nil
	return dead
}

func (m *marker) clearDead(shape Shape) {
	for _, r := range m.takeDead(shape) {
		m.Store(r, m.Reference.Referent, 0)
		m.enqueue(r)
	}
}

func (h *Heap) compact(roots Roots) {
	spaces := []space{h.old, h.eden, h.from}
	var shift uintptr
	if h.Stressed { // so that even the oldest object moves
		shift = (h.old.start - objectsStart + 1<<CardShift) % maxShift
	}
	next := Ref((objectsStart + shift) / 8)
	for _, s := range spaces {
		for i := s.start >> CardShift; i<<CardShift < s.top; i++ {
			h.offsets[i] = next
			next += Ref(bits.OnesCount64(h.marks[i]))
		}
	}
	forward := func(slot *Ref) {
		if r := *slot; r != 0 {
			*slot = h.offsets[r/64] + Ref(bits.OnesCount64(h.marks[r/64]&(1<<(r%64)-1)))
		}
	}
	roots(forward)
	h.eachCell(&h.cells, forward)
	h.eachCell(&h.weak, forward)

	top := uintptr(objectsStart)
	forwardAt := func(at uintptr) { forward(h.slot(at)) }
	for _, s := range spaces {
		for at := h.nextMarked(s.start, s.top); at < s.top; {
			size := h.Size(Ref(at / 8))
			h.eachField(Ref(at/8), at, at+size, forwardAt)
			if top != at {
				copy(h.Bytes(0, top, size), h.Bytes(0, at, size))
			}
			h.noteStart(top+shift, size)
			top += size
			at = h.nextMarked(at+size, s.top)
		}
	}
	if shift != 0 {
		copy(h.Bytes(0, objectsStart+shift, top-objectsStart), h.Bytes(0, objectsStart, top-objectsStart))
	}
	for _, s := range spaces {
		clear(h.marks[s.start>>CardShift : (s.top+1<<CardShift-1)>>CardShift])
	}
	clear(h.cards(h.old.start, max(h.old.top, top+shift)))
	h.poison(objectsStart, objectsStart+shift)
	h.poison(top+shift, h.old.top)
	h.poison(h.eden.start, h.eden.top)
	h.poison(h.from.start, h.from.top)
	h.old.start, h.old.top, h.from.top = objectsStart+shift, top+shift, h.from.start
	h.oldDirty = max(h.oldDirty, h.old.top)
}

// nextMarked returns the offset of the first live word from at on, or one past end.
func (h *Heap) nextMarked(at, end uintptr) uintptr {
	for at < end {
		if rest := h.marks[at>>CardShift] >> (at / 8 % 64); rest != 0 {
			return at + uintptr(bits.TrailingZeros64(rest))*8
		}
		at = (at>>CardShift + 1) << CardShift
	}
	return end
}

// releaseOld returns to the system the memory that will not be needed before the next full collection.
func (h *Heap) releaseOld() {
	keep := roundUp(max(h.old.top, objectsStart+h.fullAt), hugePage)
	if keep < h.oldDirty && unix.Madvise(h.Bytes(0, keep, roundUp(h.oldDirty, hugePage)-keep), unix.MADV_DONTNEED) == nil {
		h.oldDirty = keep
	}
}
