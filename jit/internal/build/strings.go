package build

import (
	"math"
	"slices"
	"strings"

	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// These are the intrinsics for the contents of strings, which are Latin-1 bytes, or chars in an array of either type.

const latin1, utf16 = ssa.Uint8, ssa.Uint16

// coding returns the type of the characters in the first argument, which the method's class tells.
func (c libraryCall) coding() ssa.MemType {
	if strings.HasSuffix(c.method.Class.Name, "UTF16") {
		return utf16
	}
	return latin1
}

// otherCoding returns that of a second string, which is the same unless the method's name tells.
func (c libraryCall) otherCoding() ssa.MemType {
	switch {
	case strings.HasSuffix(c.method.Name, "UTF16"):
		return utf16
	case strings.HasSuffix(c.method.Name, "Latin1"):
		return latin1
	}
	return c.coding()
}

// text is an argument that holds characters.
type text struct {
	libraryCall
	array, length *ssa.Value
	coding        ssa.MemType
}

func (c libraryCall) text(argument int, coding ssa.MemType) text {
	length := c.lengthOf(c.args[argument])
	if coding == utf16 && slices.Collect(classfile.Parameters(c.method.Descriptor))[argument] == "[B" {
		length = c.b.compute(ssa.Shr, ssa.Int, length, c.b.f.Int(1))
	}
	return text{c, c.args[argument], length, coding}
}

// address is where a character is.
func (t text) address(index *ssa.Value) *ssa.Value { return t.addressOf(t.array, index, t.coding) }
func (t text) start() *ssa.Value                   { return t.address(t.b.f.Int(0)) }
func (t text) size(count *ssa.Value) *ssa.Value    { return t.bytesOf(count, t.coding) }

// index turns an offset in bytes into one in characters.
func (t text) index(offset *ssa.Value) *ssa.Value {
	return t.b.compute(ssa.Ushr, ssa.Int, offset, t.b.f.Int(t.coding.Size()-1))
}

// mismatch returns the offset of the first byte at which another text, which is no wider, differs. If none does
// within a size, it returns that or more. Most texts differ in their first word, which needs no call.
func (t text) mismatch(other text, size *ssa.Value) *ssa.Value {
	b := t.b
	if t.coding != other.coding {
		return t.routine(routines.MismatchLatin1, t.start(), other.start(), size)
	}
	// An empty array has no first word, so the last one of its header stands in.
	first := b.compute(ssa.Min, ssa.Long, b.compute(ssa.Add, ssa.Long, size, b.f.Long(-1)), b.f.Long(0))
	differing := t.differingBits(t.array, other.array, b.compute(ssa.Mul, ssa.Long, first, b.f.Long(wordSize)))
	inFirst := b.compute(ssa.Ushr, ssa.Int, b.compute(ssa.TrailingZeros, ssa.Int, differing), b.f.Int(3))
	needed := b.compute(ssa.Min, ssa.Long, size, b.compute(ssa.Convert, ssa.Long, t.plus(inFirst, 1)))
	b.ifElse(is(needed, ssa.Le, b.f.Long(wordSize)), 0.8,
		func() { b.push(inFirst) },
		func() { b.push(t.routine(routines.Mismatch, t.start(), other.start(), size)) })
	return b.pop(ssa.Int)
}

func compareStrings(c libraryCall) bool {
	b := c.b
	x, y := c.text(0, c.coding()), c.text(1, c.otherCoding())
	common := b.compute(ssa.Min, ssa.Int, x.length, y.length)
	wider, other := x, y
	if x.coding == latin1 {
		wider, other = y, x
	}
	at := wider.index(wider.mismatch(other, wider.size(common)))
	b.ifElse(is(at, ssa.Below, common), 0.8,
		func() {
			dep := b.anchor()
			first := b.memory.element(ssa.Load, ssa.Int, x.coding, dep, x.array, at)
			second := b.memory.element(ssa.Load, ssa.Int, y.coding, dep, y.array, at)
			b.push(b.compute(ssa.Sub, ssa.Int, first, second))
		},
		func() { b.push(b.compute(ssa.Sub, ssa.Int, x.length, y.length)) })
	return true
}

func hashString(c libraryCall) bool {
	t := c.text(0, c.coding())
	c.expect(t.length, ssa.Le, c.b.f.Int(longestQuick))
	r := routines.HashUnsignedBytes
	if t.coding == utf16 {
		r = routines.HashChars
	}
	return c.gives(c.routine(r, t.start(), c.b.f.Int(0), t.length))
}

func indexOfChar(c libraryCall) bool {
	b := c.b
	t, sought, from := c.text(0, c.coding()), c.args[1], c.args[2]
	count := b.compute(ssa.Sub, ssa.Int, c.args[3], from)
	c.expect(sought, ssa.BelowEq, b.f.Int(t.coding.Range().High))
	c.expectWithin(t.length, from, count)
	r := routines.IndexOfByte
	if t.coding == utf16 {
		r = routines.IndexOfChar
	}
	at := t.index(c.routine(r, t.address(from), sought, t.size(count)))
	b.ifElse(is(at, ssa.Lt, count), 0.5,
		func() { b.push(b.compute(ssa.Add, ssa.Int, at, from)) },
		func() { b.push(b.f.Int(-1)) })
	return true
}

// findString takes a text and a pattern, or else each with its length, and then where to start.
func findString(c libraryCall) bool {
	b := c.b
	zero := b.f.Int(0)
	t, pattern, from := c.text(0, c.coding()), c.text(len(c.args)/2, c.otherCoding()), zero
	if len(c.args) > 2 {
		c.expect(c.args[1], ssa.BelowEq, t.length)
		c.expect(c.args[3], ssa.BelowEq, pattern.length)
		t.length = c.args[1]
		pattern.length = c.args[3]
		from = c.args[4]
		c.expect(from, ssa.BelowEq, t.length)
	}
	c.expect(pattern.length, ssa.Gt, zero)
	r := routines.FindLatin1
	if pattern.coding == utf16 {
		r = routines.FindUTF16
	} else if t.coding == utf16 {
		r = routines.FindLatin1InUTF16
	}
	spare := b.compute(ssa.Sub, ssa.Int, b.compute(ssa.Sub, ssa.Int, t.length, from), pattern.length)
	b.ifElse(is(spare, ssa.Ge, zero), 0.9,
		func() {
			at := c.routine(r, t.address(from), pattern.start(), t.size(c.plus(spare, 1)), pattern.length)
			c.expect(at, ssa.Ne, b.f.Int(routines.GaveUp))
			b.push(c.choose(is(at, ssa.Lt, zero), at, b.compute(ssa.Add, ssa.Int, at, from)))
		},
		func() { b.push(b.f.Int(-1)) })
	return true
}

func (c libraryCall) positives() *ssa.Value {
	c.expectRange(c.args[0], c.args[1], c.args[2])
	return c.routine(routines.CountPositives, c.addressOf(c.args[0], c.args[1], ssa.Int8), c.b.f.Int(0), c.args[2])
}

func countPositives(c libraryCall) bool { return c.gives(c.positives()) }
func hasNegatives(c libraryCall) bool   { return c.gives(c.b.test(is(c.positives(), ssa.Ne, c.args[2]))) }

// recode runs a routine on the arguments source, from, target, to and count, and any more that are given.
func (c libraryCall) recode(r routines.ID, from, to ssa.MemType, more ...*ssa.Value) *ssa.Value {
	source, target, count := c.text(0, from), c.text(2, to), c.args[4]
	c.expectWithin(source.length, c.args[1], count)
	c.expectWithin(target.length, c.args[3], count)
	c.expect(source.array, ssa.Ne, target.array)
	return c.routine(r, append([]*ssa.Value{source.address(c.args[1]), target.address(c.args[3]), count}, more...)...)
}

func inflate(c libraryCall) bool {
	c.recode(routines.Inflate, latin1, utf16)
	return true
}

// compress leaves text that is not Latin-1 to the method, whose answer for it differs between releases.
func compress(c libraryCall) bool {
	done := c.recode(routines.Compress, utf16, latin1, c.b.f.Int(math.MaxUint8))
	c.b.ifElse(is(done, ssa.Eq, c.args[4]), 0.99, func() { c.b.push(done) }, func() { c.direct() })
	return true
}

// encode serves the encoders of ISO 8859-1 and of ASCII.
func encode(c libraryCall) bool {
	greatest := int64(math.MaxUint8)
	if strings.Contains(c.method.Name, "Ascii") {
		greatest = math.MaxInt8
	}
	return c.gives(c.recode(routines.Compress, utf16, latin1, c.b.f.Int(greatest)))
}

// charsToBytes makes the array of a string from the arguments chars, from and count.
func charsToBytes(c libraryCall) bool {
	b := c.b
	source, count := c.text(0, utf16), c.args[2]
	c.expectWithin(source.length, c.args[1], count)
	c.expect(count, ssa.Le, b.f.Int(math.MaxInt32/4))
	size := b.compute(ssa.Add, ssa.Int, count, count)
	bytes := b.allocate(c.arrayClass("[B"), size)
	c.routine(routines.Move, source.address(c.args[1]), c.addressOf(bytes, b.f.Int(0), ssa.Int8), size)
	return c.gives(bytes)
}

// bytesToChars takes the arguments bytes, from, end, chars and to.
func bytesToChars(c libraryCall) bool {
	source, target := c.text(0, utf16), c.text(3, utf16)
	count := c.b.compute(ssa.Sub, ssa.Int, c.args[2], c.args[1])
	c.expectWithin(source.length, c.args[1], count)
	c.expectWithin(target.length, c.args[4], count)
	c.routine(routines.Move, source.address(c.args[1]), target.address(c.args[4]), source.size(count))
	return true
}

// charAt checks the index of a char in an array of bytes.
func (c libraryCall) charAt(array, index *ssa.Value) *ssa.Value {
	bytes := c.b.compute(ssa.Length, ssa.Int, array)
	return c.expect(index, ssa.Below, c.b.compute(ssa.Shr, ssa.Int, bytes, c.b.f.Int(1)))
}

func getChar(c libraryCall) bool {
	return c.gives(c.b.memory.element(ssa.Load, ssa.Int, ssa.Uint16, c.charAt(c.args[0], c.args[1]), c.args...))
}

func putChar(c libraryCall) bool {
	dep := c.charAt(c.args[0], c.args[1])
	c.b.memory.element(ssa.Store, ssa.Void, ssa.Uint16, dep, c.args[0], c.args[1], c.b.memory.narrow(c.args[2], 'C'))
	return true
}
