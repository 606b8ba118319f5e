package passes

import (
	"math"

	"github.com/tosvm/tosvm/jit/internal/loops"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// These rewrite the test in a loop's header into that of a counted loop.

// orderTest turns a test for inequality into one that says on which side of the limit the loop is.
func orderTest(c *loops.Counted) bool {
	if c.Cond != ssa.Ne {
		return true
	}
	ordered := c.Require(profile.Wrap, loops.Is(c.First(), c.Towards()|ssa.Eq, c.Limit))
	if ordered {
		c.Cond = c.Towards()
		c.SetTest(loops.Is(c.Tested, c.Cond, c.Limit))
	}
	return ordered
}

// makeCounted gives an invariant int limit to a loop whose int is compared with a long, or with one that comes
// towards it.
func makeCounted(f *ssa.Func, l *ssa.Loop) {
	p, ok := loops.PreheaderOf(f, l)
	test := l.Header.End
	if !ok || test.Op != ssa.If || l.Has(l.Header.Succs[0]) == l.Has(l.Header.Succs[1]) {
		return
	}
	for i, side := range test.Args {
		other := test.Args[1-i]
		switch {
		case side.Op == ssa.Convert && side.Kind == ssa.Long && side.Args[0].Kind == ssa.Int && p.Moves(side) &&
			p.Invariant(other):
			fits := requireInt(p, other, 0)
			if fits {
				test.Args[i] = side.Args[0]
				test.Args[1-i] = p.Converted(ssa.Int, other)
			}
			return
		case stepsBy(p, side, 1) && stepsBy(p, other, -1):
			meetInMiddle(p, i)
			return
		}
	}
}

func stepsBy(p loops.Preheader, v *ssa.Value, k int64) bool {
	step, steps := p.Step(v)
	return steps && v.Kind == ssa.Int && step.Equals(k)
}

// requireInt makes sure that a long is an int, with a margin to either end.
func requireInt(p loops.Preheader, v *ssa.Value, margin int64) bool {
	return p.Require(profile.Wrap,
		loops.Is(v, ssa.Ge, p.Long(math.MinInt32+margin)), loops.Is(v, ssa.Le, p.Long(math.MaxInt32-margin)))
}

// meetInMiddle compares the test's rising argument with the place where it meets the falling one.
func meetInMiddle(p loops.Preheader, rising int) {
	test := p.Loop.Header.End
	goesOn := test.Cond
	if rising == 1 {
		goesOn = goesOn.Swapped()
	}
	if !p.Loop.Has(p.Loop.Header.Succs[0]) {
		goesOn = goesOn.Negated(ssa.Int)
	}
	if goesOn&^ssa.Eq != ssa.Lt {
		return
	}
	sum := p.Compute(ssa.Add, p.Widened(test.Args[0].Args[0]), p.Widened(test.Args[1].Args[0]))
	if goesOn == ssa.Lt {
		sum = p.Plus(sum, 1)
	}
	middle := p.Compute(ssa.Shr, sum, p.F.Int(1))
	neitherWraps := goesOn == ssa.Lt || requireInt(p, middle, 1)
	if neitherWraps {
		test.Args[1-rising] = p.Converted(ssa.Int, middle)
	}
}
