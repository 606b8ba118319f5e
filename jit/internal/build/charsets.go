package build

import (
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// These are the intrinsics that turn text into UTF-8 and back, and numbers into digits.

// decodeASCII takes the arguments bytes, from, chars, to and count, and gives how many came before another byte.
func decodeASCII(c libraryCall) bool {
	source, target, count := c.text(0, latin1), c.text(2, utf16), c.args[4]
	c.expectWithin(source.length, c.args[1], count)
	c.expectWithin(target.length, c.args[3], count)
	count = c.routine(routines.CountPositives, source.address(c.args[1]), c.b.f.Int(0), count)
	c.routine(routines.Inflate, source.address(c.args[1]), target.address(c.args[3]), count)
	return c.gives(count)
}

// decodeUTF8 takes the arguments bytes, from, end, the bytes of chars, and to. The body goes on where the routine has
// stopped. Should it throw, the array may have more chars than it would have written, and is dropped.
func decodeUTF8(s shortcut) bool {
	b := s.b
	from, chars, to := s.args[1], s.args[3], s.args[4]
	size := b.compute(ssa.Min, ssa.Int, b.compute(ssa.Sub, ssa.Int, s.args[2], from), b.f.Int(2*longestSlow))
	source := s.elements(s.args[0], from, size, ssa.Int8)
	room := b.compute(ssa.Shr, ssa.Int, b.compute(ssa.Length, ssa.Int, chars), b.f.Int(1))
	s.require(to, ssa.BelowEq, room)
	s.require(size, ssa.BelowEq, b.compute(ssa.Sub, ssa.Int, room, to))
	s.require(s.args[0], ssa.Ne, chars)
	both := s.routine(routines.DecodeUTF8, source, s.addressOf(chars, to, utf16), size)
	both.Kind = ssa.Long
	taken := b.compute(ssa.Convert, ssa.Int, b.compute(ssa.Ushr, ssa.Long, both, b.f.Int(32)))
	b.slots[1] = b.compute(ssa.Add, ssa.Int, from, taken)
	b.slots[4] = b.compute(ssa.Add, ssa.Int, to, b.compute(ssa.Convert, ssa.Int, both))
	s.decline()
	return true
}

// bytesOfText returns an array with the first bytes of another.
func (s shortcut) bytesOfText(array, size *ssa.Value) *ssa.Value {
	bytes := s.b.allocate(s.arrayClass("[B"), size)
	s.routine(routines.Move, s.start(array), s.start(bytes), size)
	return bytes
}

// encoded runs a routine on some characters, into an array with room for the most bytes that each may need.
func (s shortcut) encoded(r routines.ID, text, count *ssa.Value, most int64) (bytes, size *ssa.Value) {
	bytes = s.b.allocate(s.arrayClass("[B"), s.b.compute(ssa.Mul, ssa.Int, count, s.b.f.Int(most)))
	return bytes, s.routine(r, s.start(text), s.start(bytes), count)
}

func (s shortcut) sizeOfText(text *ssa.Value) *ssa.Value {
	s.require(text, ssa.Ne, s.b.null())
	size := s.b.compute(ssa.Length, ssa.Int, text)
	s.requireAtMost(size, 2*longestSlow)
	return size
}

// latin1ToUTF8 takes a string's coder, which is 0 for Latin-1, and its bytes.
func latin1ToUTF8(s shortcut) bool {
	b := s.b
	text := s.args[1]
	s.prefer(s.args[0], ssa.Eq, b.f.Int(0))
	count := s.sizeOfText(text)
	positives := s.routine(routines.CountPositives, s.start(text), b.f.Int(0), count)
	b.ifElse(is(positives, ssa.Eq, count), 0.8,
		func() { b.push(s.bytesOfText(text, count)) },
		func() { b.push(s.bytesOfText(s.encoded(routines.Latin1ToUTF8, text, count, 2))) })
	return true
}

func utf16ToUTF8(s shortcut) bool {
	count := s.b.compute(ssa.Shr, ssa.Int, s.sizeOfText(s.args[0]), s.b.f.Int(1))
	bytes, size := s.encoded(routines.UTF16ToUTF8, s.args[0], count, 3)
	s.require(size, ssa.Ne, s.b.f.Int(routines.GaveUp))
	return s.gives(s.bytesOfText(bytes, size))
}

// number returns the first argument, an int or a long, as a long.
func (c libraryCall) number() *ssa.Value {
	if c.args[0].Kind == ssa.Long {
		return c.args[0]
	}
	return c.b.compute(ssa.Convert, ssa.Long, c.args[0])
}

func decimalSize(c libraryCall) bool { return c.gives(c.routine(routines.DecimalSize, c.number())) }

// writeDecimal takes a number, the index behind its last digit, and the bytes. It gives the index of its start.
func writeDecimal(c libraryCall) bool {
	number, end, bytes := c.number(), c.args[1], c.args[2]
	size := c.routine(routines.DecimalSize, number)
	c.expect(end, ssa.BelowEq, c.lengthOf(bytes))
	c.expect(size, ssa.BelowEq, end)
	c.routine(routines.WriteDecimal, number, c.addressOf(bytes, end, ssa.Int8))
	return c.gives(c.b.compute(ssa.Sub, ssa.Int, end, size))
}
