package passes

import (
	"github.com/tosvm/tosvm/jit/internal/loops"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

const (
	// duplicatedSize bounds a loop that is peeled or unswitched.
	duplicatedSize = 120
	// One pass adds at most about maxGrowth values to a graph, in at most maxDuplications steps.
	maxGrowth, maxDuplications = 1200, 12
)

// duplicateLoops offers one innermost loop after another to a change, which returns how many values it has copied.
// After each the graph is tidied, which may open the way for the next.
func duplicateLoops(f *ssa.Func, change func(loops.Preheader) (copied int), tidy func(*ssa.Func)) {
	growth := 0
	for range maxDuplications {
		copied := 0
		for _, l := range f.Loops {
			if p, ok := loops.PreheaderOf(f, l); ok && copied == 0 && !l.HasInner && p.CanDuplicate() {
				copied = change(p)
			}
		}
		if copied == 0 {
			return
		}
		tidy(f)
		growth += copied
		if growth > maxGrowth {
			return
		}
	}
}

// simplifier returns a way to tidy a graph that also uses what the copies of a loop have made known.
func simplifier(off Set) func(*ssa.Func) {
	return func(f *ssa.Func) {
		cleanUp(f)
		if off.runs(Numbering) {
			simplify(f, off)
		}
		if off.On(Loads) {
			eliminateLoads(f, off)
		}
		if off.On(Hoist) {
			hoist(f, off)
		}
	}
}

func worthDuplicating(p loops.Preheader) bool {
	return p.Usually(severalIterations) && p.Size() <= duplicatedSize
}
