package passes

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// threadJumps sends an edge past a block that only branches on a Phi, where the
// edge's argument decides the branch. An inlined predicate leaves such a block, and so does a switch on a string.
func threadJumps(f *ssa.Func, _ Set) {
	f.RemoveDeadCode()
	changed := false
	for _, b := range f.Blocks {
		if len(b.Phis) != 1 || b.IsHeader() {
			continue
		}
		if len(b.Values) > 0 {
			changed = guardToBranch(f, b) || changed
		}
		if len(b.Values) > 0 || b.Phis[0].Uses != 1 {
			continue
		}
		switch end := b.End; {
		case (end.Op == ssa.Switch || end.Op == ssa.If && end.Args[1].IsConst()) && end.Args[0] == b.Phis[0]:
			changed = thread(f, b) || changed
		case end.Op == ssa.Goto && !b.Succs[0].IsHeader():
			changed = dissolve(b) || changed
		}
	}
	if changed {
		cleanUp(f)
	}
}

func thread(f *ssa.Func, b *ssa.Block) (changed bool) {
	for i := len(b.Preds) - 1; i >= 0; i-- {
		target, known := wayFor(f, b, b.Phis[0].Args[i])
		if known && !target.IsHeader() && !slices.Contains(b.Preds[i].Succs, target) {
			redirect(b, i, target)
			changed = true
		}
	}
	return changed
}

// wayFor returns the way that a block's branch or switch takes if it tests some value, and whether that is known.
func wayFor(f *ssa.Func, b *ssa.Block, tested *ssa.Value) (way *ssa.Block, known bool) {
	if b.End.Op == ssa.Switch {
		matches := func(c ssa.Case) bool { return int64(c.Key) == tested.K }
		if i := slices.IndexFunc(b.Cases, matches); i >= 0 {
			return b.Succs[b.Cases[i].Succ], tested.IsConst()
		}
		return b.Succs[0], tested.IsConst()
	}
	holds, known := b.End.Cond.Decide(f.Outcomes(tested, b.End.Args[1]))
	if holds {
		return b.Succs[0], known
	}
	return b.Succs[1], known
}

// dissolve hands a Phi's arguments to the Phi that alone uses it, whose block can then be threaded.
func dissolve(b *ssa.Block) (changed bool) {
	next := b.Succs[0]
	if len(next.Phis) != 1 || next.Phis[0].Args[slices.Index(next.Preds, b)] != b.Phis[0] {
		return false
	}
	for i := len(b.Preds) - 1; i >= 0; i-- {
		if !slices.Contains(b.Preds[i].Succs, next) {
			redirect(b, i, next)
			changed = true
		}
	}
	return changed
}

// redirect makes a block's i'th predecessor go straight to one of its successors.
func redirect(b *ssa.Block, i int, target *ssa.Block) {
	pred := b.Preds[i]
	edge := slices.Index(target.Preds, b)
	for _, phi := range target.Phis {
		arg := phi.Args[edge]
		if arg == b.Phis[0] {
			arg = arg.Args[i]
		}
		phi.Args = append(phi.Args, arg)
	}
	pred.Succs[slices.Index(pred.Succs, b)] = target
	target.Preds = append(target.Preds, pred)
	b.DropPred(pred)
}
