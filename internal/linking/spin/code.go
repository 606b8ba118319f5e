package spin

import (
	"strings"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/loading/classfile"
)

// code assembles one method without branches, and measures its operand stack.
type code struct {
	class           *classfile.Builder
	bytes           []byte
	depth, maxDepth int
	locals          int // in use, if the method has any beside its parameters
}

// emit adds an instruction that changes the stack's depth by effect.
func (c *code) emit(op bytecode.Op, effect int, operands ...uint16) {
	c.bytes = classfile.AppendU2(append(c.bytes, byte(op)), operands...)
	c.depth += effect
	c.maxDepth = max(c.maxDepth, c.depth)
}

// variant picks from a family of instructions that runs int, long, float, double, reference.
func variant(first bytecode.Op, t string) bytecode.Op {
	return first + bytecode.Op(strings.IndexByte("IJFDA", byte(bytecode.KindOf(t))))
}

// load pushes a parameter, and returns the slot of the next.
func (c *code) load(t string, slot int) int {
	c.emit(variant(bytecode.Iload, t), classfile.Slots(t))
	c.bytes = append(c.bytes, byte(slot))
	return slot + classfile.Slots(t)
}

func (c *code) store(t string, slot int) {
	c.emit(variant(bytecode.Istore, t), -classfile.Slots(t))
	c.bytes = append(c.bytes, byte(slot))
}

// save pops a value into a new local, and returns its slot.
func (c *code) save(t string) int {
	slot := c.locals
	c.store(t, slot)
	c.locals += classfile.Slots(t)
	return slot
}

func (c *code) loadThis()         { c.emit(bytecode.Aload0, 1) }
func (c *code) dup()              { c.emit(bytecode.Dup, 1) }
func (c *code) integer(n int)     { c.emit(bytecode.Sipush, 1, uint16(n)) }
func (c *code) constant(i uint16) { c.emit(bytecode.LdcW, 1, i) }
func (c *code) text(s string)     { c.constant(c.class.String(s)) }

// allocate pushes a new object twice: once for its constructor.
func (c *code) allocate(class string) {
	c.emit(bytecode.New, 1, c.class.Class(class))
	c.dup()
}

func (c *code) invoke(op bytecode.Op, tag classfile.Tag, class, name, descriptor string) {
	slots := classfile.ParameterSlots(descriptor)
	if op != bytecode.Invokestatic {
		slots++
	}
	c.emit(op, classfile.Slots(classfile.Result(descriptor))-slots, c.class.Member(tag, class, name, descriptor))
	if op == bytecode.Invokeinterface {
		c.bytes = append(c.bytes, byte(slots), 0)
	}
}

func (c *code) static(class, name, descriptor string) {
	c.invoke(bytecode.Invokestatic, classfile.TagMethodref, class, name, descriptor)
}

func (c *code) virtual(class, name, descriptor string) {
	c.invoke(bytecode.Invokevirtual, classfile.TagMethodref, class, name, descriptor)
}

func (c *code) construct(class, descriptor string) {
	c.invoke(bytecode.Invokespecial, classfile.TagMethodref, class, classfile.ConstructorName, descriptor)
}

// finish returns what is on the stack, and adds the method to the class.
func (c *code) finish(flags classfile.Flags, name, descriptor string) {
	if result := classfile.Result(descriptor); result == void {
		c.emit(bytecode.Return, 0)
	} else {
		c.emit(variant(bytecode.Ireturn, result), 0)
	}
	locals := classfile.ParameterSlots(descriptor)
	if !flags.Has(classfile.Static) {
		locals++
	}
	c.class.Method(flags, name, descriptor,
		c.class.Code(classfile.Code{MaxStack: c.maxDepth, MaxLocals: max(locals, c.locals), Bytes: c.bytes}))
}

// convert adapts the value on top of the stack as LambdaMetafactory specifies.
func (c *code) convert(from, to string) {
	switch {
	case from == to:
	case to == void:
		slots := classfile.Slots(from)
		c.emit(bytecode.Pop+bytecode.Op(slots-1), -slots)
	case isPrimitive(from) && isPrimitive(to):
		c.widen(from, to)
	case isPrimitive(from):
		if p, ok := unwrapped(to); ok && widens(from, p) {
			c.widen(from, p)
			from = p
		}
		wrapper := primitiveOf(from).wrapper
		c.static(nameOf(wrapper), "valueOf", "("+from+")"+wrapper)
		c.convert(wrapper, to)
	case isPrimitive(to):
		c.unbox(from, to)
	case to != object:
		c.emit(bytecode.Checkcast, 0, c.class.Class(nameOf(to)))
	}
}

func (c *code) widen(from, to string) {
	source, target := bytecode.KindOf(from), bytecode.KindOf(to)
	for op := bytecode.I2l; op <= bytecode.F2d; op++ {
		if def := op.Def(); bytecode.Kind(def.In[0]) == source && bytecode.Kind(def.Out[0]) == target {
			c.emit(op, target.Slots()-source.Slots())
		}
	}
}

func (c *code) unbox(from, to string) {
	holder, value := from, to
	switch p, isWrapper := unwrapped(from); {
	case isWrapper && !isNumber(p):
		value = p
	case !isWrapper && isNumber(to):
		holder = "Ljava/lang/Number;"
	case !isWrapper:
		holder = primitiveOf(to).wrapper
	}
	c.convert(from, holder)
	c.virtual(nameOf(holder), primitiveOf(value).keyword+"Value", "()"+value)
	c.widen(value, to)
}
