package build

import (
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/bytecode/flow"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// arithmetic has the operation of each instruction that is just that.
var arithmetic = func() (table [len(bytecode.Table)]ssa.Op) {
	for _, group := range []struct {
		first, last bytecode.Op
		op          ssa.Op
	}{
		{bytecode.Iadd, bytecode.Dadd, ssa.Add},
		{bytecode.Isub, bytecode.Dsub, ssa.Sub},
		{bytecode.Imul, bytecode.Dmul, ssa.Mul},
		{bytecode.Idiv, bytecode.Ddiv, ssa.Div},
		{bytecode.Irem, bytecode.Drem, ssa.Rem},
		{bytecode.Ineg, bytecode.Dneg, ssa.Neg},
		{bytecode.Ishl, bytecode.Lshl, ssa.Shl},
		{bytecode.Ishr, bytecode.Lshr, ssa.Shr},
		{bytecode.Iushr, bytecode.Lushr, ssa.Ushr},
		{bytecode.Iand, bytecode.Land, ssa.And},
		{bytecode.Ior, bytecode.Lor, ssa.Or},
		{bytecode.Ixor, bytecode.Lxor, ssa.Xor},
		{bytecode.I2l, bytecode.D2f, ssa.Convert},
		{bytecode.I2b, bytecode.I2s, ssa.Narrow},
		{bytecode.Lcmp, bytecode.Dcmpg, ssa.Compare3},
		{bytecode.Sqrt, bytecode.Sqrt, ssa.Sqrt},
		{bytecode.Dabs, bytecode.Dabs, ssa.Abs},
		{bytecode.Imin, bytecode.Lmin, ssa.Min},
		{bytecode.Imax, bytecode.Lmax, ssa.Max},
		{bytecode.FloatBits, bytecode.BitsDouble, ssa.Bitcast},
	} {
		for op := group.first; op <= group.last; op++ {
			table[op] = group.op
		}
	}
	for i, op := range []ssa.Op{ssa.Rotl, ssa.LeadingZeros, ssa.TrailingZeros, ssa.BitCount} {
		table[int(bytecode.Irotl)+i], table[int(bytecode.Lrotl)+i] = op, op
	}
	return table
}()

func (b *Builder) instruction(in bytecode.Instruction) {
	op := in.Op
	def := in.Op.Def()
	switch {
	case op == bytecode.Nop:
	case def.Traits.Has(bytecode.Pushes):
		b.push(b.f.Const(ssa.Kind(def.Out[0]), int64(in.Constant())))
	case def.Traits.Has(bytecode.Loads):
		b.push(b.slots[in.Index])
	case def.Traits.Has(bytecode.Stores):
		v := b.pop(ssa.Kind(def.In[0]))
		b.slots[in.Index] = v
	case op == bytecode.Iinc:
		b.slots[in.Index] = b.compute(ssa.Add, ssa.Int, b.slots[in.Index], b.f.Int(int64(in.Value)))
	case bytecode.Pop <= op && op <= bytecode.Swap:
		b.shuffle(op)
	case def.Traits.Has(bytecode.Links):
		b.linked(in)
	case def.Traits.Has(bytecode.Returns):
		b.buildReturn(b.popAll(def.In))
	case def.Format == bytecode.Cases:
		b.switchOn(b.pop(ssa.Int))
	case profile.IsConditional(op):
		b.branch(in, b.popAll(def.In))
	case def.Traits.Has(bytecode.Branches):
		b.goTo(in.Value)
	default:
		b.operate(op, b.popAll(def.In))
	}
}

func (b *Builder) shuffle(op bytecode.Op) {
	takes, leaves, _ := op.Shuffle()
	var taken [4]*ssa.Value
	copy(taken[:], b.slots[len(b.slots)-takes:])
	b.slots = b.slots[:len(b.slots)-takes]
	for i := range len(leaves) {
		b.slots = append(b.slots, taken[leaves[i]])
	}
}

// operate builds an instruction or an intrinsic of the table whose effect on the stack is fixed.
func (b *Builder) operate(op bytecode.Op, args []*ssa.Value) {
	switch {
	case arithmetic[op] != ssa.Nop:
		b.arithmetic(op, args)
	case bytecode.Iaload <= op && op <= bytecode.Saload:
		b.memory.loadElement(op, args[0], args[1])
	case bytecode.Iastore <= op && op <= bytecode.Sastore:
		b.memory.storeElement(op, args[0], args[1], args[2])
	case op == bytecode.ObjectInit:
	case op == bytecode.CurrentThread:
		b.push(b.add(ssa.Thread, ssa.Ref))
	case op == bytecode.Monitorexit:
		if len(b.locks) == b.ownLocks() || b.locks[len(b.locks)-1].Args[0].Base() != args[0].Base() {
			panic(unstructured)
		}
		b.unlock()
	default:
		b.dereference(op, args[0])
	}
}

// dereference builds an instruction that starts with a null check of its one operand.
func (b *Builder) dereference(op bytecode.Op, object *ssa.Value) {
	goesOn := b.nullCheck(object)
	switch {
	case !goesOn:
	case op == bytecode.Arraylength:
		b.push(b.compute(ssa.Length, ssa.Int, object))
	case op == bytecode.GetClass:
		v := b.f.NewValue(ssa.Mirror, ssa.Ref, b.types.classOf(object))
		v.Type = ssa.Type{Class: b.f.VM.Known.Class, Exact: true, NonNull: true}
		b.push(b.simplify(v))
	case op == bytecode.Athrow:
		b.throwObject(object)
	case op == bytecode.Monitorenter:
		b.lock(object, b.stateBefore())
	default:
		panic("no graph for " + op.String())
	}
}

func (b *Builder) arithmetic(op bytecode.Op, args []*ssa.Value) {
	v := b.f.NewValue(arithmetic[op], ssa.Kind(op.Def().Out[0]), args...)
	switch {
	case op.Def().Traits.Has(bytecode.Throws):
		dep := b.check(is(args[1], ssa.Ne, b.f.Const(v.Kind, 0)), abi.ThrowDivide)
		if dep == nil {
			return
		}
	case v.Op == ssa.Rem:
		b.push(b.floatRemainder(args[0], args[1]))
		return
	case v.Op == ssa.Narrow:
		v.MemType = ssa.MemTypeOf("BCS"[op-bytecode.I2b])
	case op == bytecode.Fcmpl || op == bytecode.Dcmpl:
		v.K = -1
	case op == bytecode.Fcmpg || op == bytecode.Dcmpg:
		v.K = 1
	}
	b.push(b.simplify(v))
}

// linked builds an instruction that names a constant.
func (b *Builder) linked(in bytecode.Instruction) {
	link, ok := linker.Linked(b.method, in)
	_, kind := flow.Effect(b.method.Pool(), in)
	switch {
	case ok:
	case in.Op == bytecode.Checkcast || in.Op == bytecode.Instanceof: // null links nothing
		b.guard(is(b.pop(ssa.Ref), ssa.Eq, b.null()), profile.Unlinked)
		b.push(b.f.Const(kind, 0))
		return
	default:
		b.deoptimize(b.stateBefore(), profile.Unlinked)
		return
	}
	if link.Needs != nil {
		ready := b.add(ssa.IsInitialized, ssa.Int)
		ready.Type.Class = link.Needs
		b.guard(is(ready, ssa.Ne, b.f.Int(0)), 0)
	}
	switch def := link.Op.Def(); {
	case in.Op.Def().Traits.Has(bytecode.Calls):
		b.invoke(in, &link, kind)
	case def.Traits.Has(bytecode.Pushes):
		b.push(b.f.Const(kind, int64(link.Value)))
	case link.Field != nil:
		b.memory.accessField(in.Op, &link)
	case in.Op <= bytecode.Ldc2W:
		b.push(b.f.ConstObjectOf(b.method.Class, heap.Root(link.Value)))
	case in.Op == bytecode.Checkcast:
		b.types.checkCast(b.pop(ssa.Ref), link.Class)
	case in.Op == bytecode.Instanceof:
		b.push(b.test(b.types.instanceOf(b.types.speculateClass(b.pop(ssa.Ref), link.Class), link.Class)))
	case link.Op == in.Op:
		b.runtimeCall(in, &link)
	default:
		b.push(b.allocate(link.Class, b.popAll(def.In)...))
	}
}

func (b *Builder) allocate(class *classes.Class, length ...*ssa.Value) *ssa.Value {
	v := b.add(ssa.New, ssa.Ref, length...)
	v.State = b.stateBefore()
	v.Type = ssa.Type{Class: class, Exact: true, NonNull: true}
	return v
}

// runtimeCall builds multianewarray, or the new of a class with a finalizer.
func (b *Builder) runtimeCall(in bytecode.Instruction, link *linker.Link) {
	rest := len(b.slots) - in.Value
	if made := b.memory.allocateRows(link.Class, b.slots[rest:]); made != nil {
		b.slots = b.slots[:rest]
		b.push(made)
		return
	}
	v := b.f.NewValue(ssa.RuntimeCall, ssa.Ref, b.slots[rest:]...)
	v.Type = ssa.Type{Class: link.Class, Exact: true, NonNull: true}
	b.slots = b.slots[:rest]
	b.appendCall(v)
	b.push(v)
}
