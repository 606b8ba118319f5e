package heap

// cellSpace hands out cells, and takes them back.
type cellSpace struct {
	space
	free []Cell
}

// NewCell returns a root that holds value.
func (h *Heap) NewCell(value Ref) (Cell, error) { return h.newCell(&h.cells, value) }

// NewWeakCell returns a cell that a full collection clears if nothing else holds its object.
func (h *Heap) NewWeakCell(value Ref) (Cell, error) { return h.newCell(&h.weak, value) }

func (h *Heap) newCell(s *cellSpace, value Ref) (Cell, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var cell Cell
	if n := len(s.free); n > 0 {
		cell, s.free = s.free[n-1], s.free[:n-1]
	} else if offset, ok := s.take(4); ok {
		cell = Cell(offset)
	} else {
		return 0, ErrMetadata
	}
	h.Set(cell, value)
	return cell, nil
}

// FreeCell gives up a cell of either kind.
func (h *Heap) FreeCell(cell Cell) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := &h.cells
	if cell >= weakStart {
		s = &h.weak
	}
	*h.slot(uintptr(cell)) = 0
	s.free = append(s.free, cell)
}

func (h *Heap) eachCell(s *cellSpace, visit func(*Ref)) {
	for at := s.start; at < s.top; at += 4 {
		if slot := h.slot(at); *slot != 0 {
			visit(slot)
		}
	}
}
