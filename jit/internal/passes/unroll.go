package passes

import (
	"math"

	"github.com/tosvm/tosvm/jit/internal/loops"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

const (
	// unrolledSize bounds the values of a body's copies in a loop, and fullUnrollSize where no loop is left.
	unrolledSize, fullUnrollSize   = 64, 240
	maxUnrollFactor, maxFullUnroll = 4, 16
	// manyIterations is the average from which a second loop for the last few iterations pays.
	manyIterations = 16
)

// unrollFully replaces each loop of a few iterations by as many copies of its body.
func unrollFully(f *ssa.Func, off Set) {
	unrolled := false
	duplicateLoops(f, func(p loops.Preheader) (copied int) {
		c, ok := loops.CountedLoop(f, p.Loop)
		if !ok {
			return 0
		}
		trips, known := c.ConstantTrips()
		size := int(trips) * c.Size()
		if !known || trips == 0 || trips > maxFullUnroll || size > fullUnrollSize || c.Contains(takesLong) {
			return 0
		}
		c.Peel(int(trips))
		loops.Decide(c.Loop.Header, c.Exit)
		unrolled = true
		return size
	}, simplifier(off))
	// An array that such a loop went through, as one of variable arguments, now has only constant indices.
	if unrolled && off.On(Escape) {
		replaceScalars(f, off)
	}
}

// unroll repeats the body of each small counted loop that has lost its poll.
func unroll(f *ssa.Func, _ Set) {
	duplicateLoops(f, func(p loops.Preheader) (copied int) {
		c, ok := loops.CountedLoop(f, p.Loop)
		if !ok || !c.Marked(loops.Bounded) || !c.Usually(manyIterations) || c.Contains(isPoll) {
			return 0
		}
		size := c.Size()
		copies := min(unrolledSize/size&^1, maxUnrollFactor)
		if copies < 2 {
			return 0
		}
		c.Unroll(copies, mainLimit(&c, copies))
		return copies * size
	}, cleanUp)
}

// mainLimit returns the first tested value from which some iterations would not all run.
func mainLimit(c *loops.Counted, iterations int) *ssa.Value {
	clamp := ssa.Min
	end := c.Long(math.MaxInt32)
	if c.CountsUp {
		clamp = ssa.Max
		end = c.Long(math.MinInt32)
	}
	reach := c.Compute(ssa.Mul, c.Widened(c.Stride), c.Long(int64(iterations-1)))
	limit := c.Compute(ssa.Sub, c.Plus(c.Last(), c.Direction()), reach)
	return c.Converted(ssa.Int, c.Compute(clamp, limit, end))
}
