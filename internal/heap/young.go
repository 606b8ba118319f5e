package heap

import (
	"bytes"
	"unsafe"
)

// forwarded replaces the class word of an object that has been copied; the lock
// word then holds the copy. No block lies at an odd offset.
const forwarded ClassWord = 1

// scavenger is one young collection: a copy of what is live, breadth first.
// Survivors of eden go to the empty survivor space, and older ones are promoted.
type scavenger struct {
	*Heap
	young Ref   // every Ref from here up is young
	weak  []Ref // copied references whose referents are undecided
}

func (h *Heap) collectYoung(roots Roots) {
	s := scavenger{Heap: h, young: Ref(h.youngStart / 8)}
	oldScan, toScan := h.old.top, h.to.top
	roots(func(slot *Ref) {
		if *slot >= s.young {
			*slot = s.copy(*slot)
		}
	})
	for _, cells := range []*cellSpace{&h.cells, &h.weak} {
		s.eachDirtyCard(cells.start, cells.top, func(from, to uintptr) {
			for at := from; at < to; at += 4 {
				s.update(at)
			}
		})
	}
	update := s.update
	s.eachDirtyCard(h.old.start, oldScan, func(from, to uintptr) {
		for r := h.starts[from>>CardShift]; uintptr(r)*8 < to; r += Ref(h.Size(r) / 8) {
			h.eachField(r, from, to, update)
		}
	})
	for oldScan < h.old.top || toScan < h.to.top {
		for toScan < h.to.top {
			toScan += s.scan(toScan)
		}
		for oldScan < h.old.top {
			oldScan += s.scan(oldScan)
		}
	}
	s.decideReferents()
	h.oldDirty = max(h.oldDirty, h.old.top)
	h.poison(h.eden.start, h.eden.top)
	h.poison(h.from.start, h.from.top)
	h.from.top = h.from.start
	h.from, h.to = h.to, h.from
}

// eachDirtyCard cleans the dirty cards of a range, and visits what each covers.
func (s *scavenger) eachDirtyCard(start, end uintptr, visit func(from, to uintptr)) {
	cards := s.cards(start, end)
	for i := 0; ; i++ {
		skip := bytes.IndexByte(cards[i:], CardDirty)
		if skip < 0 {
			return
		}
		i += skip
		cards[i] = 0
		from := start + uintptr(i)<<CardShift
		visit(from, min(from+1<<CardShift, end))
	}
}

func (m Memory) cards(start, end uintptr) []byte {
	return unsafe.Slice(m.card(start>>CardShift), (end-start+1<<CardShift-1)>>CardShift)
}

// scan updates the fields of the copy at an offset, and returns its size.
func (s *scavenger) scan(start uintptr) uintptr {
	m, r := s.Memory, Ref(start/8)
	b := m.Block(m.Class(r))
	switch b.Shape {
	case PrimitiveArray:
		return ArraySize(uintptr(m.Length(r)), b.Shift)
	case ObjectArray:
		length := uintptr(m.Length(r))
		for at := start + ArrayData; at < start+ArrayData+length*4; at += 4 {
			if *m.slot(at) >= s.young {
				s.update(at)
			}
		}
		return ArraySize(length, 2)
	case WeakReference, PhantomReference:
		if m.Load(r, s.Reference.Referent) >= s.young {
			s.weak = append(s.weak, r)
		}
	case SoftReference, FinalReference:
		s.update(start + s.Reference.Referent)
	}
	for _, offset := range m.RefOffsets(b) {
		if at := start + uintptr(offset); *m.slot(at) >= s.young {
			s.update(at)
		}
	}
	return uintptr(b.Size)
}

// update points a field at its object's copy, and keeps its card dirty while that is young.
func (s *scavenger) update(at uintptr) {
	slot := s.slot(at)
	if *slot < s.young {
		return
	}
	*slot = s.copy(*slot)
	if *slot >= s.young {
		s.Remember(0, at)
	}
}

func (s *scavenger) copy(r Ref) Ref {
	m, start := s.Memory, uintptr(r)*8
	if m.Class(r) == forwarded {
		return m.Load(r, LockWord)
	}
	if s.Stressed {
		s.checkHeader(r)
	}
	size := m.Size(r)
	target := s.to.top
	if start < s.eden.end && size <= s.to.end-target {
		s.to.top += size
	} else {
		target = s.takeOld(size)
	}
	if size <= 64 {
		for i := uintptr(0); i < size; i += 8 {
			*m.Field64(0, target+i) = *m.Field64(0, start+i)
		}
	} else {
		copy(m.Bytes(0, target, size), m.Bytes(0, start, size))
	}
	*m.Field64(r, 0) = uint64(forwarded) | uint64(target/8)<<32
	return Ref(target / 8)
}

func (s *scavenger) decideReferents() {
	for _, r := range s.weak {
		if referent := s.Load(r, s.Reference.Referent); s.Class(referent) == forwarded {
			s.Store(r, s.Reference.Referent, s.Load(referent, LockWord))
		} else {
			s.Store(r, s.Reference.Referent, 0)
			s.enqueue(r)
		}
	}
}
