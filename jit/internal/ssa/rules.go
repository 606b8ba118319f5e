package ssa

import (
	"math"
	"math/bits"
)

// The variables of the rules. The first three stand for any value, and the others for any constant.
var (
	x, y, z = variable(0), variable(1), variable(2)
	c, d    = constantVariable(3), constantVariable(4)

	zero, one, ones = literal(0), literal(1), literal(-1)
	width           = computed(func(m *match) int64 { return m.width() })
	lastBit         = sub(width, one)
)

// integerRules rewrite ints and longs. The first that fits is taken, and each leaves at most one operation in the
// place of the one that it matches. Operands that commute match either way round; a constant is always on the right.
// TestEachRuleKeepsMeaning holds every rule to an evaluator.
var integerRules = []rule{
	{add(x, zero), x, always},
	{add(add(x, c), d), add(x, add(c, d)), always},
	{add(sub(c, x), d), sub(add(c, d), x), always},
	{add(xor(x, ones), c), sub(sub(c, one), x), always},
	{add(x, neg(y)), sub(x, y), always},
	{add(sub(x, y), y), x, always},
	{add(sub(x, y), sub(y, z)), sub(x, z), always},
	{add(sub(x, y), add(z, y)), add(x, z), always},
	{add(lesser(x, y), greater(x, y)), add(x, y), always},
	{add(shl(x, c), ushr(x, d)), rotl(x, c), opposite(c, d)},

	{sub(x, c), add(x, neg(c)), always},
	{sub(x, x), zero, always},
	{sub(zero, x), neg(x), always},
	{sub(c, add(x, d)), sub(sub(c, d), x), always},
	{sub(c, sub(d, x)), add(x, sub(c, d)), always},
	{sub(x, neg(y)), add(x, y), always},
	{sub(add(x, y), y), x, always},
	{sub(x, add(x, y)), neg(y), always},
	{sub(x, sub(x, y)), y, always},
	{sub(sub(x, y), x), neg(y), always},
	{sub(add(x, y), add(x, z)), sub(y, z), always},
	{sub(sub(x, y), sub(x, z)), sub(z, y), always},
	{sub(sub(x, z), sub(y, z)), sub(x, y), always},
	{neg(neg(x)), x, always},
	{neg(sub(x, y)), sub(y, x), always},

	{mul(x, zero), zero, always},
	{mul(x, one), x, always},
	{mul(x, ones), neg(x), always},
	{mul(mul(x, c), d), mul(x, mul(c, d)), always},
	{mul(x, c), shl(x, log2(c)), powerOfTwo(c)},
	{mul(shl(x, c), d), mul(x, shl(d, c)), always},
	{mul(neg(x), c), mul(x, neg(c)), always},
	{mul(neg(x), neg(y)), mul(x, y), always},

	{div(x, one), x, always},
	{div(x, ones), neg(x), always},
	{div(x, c), shr(x, log2(c)), both(powerOfTwo(c), atMost(zero, x))},
	{rem(x, one), zero, always},
	{rem(x, c), rem(x, neg(c)), both(atMost(c, ones), atMost(one, neg(c)))},
	{rem(x, c), x, both(atMost(one, c), between(zero, x, sub(c, one)))},
	{rem(x, c), and(x, sub(c, one)), both(powerOfTwo(c), atMost(zero, x))},

	{and(x, zero), zero, always},
	{and(x, ones), x, always},
	{and(x, x), x, always},
	{and(x, or(x, y)), x, always},
	{and(x, xor(x, ones)), zero, always},
	{and(and(x, c), d), and(x, and(c, d)), always},
	{and(or(x, c), d), and(x, d), same(and(c, d), zero)},
	{and(shl(x, c), d), zero, same(ushr(d, c), zero)},
	{and(add(x, shl(y, c)), d), and(x, d), same(ushr(d, c), zero)},
	{and(shr(x, c), d), ushr(x, c), same(d, ushr(ones, c))},
	{and(x, c), x, masksNothing},
	{and(x, literal(math.MaxUint8)), narrowTo(Uint8, x), ofInts},
	{and(x, literal(math.MaxUint16)), narrowTo(Uint16, x), ofInts},

	{or(x, zero), x, always},
	{or(x, ones), ones, always},
	{or(x, x), x, always},
	{or(x, and(x, y)), x, always},
	{or(or(x, c), d), or(x, or(c, d)), always},
	{or(shl(x, c), ushr(x, d)), rotl(x, c), opposite(c, d)},
	{or(shl(x, y), ushr(x, neg(y))), rotl(x, y), always},
	{or(shl(x, y), ushr(x, sub(c, y))), rotl(x, y), same(c, width)},

	{xor(x, zero), x, always},
	{xor(x, x), zero, always},
	{xor(xor(x, c), d), xor(x, xor(c, d)), always},
	{xor(xor(x, y), y), x, always},
	{xor(add(x, c), ones), sub(xor(c, ones), x), always},
	{xor(shl(x, c), ushr(x, d)), rotl(x, c), opposite(c, d)},

	{shl(x, zero), x, always},
	{shl(x, and(y, c)), shl(x, y), same(count(c), lastBit)},
	{shl(shl(x, c), d), shl(x, add(count(c), count(d))), atMost(add(count(c), count(d)), lastBit)},
	{shl(shl(x, c), d), zero, atMost(width, add(count(c), count(d)))},
	{shl(shr(x, c), c), and(x, shl(ones, c)), always},
	{shl(ushr(x, c), c), and(x, shl(ones, c)), always},
	{shr(x, zero), x, always},
	{shr(x, and(y, c)), shr(x, y), same(count(c), lastBit)},
	{shr(shr(x, c), d), shr(x, lesser(add(count(c), count(d)), lastBit)), always},
	{shr(shl(x, literal(24)), literal(24)), narrowTo(Int8, x), ofInts},
	{shr(shl(x, literal(16)), literal(16)), narrowTo(Int16, x), ofInts},
	{ushr(x, zero), x, always},
	{ushr(x, and(y, c)), ushr(x, y), same(count(c), lastBit)},
	{ushr(ushr(x, c), d), ushr(x, add(count(c), count(d))), atMost(add(count(c), count(d)), lastBit)},
	{ushr(shl(x, c), c), and(x, ushr(ones, c)), always},
	{ushr(shr(x, y), c), ushr(x, c), same(count(c), lastBit)},
	{rotl(x, zero), x, always},

	{lesser(x, x), x, always},
	{lesser(x, y), x, atMost(x, y)},
	{lesser(lesser(x, c), d), lesser(x, lesser(c, d)), always},
	{lesser(x, greater(x, y)), x, always},
	{greater(x, x), x, always},
	{greater(x, y), x, atMost(y, x)},
	{greater(greater(x, c), d), greater(x, greater(c, d)), always},
	{greater(x, lesser(x, y)), x, always},

	{swapBytes(swapBytes(x)), x, always},
	{narrow(x), x, survivesNarrowing(x)},
	{narrow(narrow(x)), narrow(x), narrowsFurther},
	{narrow(and(x, c)), narrow(x), keepsNarrowedBits(c)},
	{toInt(toLong(x)), x, always},
	{toInt(and(x, c)), toInt(x), same(c, literal(math.MaxUint32))},
	{toInt(add(toLong(x), c)), add(x, c), always},
	{toInt(add(toLong(x), toLong(y))), add(x, y), always},
	{toInt(sub(toLong(x), toLong(y))), sub(x, y), always},
	{toLong(toInt(x)), x, isInt(x)},
}

