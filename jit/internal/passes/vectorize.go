package passes

import (
	"github.com/tosvm/tosvm/jit/internal/loops"
	"github.com/tosvm/tosvm/jit/internal/ssa"
	"github.com/tosvm/tosvm/jit/internal/vector"
)

// vectorize does most iterations of a counted loop several at a time, in the lanes of vectors.
func vectorize(f *ssa.Func, _ Set) {
	changed := false
	for _, l := range f.Loops {
		c, ok := loops.CountedLoop(f, l)
		if !ok || l.HasInner || !c.Marked(loops.Bounded) || !c.Usually(severalIterations) || c.Contains(isPoll) {
			continue
		}
		if !changed {
			f.RemoveDeadCode() // for the counts of uses
		}
		changed = vector.Vectorize(&c) || changed
	}
	if changed {
		cleanUp(f)
	}
}
