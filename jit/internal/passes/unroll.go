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
	duplicateLoops(f, off, func(p loops.Preheader) (copied int) {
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
		return size
	})
}

// unroll repeats the body of each counted loop that has no branch and has lost its poll.
func unroll(f *ssa.Func, _ Set) {
	changed := false
	for _, l := range f.Loops {
		c, ok := loops.CountedLoop(f, l)
		if !ok || !c.Marked(loops.Bounded) || !c.Usually(manyIterations) || c.Contains(isPoll) {
			continue
		}
		straight := len(l.Blocks) == 1 || len(l.Blocks) == 2 && c.Body.End.Op == ssa.Goto
		copies := min(unrolledSize/c.Size()&^1, maxUnrollFactor)
		if straight && copies > 1 {
			addMainLoop(&c, copies)
			changed = true
		}
	}
	if changed {
		cleanUp(f)
	}
}

// addMainLoop puts a loop of several iterations at a time before the loop, which does the rest.
func addMainLoop(c *loops.Counted, copies int) {
	clamp := ssa.Min
	end := c.Long(math.MaxInt32)
	if c.CountsUp {
		clamp = ssa.Max
		end = c.Long(math.MinInt32)
	}
	reach := c.Compute(ssa.Mul, c.Widened(c.Stride), c.Long(int64(copies-1)))
	limit := c.Compute(ssa.Sub, c.Plus(c.Last(), c.Direction()), reach)
	limit = c.Converted(ssa.Int, c.Compute(clamp, limit, end))

	header := c.Loop.Header
	frequency := header.Frequency / float64(copies)
	head, body, between := c.NewBlock(frequency), c.NewBlock(frequency), c.Interpose()
	for _, b := range c.Loop.Blocks {
		b.Frequency = 2 * c.Block.Frequency
	}
	c.Goto(head.Block)
	for _, phi := range header.Phis {
		phi.Args[0] = head.Block.AddPhi(c.F.NewValue(ssa.Phi, phi.Kind, phi.Args[0]))
		phi.Args[0].KnownRange = phi.KnownRange
	}
	tested := head.Compute(ssa.Add, c.Induction.Args[0], c.Offset)
	head.Branch(loops.Is(tested, c.Towards(), limit), 1-1.0/manyIterations, body.Block, between.Block)
	values := head.Block.Phis
	for range copies {
		iteration := c.Iteration(values)
		for _, b := range c.Loop.Blocks {
			for _, v := range b.Values {
				body.Add(iteration.Value(v))
			}
		}
		values = iteration.All(c.Incoming(1))
	}
	body.Goto(head.Block)
	for i, phi := range head.Block.Phis {
		phi.Args = append(phi.Args, values[i])
	}
	c.Finish()
}
