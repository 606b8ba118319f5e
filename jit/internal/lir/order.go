package lir

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// cold is the share of its loop's iterations, or of the entries, below which a block goes behind the others.
const cold = 0.004

// Start makes the Func that of a sorted graph, with its blocks in order and still empty.
func (f *Func) Start(graph *ssa.Func, registers *Registers) {
	f.Graph = graph
	f.Registers = registers
	f.instructions.reset()
	f.operands.reset()
	f.byIndex = make([]Block, len(graph.Blocks))
	f.Blocks = make([]*Block, 0, len(graph.Blocks))
	var rare []*Block
	for _, b := range graph.Blocks {
		usual := 1.0
		if b.Loop != nil {
			usual = b.Loop.Header.Frequency
		}
		warm := func(pred *ssa.Block) bool { return pred.Index < b.Index && !f.Of(pred).Cold }
		unlikely := b.Frequency < cold*usual || b.End.Op == ssa.Deopt
		block := f.Of(b)
		block.Block = b
		block.Cold = b.Index > 0 && (unlikely || !slices.ContainsFunc(b.Preds, warm))
		if block.Cold {
			rare = append(rare, block)
		} else {
			f.Blocks = append(f.Blocks, block)
		}
	}
	f.Blocks = append(f.Blocks, rare...)
}

// Layout returns the blocks in the order for memory: the likely path falls through, and its side paths follow it.
func (f *Func) Layout() []*Block {
	layout := make([]*Block, 0, len(f.Blocks))
	placed := make([]bool, len(f.Blocks))
	for _, first := range f.Blocks {
		for b := first; b != nil && !placed[b.Index]; b = f.continuation(b, placed) {
			placed[b.Index] = true
			layout = append(layout, b)
		}
	}
	return layout
}

// continuation returns the successor that should follow a block, or nil.
func (f *Func) continuation(b *Block, placed []bool) (best *Block) {
	// The preference for the first of equal edges must survive rounding.
	const clearly = 1.1
	for _, succ := range b.Succs {
		weight := b.EdgeFrequency(succ)
		hasBetterWay := slices.ContainsFunc(succ.Preds, func(other *ssa.Block) bool {
			return !placed[other.Index] && other.Index < succ.Index && other.EdgeFrequency(succ) > clearly*weight
		})
		leavesLoop := b.Loop != nil && !b.Loop.Has(succ)
		switch {
		case placed[succ.Index] || f.Of(succ).Cold != b.Cold || hasBetterWay || leavesLoop && !b.Cold:
		case best == nil || weight > b.EdgeFrequency(best.Block):
			best = f.Of(succ)
		}
	}
	return best
}