// floatRules keep every bit of a result, that of a NaN too.
var floatRules = []rule{
	{neg(neg(x)), x, always},
	{abs(neg(x)), abs(x), always},
	{abs(abs(x)), abs(x), always},
	{div(x, c), mul(x, computed(reciprocal)), hasExactReciprocal},
	{bitcast(bitcast(x)), x, always},
	{convert(Double, Int, convert(Int, Double, x)), x, always},
}

// comparisonRules rewrite the two integers that an If, a Guard, a Test or a Select compares.
var comparisonRules = []rule{
	{compare(sub(x, y), zero), compare(x, y), forEquality},
	{compare(xor(x, y), zero), compare(x, y), forEquality},
	{compare(toLong(x), toLong(y)), compare(x, y), always},
	{compare(toLong(x), c), compare(x, c), isInt(c)},
	{compare(add(x, c), add(y, c)), compareOtherSign(x, y), same(c, shl(one, lastBit))},
	{compare(add(x, c), d), compareOtherSign(x, xor(d, c)), same(c, shl(one, lastBit))},
}

// What the rules compute.

func count(p *pattern) *pattern {
	return computed(func(m *match) int64 { return m.value(p).K & (m.width() - 1) })
}

func log2(p *pattern) *pattern {
	return computed(func(m *match) int64 { return int64(bits.TrailingZeros64(uint64(m.number(p)))) })
}

func reciprocal(m *match) int64 { return floatBits(m.root.Kind, 1/m.value(c).float()) }

// The rules' conditions.

func always(*match) bool { return true }

func both(first, second condition) condition {
	return func(m *match) bool { return first(m) && second(m) }
}

func same(a, b *pattern) condition { return func(m *match) bool { return m.number(a) == m.number(b) } }

func atMost(a, b *pattern) condition {
	return func(m *match) bool { return m.bounds(a).High <= m.bounds(b).Low }
}

func between(low, p, high *pattern) condition {
	return func(m *match) bool { return m.bounds(p).Within(Range{m.number(low), m.number(high)}) }
}

func isInt(p *pattern) condition {
	return func(m *match) bool { return m.bounds(p).Within(Int32.Range()) }
}

func powerOfTwo(p *pattern) condition {
	return func(m *match) bool { return m.value(p).K > 0 && bits.OnesCount64(uint64(m.value(p).K)) == 1 }
}

// opposite holds of the counts of two shifts that make up a rotation.
func opposite(a, b *pattern) condition { return same(add(count(a), count(b)), width) }

func masksNothing(m *match) bool {
	mask := m.value(c).K
	return mask > 0 && mask&(mask+1) == 0 && m.value(x).Range().Within(Range{0, mask})
}

func ofInts(m *match) bool { return m.root.Kind == Int }

func forEquality(m *match) bool { return m.root.Cond == Eq || m.root.Cond == Ne }

func survivesNarrowing(p *pattern) condition {
	return func(m *match) bool { return m.bounds(p).Within(m.root.MemType.Range()) }
}

func narrowsFurther(m *match) bool { return m.root.MemType.Size() <= m.root.Args[0].MemType.Size() }

func keepsNarrowedBits(mask *pattern) condition {
	return func(m *match) bool { return ^m.number(mask)&(1<<(8*m.root.MemType.Size())-1) == 0 }
}

func hasExactReciprocal(m *match) bool {
	const safeExponent = 100 // for a float too
	fraction, exponent := math.Frexp(m.value(c).float())
	return math.Abs(fraction) == 0.5 && -safeExponent < exponent && exponent < safeExponent
}
