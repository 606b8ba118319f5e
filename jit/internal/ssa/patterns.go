package ssa

import (
	"math/bits"
	"sync"
)

// rule says that what matches a pattern equals another, where a condition holds.
type rule struct {
	from, to *pattern
	when     condition
}

type condition func(*match) bool

// pattern is an operation on other patterns, or else a variable (Param) or a constant (Const).
type pattern struct {
	op   Op
	args []*pattern
	// slot is where a match keeps the value of a variable. A constant without one is k, unless it is computed.
	slot    int
	k       int64
	compute func(*match) int64
	// These belong to a Convert, a Narrow and a comparison.
	from, to  Kind
	memType   *MemType
	otherSign bool
}

const noSlot, slotCount = -1, 5

func variable(slot int) *pattern         { return &pattern{op: Param, slot: slot} }
func constantVariable(slot int) *pattern { return &pattern{op: Const, slot: slot} }
func literal(k int64) *pattern           { return &pattern{op: Const, slot: noSlot, k: k} }

func computed(compute func(*match) int64) *pattern {
	return &pattern{op: Const, slot: noSlot, compute: compute}
}

func operation(op Op, args ...*pattern) *pattern { return &pattern{op: op, args: args} }

func add(a, b *pattern) *pattern     { return operation(Add, a, b) }
func sub(a, b *pattern) *pattern     { return operation(Sub, a, b) }
func mul(a, b *pattern) *pattern     { return operation(Mul, a, b) }
func div(a, b *pattern) *pattern     { return operation(Div, a, b) }
func rem(a, b *pattern) *pattern     { return operation(Rem, a, b) }
func and(a, b *pattern) *pattern     { return operation(And, a, b) }
func or(a, b *pattern) *pattern      { return operation(Or, a, b) }
func xor(a, b *pattern) *pattern     { return operation(Xor, a, b) }
func shl(a, b *pattern) *pattern     { return operation(Shl, a, b) }
func shr(a, b *pattern) *pattern     { return operation(Shr, a, b) }
func ushr(a, b *pattern) *pattern    { return operation(Ushr, a, b) }
func rotl(a, b *pattern) *pattern    { return operation(Rotl, a, b) }
func lesser(a, b *pattern) *pattern  { return operation(Min, a, b) }
func greater(a, b *pattern) *pattern { return operation(Max, a, b) }
func compare(a, b *pattern) *pattern { return operation(Test, a, b) }
func neg(a *pattern) *pattern        { return operation(Neg, a) }
func abs(a *pattern) *pattern        { return operation(Abs, a) }
func swapBytes(a *pattern) *pattern  { return operation(SwapBytes, a) }
func bitcast(a *pattern) *pattern    { return operation(Bitcast, a) }
func narrow(a *pattern) *pattern     { return operation(Narrow, a) }
func toInt(a *pattern) *pattern      { return convert(Long, Int, a) }
func toLong(a *pattern) *pattern     { return convert(Int, Long, a) }

func convert(from, to Kind, a *pattern) *pattern {
	return &pattern{op: Convert, args: []*pattern{a}, from: from, to: to}
}

func narrowTo(memType MemType, a *pattern) *pattern {
	return &pattern{op: Narrow, args: []*pattern{a}, memType: &memType}
}

// compareOtherSign compares without signs where the match did with them, and the other way round.
func compareOtherSign(a, b *pattern) *pattern {
	return &pattern{op: Test, args: []*pattern{a, b}, otherSign: true}
}

// orders returns a pattern with its integers that commute in every order.
func (p *pattern) orders() []*pattern {
	if len(p.args) == 0 {
		return []*pattern{p}
	}
	var all []*pattern
	with := func(args ...*pattern) {
		q := *p
		q.args = args
		all = append(all, &q)
	}
	for _, a := range p.args[0].orders() {
		if len(p.args) == 1 {
			with(a)
			continue
		}
		for _, b := range p.args[1].orders() {
			with(a, b)
			if p.op.Commutes() && b.op != Const && a != b {
				with(b, a)
			}
		}
	}
	return all
}

// ruleSet has the rules for one operation, of which there are at most 32. For each operation of a first and of a
// second argument it has a bit for the rules that allow that, so that few are tried. It has the same for the low
// bits of the second one's K, and for arguments that differ.
type ruleSet struct {
	rules             []rule
	byFirst, bySecond [Unreachable + 1]uint32
	byLowBits         [64]uint32
	forTwoValues      uint32
}

func indexOf(rules []rule) (index [Select + 1]*ruleSet) {
	for _, r := range rules {
		if index[r.from.op] == nil {
			index[r.from.op] = new(ruleSet)
		}
		for _, from := range r.from.orders() {
			index[from.op].add(rule{from, r.to, r.when})
		}
	}
	return index
}

