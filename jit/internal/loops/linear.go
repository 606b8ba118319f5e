package loops

import (
	"cmp"
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// maxDepth bounds the operations that are looked through.
const maxDepth = 6

// Linear is an int as a constant and multiples of other integers. It wraps as ints do, so that of a long only the
// lower half counts.
type Linear struct {
	Terms    []Term // in the order of their IDs
	Constant int32
}

// Term is a multiple of a value.
type Term struct {
	Of     *ssa.Value
	Factor int32
}

// LinearOf takes an int apart.
func LinearOf(v *ssa.Value) (l Linear) {
	l.add(v, 1, maxDepth)
	l.Terms = slices.DeleteFunc(l.Terms, func(t Term) bool { return t.Factor == 0 })
	return l
}

func (l *Linear) add(v *ssa.Value, factor int32, depth int) {
	switch op := v.Op; {
	case op == ssa.Const:
		l.Constant += factor * int32(v.K)
	case depth == 0:
		l.addTerm(v, factor)
	case op == ssa.Add:
		l.add(v.Args[0], factor, depth-1)
		l.add(v.Args[1], factor, depth-1)
	case op == ssa.Sub:
		l.add(v.Args[0], factor, depth-1)
		l.add(v.Args[1], -factor, depth-1)
	case op == ssa.Neg:
		l.add(v.Args[0], -factor, depth-1)
	case op == ssa.Convert && !v.Args[0].Kind.Floating():
		l.add(v.Args[0], factor, depth-1)
	case Scales(v):
		l.add(v.Args[0], factor*int32(Factor(v)), depth-1)
	default:
		l.addTerm(v, factor)
	}
}

func (l *Linear) addTerm(v *ssa.Value, factor int32) {
	i, found := slices.BinarySearchFunc(l.Terms, v.ID, func(t Term, id int32) int { return cmp.Compare(t.Of.ID, id) })
	if !found {
		l.Terms = slices.Insert(l.Terms, i, Term{Of: v})
	}
	l.Terms[i].Factor += factor
}

// Scales reports whether an integer is its first argument times a constant.
func Scales(v *ssa.Value) bool { return (v.Op == ssa.Mul || v.Op == ssa.Shl) && v.Args[1].IsConst() }

// Factor returns the constant of a value that [Scales].
func Factor(v *ssa.Value) int64 {
	if v.Op == ssa.Shl {
		return 1 << (v.Args[1].K & int64(32*v.Kind.Slots()-1))
	}
	return v.Args[1].K
}

// Beyond returns by how much one int exceeds another, if that is a small constant. Of two indices that are in
// bounds it is the true difference.
func (l Linear) Beyond(other Linear) (int64, bool) {
	const small = 1 << 20
	difference := int64(l.Constant - other.Constant)
	return difference, -small < difference && difference < small && slices.Equal(l.Terms, other.Terms)
}

// Moves reports whether the lower half of an integer is a linear function of the iteration's number.
func (p Preheader) Moves(v *ssa.Value) bool { return !p.Invariant(v) && p.linear(v, maxDepth) }

func (p Preheader) linear(v *ssa.Value, depth int) bool {
	switch op := v.Op; {
	case p.Invariant(v):
		return v.Kind == ssa.Int || v.Kind == ssa.Long
	case op == ssa.Phi:
		_, steps := p.Step(v)
		return steps
	case depth == 0:
		return false
	case op == ssa.Add, op == ssa.Sub, op == ssa.Mul && (p.Invariant(v.Args[0]) || p.Invariant(v.Args[1])):
		return p.linear(v.Args[0], depth-1) && p.linear(v.Args[1], depth-1)
	case op == ssa.Neg, op == ssa.Convert && !v.Kind.Floating(), Scales(v):
		return p.linear(v.Args[0], depth-1)
	}
	return false
}

// Slope returns the int by which a value that [Preheader.Moves] grows, given that of each Phi.
func (p Preheader) Slope(v *ssa.Value, ofPhi func(*ssa.Value) *ssa.Value) *ssa.Value {
	switch op := v.Op; {
	case p.Invariant(v):
		return p.F.Int(0)
	case op == ssa.Phi:
		return p.Converted(ssa.Int, ofPhi(v))
	case op == ssa.Add, op == ssa.Sub:
		return p.Compute(op, p.Slope(v.Args[0], ofPhi), p.Slope(v.Args[1], ofPhi))
	case op == ssa.Neg:
		return p.Compute(op, p.Slope(v.Args[0], ofPhi))
	case op == ssa.Convert:
		return p.Slope(v.Args[0], ofPhi)
	case Scales(v):
		return p.Compute(ssa.Mul, p.Slope(v.Args[0], ofPhi), p.F.Int(Factor(v)))
	case p.Invariant(v.Args[0]):
		return p.Compute(ssa.Mul, p.Slope(v.Args[1], ofPhi), p.Converted(ssa.Int, v.Args[0]))
	}
	return p.Compute(ssa.Mul, p.Slope(v.Args[0], ofPhi), p.Converted(ssa.Int, v.Args[1]))
}

// ConstantSlope returns by how much an int grows in each iteration, if that is a constant.
func (p Preheader) ConstantSlope(l Linear) (slope int32, ok bool) {
	for _, t := range l.Terms {
		if p.Invariant(t.Of) {
			continue
		}
		step, steps := p.Step(t.Of)
		if !steps || !step.IsConst() {
			return 0, false
		}
		slope += t.Factor * int32(step.K)
	}
	return slope, true
}

// AtStart computes what a value that [Preheader.Moves] is in the first iteration.
func (p Preheader) AtStart(v *ssa.Value, at Cursor) *ssa.Value {
	switch {
	case p.Invariant(v):
		return v
	case v.Op == ssa.Phi:
		return v.Args[0]
	}
	first := p.F.NewValue(v.Op, v.Kind, v.Args...)
	for i, arg := range v.Args {
		first.Args[i] = p.AtStart(arg, at)
	}
	return at.Simplified(first)
}
