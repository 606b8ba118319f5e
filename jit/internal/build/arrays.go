package build

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// These are the intrinsics for arrays and for plain memory, and what all that call routines share.

func (c libraryCall) routine(r routines.ID, args ...*ssa.Value) *ssa.Value {
	v := c.b.add(ssa.Routine, ssa.Int, args...)
	v.K = int64(r)
	if r.Descriptor().Pure {
		v.Op = ssa.PureRoutine
	}
	return v
}

func (c libraryCall) plus(v *ssa.Value, n int64) *ssa.Value {
	return c.b.compute(ssa.Add, v.Kind, v, c.b.f.Const(v.Kind, n))
}

// choose picks one of two integers without a branch.
func (c libraryCall) choose(by condition, ifYes, ifNo *ssa.Value) *ssa.Value {
	v := c.b.f.NewValue(ssa.Select, ifYes.Kind, by.a, by.b, ifYes, ifNo)
	v.Cond = by.cond
	return c.b.simplify(v)
}

// arrayClass returns the class of an array of primitives.
func (c libraryCall) arrayClass(name string) *classes.Class {
	known := c.b.f.VM.Known.Arrays[:]
	return known[slices.IndexFunc(known, func(class *classes.Class) bool { return class.Name == name })]
}

func (c libraryCall) lengthOf(array *ssa.Value) *ssa.Value {
	c.expect(array, ssa.Ne, c.b.null())
	return c.b.compute(ssa.Length, ssa.Int, array)
}

// expectRange makes sure that an array has count elements from an index on.
func (c libraryCall) expectRange(array, from, count *ssa.Value) {
	c.expectWithin(c.lengthOf(array), from, count)
}

func (c libraryCall) expectWithin(length, from, count *ssa.Value) {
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
	return c.b.compute(ssa.Mul, ssa.Long, wide, c.b.f.Long(memType.Size()))
}

// elementType returns the elements' type of a method's first parameter, which is an array.
func (c libraryCall) elementType() ssa.MemType { return ssa.MemTypeOf(c.method.Descriptor[2]) }

// copyPrimitives is System.arraycopy between arrays that are known to be of one primitive type.
func (c libraryCall) copyPrimitives() bool {
	b := c.b
	source, from, target, to, count := c.args[0], c.args[1], c.args[2], c.args[3], c.args[4]
	class := source.Type.Class
	if class == nil || class != target.Type.Class || !class.IsArray() || class.Component.Primitive == 0 ||
		b.f.HasTrapped(b.method, b.pc, profile.Fault) {
		return false
	}
	for _, side := range [][2]*ssa.Value{{source, from}, {target, to}} {
		length := b.compute(ssa.Length, ssa.Int, side[0])
		b.nullCheck(side[0])
		b.guard(is(side[1], ssa.BelowEq, length), profile.Fault)
		b.guard(is(count, ssa.BelowEq, b.compute(ssa.Sub, ssa.Int, length, side[1])), profile.Fault)
	}
	if isFew(count) {
		c.copyElements(class, source, from, target, to, count.K)
		return true
	}
	memType := ssa.MemTypeOf(class.Component.Primitive)
	size := c.bytesOf(count, memType)
	c.routine(routines.Move, c.addressOf(source, from, memType), c.addressOf(target, to, memType), size)
	return true
}

func copyArray(c libraryCall) bool {
	built := c.copyPrimitives()
	if built {
		return true
	}
	copied := c.routine(routines.CopyArray, c.args...)
	c.b.ifElse(is(copied, ssa.Ne, c.b.f.Int(0)), 1-rare, func() {}, func() {
		checked := c.routine(routines.CheckedCopy, c.args...)
		c.orElseCall(nonZero(c.b.f, checked), func() {})
	})
	return true
}

// repeated returns a long that repeats an element.
func (c libraryCall) repeated(element *ssa.Value, memType ssa.MemType) *ssa.Value {
	if memType == ssa.Int64 {
		return element
	}
	b := c.b
	mask := uint64(1)<<(8*memType.Size()) - 1
	bits := b.compute(ssa.And, ssa.Long, b.compute(ssa.Convert, ssa.Long, element), b.f.Long(int64(mask)))
	return b.compute(ssa.Mul, ssa.Long, bits, b.f.Long(int64(^uint64(0)/mask)))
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
	if c.method.Descriptor[2] == 'Z' {
		pattern = b.memory.narrow(pattern, 'Z')
	}
	c.routine(routines.Fill, c.addressOf(array, from, memType), c.repeated(pattern, memType), c.bytesOf(count, memType))
	return true
}

// firstDifference returns the offset of the first byte that differs between two addresses, or the size.
func (c libraryCall) firstDifference(x, y, size *ssa.Value) *ssa.Value {
	v := c.routine(routines.Mismatch, x, y, size)
	v.Kind = ssa.Long
	return v
}

const wordSize = 8

// differingBits compares the words of two arrays at an offset from their first elements.
func (c libraryCall) differingBits(x, y, offset *ssa.Value) *ssa.Value {
	b := c.b
	inObject := b.compute(ssa.Add, ssa.Long, offset, b.f.Long(heap.ArrayData))
	var words [2]*ssa.Value
	for i, array := range []*ssa.Value{x, y} {
		words[i] = b.add(ssa.LoadRaw, ssa.Long, array, inObject)
		words[i].MemType = ssa.Int64
		words[i].K = int64(ssa.InObject)
	}
	return b.compute(ssa.Xor, ssa.Long, words[0], words[1])
}

