package passes

import (
	"math"
	"slices"

	"github.com/tosvm/tosvm/jit/internal/loops"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

const (
	// unpolledWork bounds the values that a loop may run without a poll: some milliseconds' worth.
	unpolledWork = 1 << 24
	// severalIterations is the average from which work before a loop pays.
	severalIterations = 6
)

// predicateLoops is loop predication.
// It checks before a counted loop what its guards would check in each iteration. A short one also loses its poll.
func predicateLoops(f *ssa.Func, _ Set) {
	var decided []*ssa.Block
	for _, l := range f.Loops {
		makeCounted(f, l)
		c, ok := loops.CountedLoop(f, l)
		if !ok || c.Induction.Kind != ssa.Int {
			continue
		}
		bounded := orderTest(&c) && boundInduction(&c)
		if !bounded {
			continue
		}
		for _, b := range l.Blocks {
			predicateBlock(&c, b)
			if _, known := wayOf(f, b); known && b.Loop == l {
				decided = append(decided, b)
			}
		}
		dropPoll(&c)
	}
	if len(decided) == 0 {
		f.RemoveDeadCode()
		return
	}
	for _, b := range decided {
		way, _ := wayOf(f, b)
		loops.Decide(b, way)
	}
	cleanUp(f)
}

// wayOf returns the way that a branch takes, if the ranges of its values tell.
func wayOf(f *ssa.Func, b *ssa.Block) (way *ssa.Block, known bool) {
	if b.End.Op != ssa.If {
		return nil, false
	}
	return wayFor(f, b, b.End.Args[0])
}

// boundInduction makes sure that the induction variable moves towards the limit and stays an int, and notes its range.
func boundInduction(c *loops.Counted) bool {
	start := c.Induction.Args[0]
	end := c.Long(math.MinInt32)
	if c.CountsUp {
		end = c.Long(math.MaxInt32)
	}
	tested := c.Compute(ssa.Add, c.Last(), c.Widened(c.Stride))
	furthest := tested
	if !c.Offset.Equals(0) {
		furthest = c.Compute(ssa.Add, tested, c.Compute(ssa.Sub, c.Widened(start), c.Widened(c.First())))
	}
	within := c.Towards() | ssa.Eq
	bounded := c.Require(profile.Wrap,
		loops.Is(c.F.Int(0), c.Towards(), c.Stride), loops.Is(tested, within, end), loops.Is(furthest, within, end))
	if !bounded {
		return false
	}
	r := start.Range()
	if c.CountsUp {
		r.High = max(r.High, min(furthest.Range().High, end.K))
	} else {
		r.Low = min(r.Low, max(furthest.Range().Low, end.K))
	}
	c.Induction.KnownRange = &r
	c.Mark(loops.Bounded)
	return true
}

func predicateBlock(c *loops.Counted, b *ssa.Block) {
	trap := profile.Predicate
	if !c.AlwaysRuns(b) {
		trap = profile.Optimistic
		if b.Frequency < hoistFrequency*c.Loop.Header.Frequency || !c.Usually(severalIterations) ||
			runsForSomeIndices(c, b) {
			return
		}
	}
	if !c.Allows(trap) {
		return
	}
	for _, g := range guardGroups(c, b) {
		tests, ok := predicatesFor(c, g.lowest, g.reach)
		covered := ok && c.Require(trap, tests...)
		if covered {
			for _, guard := range g.guards {
				removeGuard(guard)
				c.Predicated(guard)
			}
		}
	}
}

// guardGroup is a guard, or the range checks of one array whose indices lie up to reach above that of the lowest.
type guardGroup struct {
	guards []*ssa.Value
	lowest *ssa.Value
	index  loops.Linear
	reach  int64
}

func guardGroups(c *loops.Counted, b *ssa.Block) (groups []guardGroup) {
	const maxGroups = 64
	for _, v := range b.Values {
		if v.Op != ssa.Guard || len(v.Args) != 2 || len(groups) == maxGroups {
			continue
		}
		g := guardGroup{guards: []*ssa.Value{v}, lowest: v}
		if v.Cond != ssa.Below || v.Args[0].Kind != ssa.Int || !c.Moves(v.Args[0]) {
			groups = append(groups, g)
			continue
		}
		g.index = loops.LinearOf(v.Args[0])
		i := slices.IndexFunc(groups, func(other guardGroup) bool {
			_, near := g.index.Beyond(other.index)
			return near && len(other.index.Terms) > 0 && other.lowest.Args[1] == v.Args[1]
		})
		if i < 0 {
			groups = append(groups, g)
		} else {
			groups[i].join(v, g.index)
		}
	}
	return groups
}

func (g *guardGroup) join(guard *ssa.Value, index loops.Linear) {
	distance, _ := index.Beyond(g.index)
	g.guards = append(g.guards, guard)
	g.reach = max(g.reach, distance) - min(distance, 0)
	if distance < 0 {
		g.lowest = guard
		g.index = index
	}
}

// runsForSomeIndices reports whether a block lies behind a test of an index or of an invariant, which may well be
// what keeps its accesses in bounds.
func runsForSomeIndices(c *loops.Counted, b *ssa.Block) bool {
	for above := b.Idom; above != c.Loop.Header; above = above.Idom {
		if end := above.End; end.Op == ssa.If && (c.InvariantArgs(end) || slices.ContainsFunc(end.Args, c.Moves)) {
			return true
		}
	}
	return false
}

// dropPoll takes the poll out of a loop that is soon over.
func dropPoll(c *loops.Counted) {
	most, ok := unpolledTrips(c.Preheader)
	if !ok {
		return
	}
	trips := c.Distance()
	if c.Stride.IsConst() {
		trips = c.Trips()
	}
	short := c.Marked(loops.Strip) || c.Require(profile.LongLoop, loops.Is(trips, ssa.Lt, c.Long(most)))
	if short {
		c.Loop.Header.Values = slices.DeleteFunc(c.Loop.Header.Values, isPoll)
	}
}

func isPoll(v *ssa.Value) bool { return v.Op == ssa.Poll }

// unpolledTrips returns how many iterations may run without a poll, if there is a bound on the time of one.
func unpolledTrips(p loops.Preheader) (trips int64, ok bool) {
	if p.Contains(takesLong) {
		return 0, false
	}
	work := 1.0
	for _, b := range p.Loop.Blocks {
		size := float64(loops.Size(b))
		for l := b.Loop; l != p.Loop; l = l.Outer {
			inner, counted := loops.CountedLoop(p.F, l)
			if !counted {
				return 0, false
			}
			times, known := inner.ConstantTrips()
			if !known || times > maxFullUnroll {
				return 0, false
			}
			size *= float64(times + 1)
		}
		work += size
	}
	return int64(unpolledWork / work), true
}

// takesLong reports whether there is no small bound on a value's time.
func takesLong(v *ssa.Value) bool {
	return v.Op.Calls() || v.Op == ssa.Routine || v.Op == ssa.PureRoutine || v.Op == ssa.MathCall ||
		v.Op == ssa.Rem && v.Kind.Floating() ||
		v.State != nil && v.Op != ssa.Guard && v.Op != ssa.Poll && v.Op != ssa.LoopEntry
}
