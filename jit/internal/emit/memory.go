package emit

import (
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/masm"
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// access emits accesses, and whatever else has an effect and is no safepoint.
func (e *Emitter) access(v *ssa.Value) {
	switch v.Op {
	case ssa.Load:
		e.read(v, v.MemType, e.address(v, v.Args))
	case ssa.LoadRaw:
		e.read(v, v.MemType, e.rawAddress(v))
	case ssa.AddressOf:
		address := e.address(v, v.Args)
		e.asm.Do(x.LEAQ, address, e.regs.define(v, v.Args...))
	case ssa.Store, ssa.StoreRaw:
		e.write(v)
	case ssa.CompareExchange, ssa.FetchAdd:
		e.atomic(v)
	case ssa.Fence:
		if v.K != 0 {
			e.asm.Fence()
		}
	case ssa.Thread:
		e.read(v, ssa.Int32, x.Mem(abi.Thread, vm.ThreadCurrent))
	case ssa.IsInitialized:
		r := e.regs.define(v)
		e.asm.LoadAddress(x.AddressOf(v.Type.Class), x.AX)
		e.asm.Do(x.CMPL, x.Mem(x.AX, classes.ClassState), x.Imm(classes.ClassInitialized))
		e.asm.Do(x.SETEQ, x.None, r)
		e.asm.Do(x.CMPQ, x.Mem(x.AX, classes.ClassInitializer), abi.Thread)
		e.asm.Do(x.SETEQ, x.None, x.AX)
		e.asm.Do(x.ORL, x.AX, r)
		e.asm.Do(x.MOVBLZX, r, r)
	case ssa.Routine, ssa.PureRoutine:
		e.callRoutine(v)
	case ssa.ExceptionObject:
		e.regs.result(v, x.AX)
	default:
	}
}

func (e *Emitter) callRoutine(v *ssa.Value) {
	id := routines.ID(v.K)
	address, err := e.routines.Address(id)
	if err != nil {
		panic(ssa.Bailout(err.Error()))
	}
	d := id.Descriptor()
	e.regs.arrange(setOf(d.Changes...), v.Args, d.Arguments...)
	e.asm.Far(x.CALL, address)
	e.regs.result(v, d.Result)
}

func (e *Emitter) read(v *ssa.Value, memType ssa.MemType, address x.Operand) {
	r := e.regs.define(v, append(v.Args[:len(v.Args):len(v.Args)], v.Args...)...)
	if memType < ssa.Int32 {
		e.asm.Do(extensions[memType], address, r)
	} else {
		e.asm.Move(v.Kind, address, r)
	}
}

// address fetches an object and an index, if there are any. It may use AX.
func (e *Emitter) address(v *ssa.Value, args []*ssa.Value) x.Operand {
	if len(args) == 0 {
		return x.Mem(abi.Heap, int(v.K))
	}
	object := e.regs.register(args[0])
	if len(args) == 1 {
		return abi.Field(object, int(v.K))
	}
	index := e.regs.register(args[1])
	e.asm.Do(x.LEAQ, abi.Field(object, 0), x.AX)
	return x.Mem(x.AX, int(v.K)).Plus(index, int(v.MemType.Size()))
}

// rawAddress is address for Unsafe, to which an offset from null is an address, unless K says otherwise.
func (e *Emitter) rawAddress(v *ssa.Value) x.Operand {
	if v.K == 0 && v.Args[0].Equals(0) {
		return x.Mem(e.regs.register(v.Args[1]), 0)
	}
	object := e.regs.register(v.Args[0])
	offset := e.regs.direct(v.Args[1])
	if v.K != 0 && offset.IsImmediate() {
		return abi.Field(object, int(offset.Number()))
	}
	e.asm.Do(x.LEAQ, abi.Field(object, 0), x.AX)
	if v.K == 0 {
		e.asm.Do(x.TESTL, object, object)
		e.asm.Do(x.CMOVQEQ, object, x.AX)
	}
	if offset.IsImmediate() {
		return x.Mem(x.AX, offset.Number())
	}
	if mayBeMirror(v.Args[0]) { // and so the base of a static field: see heap.Memory.Holder
		e.asm.Do(x.CMPQ, offset, abi.Heap)
		e.asm.Do(x.CMOVQGE, x.Mem(abi.Heap, 0), x.AX) // the null zone holds zeros
	}
	return x.Mem(x.AX, 0).Plus(offset, 1)
}

func mayBeMirror(object *ssa.Value) bool {
	c := object.Type.Class
	return c == nil || c.Registry.Known.Class.Is(c)
}

func (e *Emitter) write(v *ssa.Value) {
	last := len(v.Args) - 1
	content := v.Args[last]
	size := v.MemType.Size()
	from := e.regs.direct(content)
	op := [...]x.Op{1: x.MOVB, 2: x.MOVW, 4: x.MOVL, 8: x.MOVQ}[size]
	switch {
	case from.IsImmediate() && size < 4:
		from = masm.Stored(from, int(size))
	case from.IsFloat():
		op = masm.Sized(content.Kind, x.MOVSS, x.MOVSD)
	}
	var address x.Operand
	if v.Op == ssa.Store {
		address = e.address(v, v.Args[:last])
	} else {
		address = e.rawAddress(v)
	}
	e.asm.Do(op, from, address)
	switch {
	case content.Kind != ssa.Ref || content.Equals(0) || v.Args[0] == e.newObject && last > 0:
	case v.Op == ssa.StoreRaw || last > 1:
		e.asm.MarkCard(address)
	case last == 0:
		e.asm.MarkStaticCard(v.K)
	default:
		e.asm.MarkFieldCard(e.regs.register(v.Args[0]), v.K)
	}
}

func (e *Emitter) atomic(v *ssa.Value) {
	operand, content := e.regs.register(v.Args[2]), e.regs.register(v.Args[len(v.Args)-1])
	at := e.regs.temporary(ssa.Long)
	r := e.regs.define(v)
	e.asm.Do(x.LEAQ, e.rawAddress(v), at)
	e.asm.Move(v.Kind, operand, x.AX)
	e.asm.Plain(x.LOCK)
	if v.Op == ssa.FetchAdd {
		e.asm.Do(masm.Sized(v.Kind, x.XADDL, x.XADDQ), x.AX, x.Mem(at, 0))
	} else {
		e.asm.Do(masm.Sized(v.Kind, x.CMPXCHGL, x.CMPXCHGQ), content, x.Mem(at, 0))
	}
	e.asm.Move(v.Kind, x.AX, r)
	if v.Kind == ssa.Ref {
		e.asm.MarkCard(x.Mem(at, 0))
	}
}
