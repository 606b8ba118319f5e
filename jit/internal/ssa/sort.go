package ssa

import "slices"

// Sort drops the blocks that cannot be reached, and finds dominators and loops.
// A block then follows its predecessors, apart from a back edge. The
// likelier successor comes first, and one that leaves a loop last.
func (f *Func) Sort() {
	f.order()
	f.findDominators()
	f.findLoops()
}

func (f *Func) order() {
	seen := make([]bool, f.blocks)
	sorted := make([]*Block, 0, len(f.Blocks))
	var visit func(b *Block)
	visit = func(b *Block) {
		if seen[b.ID] {
			return
		}
		seen[b.ID] = true
		if b.End.Op == If {
			visit(b.Succs[1-b.preferred()])
		}
		for _, succ := range slices.Backward(b.Succs) {
			visit(succ)
		}
		sorted = append(sorted, b)
	}
	visit(f.Blocks[0])
	for _, b := range f.Blocks {
		for _, succ := range b.Succs {
			if !seen[b.ID] && seen[succ.ID] {
				succ.DropPred(b)
			}
		}
	}
	slices.Reverse(sorted)
	for i, b := range sorted {
		b.Index = i
	}
	f.Blocks = sorted
}

// preferred returns the successor of an If that should follow it.
func (b *Block) preferred() int {
	second := b.End.Probability < 0.5
	if l := b.Loop; l != nil && l.Has(b.Succs[0]) != l.Has(b.Succs[1]) {
		second = l.Has(b.Succs[1])
	}
	if second {
		return 1
	}
	return 0
}

// findDominators needs one round, since every loop is entered at its header.
func (f *Func) findDominators() {
	for _, b := range f.Blocks {
		b.Idom = nil
		b.last = 0
		for _, pred := range b.Preds {
			if pred.Index >= b.Index {
				continue
			}
			for b.Idom != nil && b.Idom != pred {
				if pred.Index > b.Idom.Index {
					pred = pred.Idom
				} else {
					b.Idom = b.Idom.Idom
				}
			}
			b.Idom = pred
		}
	}
	sizes := make([]int, len(f.Blocks))
	for i, b := range slices.Backward(f.Blocks) {
		sizes[i]++
		if b.Idom != nil {
			sizes[b.Idom.Index] += sizes[i]
		}
	}
	f.Blocks[0].first = 0
	for i, b := range f.Blocks {
		if p := b.Idom; p != nil {
			b.first = p.last + 1
			b.last = b.first
			p.last = p.last + sizes[i]
		}
	}
}

func (f *Func) findLoops() {
	f.Loops = nil
	for _, b := range f.Blocks {
		b.Loop = nil
	}
	work := make([]*Block, 0, 64)
	for _, header := range slices.Backward(f.Blocks) {
		for _, pred := range header.Preds {
			if pred.Index >= header.Index {
				work = append(work, pred)
			}
		}
		if len(work) == 0 {
			continue
		}
		l := &Loop{Header: header}
		header.Loop = l
		f.Loops = append(f.Loops, l)
		for len(work) > 0 {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			if b.Loop == nil {
				b.Loop = l
				work = append(work, b.Preds...)
				continue
			}
			inner := b.Loop
			for inner.Outer != nil {
				inner = inner.Outer
			}
			if inner != l {
				inner.Outer = l
				l.HasInner = true
				work = append(work, inner.Preheader())
			}
		}
	}
	for _, b := range f.Blocks {
		for l := b.Loop; l != nil; l = l.Outer {
			l.Blocks = append(l.Blocks, b)
		}
	}
}

// DominatorOrder returns the blocks so that each is followed by those that it dominates.
func (f *Func) DominatorOrder() []*Block {
	blocks := make([]*Block, len(f.Blocks))
	for _, b := range f.Blocks {
		blocks[b.first] = b
	}
	return blocks
}