// equalWords compares two arrays whose last byte lies in their first or their second word. Objects fill whole words.
func (c libraryCall) equalWords(x, y, last *ssa.Value) {
	b := c.b
	differing := func(offset, unusedBytes *ssa.Value) *ssa.Value {
		unusedBits := b.compute(ssa.Shl, ssa.Int, b.compute(ssa.Convert, ssa.Int, unusedBytes), b.f.Int(3))
		return b.compute(ssa.Shl, ssa.Long, c.differingBits(x, y, offset), unusedBits)
	}
	inFirst := b.compute(ssa.Min, ssa.Long, last, b.f.Long(wordSize-1))
	first := differing(b.f.Long(0), b.compute(ssa.Xor, ssa.Long, inFirst, b.f.Long(wordSize-1)))
	finalWord := b.compute(ssa.And, ssa.Long, last, b.f.Long(wordSize))
	final := differing(finalWord, b.compute(ssa.Xor, ssa.Long, last, b.f.Long(-1)))
	b.push(b.test(is(b.compute(ssa.Or, ssa.Long, first, final), ssa.Eq, b.f.Long(0))))
}

func equalBytes(c libraryCall) bool {
	b := c.b
	x, y := c.args[0], c.args[1]
	length := c.lengthOf(x)
	b.ifElse(is(length, ssa.Eq, c.lengthOf(y)), 0.5,
		func() {
			size := c.bytesOf(length, c.elementType())
			last := b.compute(ssa.Add, ssa.Long, size, b.f.Long(-1))
			short := is(last, ssa.Below, b.f.Long(2*wordSize))
			b.ifElse(short, 0.8, func() { c.equalWords(x, y, last) }, func() {
				zero := b.f.Int(0)
				at := c.firstDifference(c.addressOf(x, zero, ssa.Int8), c.addressOf(y, zero, ssa.Int8), size)
				b.push(b.test(is(at, ssa.Eq, size)))
			})
		},
		func() { b.push(b.f.Int(0)) })
	return true
}

// rawAddress returns the address for Unsafe's pair of an array and an offset, or of null and an address.
func (c libraryCall) rawAddress(array, offset *ssa.Value) *ssa.Value {
	b := c.b
	base := b.add(ssa.AddressOf, ssa.Long, array)
	return b.compute(ssa.Add, ssa.Long, c.choose(is(array, ssa.Eq, b.null()), b.f.Long(0), base), offset)
}

// mismatch is ArraysSupport.vectorizedMismatch, whose -1 says that no elements are left to compare.
// A little memory outside the heap is left to the method, since the routine would read before its start.
func mismatch(c libraryCall) bool {
	b := c.b
	c.expect(c.args[4], ssa.Ge, b.f.Int(0))
	size := b.compute(ssa.Shl, ssa.Long, b.compute(ssa.Convert, ssa.Long, c.args[4]), c.args[5])
	inHeap := func(array *ssa.Value) *ssa.Value { return b.test(is(array, ssa.Ne, b.null())) }
	long := b.test(is(size, ssa.Gt, b.f.Long(routines.ShortSearch)))
	safe := b.compute(ssa.Or, ssa.Int, b.compute(ssa.And, ssa.Int, inHeap(c.args[0]), inHeap(c.args[2])), long)
	b.ifElse(is(safe, ssa.Ne, b.f.Int(0)), 1-rare,
		func() {
			at := c.firstDifference(c.rawAddress(c.args[0], c.args[1]), c.rawAddress(c.args[2], c.args[3]), size)
			index := b.compute(ssa.Convert, ssa.Int, b.compute(ssa.Shr, ssa.Long, at, c.args[5]))
			b.push(c.choose(is(at, ssa.Eq, size), b.f.Int(-1), index))
		},
		func() { c.direct() })
	return true
}

// copyMemory, copySwapped and setMemory are Unsafe's natives, whose callers have checked the arguments.
func copyMemory(c libraryCall) bool {
	c.routine(routines.Move, c.rawAddress(c.args[1], c.args[2]), c.rawAddress(c.args[3], c.args[4]), c.args[5])
	return true
}

func copySwapped(c libraryCall) bool {
	if !routines.SwapBytes.Available() {
		return false
	}
	copyMemory(c)
	c.routine(routines.SwapBytes, c.rawAddress(c.args[3], c.args[4]), c.args[6], c.args[5])
	return true
}

func setMemory(c libraryCall) bool {
	c.routine(routines.Fill, c.rawAddress(c.args[1], c.args[2]), c.repeated(c.args[4], ssa.Int8), c.args[3])
	return true
}

func hashArray(c libraryCall) bool {
	b := c.b
	array, memType := c.args[0], c.elementType()
	r := map[ssa.MemType]routines.ID{
		ssa.Int8: routines.HashBytes, ssa.Uint16: routines.HashChars,
		ssa.Int16: routines.HashShorts, ssa.Int32: routines.HashInts,
	}[memType]
	length := b.compute(ssa.Length, ssa.Int, array)
	c.expect(length, ssa.Le, b.f.Int(longestQuick))
	start := b.test(is(array, ssa.Ne, b.null())) // null has no elements, and the hash 0
	return c.gives(c.routine(r, c.addressOf(array, b.f.Int(0), memType), start, length))
}
