package build

import (
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// These are the shortcuts of BigInteger and MutableBigInteger, whose arrays have the most significant int first.

// longestProduct bounds the ints of a product, and so a routine's time.
const longestProduct = 1 << 16

func (s shortcut) requireBetween(n *ssa.Value, least, most int64) {
	s.requireAtMost(s.plus(n, -least), most-least)
}

// arrayFor returns the array for a result: the one that the caller offers, unless that is null or too short.
func (s shortcut) arrayFor(offered, length *ssa.Value) *ssa.Value {
	b := s.b
	b.ifElse(is(b.compute(ssa.Length, ssa.Int, offered), ssa.Ge, length), 0.5,
		func() { b.push(offered) },
		func() { b.push(b.allocate(s.arrayClass("[I"), length)) })
	return b.pop(ssa.Ref)
}

// factor requires that an array has some ints at its start, and is not the one for the result.
func (s shortcut) factor(array, length, result *ssa.Value) {
	s.requireRange(array, s.b.f.Int(0), length)
	s.require(array, ssa.Ne, result)
}

func multiplyInts(s shortcut) bool {
	if !routines.Multiply.Available() {
		return false
	}
	b := s.b
	x, xLength, y, yLength, product := s.args[0], s.args[1], s.args[2], s.args[3], s.args[4]
	s.requireBetween(b.compute(ssa.Min, ssa.Int, xLength, yLength), 1, routines.LongestFactor)
	s.requireAtMost(b.compute(ssa.Max, ssa.Int, xLength, yLength), longestProduct)
	s.factor(x, xLength, product)
	s.factor(y, yLength, product)
	// Later releases have the caller make the array, which then is long enough.
	product = s.arrayFor(product, b.compute(ssa.Add, ssa.Int, xLength, yLength))
	s.routine(routines.Multiply, s.start(x), xLength, s.start(y), yLength, s.start(product))
	return s.gives(product)
}

func squareInts(s shortcut) bool {
	if !routines.Multiply.Available() {
		return false
	}
	b := s.b
	x, length, square := s.args[0], s.args[1], s.args[2]
	s.requireBetween(length, 1, routines.LongestFactor)
	s.require(s.args[3], ssa.Eq, b.compute(ssa.Add, ssa.Int, length, length))
	s.require(s.args[3], ssa.Eq, b.compute(ssa.Length, ssa.Int, square))
	s.factor(x, length, square)
	s.routine(routines.Multiply, s.start(x), length, s.start(x), length, s.start(square))
	return s.gives(square)
}

// montgomery serves the product and the square, which has one factor. It trusts its callers, as the methods do,
// that the factors are less than the modulus and that the inverse is right.
func montgomery(s shortcut) bool {
	if !routines.Montgomery.Available() {
		return false
	}
	b := s.b
	rest := s.args[len(s.args)-5:]
	x, y, modulus, length, inverse, product := s.args[0], rest[0], rest[1], rest[2], rest[3], rest[4]
	s.requireBetween(length, 2, routines.LongestFactor)
	s.require(b.compute(ssa.And, ssa.Int, length, b.f.Int(1)), ssa.Eq, b.f.Int(0))
	twice := b.compute(ssa.Add, ssa.Int, length, length)
	s.require(b.compute(ssa.Length, ssa.Int, product), ssa.Le, twice)
	for _, array := range []*ssa.Value{x, y, modulus} {
		s.factor(array, length, product)
	}
	product = s.arrayFor(product, twice)
	r := routines.Montgomery
	if x == y {
		r = routines.MontgomerySquare
	}
	s.routine(r, s.start(x), s.start(y), s.start(modulus), length, inverse, s.start(product))
	return s.gives(product)
}

// multiplyInto runs a routine on the first ints of x, and on those of a sum from an index on.
func (s shortcut) multiplyInto(r routines.ID, x, sum, from, length, factor *ssa.Value) bool {
	s.requireAtMost(length, longestSlow)
	s.factor(x, length, sum)
	window := s.elements(sum, from, length, ssa.Int32)
	return s.gives(s.routine(r, s.start(x), window, length, factor))
}

// multiplyAdd counts its offset from the sum's end.
func multiplyAdd(s shortcut) bool {
	b := s.b
	sum, x, offset, length := s.args[0], s.args[1], s.args[2], s.args[3]
	end := b.compute(ssa.Sub, ssa.Int, b.compute(ssa.Length, ssa.Int, sum), offset)
	return s.multiplyInto(routines.MultiplyAdd, x, sum, b.compute(ssa.Sub, ssa.Int, end, length), length, s.args[4])
}

func multiplySubtract(s shortcut) bool {
	return s.multiplyInto(routines.MultiplySubtract, s.args[2], s.args[1], s.plus(s.args[5], 1), s.args[4], s.args[3])
}

// shifted returns the addresses for the arguments result, x, index in the result, bits and count.
func (s shortcut) shifted() (source, target *ssa.Value) {
	count := s.args[4]
	s.requireBetween(s.args[3], 1, 31)
	s.requireAtMost(count, longestQuick/4)
	source = s.elements(s.args[1], s.b.f.Int(0), s.plus(count, 1), ssa.Int32)
	return source, s.elements(s.args[0], s.args[2], count, ssa.Int32)
}

func shiftIntsLeft(s shortcut) bool {
	if !routines.ShiftForward.Available() {
		return false
	}
	source, target := s.shifted()
	s.requireOutside(target, s.plus(source, 1), s.b.compute(ssa.Mul, ssa.Int, s.args[4], s.b.f.Int(4)))
	s.routine(routines.ShiftForward, source, target, s.args[4], s.args[3])
	return true
}

func shiftIntsRight(s shortcut) bool {
	if !routines.ShiftBackward.Available() {
		return false
	}
	s.requireAtMost(s.args[2], 1)
	source, target := s.shifted()
	s.require(source, ssa.Ne, target)
	left := s.b.compute(ssa.Sub, ssa.Int, s.b.f.Int(32), s.args[3])
	s.routine(routines.ShiftBackward, source, target, s.args[4], left)
	return true
}
