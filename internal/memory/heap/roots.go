package heap

// rootSpace hands out roots, and takes them back.
type rootSpace struct {
	space
	free []Root
}

// NewRoot returns a root that holds value.
func (h *Heap) NewRoot(value Ref) (Root, error) { return h.newRoot(&h.roots, value) }

// NewRootIn returns a root that holds value for as long as an arena lives. It is not to be freed.
func (h *Heap) NewRootIn(a *Arena, value Ref) (Root, error) {
	if !a.Unloadable() {
		return h.NewRoot(value)
	}
	root, err := h.newRoot(&h.owned, value)
	if err != nil {
		return 0, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	a.owned.roots = append(a.owned.roots, root)
	return root, nil
}

// NewWeakRoot returns a root that a full collection clears if nothing else holds its object.
func (h *Heap) NewWeakRoot(value Ref) (Root, error) { return h.newRoot(&h.weak, value) }

func (h *Heap) newRoot(s *rootSpace, value Ref) (Root, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	root, reused := pop(&s.free)
	if !reused {
		offset, ok := s.take(4)
		if !ok {
			return 0, ErrMetadata
		}
		root = Root(offset)
	}
	h.Set(root, value)
	return root, nil
}

// FreeRoot gives up a root from NewRoot or NewWeakRoot.
func (h *Heap) FreeRoot(root Root) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := &h.roots
	if root >= weakStart {
		s = &h.weak
	}
	*h.slot(uintptr(root)) = 0
	s.free = append(s.free, root)
}

func (h *Heap) rootSpaces() []*rootSpace { return []*rootSpace{&h.roots, &h.weak, &h.owned} }

func (m Memory) eachRoot(s *rootSpace, visit func(*Ref)) {
	for at := s.start; at < s.top; at += 4 {
		if slot := m.slot(at); *slot != 0 {
			visit(slot)
		}
	}
}
