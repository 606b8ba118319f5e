package build

import (
	"math"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// These are the intrinsics for arrays and for the bytes of strings.

func (c libraryCall) routine(r routines.ID, args ...*ssa.Value) *ssa.Value {
	v := c.b.add(ssa.Routine, ssa.Int, args...)
	v.K = int64(r)
	if r.Descriptor().Pure {
		v.Op = ssa.PureRoutine
	}
	return v
}

func (c libraryCall) lengthOf(array *ssa.Value) *ssa.Value {
	c.expect(array, ssa.Ne, c.b.null())
	return c.b.compute(ssa.Length, ssa.Int, array)
}

// expectRange makes sure that an array has count elements from an index on.
func (c libraryCall) expectRange(array, from, count *ssa.Value) {
	length := c.lengthOf(array)
	c.expect(from, ssa.BelowEq, length)
	c.expect(count, ssa.BelowEq, c.b.compute(ssa.Sub, ssa.Int, length, from))
}

// addressOf returns the address of an element. It needs no Dep, since nothing moves it.
func (c libraryCall) addressOf(array, index *ssa.Value, memType ssa.MemType) *ssa.Value {
	v := c.b.f.NewValue(ssa.AddressOf, ssa.Long, array, index)
	v.K = heap.ArrayData
	v.MemType = memType
	return c.b.simplify(v)
}

func (c libraryCall) bytesOf(count *ssa.Value, memType ssa.MemType) *ssa.Value {
	wide := c.b.compute(ssa.Convert, ssa.Long, count)
	return c.b.compute(ssa.Mul, ssa.Long, wide, c.b.f.Const(ssa.Long, memType.Size()))
}

// elementType returns the elements' type of a method's first parameter, which is an array.
func (c libraryCall) elementType() ssa.MemType { return ssa.MemTypeOf(c.method.Descriptor[2]) }

func copyArray(c libraryCall) bool {
	copied := c.routine(routines.CopyArray, c.args...)
	c.b.ifElse(is(copied, ssa.Ne, c.b.f.Int(0)), 1-rare, func() {}, func() { c.direct() })
	return true
}

func cloneArray(c libraryCall) bool {
	b := c.b
	array := c.args[0]
	zero := b.f.Int(0)
	if !array.Type.Exact || !array.Type.Class.IsArray() {
		return false
	}
	length := b.compute(ssa.Length, ssa.Int, array)
	clone := b.allocate(array.Type.Class, length)
	c.routine(routines.CopyArray, array, zero, clone, zero, length)
	return c.gives(clone)
}

func fill(c libraryCall) bool {
	b := c.b
	array := c.args[0]
	memType := c.elementType()
	from := b.f.Int(0)
	count := c.lengthOf(array)
	pattern := c.args[len(c.args)-1]
	if len(c.args) > 2 {
		from = c.args[1]
		count = b.compute(ssa.Sub, ssa.Int, c.args[2], c.args[1])
		c.expectRange(array, from, count)
	}
	if memType != ssa.Int64 {
		mask := uint64(1)<<(8*memType.Size()) - 1
		if c.method.Descriptor[2] == 'Z' {
			pattern = b.memory.narrow(pattern, 'Z')
		}
		pattern = b.compute(ssa.Convert, ssa.Long, pattern)
		pattern = b.compute(ssa.And, ssa.Long, pattern, b.f.Const(ssa.Long, int64(mask)))
		pattern = b.compute(ssa.Mul, ssa.Long, pattern, b.f.Const(ssa.Long, int64(^uint64(0)/mask)))
	}
	c.routine(routines.Fill, c.addressOf(array, from, memType), pattern, c.bytesOf(count, memType))
	return true
}

// firstDifference returns the offset of the first byte in which two arrays differ, or -1.
func (c libraryCall) firstDifference(x, y, size *ssa.Value) *ssa.Value {
	v := c.routine(routines.Mismatch, c.addressOf(x, c.b.f.Int(0), ssa.Int8), c.addressOf(y, c.b.f.Int(0), ssa.Int8), size)
	v.Kind = ssa.Long
	return v
}

func equalBytes(c libraryCall) bool {
	b := c.b
	x, y := c.args[0], c.args[1]
	length := c.lengthOf(x)
	b.ifElse(is(length, ssa.Eq, c.lengthOf(y)), 0.5,
		func() {
			at := c.firstDifference(x, y, c.bytesOf(length, c.elementType()))
			b.push(b.test(is(at, ssa.Lt, b.f.Const(ssa.Long, 0))))
		},
		func() { b.push(b.f.Int(0)) })
	return true
}

func compareBytes(c libraryCall) bool {
	b := c.b
	x, y := c.args[0], c.args[1]
	m, n := c.lengthOf(x), c.lengthOf(y)
	common := c.bytesOf(b.compute(ssa.Min, ssa.Int, m, n), ssa.Int8)
	at := b.compute(ssa.Convert, ssa.Int, c.firstDifference(x, y, common))
	b.ifElse(is(at, ssa.Ge, b.f.Int(0)), 0.8,
		func() {
			dep := b.anchor()
			first := b.memory.element(ssa.Load, ssa.Int, ssa.Uint8, dep, x, at)
			second := b.memory.element(ssa.Load, ssa.Int, ssa.Uint8, dep, y, at)
			b.push(b.compute(ssa.Sub, ssa.Int, first, second))
		},
		func() { b.push(b.compute(ssa.Sub, ssa.Int, m, n)) })
	return true
}

// mismatch is ArraysSupport.vectorizedMismatch, whose -1 says that no elements are left to compare.
func mismatch(c libraryCall) bool {
	b := c.b
	address := func(object, offset *ssa.Value) *ssa.Value {
		v := b.add(ssa.AddressOf, ssa.Long, object, offset)
		v.MemType = ssa.Int8
		return v
	}
	c.expect(c.args[0], ssa.Ne, b.null())
	c.expect(c.args[2], ssa.Ne, b.null())
	c.expect(c.args[4], ssa.Ge, b.f.Int(0))
	size := b.compute(ssa.Shl, ssa.Long, b.compute(ssa.Convert, ssa.Long, c.args[4]), c.args[5])
	at := c.routine(routines.Mismatch, address(c.args[0], c.args[1]), address(c.args[2], c.args[3]), size)
	at.Kind = ssa.Long
	return c.gives(b.compute(ssa.Convert, ssa.Int, b.compute(ssa.Shr, ssa.Long, at, c.args[5])))
}

func hashBytes(c libraryCall) bool {
	length := c.lengthOf(c.args[0])
	return c.gives(c.routine(routines.Hash, c.addressOf(c.args[0], c.b.f.Int(0), ssa.Int8), c.b.f.Int(0), length))
}

func indexOfByte(c libraryCall) bool {
	b := c.b
	array, sought, from := c.args[0], c.args[1], c.args[2]
	count := b.compute(ssa.Sub, ssa.Int, c.args[3], from)
	c.expect(sought, ssa.Below, b.f.Int(math.MaxUint8+1))
	c.expectRange(array, from, count)
	at := c.routine(routines.IndexOf, c.addressOf(array, from, ssa.Int8), sought, count)
	b.ifElse(is(at, ssa.Lt, count), 0.5,
		func() { b.push(b.compute(ssa.Add, ssa.Int, at, from)) },
		func() { b.push(b.f.Int(-1)) })
	return true
}

func (c libraryCall) positives() *ssa.Value {
	c.expectRange(c.args[0], c.args[1], c.args[2])
	return c.routine(routines.CountPositives, c.addressOf(c.args[0], c.args[1], ssa.Int8), c.b.f.Int(0), c.args[2])
}

func countPositives(c libraryCall) bool { return c.gives(c.positives()) }
func hasNegatives(c libraryCall) bool   { return c.gives(c.b.test(is(c.positives(), ssa.Ne, c.args[2]))) }

// recode runs a routine on the arguments source, from, target, to and count.
func (c libraryCall) recode(r routines.ID, source, target ssa.MemType) *ssa.Value {
	c.expectRange(c.args[0], c.args[1], c.args[4])
	c.expectRange(c.args[2], c.args[3], c.args[4])
	return c.routine(r, c.addressOf(c.args[0], c.args[1], source), c.addressOf(c.args[2], c.args[3], target), c.args[4])
}

func inflate(c libraryCall) bool {
	c.recode(routines.Inflate, ssa.Int8, ssa.Uint16)
	return true
}

// compress leaves text that is not Latin-1 to the method, whose answer for it differs between releases.
func compress(c libraryCall) bool {
	done := c.recode(routines.Compress, ssa.Uint16, ssa.Int8)
	c.b.ifElse(is(done, ssa.Eq, c.args[4]), 0.99, func() { c.b.push(done) }, func() { c.direct() })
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
