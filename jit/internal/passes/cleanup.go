package passes

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// cleanUp drops what cannot be reached or is not needed, and joins blocks that follow one another.
func cleanUp(f *ssa.Func) {
	f.Sort()
	removeTrivialPhis(f)
	f.RemoveDeadCode()
	changed := false
	for _, b := range f.Blocks {
		for len(b.Succs) == 1 && b.End.Op == ssa.Goto && len(b.Succs[0].Preds) == 1 {
			mergeBlocks(b, b.Succs[0])
			changed = true
		}
	}
	for _, b := range f.Blocks {
		changed = bypass(b) || changed
	}
	if changed {
		f.Sort()
	}
}

func removeTrivialPhis(f *ssa.Func) {
	for again := true; again; {
		again = false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis {
				if phi.Resolved() != phi {
					continue
				}
				only := f.Simplify(phi)
				if only != phi {
					phi.Replace(only)
					again = len(f.Loops) > 0
				}
			}
		}
	}
}

func mergeBlocks(b, next *ssa.Block) {
	for _, v := range next.Values {
		b.Append(v)
	}
	b.End = next.End
	b.Succs = next.Succs
	b.Cases = next.Cases
	next.End.Block = b
	for _, succ := range next.Succs {
		succ.Preds[slices.Index(succ.Preds, next)] = b
	}
	next.Values = nil
	next.Succs = nil
	next.Preds = nil
}

// bypass takes an empty block out of a branch's edge.
func bypass(b *ssa.Block) bool {
	if len(b.Values) > 0 || len(b.Preds) != 1 || b.End.Op != ssa.Goto {
		return false
	}
	pred := b.Preds[0]
	succ := b.Succs[0]
	if pred.End.Op == ssa.Catch || slices.Contains(pred.Succs, succ) || succ.IsHeader() && succ.Preds[0] == b {
		return false
	}
	pred.Succs[slices.Index(pred.Succs, b)], succ.Preds[slices.Index(succ.Preds, b)] = succ, pred
	b.Preds, b.Succs = nil, nil
	return true
}
