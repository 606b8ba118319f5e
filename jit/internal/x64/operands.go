package x64

import (
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// operand is an operand of the processor's, whose registers are known once they are allocated.
type operand struct {
	mode mode
	// literal is the whole of an operand without registers. With some, offset is an address's displacement.
	literal     x.Operand
	base, index *lir.Operand
	offset      int32
	scale       uint8
}

type mode uint8

const (
	isLiteral mode = iota
	isValue        // the register or slot of base
	inObject       // memory in the object that base refers to; with an index, by way of AX
	inBlock        // memory at base, as an offset in the heap
	atAddress      // memory at base
)

func literal(o x.Operand) operand { return operand{literal: o} }

func (o operand) isImmediate() bool { return o.mode == isLiteral && o.literal.IsImmediate() }

func operandAt(l lir.Location) x.Operand {
	if l.IsSlot() {
		return x.Mem(abi.Frame, l.Slot())
	}
	return x.Operand(l)
}

// at returns an operand for the next instruction. It may use AX.
func (e *encoder) at(o operand) x.Operand {
	if o.mode == isLiteral {
		return o.literal
	}
	base := operandAt(o.base.At)
	switch {
	case o.mode == isValue:
		return base
	case o.mode == inBlock:
		return abi.Block(base, uintptr(o.offset))
	case o.mode == inObject && o.index == nil:
		return abi.Field(base, int(o.offset))
	case o.mode == inObject:
		e.Do(x.LEAQ, abi.Field(base, 0), x.AX)
		base = x.AX
	case o.index == nil:
		return x.Mem(base, o.offset)
	}
	return x.Mem(base, o.offset).Plus(operandAt(o.index.At), int(o.scale))
}

func setOf(registers ...x.Operand) (set lir.RegisterSet) {
	for _, r := range registers {
		set |= lir.Location(r).Set()
	}
	return set
}

// begin starts an instruction.
func (s *selector) begin(v *ssa.Value) {
	s.in = s.code.NewInstruction(v)
	s.made = append(s.made, s.in)
}

// emit gives the instruction its code.
func (s *selector) emit(encode func()) { s.in.Encode = encode }

// single is emit for one instruction of the processor's.
func (s *selector) single(op x.Op, from, to operand) {
	e := s.asm
	s.emit(func() { e.Do(op, e.at(from), e.at(to)) })
}

func (s *selector) input(v *ssa.Value, policy lir.Policy, at lir.Location) operand {
	o := s.code.NewOperand(lir.Operand{Value: v, Kind: v.Kind, Policy: policy, At: at})
	s.in.Inputs = append(s.in.Inputs, o)
	return operand{mode: isValue, base: o}
}

// register is an input in a register, which must not be changed.
func (s *selector) register(v *ssa.Value) operand { return s.input(v, lir.InRegister, lir.Nowhere) }

// fixed puts some inputs in given registers, of a set that the instruction changes.
func (s *selector) fixed(clobbers lir.RegisterSet, args []*ssa.Value, registers ...x.Operand) {
	s.in.Clobbers = clobbers
	for i, arg := range args {
		s.input(arg, lir.Fixed, lir.Location(registers[i]))
	}
}

// fitsImmediate reports whether a constant can be part of an instruction.
func fitsImmediate(v *ssa.Value) bool {
	return v.IsConst() && !v.Kind.Floating() && v.K == int64(int32(v.K)) && (v.Kind != ssa.Ref || v.K == 0)
}

// direct is an input as a register or an immediate.
func (s *selector) direct(v *ssa.Value) operand {
	if fitsImmediate(v) {
		return literal(x.Imm(v.K))
	}
	return s.register(v)
}

// source is an input in any form: also a slot, or the memory that it would be loaded from.
func (s *selector) source(v *ssa.Value) operand {
	switch {
	case fitsImmediate(v):
		return literal(x.Imm(v.K))
	case v.IsConst() && (v.Kind == ssa.Ref || v.Kind.Floating()):
		return literal(s.asm.constant(v))
	case s.loadsWhole(v):
		return s.memoryOf(s.fold(v))
	}
	return s.input(v, lir.Anywhere, lir.Nowhere)
}

// onlyHere reports whether a value is of an operation, and is made for the current instruction alone.
func (s *selector) onlyHere(v *ssa.Value, op ssa.Op) bool {
	return v.Op == op && v.Uses == 1 && v.Block == s.in.Source.Block
}

// fold makes a value part of the current instruction.
func (s *selector) fold(v *ssa.Value) *ssa.Value {
	s.notes[v.ID].folded = true
	s.in.Folded = append(s.in.Folded, v)
	return v
}

// loads reports whether a value is a read that the current instruction can do itself.
func (s *selector) loads(v *ssa.Value) bool {
	switch v.Op {
	case ssa.ClassOf, ssa.Length, ssa.Metadata, ssa.ClassOfMirror:
		return s.onlyHere(v, v.Op)
	case ssa.Load:
		return s.onlyHere(v, v.Op) && !v.Volatile && s.notes[v.ID].epoch == s.notes[s.in.Source.ID].epoch
	}
	return false
}

// loadsWhole is loads for a read that needs no extension.
func (s *selector) loadsWhole(v *ssa.Value) bool { return s.loads(v) && memTypeOf(v) >= ssa.Int32 }

func memTypeOf(read *ssa.Value) ssa.MemType {
	if read.Op == ssa.Load || read.Op == ssa.Metadata || read.Op == ssa.LoadRaw {
		return read.MemType
	}
	return ssa.Int32
}

// memoryOf returns what a read or an AddressOf names.
func (s *selector) memoryOf(v *ssa.Value) operand {
	o := operand{mode: inObject, offset: int32(v.K)}
	switch v.Op {
	case ssa.ClassOf:
		o.offset = 0
	case ssa.Length:
		o.offset = heap.ArrayLength
	case ssa.Metadata:
		o.mode = inBlock
	case ssa.ClassOfMirror:
	default:
		return s.address(v, v.Args)
	}
	o.base = s.register(v.Args[0]).base
	return o
}

// address returns the memory of an access, given its object and its index if it has them.
func (s *selector) address(v *ssa.Value, args []*ssa.Value) operand {
	if len(args) == 0 {
		return literal(x.Mem(abi.Heap, int(v.K)))
	}
	o := operand{mode: inObject, offset: int32(v.K), base: s.register(args[0]).base}
	if args[0].Op == ssa.Uncompress {
		o.mode = atAddress
	}
	if len(args) > 1 {
		o.index = s.register(args[1]).base
		o.scale = uint8(v.MemType.Size())
	}
	return o
}

// temporary is a register that the instruction may change.
func (s *selector) temporary(kind ssa.Kind) operand {
	o := s.code.NewOperand(lir.Operand{Kind: kind})
	s.in.Temporaries = append(s.in.Temporaries, o)
	return operand{mode: isValue, base: o}
}

// result is the register of the instruction's value.
func (s *selector) result(overlap lir.Overlap) operand { return s.resultFor(s.in.Source, overlap) }

// resultFor is result for a value that has been folded in.
func (s *selector) resultFor(v *ssa.Value, overlap lir.Overlap) operand {
	s.in.Overlap = overlap
	s.in.Result = s.code.NewOperand(lir.Operand{Value: v, Kind: v.Kind})
	return operand{mode: isValue, base: s.in.Result}
}

// resultIn says that the value comes in a given register.
func (s *selector) resultIn(r x.Operand) {
	o := s.result(lir.Apart).base
	o.Policy = lir.Fixed
	o.At = lir.Location(r)
}

// overwriting is a result that starts as a copy of a value. It comes before any other operand.
func (s *selector) overwriting(v *ssa.Value) operand {
	s.input(v, lir.Anywhere, lir.Nowhere)
	return s.result(lir.Tied)
}

// emitThenTake is emit for code that leaves the value, if there is one, in a scratch register.
func (s *selector) emitThenTake(scratch x.Operand, encode func()) {
	e := s.asm
	v := s.in.Source
	if v.Kind == ssa.Void || v.Uses == 0 {
		s.emit(encode)
		return
	}
	r := s.result(lir.Shared)
	s.emit(func() {
		encode()
		e.Move(v.Kind, scratch, e.at(r))
	})
}

// safepoint makes the instruction one, from which the runtime reads some inputs.
func (s *selector) safepoint(inputs ...*ssa.Value) *lir.Safepoint {
	s.in.Safepoint = &lir.Safepoint{Inputs: inputs}
	return s.in.Safepoint
}
