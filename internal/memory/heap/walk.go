package heap

// EachObject visits every object at a safepoint, whether it is reachable or not.
func EachObject(h *Heap, visit func(Ref)) {
	h.EachSurvivor(visit)
	for at := h.eden.start; at < h.eden.top; {
		r := Ref(at / 8)
		if h.Class(r) == 0 { // the unused end of a TLAB
			at += 8 * uintptr(max(1, *h.Field32(r, LockWord)))
			continue
		}
		visit(r)
		at += h.Size(r)
	}
}

// markUnzeroed lets EachObject step over the rest of a TLAB. Its first word has no class, and counts the words.
func (m Memory) markUnzeroed(from, to uintptr) {
	if from < to {
		*m.Field32(0, from) = 0
		*m.Field32(0, from+LockWord) = uint32((to - from) / 8)
	}
}

// EachRootOf visits the roots that hold an object for as long as an arena lives, at a safepoint. Those of the
// permanent arena include the global handles.
func EachRootOf(h *Heap, a *Arena, visit func(Root)) {
	visitFull := func(root Root) {
		if h.Get(root) != 0 {
			visit(root)
		}
	}
	for _, root := range a.owned.roots {
		visitFull(root)
	}
	for at := h.roots.start; !a.Unloadable() && at < h.roots.top; at += 4 {
		visitFull(Root(at))
	}
}
