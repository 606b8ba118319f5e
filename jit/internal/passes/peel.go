package passes

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/loops"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// peel is loop peeling. It runs a loop's first iteration before it, where the others then lose a test.
func peel(f *ssa.Func, off Set) {
	duplicateLoops(f, func(p loops.Preheader) (copied int) {
		_, polls := p.Poll()
		if !polls || p.Marked(loops.Peeled) || !worthDuplicating(p) || !firstIterationDiffers(p) {
			return 0
		}
		p.Mark(loops.Peeled)
		p.Reenter(p.Peel(1))
		return p.Size()
	}, simplifier(off))
	for _, l := range f.Loops {
		if p, ok := loops.PreheaderOf(f, l); ok && p.Marked(loops.Peeled) {
			removeSettledPhis(p)
		}
	}
}

func firstIterationDiffers(p loops.Preheader) bool {
	return slices.ContainsFunc(p.Loop.Blocks, func(b *ssa.Block) bool {
		settled := func(v *ssa.Value) bool {
			return v.Op == ssa.Guard && (p.InvariantArgs(v) && v.Trap != 0 || settlesAtOnce(p, v))
		}
		return p.AlwaysRuns(b) &&
			(slices.ContainsFunc(b.Values, settled) || b.End.Op == ssa.If && settlesAtOnce(p, b.End))
	})
}

// settlesAtOnce reports whether a comparison has one outcome in all iterations but the first.
func settlesAtOnce(p loops.Preheader, test *ssa.Value) bool {
	phi := test.Args[0]
	other := test.Args[1]
	if phi.Op != ssa.Phi || phi.Block != p.Loop.Header || !p.Invariant(other) {
		return false
	}
	if _, settles := laterValue(p, phi); settles {
		return true
	}
	c, counted := loops.CountedLoop(p.F, p.Loop)
	first := phi.Args[0]
	if !counted || phi != c.Induction || test == p.Loop.Header.End || !first.IsConst() || !other.IsConst() {
		return false
	}
	later := c.Towards().Swapped()
	if other.K == first.K+c.Direction() {
		later |= ssa.Eq
	} else if other.K != first.K {
		return false
	}
	holdsLater, known := test.Cond.Decide(later)
	holdsAtFirst, _ := test.Cond.Decide(p.F.Outcomes(first, other))
	return known && holdsLater != holdsAtFirst
}

// laterValue returns the one invariant to which the loop sets a Phi of its header, where it changes it at all.
func laterValue(p loops.Preheader, phi *ssa.Value) (only *ssa.Value, ok bool) {
	seen := []*ssa.Value{phi}
	for work := slices.Clone(phi.Args[1:]); len(work) > 0; work = work[1:] {
		switch v := work[0]; {
		case slices.Contains(seen, v):
		case p.Invariant(v) && only == nil:
			only = v
			seen = append(seen, v)
		case v.Op == ssa.Phi && !p.Invariant(v) && !v.Block.IsHeader():
			seen = append(seen, v)
			work = append(work, v.Args...)
		default:
			return nil, false
		}
	}
	return only, only != nil
}

// removeSettledPhis replaces the Phis that the first iteration has given their last value.
func removeSettledPhis(p loops.Preheader) {
	for _, phi := range p.Loop.Header.Phis {
		if only, ok := laterValue(p, phi); ok && only == phi.Args[0] {
			phi.Replace(only)
		}
	}
	p.F.Resolve()
}
