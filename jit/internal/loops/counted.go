package loops

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// Counted is a loop whose header compares an integer, which moves in even steps, with a limit.
type Counted struct {
	Preheader
	Induction, Stride *ssa.Value
	CountsUp          bool
	// The loop goes on to Body while Tested, which is Induction + Offset, compares with Limit as Cond says.
	Tested, Offset, Limit *ssa.Value
	Cond                  ssa.Cond
	Body, Exit            *ssa.Block
}

// CountedLoop returns what a loop counts, with an int or a long.
func CountedLoop(f *ssa.Func, l *ssa.Loop) (c Counted, ok bool) {
	test := l.Header.End
	c.Preheader, ok = PreheaderOf(f, l)
	if !ok || test.Op != ssa.If || test.Args[0].Kind != ssa.Int && test.Args[0].Kind != ssa.Long {
		return c, false
	}
	c.Tested = test.Args[0]
	c.Limit = test.Args[1]
	c.Cond = test.Cond
	c.Body = l.Header.Succs[0]
	c.Exit = l.Header.Succs[1]
	if !l.Has(c.Body) {
		c.Body, c.Exit = c.Exit, c.Body
		c.Cond = c.Cond.Negated(ssa.Int)
	}
	if !c.Invariant(c.Limit) {
		c.Tested, c.Limit = c.Limit, c.Tested
		c.Cond = c.Cond.Swapped()
	}
	c.Induction, c.Offset = c.SplitSum(c.Tested)
	c.Stride, ok = c.Step(c.Induction)
	if !ok || l.Has(c.Exit) || !c.Invariant(c.Limit) {
		return c, false
	}
	strides := c.Stride.Range()
	c.CountsUp = c.Cond&^ssa.Eq == ssa.Lt || c.Cond == ssa.Ne && c.Stride.Equals(1)
	countsDown := c.Cond&^ssa.Eq == ssa.Gt || c.Cond == ssa.Ne && c.Stride.Equals(-1)
	return c, c.CountsUp && strides.High > 0 || countsDown && strides.Low < 0
}

// SplitSum parts a value into what moves and what is added to that.
func (p Preheader) SplitSum(v *ssa.Value) (moving, fixed *ssa.Value) {
	switch {
	case v.Op == ssa.Add && p.Invariant(v.Args[1]):
		return v.Args[0], v.Args[1]
	case v.Op == ssa.Add && p.Invariant(v.Args[0]):
		return v.Args[1], v.Args[0]
	}
	return v, p.F.Const(v.Kind, 0)
}

// Step returns what each iteration adds to an integer Phi of the header, if that is invariant.
func (p Preheader) Step(phi *ssa.Value) (*ssa.Value, bool) {
	if phi.Op != ssa.Phi || phi.Block != p.Loop.Header || phi.Kind != ssa.Int && phi.Kind != ssa.Long {
		return nil, false
	}
	_, step := p.SplitSum(phi.Args[1])
	differs := func(next *ssa.Value) bool {
		moving, fixed := p.SplitSum(next)
		return moving != phi || fixed != step
	}
	return step, !slices.ContainsFunc(phi.Args[1:], differs)
}

// Direction is 1 for a loop that counts up, and else -1.
func (c *Counted) Direction() int64 {
	if c.CountsUp {
		return 1
	}
	return -1
}

// Towards is the comparison that holds of a value and one that the loop reaches later.
func (c *Counted) Towards() ssa.Cond {
	if c.CountsUp {
		return ssa.Lt
	}
	return ssa.Gt
}

// SetTest rewrites the header's test, which lets the loop go on.
func (c *Counted) SetTest(goesOn Comparison) {
	test := c.Loop.Header.End
	test.Args[0] = goesOn.A
	test.Args[1] = goesOn.B
	test.Cond = goesOn.Cond
	if c.Loop.Header.Succs[0] != c.Body {
		test.Cond = test.Cond.Negated(ssa.Int)
	}
}

// First returns the value that the header tests first.
func (c *Counted) First() *ssa.Value { return c.Compute(ssa.Add, c.Induction.Args[0], c.Offset) }

// The rest is for loops that count with an int, and is worked out in longs.

// Last returns the furthest tested value with which the body can run.
func (c *Counted) Last() *ssa.Value {
	if c.Cond&ssa.Eq != 0 {
		return c.Widened(c.Limit)
	}
	return c.Plus(c.Widened(c.Limit), -c.Direction())
}

// Distance returns how far Last lies beyond First. It is negative if the body does not run.
func (c *Counted) Distance() *ssa.Value {
	if c.CountsUp {
		return c.Compute(ssa.Sub, c.Last(), c.Widened(c.First()))
	}
	return c.Compute(ssa.Sub, c.Widened(c.First()), c.Last())
}

// Trips returns how often the body runs if the stride is a constant and nothing wraps. For never, it may be negative.
func (c *Counted) Trips() *ssa.Value {
	stride := c.Stride.K * c.Direction()
	rounded := c.Plus(c.Distance(), stride)
	if stride&(stride-1) == 0 {
		return c.Compute(ssa.Shr, rounded, c.F.Int(int64(bits.TrailingZeros64(uint64(stride)))))
	}
	return c.Compute(ssa.Div, rounded, c.Long(stride))
}

// ConstantTrips returns how often the body runs, if that is known now.
func (c *Counted) ConstantTrips() (trips int64, known bool) {
	start := c.Induction.Args[0]
	if start.Kind != ssa.Int || !start.IsConst() || !c.Offset.IsConst() || !c.Stride.IsConst() || !c.Limit.IsConst() {
		return 0, false
	}
	first := int64(int32(start.K + c.Offset.K))
	distance := (c.Limit.K - first) * c.Direction()
	if c.Cond&ssa.Eq == 0 {
		distance--
	}
	if distance < 0 {
		return 0, c.Cond != ssa.Ne
	}
	trips = distance/(c.Stride.K*c.Direction()) + 1
	beyond := first + trips*c.Stride.K
	return trips, math.MinInt32 <= beyond && beyond <= math.MaxInt32
}
