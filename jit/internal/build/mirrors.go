package build

import (
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// These are the intrinsics of Class. A constant's answer is a constant, and another's is read from the VM's own record.

// classOfMirror returns the class word of a Class object.
func (c libraryCall) classOfMirror(mirror *ssa.Value) *ssa.Value {
	v := c.b.f.NewValue(ssa.ClassOfMirror, ssa.Int, mirror)
	v.K = int64(c.b.f.VM.Known.Class.InjectedOffset)
	return c.b.simplify(v)
}

// constantClass returns the class that a constant Class object stands for, or nil.
func (c libraryCall) constantClass(mirror *ssa.Value) *classes.Class {
	if !mirror.IsConst() || mirror.K == 0 || !c.b.f.Folds {
		return nil
	}
	return c.b.f.VM.ClassAt(heap.ClassWord(c.classOfMirror(mirror).K))
}

// recordOf returns the address of the classes.Class of a class word.
func (c libraryCall) recordOf(class *ssa.Value) *ssa.Value {
	return c.b.types.metadata(class, heap.BlockOwner, ssa.Int64)
}

// partOf reads a part of such a record.
func (c libraryCall) partOf(record *ssa.Value, offset uintptr, memType ssa.MemType) *ssa.Value {
	b := c.b
	v := b.add(ssa.LoadRaw, ssa.Int, b.null(), b.compute(ssa.Add, ssa.Long, record, b.f.Long(int64(offset))))
	v.MemType = memType
	if memType == ssa.Int64 {
		v.Kind = ssa.Long
	}
	return v
}

func (c libraryCall) ownRecord() *ssa.Value { return c.recordOf(c.classOfMirror(c.args[0])) }

func nonZero(f *ssa.Func, v *ssa.Value) condition { return is(v, ssa.Ne, f.Const(v.Kind, 0)) }

// answer gives a property of the receiver, which holds if a part of its record has any of some bits.
func (c libraryCall) answer(property func(*classes.Class) bool, offset uintptr, memType ssa.MemType, bits int64) bool {
	b := c.b
	if class := c.constantClass(c.args[0]); class != nil {
		return c.givesBool(property(class))
	}
	part := c.partOf(c.ownRecord(), offset, memType)
	return c.gives(b.test(nonZero(b.f, b.compute(ssa.And, part.Kind, part, b.f.Const(part.Kind, bits)))))
}

const anyBit = -1

func isArray(c libraryCall) bool {
	return c.answer((*classes.Class).IsArray, classes.ClassComponent, ssa.Int64, anyBit)
}

func isInterface(c libraryCall) bool {
	return c.answer((*classes.Class).IsInterface, classes.ClassFlags, ssa.Uint16, int64(classfile.Interface))
}

func isPrimitive(c libraryCall) bool {
	primitive := func(class *classes.Class) bool { return class.Primitive != 0 }
	return c.answer(primitive, classes.ClassPrimitive, ssa.Uint8, anyBit)
}

func isHidden(c libraryCall) bool {
	return c.answer(func(class *classes.Class) bool { return class.Hidden }, classes.ClassHidden, ssa.Uint8, anyBit)
}

// orElseCall builds the usual way of a call if a condition holds, and otherwise calls the method.
func (c libraryCall) orElseCall(usual condition, build func()) bool {
	c.b.ifElse(usual, 1-rare, build, func() { c.direct() })
	return true
}

func modifiers(c libraryCall) bool {
	b := c.b
	if class := c.constantClass(c.args[0]); class != nil {
		return c.gives(b.f.Int(int64(class.Modifiers())))
	}
	known := c.partOf(c.ownRecord(), classes.ClassModifiers, ssa.Int32)
	return c.orElseCall(nonZero(b.f, known), func() { b.push(b.memory.narrow(known, 'C')) })
}

func (c libraryCall) mirrorOf(class *ssa.Value) *ssa.Value {
	v := c.b.f.NewValue(ssa.Mirror, ssa.Ref, class)
	v.Type = ssa.Type{Class: c.b.f.VM.Known.Class, Exact: true, NonNull: true}
	return c.b.simplify(v)
}

func (c libraryCall) interfaceBit(record *ssa.Value) *ssa.Value {
	flags := c.partOf(record, classes.ClassFlags, ssa.Uint16)
	return c.b.compute(ssa.And, ssa.Int, flags, c.b.f.Int(int64(classfile.Interface)))
}

func superclass(c libraryCall) bool {
	b := c.b
	record := c.ownRecord()
	super := c.partOf(record, classes.ClassSuper, ssa.Int64)
	none := func() { b.push(b.null()) }
	b.ifElse(nonZero(b.f, super), 0.8, func() {
		b.ifElse(nonZero(b.f, c.interfaceBit(record)), 0.1, none,
			func() { b.push(c.mirrorOf(c.partOf(super, classes.ClassWord, ssa.Int32))) })
	}, none)
	return true
}

func isInstance(c libraryCall) bool {
	b := c.b
	if class := c.constantClass(c.args[0]); class != nil && class.Primitive == 0 {
		return c.gives(b.test(b.types.instanceOf(c.args[1], class)))
	}
	return c.gives(b.compute(ssa.IsInstance, ssa.Int, c.args[1], c.classOfMirror(c.args[0])))
}

// isAssignable answers by the display, where the receiver has a place in that.
func isAssignable(c libraryCall) bool {
	b := c.b
	if to, from := c.constantClass(c.args[0]), c.constantClass(c.args[1]); to != nil && from != nil {
		return c.givesBool(from.Is(to))
	}
	c.expect(c.args[1], ssa.Ne, b.null())
	to, from := c.classOfMirror(c.args[0]), c.classOfMirror(c.args[1])
	displayed := func(class, depth *ssa.Value) *ssa.Value {
		entry := b.compute(ssa.Add, ssa.Int, class, b.compute(ssa.Shl, ssa.Int, depth, b.f.Int(2)))
		return b.types.metadata(entry, heap.BlockDisplay, ssa.Int32)
	}
	b.ifElse(is(to, ssa.Eq, from), 0.5, func() { c.givesBool(true) }, func() {
		depth := c.partOf(c.recordOf(to), classes.ClassDepth, ssa.Int32)
		depth = b.compute(ssa.Min, ssa.Int, depth, b.f.Int(heap.DisplaySize-1))
		b.ifElse(is(displayed(to, depth), ssa.Eq, to), 0.8,
			func() { b.push(b.test(is(displayed(from, depth), ssa.Eq, to))) },
			func() { c.direct() })
	})
	return true
}
