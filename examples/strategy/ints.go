package main

import (
	"cmp"
	"encoding/binary"
	"strings"
	"unsafe"

	"github.com/tosvm/tosvm/engine/strategy"
	"github.com/tosvm/tosvm/frames"
)

// ints runs the integer and array instructions of every method outside the JDK.
type ints struct{}

func (ints) Name() string { return "ints" }

func (ints) Prepare(m strategy.Method) strategy.Loop {
	for _, library := range []string{"java.", "jdk.", "sun."} {
		if strings.HasPrefix(m.Class, library) {
			return nil
		}
	}
	p := &program{code: m.Code, firstLocal: frames.Local(0, m.MaxLocals), longs: make([]uint64, len(m.Code))}
	// An operand can look like ldc2_w too. That does no harm, since it never runs.
	for pc := range len(m.Code) - 2 {
		if m.Code[pc] == ldc2W {
			bits, ok := m.Constant(int(binary.BigEndian.Uint16(m.Code[pc+1:])))
			if !ok {
				return nil
			}
			p.longs[pc] = bits
		}
	}
	return p.run
}

type program struct {
	code       []byte
	firstLocal frames.Slot
	longs      []uint64 // by pc
}

// text is verified code, which needs no bounds checks.
type text struct{ start unsafe.Pointer }

func (x text) at(pc int) byte { return *(*byte)(unsafe.Add(x.start, pc)) }

// branch returns where the jump at pc leads.
func (x text) branch(pc int, taken bool) int {
	if taken {
		return pc + (int(int8(x.at(pc+1)))<<8 | int(x.at(pc+2)))
	}
	return pc + 3
}

const slot = frames.SlotSize

func intAt(sp frames.Frame, n frames.Slot) int32        { return int32(*sp.Half(n * slot)) }
func refAt(sp frames.Frame, n frames.Slot) strategy.Ref { return strategy.Ref(*sp.Half(n * slot)) }
func word(value int32) uint64                           { return uint64(uint32(value)) }

