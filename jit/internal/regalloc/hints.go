package regalloc

import (
	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// findHints notes for each value what will next want it in a certain register: an instruction, or a Phi.
func (lv *liveness) findHints() {
	follow := func(v, next *ssa.Value) {
		if it := lv.of(v); it.follows == nil && it.hint == lir.Nowhere && !v.IsConst() {
			it.follows = lv.of(next)
		}
	}
	for _, b := range lv.f.Blocks {
		for _, in := range b.Instructions {
			for i, input := range in.Inputs {
				it := lv.of(input.Value)
				switch {
				case input.Policy == lir.Fixed && it.hint == lir.Nowhere && it.follows == nil && !b.Cold:
					it.hint = input.At
				case i == 0 && in.Overlap >= lir.Tied && it.useCount == 1:
					follow(input.Value, in.Result.Value)
				}
			}
		}
		eachPhiArgument(b.Block, follow)
	}
}

// preferred returns the register that would save a move later, or Nowhere.
func (it *interval) preferred() lir.Location {
	const furthest = 6 // Phis can follow one another in a circle
	for range furthest {
		if it.hint != lir.Nowhere || it.follows == nil {
			return it.hint
		}
		it = it.follows
	}
	return lir.Nowhere
}
