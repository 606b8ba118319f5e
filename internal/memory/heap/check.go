package heap

import "fmt"

// poisonWord is neither a class word nor a reference into any heap in use.
const poisonWord = 0xfbadbad3fbadbad3

// poison fills memory that objects have left, under stress.
func (h *Heap) poison(from, to uintptr) {
	for at := from; h.Stressed && at < to; at += 8 {
		*h.Field64(0, at) = poisonWord
	}
}

// checkHeader panics unless r lies in a space and starts with a class.
func (h *Heap) checkHeader(r Ref) {
	at := uintptr(r) * 8
	if at < objectsStart || at >= max(h.from.end, h.to.end) {
		panic(fmt.Sprintf("heap check: %#x is outside the heap", r))
	}
	h.checkClass(r, h.Class(r))
}

// checkClass panics unless what was read at the start of r is a class word.
func (h *Heap) checkClass(r Ref, c ClassWord) {
	inMetadata := metadataStart <= c && uintptr(c) < h.metadata.top
	if !inMetadata || c%16 != 0 || h.Block(c).Owner == 0 {
		panic(fmt.Sprintf("heap check: %#x is stale or no object (class word %#x)", r, c))
	}
}

// check panics unless, after a collection, every reference leads to a live
// object and every old field that holds a young one lies on a dirty card.
func (h *Heap) check(roots Roots) {
	live := func(slot *Ref) {
		if *slot == 0 {
			return
		}
		at := uintptr(*slot) * 8
		if !h.old.holds(at) && !h.from.holds(at) {
			panic(fmt.Sprintf("heap check: %#x leads to freed memory", *slot))
		}
		h.checkHeader(*slot)
	}
	field := func(at uintptr) {
		live(h.slot(at))
		if at < h.youngStart && uintptr(*h.slot(at))*8 >= h.youngStart && *h.card(at >> CardShift) != CardDirty {
			panic(fmt.Sprintf("heap check: the card of offset %#x is clean", at))
		}
	}
	roots(live)
	for _, s := range h.rootSpaces() {
		h.eachRoot(s, live)
	}
	h.EachSurvivor(func(r Ref) {
		h.checkHeader(r)
		start := uintptr(r) * 8
		b := h.Block(h.Class(r))
		for _, offset := range h.RefOffsets(b) {
			field(start + uintptr(offset))
		}
		if b.Shape == ObjectArray {
			for i := range uintptr(h.Length(r)) {
				field(start + ArrayData + i*4)
			}
		} else if b.Shape >= SoftReference {
			field(start + h.Reference.Referent)
		}
	})
}