// run calls no function that Go does not inline, so its variables stay in registers.
func (p *program) run(t strategy.Thread, frame frames.Frame, pc int, top frames.Slot) (int, frames.Slot) {
	code, heap, locals, sp := text{unsafe.Pointer(&p.code[0])}, t.Heap(), frame.Shift(p.firstLocal), frame.Shift(top)
	for {
		switch op := code.at(pc); op {
		case nop:
			pc++
		case iconstM1, iconst0, iconst1, iconst2, iconst3, iconst4, iconst5:
			*sp.Word(0) = word(int32(op) - iconst0)
			sp, pc = sp.Shift(slot), pc+1
		case lconst0, lconst1:
			*sp.Word(0) = uint64(op - lconst0)
			sp, pc = sp.Shift(2*slot), pc+1
		case bipush:
			*sp.Word(0) = word(int32(int8(code.at(pc + 1))))
			sp, pc = sp.Shift(slot), pc+2
		case sipush:
			*sp.Word(0) = word(int32(int8(code.at(pc+1)))<<8 | int32(code.at(pc+2)))
			sp, pc = sp.Shift(slot), pc+3
		case ldc2W:
			*sp.Word(0) = p.longs[pc]
			sp, pc = sp.Shift(2*slot), pc+3

		case iload, aload:
			*sp.Word(0) = *locals.Word(frames.Slot(code.at(pc+1)) * slot)
			sp, pc = sp.Shift(slot), pc+2
		case lload:
			*sp.Word(0) = *locals.Word(frames.Slot(code.at(pc+1)) * slot)
			sp, pc = sp.Shift(2*slot), pc+2
		case istore, astore:
			*locals.Word(frames.Slot(code.at(pc+1)) * slot) = *sp.Word(-slot)
			sp, pc = sp.Shift(-slot), pc+2
		case lstore:
			*locals.Word(frames.Slot(code.at(pc+1)) * slot) = *sp.Word(-2 * slot)
			sp, pc = sp.Shift(-2*slot), pc+2
		case iload0:
			*sp.Word(0) = *locals.Word(0)
			sp, pc = sp.Shift(slot), pc+1
		case iload0 + 1:
			*sp.Word(0) = *locals.Word(slot)
			sp, pc = sp.Shift(slot), pc+1
		case iload0 + 2:
			*sp.Word(0) = *locals.Word(2 * slot)
			sp, pc = sp.Shift(slot), pc+1
		case iload0 + 3:
			*sp.Word(0) = *locals.Word(3 * slot)
			sp, pc = sp.Shift(slot), pc+1
		case aload0:
			*sp.Word(0) = *locals.Word(0)
			sp, pc = sp.Shift(slot), pc+1
		case aload0 + 1:
			*sp.Word(0) = *locals.Word(slot)
			sp, pc = sp.Shift(slot), pc+1
		case aload0 + 2:
			*sp.Word(0) = *locals.Word(2 * slot)
			sp, pc = sp.Shift(slot), pc+1
		case aload0 + 3:
			*sp.Word(0) = *locals.Word(3 * slot)
			sp, pc = sp.Shift(slot), pc+1
		case lload0:
			*sp.Word(0) = *locals.Word(0)
			sp, pc = sp.Shift(2*slot), pc+1
		case lload0 + 1:
			*sp.Word(0) = *locals.Word(slot)
			sp, pc = sp.Shift(2*slot), pc+1
		case lload0 + 2:
			*sp.Word(0) = *locals.Word(2 * slot)
			sp, pc = sp.Shift(2*slot), pc+1
		case lload0 + 3:
			*sp.Word(0) = *locals.Word(3 * slot)
			sp, pc = sp.Shift(2*slot), pc+1
		case istore0:
			*locals.Word(0) = *sp.Word(-slot)
			sp, pc = sp.Shift(-slot), pc+1
		case istore0 + 1:
			*locals.Word(slot) = *sp.Word(-slot)
			sp, pc = sp.Shift(-slot), pc+1
		case istore0 + 2:
			*locals.Word(2 * slot) = *sp.Word(-slot)
			sp, pc = sp.Shift(-slot), pc+1
		case istore0 + 3:
			*locals.Word(3 * slot) = *sp.Word(-slot)
			sp, pc = sp.Shift(-slot), pc+1
		case astore0:
			*locals.Word(0) = *sp.Word(-slot)
			sp, pc = sp.Shift(-slot), pc+1
		case astore0 + 1:
			*locals.Word(slot) = *sp.Word(-slot)
			sp, pc = sp.Shift(-slot), pc+1
		case astore0 + 2:
			*locals.Word(2 * slot) = *sp.Word(-slot)
			sp, pc = sp.Shift(-slot), pc+1
		case astore0 + 3:
			*locals.Word(3 * slot) = *sp.Word(-slot)
			sp, pc = sp.Shift(-slot), pc+1
		case lstore0:
			*locals.Word(0) = *sp.Word(-2 * slot)
			sp, pc = sp.Shift(-2*slot), pc+1
		case lstore0 + 1:
			*locals.Word(slot) = *sp.Word(-2 * slot)
			sp, pc = sp.Shift(-2*slot), pc+1
		case lstore0 + 2:
			*locals.Word(2 * slot) = *sp.Word(-2 * slot)
			sp, pc = sp.Shift(-2*slot), pc+1
		case lstore0 + 3:
			*locals.Word(3 * slot) = *sp.Word(-2 * slot)
			sp, pc = sp.Shift(-2*slot), pc+1
		case iinc:
			local := frames.Slot(code.at(pc + 1))
			*locals.Word(local * slot) = word(intAt(locals, local) + int32(int8(code.at(pc+2))))
			pc += 3
		case pop:
			sp, pc = sp.Shift(-slot), pc+1
		case dup:
			*sp.Word(0) = *sp.Word(-slot)
			sp, pc = sp.Shift(slot), pc+1
		case dup2:
			*sp.Word(0), *sp.Word(slot) = *sp.Word(-2 * slot), *sp.Word(-slot)
			sp, pc = sp.Shift(2*slot), pc+1

		case iadd:
			*sp.Word(-2 * slot) = word(intAt(sp, -2) + intAt(sp, -1))
			sp, pc = sp.Shift(-slot), pc+1
		case isub:
			*sp.Word(-2 * slot) = word(intAt(sp, -2) - intAt(sp, -1))
			sp, pc = sp.Shift(-slot), pc+1
		case imul:
			*sp.Word(-2 * slot) = word(intAt(sp, -2) * intAt(sp, -1))
			sp, pc = sp.Shift(-slot), pc+1
		case iand:
			*sp.Word(-2 * slot) = word(intAt(sp, -2) & intAt(sp, -1))
			sp, pc = sp.Shift(-slot), pc+1
		case ior:
			*sp.Word(-2 * slot) = word(intAt(sp, -2) | intAt(sp, -1))
			sp, pc = sp.Shift(-slot), pc+1
		case ixor:
			*sp.Word(-2 * slot) = word(intAt(sp, -2) ^ intAt(sp, -1))
			sp, pc = sp.Shift(-slot), pc+1
		case ishl:
			*sp.Word(-2 * slot) = word(intAt(sp, -2) << (intAt(sp, -1) & 31))
			sp, pc = sp.Shift(-slot), pc+1
		case ishr:
			*sp.Word(-2 * slot) = word(intAt(sp, -2) >> (intAt(sp, -1) & 31))
			sp, pc = sp.Shift(-slot), pc+1
		case iushr:
			*sp.Word(-2 * slot) = word(int32(uint32(intAt(sp, -2)) >> (intAt(sp, -1) & 31)))
			sp, pc = sp.Shift(-slot), pc+1
		case idiv:
			b := intAt(sp, -1)
			if b == 0 {
				return pc, frame.SlotOf(sp) // the VM throws
			}
			*sp.Word(-2 * slot) = word(intAt(sp, -2) / b)
			sp, pc = sp.Shift(-slot), pc+1
		case irem:
			b := intAt(sp, -1)
			if b == 0 {
				return pc, frame.SlotOf(sp) // the VM throws
			}
			*sp.Word(-2 * slot) = word(intAt(sp, -2) % b)
			sp, pc = sp.Shift(-slot), pc+1
		case i2l:
			*sp.Word(-slot) = uint64(intAt(sp, -1))
			sp, pc = sp.Shift(slot), pc+1
		case ladd:
			*sp.Word(-4 * slot) += *sp.Word(-2 * slot)
			sp, pc = sp.Shift(-2*slot), pc+1
		case lmul:
			*sp.Word(-4 * slot) *= *sp.Word(-2 * slot)
			sp, pc = sp.Shift(-2*slot), pc+1
		case lcmp:
			*sp.Word(-4 * slot) = word(int32(cmp.Compare(int64(*sp.Word(-4 * slot)), int64(*sp.Word(-2 * slot)))))
			sp, pc = sp.Shift(-3*slot), pc+1

		case arraylength:
			if refAt(sp, -1) == 0 {
				return pc, frame.SlotOf(sp)
			}
			*sp.Word(-slot) = uint64(heap.Length(refAt(sp, -1)))
			pc++
		case iaload:
			array, i := refAt(sp, -2), intAt(sp, -1)
			if !heap.Has(array, i) {
				return pc, frame.SlotOf(sp)
			}
			*sp.Word(-2 * slot) = uint64(*heap.Element32(array, i))
			sp, pc = sp.Shift(-slot), pc+1
		case baload:
			array, i := refAt(sp, -2), intAt(sp, -1)
			if !heap.Has(array, i) {
				return pc, frame.SlotOf(sp)
			}
			*sp.Word(-2 * slot) = word(int32(int8(*heap.Element8(array, i))))
			sp, pc = sp.Shift(-slot), pc+1
		case iastore:
			array, i := refAt(sp, -3), intAt(sp, -2)
			if !heap.Has(array, i) {
				return pc, frame.SlotOf(sp)
			}
			*heap.Element32(array, i) = *sp.Half(-slot)
			sp, pc = sp.Shift(-3*slot), pc+1
		case bastore:
			array, i := refAt(sp, -3), intAt(sp, -2)
			if !heap.Has(array, i) {
				return pc, frame.SlotOf(sp)
			}
			*heap.Element8(array, i) = uint8(intAt(sp, -1)) & heap.ByteMask(array)
			sp, pc = sp.Shift(-3*slot), pc+1

		// Only a jump backwards must heed Wanted, but to ask at every jump is simpler.
		case ifeq:
			if t.Wanted(frame) {
				return pc, frame.SlotOf(sp)
			}
			sp, pc = sp.Shift(-slot), code.branch(pc, intAt(sp, -1) == 0)
		case ifne:
			if t.Wanted(frame) {
				return pc, frame.SlotOf(sp)
			}
			sp, pc = sp.Shift(-slot), code.branch(pc, intAt(sp, -1) != 0)
		case iflt:
			if t.Wanted(frame) {
				return pc, frame.SlotOf(sp)
			}
			sp, pc = sp.Shift(-slot), code.branch(pc, intAt(sp, -1) < 0)
		case ifge:
			if t.Wanted(frame) {
				return pc, frame.SlotOf(sp)
			}
			sp, pc = sp.Shift(-slot), code.branch(pc, intAt(sp, -1) >= 0)
		case ifgt:
			if t.Wanted(frame) {
				return pc, frame.SlotOf(sp)
			}
			sp, pc = sp.Shift(-slot), code.branch(pc, intAt(sp, -1) > 0)
		case ifle:
			if t.Wanted(frame) {
				return pc, frame.SlotOf(sp)
			}
			sp, pc = sp.Shift(-slot), code.branch(pc, intAt(sp, -1) <= 0)
		case ifIcmpeq:
			if t.Wanted(frame) {
				return pc, frame.SlotOf(sp)
			}
			sp, pc = sp.Shift(-2*slot), code.branch(pc, intAt(sp, -2) == intAt(sp, -1))
		case ifIcmpne:
			if t.Wanted(frame) {
				return pc, frame.SlotOf(sp)
			}
			sp, pc = sp.Shift(-2*slot), code.branch(pc, intAt(sp, -2) != intAt(sp, -1))
		case ifIcmplt:
			if t.Wanted(frame) {
				return pc, frame.SlotOf(sp)
			}
			sp, pc = sp.Shift(-2*slot), code.branch(pc, intAt(sp, -2) < intAt(sp, -1))
		case ifIcmpge:
			if t.Wanted(frame) {
				return pc, frame.SlotOf(sp)
			}
			sp, pc = sp.Shift(-2*slot), code.branch(pc, intAt(sp, -2) >= intAt(sp, -1))
		case ifIcmpgt:
			if t.Wanted(frame) {
				return pc, frame.SlotOf(sp)
			}
			sp, pc = sp.Shift(-2*slot), code.branch(pc, intAt(sp, -2) > intAt(sp, -1))
		case ifIcmple:
			if t.Wanted(frame) {
				return pc, frame.SlotOf(sp)
			}
			sp, pc = sp.Shift(-2*slot), code.branch(pc, intAt(sp, -2) <= intAt(sp, -1))
		case jump:
			if t.Wanted(frame) {
				return pc, frame.SlotOf(sp)
			}
			pc = code.branch(pc, true)
		case 0xff: // with nop, this makes the jump table cover every byte
			return pc, frame.SlotOf(sp)
		default:
			return pc, frame.SlotOf(sp)
		}
	}
}
