package heap

import (
	"bytes"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	// cardRun bounds the dirty cards that are scanned in one go, and so the fields that wait.
	cardRun = 64
	// stripe is how much of the old generation a scavenger searches for dirty cards before it takes more.
	stripe = 2048 * cardSize
)

// evacuation is one young collection. Survivors of eden go to the empty survivor space, and older ones are promoted.
// It begins with one scavenger, the leader, which recruits helpers once it has found enough to do.
type evacuation struct {
	*Heap
	young      Ref // every Ref from here up is young
	nextStripe atomic.Uintptr
	stripesEnd uintptr
	spaces     sync.Mutex // guards the tops of the spaces that are copied to

	helpers []*scavenger
	wanted  int // the helpers that the leader may recruit
	team    team
}

// collectYoung returns the bytes that have now survived twice.
func (h *Heap) collectYoung(roots Roots) uintptr {
	top := h.old.top
	e := &evacuation{Heap: h, young: Ref(h.youngStart / 8), stripesEnd: top &^ (cardSize - 1)}
	e.wanted = h.affordableHelpers()
	e.nextStripe.Store(h.old.start)
	h.to.end = h.to.start + h.survivorSize() - chunkSize
	leader := e.newScavenger()
	leader.waiting = h.waiting

	// Promotion adds to the last card, so that is read before anything is copied.
	leader.eachDirtyRun(e.stripesEnd, top, leader.scanOld)
	for _, fixed := range h.rootSpaces() {
		leader.eachDirtyRun(fixed.start, fixed.top, leader.pushYoung)
	}
	roots(leader.evacuateRoot)
	leader.scanStripes()
	if leader.shared {
		leader.lead()
	}

	h.waiting = leader.waiting
	var aged uintptr
	for _, s := range append(e.helpers, leader) {
		s.retireBuffers()
		s.decideReferents()
		aged += s.aged
	}
	h.oldDirty = max(h.oldDirty, h.old.top+chunkSize)
	h.poison(h.eden.start, h.eden.top)
	h.poison(h.from.start, h.from.top)
	h.from.top = h.from.start
	h.from, h.to = h.to, h.from
	return aged
}

// evacuateRoot is for the leader alone.
func (s *scavenger) evacuateRoot(slot *Ref) {
	// A scratch copy of a root may lead to a copy already.
	if at := uintptr(*slot) * 8; *slot < s.young || s.to.start <= at && at < s.to.end {
		return
	}
	*s.slot(scratchRoot) = *slot
	s.push(scratchRoot)
	s.drain()
	*slot = *s.slot(scratchRoot)
}

// scanStripes evacuates what the old generation refers to, until other scavengers have taken the rest of it.
func (s *scavenger) scanStripes() {
	for {
		start := s.nextStripe.Add(stripe) - stripe
		if start >= s.stripesEnd {
			return
		}
		s.eachDirtyRun(start, min(start+stripe, s.stripesEnd), s.scanOld)
	}
}

// eachDirtyRun cleans the dirty cards of a range, and copies what scan finds under them.
func (s *scavenger) eachDirtyRun(start, end uintptr, scan func(from, to uintptr)) {
	cards := s.cards(start, end)
	for i := 0; ; {
		skip := bytes.IndexByte(cards[i:], CardDirty)
		if skip < 0 {
			return
		}
		first := i + skip
		i = first
		for i < min(first+cardRun, len(cards)) && cards[i] == CardDirty {
			cards[i] = 0
			i++
		}
		scan(start+uintptr(first)<<CardShift, min(start+uintptr(i)<<CardShift, end))
		s.work += uintptr(i-first) * cardSize / 4 // scanning is some four times as fast as copying
		s.drain()
		if s.work >= s.nextOffer {
			s.offerWork()
		}
	}
}

func (m Memory) cards(start, end uintptr) []byte {
	return unsafe.Slice(m.card(start>>CardShift), (end-start+cardSize-1)>>CardShift)
}

// scanOld pushes the fields between two offsets in the old generation. There a referent counts as any field.
func (s *scavenger) scanOld(from, to uintptr) {
	m, young := s.memory, s.young
	pushWithin := func(at uintptr) {
		if *m.slot(at) >= young && from <= at && at < to {
			s.push(at)
		}
	}
	for start := uintptr(s.crossingMap[from>>CardShift]) * 8; start < to; {
		r := Ref(start / 8)
		b := m.Block(m.Class(r))
		if b.Size == 0 {
			if b.Shape == ObjectArray {
				s.pushYoung(max(from, start+ArrayData), min(to, start+ArrayData+uintptr(m.Length(r))*4))
			}
			start += ArraySize(uintptr(m.Length(r)), b.Shift)
			continue
		}
		for i := range b.refCount {
			pushWithin(start + m.refOffset(b, i))
		}
		if b.Shape >= SoftReference {
			pushWithin(start + s.Reference.Referent)
		}
		start += uintptr(b.Size)
	}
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
