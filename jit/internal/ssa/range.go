package ssa

import (
	"math"
	"math/bits"
)

// Range bounds an integer, both ends included.
type Range struct{ Low, High int64 }

// Within reports whether another range covers this one.
func (r Range) Within(other Range) bool { return r.Low >= other.Low && r.High <= other.High }

// Range returns the numbers that the type can hold.
func (c MemType) Range() Range {
	return [...]Range{{math.MinInt8, math.MaxInt8}, {0, math.MaxUint8}, {math.MinInt16, math.MaxInt16},
		{0, math.MaxUint16}, {math.MinInt32, math.MaxInt32}, {math.MinInt64, math.MaxInt64}}[c]
}

// Range returns the bounds of an int or a long.
func (v *Value) Range() Range { return v.rangeTo(3) }

func (v *Value) rangeTo(depth int) Range {
	v = v.Resolved()
	if v.KnownRange != nil {
		return *v.KnownRange
	}
	whole := MemTypeOf(byte(v.Kind)).Range()
	switch v.Op {
	case Const:
		return Range{v.K, v.K}
	case Length:
		return Range{0, math.MaxInt32 - 2}
	case Test, IsInstance, CanStore:
		return Range{0, 1}
	case Compare3:
		return Range{-1, 1}
	case LeadingZeros, TrailingZeros, BitCount:
		return Range{0, 64}
	case Load, LoadRaw, Narrow:
		return v.MemType.Range()
	}
	if depth == 0 || len(v.Args) == 0 || v.Args[0].Kind.Floating() {
		return whole
	}
	if r := v.rangeFromArgs(depth-1, whole); r.Within(whole) {
		return r
	}
	return whole
}

func (v *Value) rangeFromArgs(depth int, whole Range) Range {
	switch v.Op {
	case Convert:
		return v.Args[0].rangeTo(depth)
	case Neg:
		return rangeOf(Sub, Range{}, v.Args[0].rangeTo(depth), whole)
	case Select:
		a, b := v.Args[2].rangeTo(depth), v.Args[3].rangeTo(depth)
		return Range{min(a.Low, b.Low), max(a.High, b.High)}
	case Shl, Shr, Ushr:
		if count := v.Args[1].Resolved(); count.IsConst() {
			return shiftedRange(v.Op, v.Args[0].rangeTo(depth), count.K&int64(32*v.Kind.Slots()-1), whole)
		}
	case Add, Sub, Mul, And, Or, Xor, Rem, Div, Min, Max:
		return rangeOf(v.Op, v.Args[0].rangeTo(depth), v.Args[1].rangeTo(depth), whole)
	}
	return whole
}

func shiftedRange(op Op, a Range, shift int64, whole Range) Range {
	switch {
	case op == Shl && shift < 31:
		return rangeOf(Mul, a, Range{1 << shift, 1 << shift}, whole)
	case op == Shr, op == Ushr && a.Low >= 0:
		return Range{a.Low >> shift, a.High >> shift}
	case op == Ushr && shift > 0:
		return Range{0, whole.High >> (shift - 1)}
	}
	return whole
}

// rangeOf bounds an operation's result as if it could not wrap.
func rangeOf(op Op, a, b, whole Range) Range {
	half := Range{math.MinInt64 / 4, math.MaxInt64 / 4}
	addable := a.Within(half) && b.Within(half)
	natural := a.Low >= 0 && b.Low >= 0
	switch {
	case op == Add && addable:
		return Range{a.Low + b.Low, a.High + b.High}
	case op == Sub && addable:
		return Range{a.Low - b.High, a.High - b.Low}
	case op == Mul && a.Within(Int32.Range()) && b.Within(Int32.Range()):
		p, q, r, s := a.Low*b.Low, a.Low*b.High, a.High*b.Low, a.High*b.High
		return Range{min(p, q, r, s), max(p, q, r, s)}
	case op == And && natural:
		return Range{0, min(a.High, b.High)}
	case op == And && b.Low >= 0:
		return Range{0, b.High}
	case op == And && a.Low >= 0:
		return Range{0, a.High}
	case (op == Or || op == Xor) && natural && addable:
		return Range{0, min(a.High+b.High, 1<<bits.Len64(uint64(a.High|b.High))-1)}
	case op == Rem && natural && b.High > 0:
		return Range{0, min(a.High, b.High-1)}
	case op == Rem && b.Low > 0:
		return Range{1 - b.High, b.High - 1}
	case op == Div && b.Low > 0:
		return Range{min(a.Low/b.Low, 0), max(a.High/b.Low, 0)}
	case op == Min:
		return Range{min(a.Low, b.Low), min(a.High, b.High)}
	case op == Max:
		return Range{max(a.Low, b.Low), max(a.High, b.High)}
	}
	return whole
}
