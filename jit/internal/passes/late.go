package passes

import "github.com/tosvm/tosvm/jit/internal/ssa"

// lateRounds bounds how often folding may reveal the target of a call in what has just been inlined.
const lateRounds = 6

// inlineLate is inlining on the graph.
func inlineLate(f *ssa.Func, off Set) {
	for range lateRounds {
		changed := f.InlineMore()
		if !changed {
			return
		}
		cleanUp(f)
		simplify(f, off)
		if off.On(Loads) {
			eliminateLoads(f, off)
		}
		if off.On(Jumps) {
			threadJumps(f, off)
		}
		simplify(f, off)
		if off.On(Escape) {
			replaceScalars(f, off)
		}
	}
}
