package ssa

import "slices"

// SplitAround takes a value out of its block, which is left with what comes before it and without an end.
// It returns a new block, without predecessors, that has all the rest.
func (f *Func) SplitAround(v *Value) (rest *Block) {
	b := v.Block
	at := slices.Index(b.Values, v)
	rest = f.NewBlock(b.Frequency)
	for _, later := range b.Values[at+1:] {
		rest.Append(later)
	}
	rest.End = b.End
	rest.End.Block = rest
	rest.Succs = b.Succs
	rest.Cases = b.Cases
	rest.Loop = b.Loop
	for _, succ := range rest.Succs {
		succ.Preds[slices.Index(succ.Preds, b)] = rest
	}
	b.Values = b.Values[:at]
	b.End = nil
	b.Succs = nil
	b.Cases = nil
	return rest
}

// EdgeFrequency returns how often control goes from a block to one of its successors.
func (b *Block) EdgeFrequency(to *Block) float64 {
	switch {
	case b.End.Op == If && b.Succs[0] == to:
		return b.Frequency * float64(b.End.Probability)
	case b.End.Op == If:
		return b.Frequency * float64(1-b.End.Probability)
	}
	return min(b.Frequency, to.Frequency)
}

// SplitCriticalEdges puts an empty block on each edge from a branch to a join.
func (f *Func) SplitCriticalEdges() {
	before := len(f.Blocks)
	for _, b := range f.Blocks {
		for i, succ := range b.Succs {
			if len(b.Succs) == 1 || len(succ.Preds) == 1 {
				continue
			}
			between := f.NewBlock(b.EdgeFrequency(succ))
			between.End = f.NewValue(Goto, Void)
			between.End.Block = between
			between.Preds = []*Block{b}
			between.Succs = []*Block{succ}
			if b.Loop != nil && b.Loop.Has(succ) {
				between.Loop = b.Loop
			}
			b.Succs[i] = between
			succ.Preds[slices.Index(succ.Preds, b)] = between
		}
	}
	if len(f.Blocks) > before {
		f.Sort()
	}
}
