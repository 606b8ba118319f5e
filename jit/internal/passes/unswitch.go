package passes

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/loops"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// unswitch is loop unswitching. A loop with a branch that always goes the same way becomes two, one for each way.
// A switch first gives up its likeliest case to such a branch.
func unswitch(f *ssa.Func, off Set) {
	duplicateLoops(f, func(p loops.Preheader) (copied int) {
		often := func(b *ssa.Block) bool { return b.Frequency >= hoistFrequency*p.Loop.Header.Frequency }
		for _, b := range p.Loop.Blocks {
			if len(b.End.Args) == 0 || !p.InvariantArgs(b.End) || !often(b) || !worthDuplicating(p) {
				continue
			}
			if b.End.Op == ssa.If {
				p.Unswitch(b)
				return p.Size()
			}
			if i, ok := likeliestCase(b); ok && often(b.Succs[b.Cases[i].Succ]) {
				testCaseFirst(loops.Cursor{F: f, Block: b}, i)
				return 1
			}
		}
		return 0
	}, simplifier(off))
}

// likeliestCase returns the place of one among those of a switch that have a successor to themselves.
func likeliestCase(b *ssa.Block) (likeliest int, ok bool) {
	keys := make([]int, len(b.Succs))
	for _, c := range b.Cases {
		keys[c.Succ]++
	}
	most := -1.0
	for i, c := range b.Cases {
		if frequency := b.EdgeFrequency(b.Succs[c.Succ]); keys[c.Succ] == 1 && frequency > most {
			likeliest = i
			most = frequency
		}
	}
	return likeliest, most >= 0
}

// testCaseFirst ends a switch's block with a branch to one of its cases, and else to a switch on the others.
func testCaseFirst(at loops.Cursor, i int) {
	b := at.Block
	chosen := b.Cases[i]
	target := b.Succs[chosen.Succ]
	probability := min(b.EdgeFrequency(target)/max(b.Frequency, 1e-9), 1)
	others := at.NewBlock(b.Frequency * (1 - probability)).Block
	others.Finish(b.End)
	for _, succ := range b.Succs {
		if succ != target {
			others.Succs = append(others.Succs, succ)
			succ.Preds[slices.Index(succ.Preds, b)] = others
		}
	}
	for _, c := range b.Cases {
		if c != chosen {
			c.Succ = int32(slices.Index(others.Succs, b.Succs[c.Succ]))
			others.Cases = append(others.Cases, c)
		}
	}
	b.Cases = nil
	at.Branch(loops.Is(others.End.Args[0], ssa.Eq, at.F.Int(int64(chosen.Key))), probability, target, others)
	target.Preds = target.Preds[:len(target.Preds)-1] // it had that edge already
	if len(others.Cases) == 0 {
		others.End.Become(ssa.Goto)
	}
}
