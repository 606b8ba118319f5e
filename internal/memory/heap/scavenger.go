package heap

import (
	"sync/atomic"
	"unsafe"
)

// forwarded replaces the class word of an object that has been copied; the lock
// word then holds the forwarding pointer. No block lies at an odd offset.
const forwarded ClassWord = 1

// chunk is the unit in which small objects are copied. The last one may reach
// past the object, so every buffer that is copied to has that much to spare.
type chunk [16]byte

const (
	chunkSize = unsafe.Sizeof(chunk{})
	// longCopy is the size from which Go's copy beats a loop over chunks.
	longCopy = 128
)

// scavenger is one thread's part in an evacuation. It copies depth first, so an object lands next to the first that
// it refers to.
type scavenger struct {
	*evacuation
	memory  Memory
	waiting []uintptr // a stack of the fields that hold young objects, as offsets

	survivors, promoted, single plab
	overflowed                  bool // the survivor space is full

	shared    bool    // other scavengers run, and race for each object
	work      uintptr // the bytes copied, or their worth
	nextOffer uintptr // the work after which to look for a thread that has none

	weak []Ref    // discovered references: copies whose referents are undecided
	aged uintptr  // the bytes that have survived for a second time
	_    [64]byte // keeps the next scavenger off this one's cache line
}

func (e *evacuation) newScavenger() *scavenger {
	return &scavenger{evacuation: e, memory: e.Memory, nextOffer: e.recruitAfter()}
}

func (s *scavenger) push(field uintptr) { s.waiting = append(s.waiting, field) }

// pushYoung pushes those of a run of fields that hold young objects, so that the first is on top.
func (s *scavenger) pushYoung(from, to uintptr) {
	m, young, waiting := s.memory, s.young, s.waiting
	for at := to; at > from; {
		at -= 4
		if *m.slot(at) >= young {
			waiting = append(waiting, at)
		}
	}
	s.waiting = waiting
}

// drain points each waiting field at its object's copy, and keeps its card dirty
// while that is young. This loop is most of a pause, so the common object passes without a call.
//
// Of the scavengers that meet an object, the one that installs its forwarding pointer copies it. The others need only
// the address, so none waits.
func (s *scavenger) drain() {
	m, young, edenEnd, stressed := s.memory, s.young, s.eden.end, s.Stressed
	for len(s.waiting) > 0 {
		field := s.waiting[len(s.waiting)-1]
		s.waiting = s.waiting[:len(s.waiting)-1]
		r := *m.slot(field)
		header := atomic.LoadUint64(m.Field64(r, 0))
		moved := Ref(header >> 32)
		if ClassWord(header) != forwarded {
			if stressed {
				s.checkClass(r, ClassWord(header))
			}
			b := m.Block(ClassWord(header))
			start, size := uintptr(r)*8, uintptr(b.Size)
			if size == 0 {
				size = ArraySize(uintptr(m.Length(r)), b.Shift)
			}
			buffer := &s.survivors
			if start >= edenEnd || s.overflowed {
				buffer = &s.promoted
			}
			if buffer.top+size > buffer.end {
				buffer = s.makeRoom(buffer, size)
			}
			target := buffer.top
			moved = Ref(target / 8)
			if forwarding := uint64(forwarded) | uint64(moved)<<32; !s.shared {
				*m.Field64(r, 0) = forwarding
			} else if !atomic.CompareAndSwapUint64(m.Field64(r, 0), header, forwarding) {
				s.push(field)
				continue
			}
			buffer.top = target + size
			if moved < young {
				if (target-1)>>CardShift != (target+size-1)>>CardShift { // a card begins inside it
					s.noteStart(target, size)
				}
				if start >= edenEnd {
					s.aged += size
				}
			}
			*m.Field64(moved, 0) = header
			if size < longCopy {
				for i := uintptr(HeaderSize); i < size; i += chunkSize {
					*(*chunk)(m.At(target + i)) = *(*chunk)(m.At(start + i))
				}
			} else {
				copy(m.Bytes(moved, HeaderSize, size-HeaderSize), m.Bytes(r, HeaderSize, size-HeaderSize))
			}
			for i := b.refCount; i > 0; i-- {
				if offset := m.refOffset(b, i-1); *m.slot(start + offset) >= young {
					s.push(target + offset)
				}
			}
			if b.Shape > PrimitiveArray {
				s.scanSpecial(moved, b.Shape)
			}
			s.work += size
			if s.work >= s.nextOffer {
				s.offerWork()
			}
		}
		*m.slot(field) = moved
		if moved >= young && field < uintptr(young)*8 {
			m.MarkCard(0, field)
		}
	}
}

// scanSpecial deals with the elements or the referent of a new copy.
func (s *scavenger) scanSpecial(r Ref, shape Shape) {
	m, start := s.memory, uintptr(r)*8
	if shape == ObjectArray {
		s.pushYoung(start+ArrayData, start+ArrayData+uintptr(m.Length(r))*4)
		return
	}
	field := start + s.Reference.Referent
	switch referent := *m.slot(field); {
	case referent < s.young:
	case (shape == WeakReference || shape == PhantomReference) && m.Class(referent) != forwarded:
		s.weak = append(s.weak, r)
	default:
		s.push(field)
	}
}
