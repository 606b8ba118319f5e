package interp

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/bytecode/flow"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/monitors"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/slowpath"
	"github.com/tosvm/tosvm/internal/runtime/unwind"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// elsewhere is the pc that the slow path returns with a frame and a label, in place of an sp.
const elsewhere = -1

func thrown(fp frames.Frame, _ vm.Cache, handler *vm.Label) (frames.Frame, int, *vm.Label) {
	return fp, elsewhere, handler
}

func returns(opcode uint8) bool {
	op := bytecode.Op(opcode)
	return bytecode.Ireturn <= op && op <= bytecode.Return || op == slowReturn || op == narrowReturn
}

// leave returns from a method through the driver.
func leave(fp, sp frames.Frame, pc int, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
	m := classes.MethodOf(fp)
	body := m.Body()
	if body.Locks && !monitors.UnlockFrame(t, fp) {
		return slowpath.ThrowMonitor(t, fp, uint32(pc))
	}
	return vm.Return(fp, -m.Span, java.Narrow(*sp.Word(frames.Operand(-body.Result.Slots())), body.Narrows))
}

// slowly runs the instruction that the loop left, or gets it ready to run there.
// It returns the new sp and pc.
func (e *Engine) slowly(fp, sp frames.Frame, pc int, t *vm.Thread) (frames.Frame, int, *vm.Label) {
	code := textOf(fp, t)
	op := bytecode.Op(code.u8(pc))
	top := sp.Shift(frames.Operand(-1))
	t.SaveFrame(fp, uint32(pc))
	switch op {
	case extended:
		op = bytecode.Op(*code.k(pc))
	case fenced:
		op = *code.fencedOp(pc)
		t.Order()
		if _, after, _, _, next, ran := handlers[op](fp, sp, localsOf(fp), code, pc, t, nil); ran {
			t.Fence()
			return after, next, nil
		}
	case backEdge:
		return e.cold.jumpBack(fp, sp, pc, t)
	case bytecode.NewObject:
		r, err := alloc.Instance(t, heap.ClassWord(*code.k(pc)))
		if err != nil {
			return thrown(unwind.Raise(t, fp, err))
		}
		*sp.Word(0) = uint64(r)
		return sp.Shift(frames.Operand(1)), pc + op.Def().Format.Length(), nil
	case bytecode.NewArray:
		r, err := alloc.Array(t, heap.ClassWord(*code.k(pc)), int32(*top.Half(0)))
		if err != nil {
			return thrown(unwind.Raise(t, fp, err))
		}
		*top.Word(0) = uint64(r)
		return sp, pc + int(*code.k(pc)>>32), nil
	case bytecode.Monitorenter:
		if r := heap.Ref(*top.Half(0)); r != 0 && monitors.TryLock(t, fp, r) {
			return top, pc + 1, nil
		}
	case bytecode.CallStatic, bytecode.CallDirect, bytecode.CallVirtual, bytecode.CallInterface, callWithAppendix:
		return e.callQuickly(op, fp, sp, pc, t)
	}
	switch def := op.Def(); {
	case def.Traits.Has(bytecode.Safepoints):
		return e.perform(fp, sp, pc, t)
	case def.Body != "" && !def.Traits.Has(bytecode.Branches):
		return finish(op, fp, sp, code, pc, t)
	}
	if err := t.Poll(); err != nil {
		return thrown(unwind.Raise(t, fp, err))
	}
	sp, pc = unusual(fp, sp, pc)
	return sp, pc, nil
}

// unusual runs subroutines and long jumps. Any other jump left the loop to poll, and runs again.
func unusual(fp, sp frames.Frame, pc int) (frames.Frame, int) {
	m := classes.MethodOf(fp)
	in := bytecode.Decode(m.Body().Bytes, pc)
	switch in.Op {
	case bytecode.GotoW:
		return sp, in.Value
	case bytecode.Jsr, bytecode.JsrW:
		*sp.Word(0) = uint64(in.Next)
		return sp.Shift(frames.Operand(1)), in.Value
	case bytecode.Ret:
		return sp, int(*fp.Half(m.Local(in.Index)))
	}
	return sp, pc
}

// callQuickly makes a linked call through the driver.
func (e *Engine) callQuickly(op bytecode.Op, fp, sp frames.Frame, pc int, t *vm.Thread) (frames.Frame, int, *vm.Label) {
	code := textOf(fp, t)
	arguments := sp.Shift(frames.Operand(-int(code.site(pc).arguments)))
	var callee *classes.Method
	var err error
	hasReceiver := op != bytecode.CallStatic && (op != callWithAppendix || code.appendixCall(t.Heap, pc).hasReceiver)
	switch receiver := heap.Ref(*arguments.Half(0)); {
	case hasReceiver && receiver == 0:
		err = java.ErrNull
	case op == callWithAppendix:
		call := code.appendixCall(t.Heap, pc)
		*sp.Word(0) = uint64(t.Heap.Get(call.appendix))
		callee = call.callee()
	case op == bytecode.CallVirtual:
		callee = (*classes.Method)(t.Heap.VTableEntry(t.Heap.Class(receiver), uint32(*code.k(pc))))
	case op == bytecode.CallInterface:
		callee, err = objects.Dispatch(t, receiver, (*classes.Selector)(code.pointer(pc)))
	default:
		callee = (*classes.Method)(code.pointer(pc))
	}
	if err != nil {
		return thrown(unwind.Raise(t, fp, err))
	}
	fp = vm.PushFrame(fp, fp.SlotOf(arguments), callee, &e.returned)
	return fp, elsewhere, t.EntryOf(fp, callee)
}

// perform links an instruction. If it has no quick form, or not yet, the runtime runs it.
func (e *Engine) perform(fp, sp frames.Frame, pc int, t *vm.Thread) (frames.Frame, int, *vm.Label) {
	m := classes.MethodOf(fp)
	code := textOf(fp, t)
	in := bytecode.Decode(m.Body().Bytes, pc)
	depth := int(fp.SlotOf(sp) / frames.SlotSize)
	pops, pushes := flow.Effect(m.Pool(), in)
	after := depth - pops + pushes.Slots()
	traits := in.Op.Def().Traits
	if traits.Has(bytecode.Calls) {
		*code.site(pc) = site{uint8(pops), uint8(in.Next - pc), uint16(after)}
	}
	if traits.Has(bytecode.Links) && in.Op != bytecode.Multianewarray && !slowpath.SkipsNull(fp, in.Op, depth) {
		link, err := linker.Resolve(t, m, in)
		if err != nil {
			return thrown(unwind.Raise(t, fp, err))
		}
		if link.Op != in.Op && link.Needs == nil && code.quicken(t, m, in, link) {
			return sp, pc, nil
		}
	}
	callee, err := slowpath.Execute(t, fp, depth)
	switch {
	case err != nil:
		return thrown(unwind.Raise(t, fp, err))
	case callee == nil:
		return fp.Shift(frames.Operand(after)), in.Next, nil
	}
	fp = vm.PushFrame(fp, frames.Operand(depth-pops), callee, &e.returned)
	return fp, elsewhere, t.EntryOf(fp, callee)
}