func (s *ruleSet) add(r rule) {
	bit := uint32(1) << len(s.rules)
	if bit == 0 {
		panic("too many rules for " + r.from.op.String())
	}
	s.rules = append(s.rules, r)
	first, second := r.from.args[0], r.from.args[len(r.from.args)-1]
	for op := range Unreachable + 1 {
		if first.op == Param || first.op == op {
			s.byFirst[op] |= bit
		}
		if second.op == Param || second.op == op {
			s.bySecond[op] |= bit
		}
	}
	for low := range int64(len(s.byLowBits)) {
		if second.slot != noSlot || second.k&63 == low {
			s.byLowBits[low] |= bit
		}
	}
	if first != second {
		s.forTwoValues |= bit
	}
}

// ruleIndex has the rules for each operation.
type ruleIndex struct{ integers, floats, comparisons [Select + 1]*ruleSet }

// indexRules waits for the first graph, as it would delay every start.
var indexRules = sync.OnceValue(func() *ruleIndex {
	return &ruleIndex{indexOf(integerRules), indexOf(floatRules), indexOf(comparisonRules)}
})

// match is a value, and what the variables of a pattern stand for in it.
type match struct {
	root  *Value
	slots [slotCount]*Value
	bound uint8 // a bit for each slot in use
}

// rewrite applies the first of some rules that fits. It returns what stands for the value, which may be the
// value itself in a new form.
func (f *Func) rewrite(v *Value, s *ruleSet) (result *Value, rewritten bool) {
	first, second := v.Args[0], v.Args[min(len(v.Args), 2)-1]
	left := s.byFirst[first.Op] & s.bySecond[second.Op] & s.byLowBits[second.K&63]
	if first != second {
		left &= s.forTwoValues
	}
	for ; left != 0; left &= left - 1 {
		r := &s.rules[bits.TrailingZeros32(left)]
		m := &f.match
		m.root = v
		m.bound = 0
		if m.matchesArgs(r.from, v) && r.when(m) {
			return f.instantiate(r.to, m), true
		}
	}
	return v, false
}

func (m *match) matchesArgs(p *pattern, v *Value) bool {
	if p.op == Convert && (v.Kind != p.to || v.Args[0].Kind != p.from) {
		return false
	}
	for i, arg := range p.args {
		if !m.matches(arg, v.Args[i].Resolved()) {
			return false
		}
	}
	return true
}

func (m *match) matches(p *pattern, v *Value) bool {
	switch {
	case p.op != Param && p.op != v.Op:
		return false
	case len(p.args) > 0:
		return m.matchesArgs(p, v)
	case p.slot == noSlot:
		return v.K == p.k
	case m.bound&(1<<p.slot) == 0:
		m.bound |= 1 << p.slot
		m.slots[p.slot] = v
	}
	return m.slots[p.slot] == v
}

func (m *match) value(p *pattern) *Value { return m.slots[p.slot] }

// kind returns that of the numbers that the match works on.
func (m *match) kind() Kind { return m.root.Args[0].Kind }

func (m *match) width() int64 { return int64(32 * m.kind().Slots()) }

// number works out a pattern of constants.
func (m *match) number(p *pattern) int64 {
	switch {
	case len(p.args) > 0:
		n, _ := foldIntegers(p.op, m.kind(), m.number(p.args[0]), m.number(p.args[len(p.args)-1]))
		return n
	case p.compute != nil:
		return p.compute(m)
	case p.slot == noSlot:
		return p.k
	}
	return m.value(p).K
}

func (m *match) bounds(p *pattern) Range {
	if p.op == Param {
		return m.value(p).Range()
	}
	return Range{m.number(p), m.number(p)}
}

func (f *Func) instantiate(p *pattern, m *match) *Value {
	v := m.root
	switch p.op {
	case Param:
		return m.value(p)
	case Const:
		return f.Const(v.Kind, m.number(p))
	default:
	}
	var args [2]*Value
	kind := v.Kind
	for i, arg := range p.args {
		if i == 1 && Shl <= p.op && p.op <= Rotl {
			kind = Int
		}
		if arg.op == Param {
			args[i] = m.value(arg)
		} else {
			args[i] = f.Const(kind, m.number(arg))
		}
		kind = args[i].Kind
	}
	if p.op == Test {
		copy(v.Args, args[:])
	} else {
		v.Become(p.op, args[:len(p.args)]...)
	}
	if p.memType != nil {
		v.MemType = *p.memType
	} else if p.op != Narrow {
		v.MemType = 0
	}
	if p.otherSign {
		v.Cond = v.Cond.withOtherSign()
	}
	return v
}
