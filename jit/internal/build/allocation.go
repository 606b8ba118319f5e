package build

import (
	"slices"
	"strings"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// These are the intrinsics that make an object of a class which the bytecode does not name.

// givesMade gives what a routine has allocated. Without room in the TLAB, the method is called.
func (c libraryCall) givesMade(r routines.ID, args ...*ssa.Value) {
	made := c.routine(r, args...)
	made.Kind = ssa.Ref
	c.orElseCall(nonZero(c.b.f, made), func() { c.b.push(made) })
}

func newArray(c libraryCall) bool {
	b := c.b
	component := c.constantClass(c.args[0])
	if component != nil && component.KnownArray() != nil && !strings.HasPrefix(component.Name, "[") {
		c.expect(c.args[1], ssa.Ge, b.f.Int(0))
		return c.gives(b.allocate(component.KnownArray(), c.args[1]))
	}
	c.expect(c.args[0], ssa.Ne, b.null())
	array := c.partOf(c.ownRecord(), classes.ClassArray, ssa.Int64)
	return c.orElseCall(nonZero(b.f, array), func() {
		c.givesMade(routines.AllocateArray, c.partOf(array, classes.ClassWord, ssa.Int32), c.args[1])
	})
}

func arrayLength(c libraryCall) bool {
	b := c.b
	shape := b.types.metadata(b.types.classOf(c.args[0]), heap.BlockShape, ssa.Uint8)
	ofArrays := b.compute(ssa.Sub, ssa.Int, shape, b.f.Int(int64(heap.PrimitiveArray)))
	return c.orElseCall(is(ofArrays, ssa.BelowEq, b.f.Int(int64(heap.ObjectArray-heap.PrimitiveArray))), func() {
		length := b.add(ssa.LoadRaw, ssa.Int, c.args[0], b.f.Long(heap.ArrayLength))
		length.MemType = ssa.Int32
		length.K = int64(ssa.InObject)
		b.push(length)
	})
}

func allocateInstance(c libraryCall) bool {
	b := c.b
	if class := c.constantClass(c.args[1]); class != nil {
		return class.AllocatesInline() && c.gives(b.allocate(class))
	}
	c.expect(c.args[1], ssa.Ne, b.null())
	class := c.classOfMirror(c.args[1])
	record := c.recordOf(class)
	// Array classes and primitive types are abstract, and Class is among the classes that have an anchor.
	const notConcrete = int64(classfile.Abstract | classfile.Interface)
	unfit := b.compute(ssa.And, ssa.Int, c.partOf(record, classes.ClassFlags, ssa.Uint16), b.f.Int(notConcrete))
	state := b.compute(ssa.Xor, ssa.Int,
		c.partOf(record, classes.ClassState, ssa.Int32), b.f.Int(int64(classes.ClassInitialized)))
	unfit = b.compute(ssa.Or, ssa.Int, unfit, state)
	unfit = b.compute(ssa.Or, ssa.Int, unfit, b.types.metadata(class, heap.BlockAnchor, ssa.Int32))
	return c.orElseCall(nonZero(b.f, unfit).negated(), func() { c.givesMade(routines.AllocateInstance, class) })
}

func clone(c libraryCall) bool {
	b := c.b
	object := c.args[0]
	class := object.Type.Class
	switch {
	case object.Type.Exact && class.IsArray():
		zero := b.f.Int(0)
		length := b.compute(ssa.Length, ssa.Int, object)
		made := b.allocate(class, length)
		if isFew(length) {
			c.copyElements(class, object, zero, made, zero, length.K)
		} else {
			c.routine(routines.CopyArray, object, zero, made, zero, length)
		}
		return c.gives(made)
	case class != nil && c.clonesByFields(class) && (object.Type.Exact || b.maySpeculate(profile.Class)):
		dep := b.guard(is(b.types.classOf(object), ssa.Eq, b.f.ClassWord(class)), profile.Class)
		return c.gives(c.copyFields(b.types.exactPi(object, class, dep), class))
	}
	cloneable := b.test(b.types.instanceOf(object, b.f.VM.Known.Cloneable))
	finalizes := c.partOf(c.recordOf(b.types.classOf(object)), classes.ClassFinalizer, ssa.Uint8)
	return c.orElseCall(is(cloneable, ssa.Gt, finalizes), func() { c.givesMade(routines.Clone, object) })
}

// isFew reports whether a count of elements is a constant, and so small that they are best copied one by one.
func isFew(count *ssa.Value) bool { return count.IsConst() && uint64(count.K) <= 8 }

// copyElements copies between arrays of a class whose ranges have been checked. They may overlap.
func (c libraryCall) copyElements(class *classes.Class, source, from, target, to *ssa.Value, count int64) {
	b := c.b
	memType := ssa.MemTypeOf(class.Name[1])
	dep := b.anchor()
	index := func(first *ssa.Value, i int) *ssa.Value { return b.compute(ssa.Add, ssa.Int, first, b.f.Int(int64(i))) }
	elements := make([]*ssa.Value, count)
	for i := range elements {
		elements[i] = b.memory.element(ssa.Load, bytecode.KindOf(class.Name[1:]), memType, dep, source, index(from, i))
	}
	for i, element := range elements {
		b.memory.element(ssa.Store, ssa.Void, memType, dep, target, index(to, i), element)
	}
}

func instanceFields(class *classes.Class) (fields []*classes.Field) {
	for ; class != nil; class = class.Super {
		for i := range class.Fields {
			if !class.Fields[i].IsStatic() {
				fields = append(fields, &class.Fields[i])
			}
		}
	}
	return fields
}

// clonesByFields reports whether a class's clones are plain objects, with few enough fields to copy one by one.
func (c libraryCall) clonesByFields(class *classes.Class) bool {
	const fewFields = 12
	for super := class; super != nil; super = super.Super {
		if super.InjectedOffset != 0 {
			return false
		}
	}
	jvm := c.b.f.VM
	return class.AllocatesInline() && class.Is(jvm.Known.Cloneable) && !class.HasFinalizer &&
		jvm.Heap.Block(class.Word).Shape == heap.Instance && len(instanceFields(class)) <= fewFields
}

func (c libraryCall) copyFields(object *ssa.Value, class *classes.Class) *ssa.Value {
	b := c.b
	made := b.allocate(class)
	for _, field := range slices.Backward(instanceFields(class)) {
		content := b.memory.fieldAccess(ssa.Load, bytecode.KindOf(field.Descriptor), field, object)
		b.memory.fieldAccess(ssa.Store, ssa.Void, field, made, content)
	}
	return made
}

// allocateRows builds a multianewarray of two dimensions whose first is a small constant, or returns nil.
func (a accessor) allocateRows(class *classes.Class, lengths []*ssa.Value) *ssa.Value {
	b := a.b
	const fewRows = 8
	if len(lengths) != 2 || !lengths[0].IsConst() || uint64(lengths[0].K-1) >= fewRows {
		return nil
	}
	rows := make([]*ssa.Value, lengths[0].K)
	for i := range rows {
		rows[i] = b.allocate(class.Component, lengths[1])
	}
	made := b.allocate(class, lengths[0])
	for i, row := range rows {
		a.element(ssa.Store, ssa.Void, ssa.Int32, nil, made, b.f.Int(int64(i)), row)
	}
	return made
}
