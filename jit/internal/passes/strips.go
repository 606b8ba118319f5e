package passes

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/loops"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

const (
	// stripsPerPause is how many strips take as long as a loop may go without a poll.
	stripsPerPause = 16
	maxLongStride  = 1 << 9
)

// mineStrips is strip mining. A loop that is too long to do without its poll, or that counts with a long,
// becomes an outer loop that polls around an inner one that counts some iterations with an int.
func mineStrips(f *ssa.Func, _ Set) {
	changed := false
	for _, l := range f.Loops {
		c, ok := loops.CountedLoop(f, l)
		if !ok {
			continue
		}
		most, bounded := unpolledTrips(c.Preheader)
		if bounded && c.Induction.Kind == ssa.Long && !c.Stride.IsConst() {
			changed = narrowCounter(&c) || changed
			continue
		}
		if !bounded || most < stripsPerPause || !needsStrips(&c, most) {
			continue
		}
		ordered := orderTest(&c)
		if ordered {
			nest(&c, most/stripsPerPause)
			changed = true
		}
	}
	if changed {
		cleanUp(f)
	}
}

func needsStrips(c *loops.Counted, most int64) bool {
	// The header runs twice for the iteration that starts a strip.
	repeatable := func(v *ssa.Value) bool { return !v.HasEffect() || v.Op == ssa.Guard || v.Op == ssa.Poll }
	_, polls := c.Poll()
	if !polls || slices.ContainsFunc(c.Loop.Header.Values, func(v *ssa.Value) bool { return !repeatable(v) }) {
		return false
	}
	if c.Induction.Kind == ssa.Long {
		return uint64(c.Stride.K*c.Direction()) <= maxLongStride && c.Usually(severalIterations)
	}
	if trips, known := c.ConstantTrips(); known {
		return trips >= most
	}
	return c.Usually(severalIterations) && (!c.Allows(profile.LongLoop) ||
		c.Limit.IsConst() && c.Stride.Equals(1) && c.Limit.K >= most && c.F.OSR)
}

// nest puts an outer loop around one, which then leaves after some iterations to have the test made again.
func nest(c *loops.Counted, trips int64) {
	header := c.Loop.Header
	poll, _ := c.Poll()
	outer := c.Interpose()
	c.Goto(outer.Block)
	for _, phi := range header.Phis {
		carried := outer.Block.AddPhi(c.F.NewValue(ssa.Phi, phi.Kind, phi.Args[0], phi))
		carried.Type = phi.Type
		phi.Args[0] = carried
	}
	outer.Add(c.Iteration(c.Incoming(0)).Value(poll))

	again := c.NewBlock(outer.Block.Frequency)
	again.Block.Preds = []*ssa.Block{header}
	header.Succs[slices.Index(header.Succs, c.Exit)] = again.Block
	again.Branch(loops.Is(c.Tested, c.Cond, c.Limit), 0.5, outer.Block, c.Exit)
	c.Exit.Preds = c.Exit.Preds[:len(c.Exit.Preds)-1]
	c.Exit.Preds[slices.Index(c.Exit.Preds, header)] = again.Block

	c.Preheader = c.Reenter(outer)
	c.Mark(loops.Strip)
	if c.Induction.Kind == ssa.Long {
		countWithInt(c, trips)
	} else {
		shorten(c, trips)
	}
}

// shorten brings the limit near.
func shorten(c *loops.Counted, trips int64) {
	nearer, further := ssa.Max, ssa.Min
	if c.CountsUp {
		nearer, further = further, nearer
	}
	stride := c.Widened(c.Compute(further, c.Stride, c.F.Int(c.Direction())))
	end := c.Compute(ssa.Add, c.Widened(c.First()), c.Compute(ssa.Mul, stride, c.Long(trips)))
	limit := c.Converted(ssa.Int, c.Compute(nearer, end, c.Widened(c.Limit)))
	c.SetTest(loops.Is(c.Tested, c.Cond, limit))
}

// countWithInt tests a new induction variable, which is how far the long has come in this strip.
func countWithInt(c *loops.Counted, trips int64) {
	stride := c.Stride.K * c.Direction()
	first := c.First()
	distance := c.Compute(ssa.Sub, first, c.Limit) // without a sign
	if c.CountsUp {
		distance = c.Compute(ssa.Sub, c.Limit, first)
	}
	most := c.Long(trips * stride)
	length := c.Converted(ssa.Int, c.Choose(loops.Is(distance, ssa.Below, most), distance, most))
	if c.Cond&ssa.Eq != 0 {
		length = c.Plus(length, 1)
	}
	length = c.Choose(loops.Is(first, c.Cond, c.Limit), length, c.F.Int(0))
	c.SetTest(loops.Is(addCounter(c, c.F.Int(0), c.F.Int(stride)), ssa.Lt, length))
}

func addCounter(c *loops.Counted, start, stride *ssa.Value) *ssa.Value {
	header := c.Loop.Header
	counter := header.AddPhi(c.F.NewValue(ssa.Phi, ssa.Int, start))
	for _, latch := range header.Preds[1:] {
		counter.Args = append(counter.Args, loops.Cursor{F: c.F, Block: latch}.Compute(ssa.Add, counter, stride))
	}
	return counter
}

// narrowCounter counts with an int beside a long whose stride is no constant, on the guess that its numbers are small.
func narrowCounter(c *loops.Counted) bool {
	const small = 1 << 29
	if !c.Offset.Equals(0) || !c.Usually(severalIterations) {
		return false
	}
	start := c.Induction.Args[0]
	isSmall := func(v *ssa.Value) loops.Comparison { return loops.Is(c.Plus(v, small), ssa.Below, c.Long(2*small)) }
	fits := c.Require(profile.LongLoop,
		isSmall(start), isSmall(c.Limit), isSmall(c.Stride), loops.Is(c.Long(0), c.Towards(), c.Stride))
	if !fits {
		return false
	}
	counter := addCounter(c, c.Converted(ssa.Int, start), c.Converted(ssa.Int, c.Stride))
	c.SetTest(loops.Is(counter, c.Cond, c.Converted(ssa.Int, c.Limit)))
	for _, b := range c.Loop.Blocks {
		for _, v := range b.Values {
			if v.Op == ssa.Convert && v.Kind == ssa.Int && v.Args[0] == c.Induction {
				v.Replace(counter)
			}
		}
	}
	return true
}
