package ssa

import "math"

// Cond is a comparison, as the set of outcomes for which it holds.
type Cond uint8

// The outcomes: how two numbers are ordered with their signs, and then without.
const (
	equal Cond = 1 << iota
	lessBelow
	lessAbove
	greaterBelow
	greaterAbove
	Unordered
)

// The comparisons of integers. Those of floats may have Unordered too.
const (
	Eq      = equal
	Lt      = lessBelow | lessAbove
	Gt      = greaterBelow | greaterAbove
	Ne      = Lt | Gt
	Le      = Lt | Eq
	Ge      = Gt | Eq
	Below   = lessBelow | greaterBelow
	Above   = lessAbove | greaterAbove
	BelowEq = Below | Eq
	AboveEq = Above | Eq
	Always  = Ne | Eq
)

// Negated returns the opposite comparison of values of a kind.
func (c Cond) Negated(kind Kind) Cond {
	if kind.Floating() {
		return c ^ (Always | Unordered)
	}
	return c ^ Always
}

// Swapped returns the comparison with its sides exchanged.
func (c Cond) Swapped() Cond {
	return c&(equal|Unordered) | c&lessBelow<<3 | c&lessAbove<<1 | c&greaterBelow>>1 | c&greaterAbove>>3
}

// WithoutSign returns the comparison without signs that agrees with this one on numbers that are not negative.
func (c Cond) WithoutSign() Cond {
	return c&(equal|lessBelow|greaterAbove) | c&lessBelow<<2 | c&greaterAbove>>2
}

func (c Cond) String() string {
	name := map[Cond]string{
		Eq: "==", Ne: "!=", Lt: "<", Le: "<=", Gt: ">", Ge: ">=",
		Below: "<u", BelowEq: "<=u", Above: ">u", AboveEq: ">=u",
	}[c&^Unordered]
	if c&Unordered != 0 {
		name += "?"
	}
	return name
}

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
	case Add, Sub, And, Or, Xor, Shr, Ushr, Rem, Div, Min, Max:
	default:
		return whole
	}
	a := v.Args[0].rangeTo(depth)
	b := v.Args[1].rangeTo(depth)
	shift := b.Low & int64(32*v.Kind.Slots()-1)
	small := a.Within(Int32.Range()) && b.Within(Int32.Range())
	switch op := v.Op; {
	case op == Add && small:
		return Range{a.Low + b.Low, a.High + b.High}
	case op == Sub && small:
		return Range{a.Low - b.High, a.High - b.Low}
	case op == And && b.Low >= 0:
		return Range{0, b.High}
	case op == And && a.Low >= 0:
		return Range{0, a.High}
	case (op == Or || op == Xor) && a.Low >= 0 && b.Low >= 0 && small:
		return Range{0, min(a.High+b.High, whole.High)}
	case (op == Shr || op == Ushr && a.Low >= 0) && b.Low == b.High:
		return Range{a.Low >> shift, a.High >> shift}
	case op == Ushr && b.Low == b.High && shift > 0:
		return Range{0, whole.High >> (shift - 1)}
	case op == Rem && b.Low > 0 && a.Low >= 0:
		return Range{0, b.High - 1}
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

// Outcomes returns the ways in which two values may compare.
func (f *Func) Outcomes(a, b *Value) Cond {
	if a.Kind.Floating() {
		return Always | Unordered
	}
	if a.Base() == b.Base() {
		return Eq
	}
	if a.Kind == Ref {
		return f.referenceOutcomes(a, b)
	}
	x := a.Range()
	y := b.Range()
	possible := Cond(0)
	if x.Low < y.High {
		possible |= Lt
	}
	if x.High > y.Low {
		possible |= Gt
	}
	if x.Low <= y.High && y.Low <= x.High {
		possible |= Eq
	}
	if x.Low >= 0 || y.High < 0 {
		possible &^= lessAbove
	}
	if x.High < 0 || y.Low >= 0 {
		possible &^= greaterBelow
	}
	if x.High < 0 && y.Low >= 0 {
		possible &^= lessBelow
	}
	if x.Low >= 0 && y.High < 0 {
		possible &^= greaterAbove
	}
	return possible
}

func (f *Func) referenceOutcomes(a, b *Value) Cond {
	older := func(v *Value) bool { return v.Op == Const || v.Op == Param || v.Op == New }
	x := a.Base()
	y := b.Base()
	switch {
	case a.Type.NonNull && y.Equals(0), b.Type.NonNull && x.Equals(0):
		return Ne
	case x.IsConst() && y.IsConst():
		if f.sameObject(x, y) {
			return Eq
		}
		return Ne
	case x.Op == New && older(y), y.Op == New && older(x):
		return Ne
	}
	return Always
}

// Decide reports whether a comparison is known to hold, or known not to, given its possible outcomes.
func (c Cond) Decide(possible Cond) (holds, known bool) {
	return possible&^c == 0, possible&^c == 0 || possible&c == 0
}
