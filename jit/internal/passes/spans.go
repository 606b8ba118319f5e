package passes

import (
	"math"

	"github.com/tosvm/tosvm/jit/internal/loops"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// These keep a span's arithmetic from overflowing a long.
const (
	spanDepth   = 3
	smallFactor = 16
	smallStep   = 1 << 16
	smallLong   = 1 << 36
)

// span bounds an integer over all of a loop's iterations, with two longs. For an int the bounds may lie beyond
// its range; if they do not, its arithmetic does not wrap.
type span struct{ least, most *ssa.Value }

// spanner finds the spans of the values that a guard compares, and notes what they rest on.
type spanner struct {
	*loops.Counted
	inHeader bool // which runs once more than the body
	tests    []loops.Comparison
}

// predicatesFor returns the tests before a loop that stand for a guard in all its iterations.
// They also stand for the same guard of any number up to reach more.
func predicatesFor(c *loops.Counted, guard *ssa.Value, reach int64) (tests []loops.Comparison, ok bool) {
	moving := guard.Args[0]
	cond := guard.Cond
	fixed := guard.Args[1]
	if !c.Invariant(fixed) {
		moving, fixed = fixed, moving
		cond = cond.Swapped()
	}
	if !c.Invariant(fixed) || moving.Kind != ssa.Int && moving.Kind != ssa.Long {
		return nil, false
	}
	s := spanner{Counted: c, inHeader: guard.Block == c.Loop.Header}
	r, ok := s.spanOf(moving, spanDepth)
	if !ok {
		return nil, false
	}
	whole := ssa.MemTypeOf(byte(moving.Kind)).Range()
	switch cond &^ ssa.Eq {
	case ssa.Below:
		s.need(r.least, ssa.Ge, c.Long(0))
		s.need(c.Plus(r.most, reach), ssa.Lt|cond&ssa.Eq, c.Widened(fixed))
	case ssa.Lt:
		s.need(r.least, ssa.Ge, c.Long(whole.Low))
		s.need(r.most, cond, c.Widened(fixed))
	case ssa.Gt:
		s.need(r.most, ssa.Le, c.Long(whole.High))
		s.need(r.least, cond, c.Widened(fixed))
	default:
		return nil, false
	}
	return s.tests, true
}

func (s *spanner) need(a *ssa.Value, cond ssa.Cond, b *ssa.Value) {
	s.tests = append(s.tests, loops.Is(a, cond, b))
}

// small returns an invariant as a long that is far from overflowing.
func (s *spanner) small(v *ssa.Value) *ssa.Value {
	if !v.Range().Within(ssa.Range{Low: -smallLong, High: smallLong}) {
		s.need(s.Plus(v, smallLong), ssa.Below, s.Long(2*smallLong))
	}
	return s.Widened(v)
}

func (s *spanner) spanOf(v *ssa.Value, depth int) (r span, ok bool) {
	switch op := v.Op; {
	case s.Moves(v) && (v.Kind == ssa.Int || op == ssa.Phi):
		return s.linear(v)
	case depth == 0 || s.Invariant(v):
		return r, false
	case op == ssa.Convert && v.Kind == ssa.Long && v.Args[0].Kind == ssa.Int:
		return s.exact(v.Args[0], depth)
	case op == ssa.Add && s.Invariant(v.Args[0]):
		r, ok = s.spanOf(v.Args[1], depth-1)
		return s.apply(op, r, ok, s.small(v.Args[0]))
	case op == ssa.Sub && s.Invariant(v.Args[0]):
		r, ok = s.spanOf(v.Args[1], depth-1)
		r, ok = s.apply(ssa.Mul, span{r.most, r.least}, ok, s.Long(-1))
		return s.apply(ssa.Add, r, ok, s.small(v.Args[0]))
	case (op == ssa.Add || op == ssa.Sub) && s.Invariant(v.Args[1]):
		r, ok = s.spanOf(v.Args[0], depth-1)
		return s.apply(op, r, ok, s.small(v.Args[1]))
	case loops.Scales(v) && 0 < loops.Factor(v) && loops.Factor(v) <= smallFactor:
		r, ok = s.spanOf(v.Args[0], depth-1)
		return s.apply(ssa.Mul, r, ok, s.Long(loops.Factor(v)))
	case op == ssa.Div && v.Args[1].IsConst() && v.Args[1].K > 0:
		r, ok = s.exact(v.Args[0], depth-1)
		return s.apply(op, r, ok, s.Widened(v.Args[1]))
	case (op == ssa.Shr || op == ssa.Ushr) && v.Args[1].IsConst() && uint64(v.Args[1].K) < 32:
		r, ok = s.exact(v.Args[0], depth-1)
		if ok && op == ssa.Ushr {
			s.need(r.least, ssa.Ge, s.Long(0))
		}
		return s.apply(ssa.Shr, r, ok, v.Args[1])
	}
	return r, false
}

// apply does an operation on both ends of a span, if there is one.
func (s *spanner) apply(op ssa.Op, r span, ok bool, operand *ssa.Value) (span, bool) {
	if !ok {
		return r, false
	}
	return span{s.Compute(op, r.least, operand), s.Compute(op, r.most, operand)}, true
}

// exact is spanOf for a value that must not wrap.
func (s *spanner) exact(v *ssa.Value, depth int) (r span, ok bool) {
	r, ok = s.spanOf(v, depth)
	if ok && v.Kind == ssa.Int {
		s.need(r.least, ssa.Ge, s.Long(math.MinInt32))
		s.need(r.most, ssa.Le, s.Long(math.MaxInt32))
	}
	return r, ok
}

// linear goes from a value's first to its last by its slope. To spare a division,
// a stride that is not a constant is taken one by one.
func (s *spanner) linear(v *ssa.Value) (r span, ok bool) {
	ok = s.Stride.IsConst() || !s.inHeader
	slope := s.Slope(v, func(phi *ssa.Value) *ssa.Value {
		step, _ := s.Step(phi)
		ok = ok && (v.Kind == ssa.Int || step.Range().Within(ssa.Range{Low: -smallStep, High: smallStep}))
		if s.Stride.IsConst() {
			return step
		}
		ok = ok && phi == s.Induction
		return s.F.Int(s.Direction())
	})
	if !ok {
		return r, false
	}
	first := s.small(s.AtStart(v, s.Cursor))
	last := s.Compute(ssa.Add, first, s.Compute(ssa.Mul, s.steps(), s.Widened(slope)))
	known := slope.Range()
	if known.High <= 0 || known.Low < 0 && !s.CountsUp {
		s.need(slope, ssa.Le, s.F.Int(0))
		return span{last, first}, true
	}
	s.need(slope, ssa.Ge, s.F.Int(0))
	return span{first, last}, true
}

// steps returns how many slopes lie between the first value that the guard sees and the last.
func (s *spanner) steps() *ssa.Value {
	switch {
	case !s.Stride.IsConst():
		return s.Distance()
	case s.inHeader:
		return s.Compute(ssa.Max, s.Trips(), s.Long(0))
	}
	return s.Plus(s.Trips(), -1)
}
