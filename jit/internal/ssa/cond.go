package ssa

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

// withOtherSign exchanges the order with signs and that without.
func (c Cond) withOtherSign() Cond {
	return c&^(lessAbove|greaterBelow) | c&lessAbove<<1 | c&greaterBelow>>1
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
	return possible & derivedOutcomes(a, b, y) & derivedOutcomes(b, a, x).Swapped()
}

// derivedOutcomes returns how an integer may compare with one, of some range, that it may be computed from.
func derivedOutcomes(v, from *Value, r Range) Cond {
	if v.Op < Add || v.Op > Max || len(v.Args) != 2 {
		return Always
	}
	first, second := v.Args[0].Resolved(), v.Args[1].Resolved()
	usesIt := first == from || second == from
	isOneLess := func(mask *Value) bool { return mask.Op == Add && mask.Args[0] == from && mask.Args[1].Equals(-1) }
	whole := MemTypeOf(byte(v.Kind)).Range()
	switch op := v.Op; {
	case op == Add && first == from && second.IsConst() && second.K > 0 && r.High <= whole.High-second.K:
		return Gt
	case op == Add && first == from && second.IsConst() && second.K < 0 && r.Low >= whole.Low-second.K:
		return Lt
	case op == Min && usesIt:
		return Le
	case op == Max && usesIt:
		return Ge
	case op == And && usesIt, op == Ushr && first == from:
		return BelowEq
	case op == And && r.Low > 0 && (isOneLess(first) || isOneLess(second)),
		op == Rem && second == from && r.Low >= 0 && first.Range().Low >= 0:
		return lessBelow
	}
	return Always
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

// Pruned is the way of a branch that a Guard stands in for, if it does.
type Pruned int64

// The ways.
const (
	PrunedJump Pruned = iota + 1
	PrunedFallThrough
)
