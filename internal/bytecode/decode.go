package bytecode

import (
	"encoding/binary"
	"iter"
	"math"
)

// Instruction is one decoded instruction. A wide prefix is folded in.
type Instruction struct {
	Op       Op
	PC, Next int
	// Index is a local's number or a constant's index, and Value an immediate,
	// an increment, a count of dimensions, or the pc of a branch's target.
	Index, Value int
}

// Decode reads the instruction at pc of code that is known to be well formed.
func Decode(code []byte, pc int) Instruction {
	op := Op(code[pc])
	format := Table[op].Format
	in := Instruction{Op: op, PC: pc, Next: pc + format.Length()}
	switch format {
	case Plain:
		if Iload0 <= op && op <= Aload3 {
			in.Index = int(op-Iload0) & 3
		} else if Istore0 <= op && op <= Astore3 {
			in.Index = int(op-Istore0) & 3
		}
	case Byte:
		in.Value = int(int8(code[pc+1]))
	case Short:
		in.Value = int(int16(u16(code, pc+1)))
	case Local, Pool8:
		in.Index = int(code[pc+1])
	case Increment:
		in.Index, in.Value = int(code[pc+1]), int(int8(code[pc+2]))
	case Pool16, Pool16Pad2:
		in.Index = u16(code, pc+1)
	case Pool16Dims:
		in.Index, in.Value = u16(code, pc+1), int(code[pc+3])
	case Jump16:
		in.Value = pc + int(int16(u16(code, pc+1)))
	case Jump32:
		in.Value = pc + s32(code, pc+1)
	case Cases:
		s := SwitchAt(code, pc)
		in.Value, in.Next = s.Default(), s.end()
	case Prefix:
		in.Op = Op(code[pc+1])
		in.Index = u16(code, pc+2)
		in.Next = pc + 4
		if in.Op == Iinc {
			in.Value, in.Next = int(int16(u16(code, pc+4))), pc+6
		}
	}
	return in
}

// All yields a method's instructions in order.
func All(code []byte) iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		for pc := 0; pc < len(code); {
			in := Decode(code, pc)
			if !yield(in) {
				return
			}
			pc = in.Next
		}
	}
}

// lengths has the length of each opcode's instructions, or 0 where that varies.
var lengths = func() (lengths [256]uint8) {
	for op := range lengths {
		lengths[op] = uint8(Table[op].Format.Length())
	}
	return lengths
}()

// Opcodes is a quicker All for those who need few operands. It yields each pc, and the byte that is there.
func Opcodes(code []byte) iter.Seq2[int, Op] {
	return func(yield func(int, Op) bool) {
		for pc := 0; pc < len(code); {
			if !yield(pc, Op(code[pc])) {
				return
			}
			if length := lengths[code[pc]]; length != 0 {
				pc += int(length)
			} else {
				pc = Decode(code, pc).Next
			}
		}
	}
}

// Constant returns the slot bits that one of the JVM's constant instructions pushes.
func (in Instruction) Constant() uint64 {
	switch op := in.Op; {
	case op == AconstNull:
		return 0
	case op <= Iconst5:
		return uint64(uint32(int32(op) - int32(Iconst0)))
	case op <= Lconst1:
		return uint64(op - Lconst0)
	case op <= Fconst2:
		return uint64(math.Float32bits(float32(op - Fconst0)))
	case op <= Dconst1:
		return math.Float64bits(float64(op - Dconst0))
	}
	return uint64(uint32(in.Value))
}

// Shuffle describes pop, dup and swap: the instruction takes that many slots
// and leaves copies of them, in the order given, where 0 is the deepest.
func (op Op) Shuffle() (takes int, leaves string, ok bool) {
	if op < Pop || op > Swap {
		return 0, "", false
	}
	leaves = [...]string{"", "", "\x00\x00", "\x01\x00\x01", "\x02\x00\x01\x02", "\x00\x01\x00\x01",
		"\x01\x02\x00\x01\x02", "\x02\x03\x00\x01\x02\x03", "\x01\x00"}[op-Pop]
	return [...]int{1, 2, 1, 2, 3, 2, 3, 4, 2}[op-Pop], leaves, true
}

// Switch is the table of a tableswitch or a lookupswitch, in order of keys.
type Switch struct {
	code      []byte
	pc, table int
}

// SwitchAt returns the table of the switch instruction at pc.
func SwitchAt(code []byte, pc int) Switch { return Switch{code, pc, (pc + 4) &^ 3} }

// Dense reports whether the keys are consecutive.
func (s Switch) Dense() bool { return Op(s.code[s.pc]) == Tableswitch }

// Default returns the target for a key that has no case.
func (s Switch) Default() int { return s.pc + s32(s.code, s.table) }

// Len returns the number of cases.
func (s Switch) Len() int {
	if s.Dense() {
		return s32(s.code, s.table+8) - s32(s.code, s.table+4) + 1
	}
	return s32(s.code, s.table+4)
}

// Case returns the i'th key and its target.
func (s Switch) Case(i int) (key int32, target int) {
	if s.Dense() {
		return int32(s32(s.code, s.table+4) + i), s.pc + s32(s.code, s.table+12+4*i)
	}
	return int32(s32(s.code, s.table+8+8*i)), s.pc + s32(s.code, s.table+12+8*i)
}

func (s Switch) end() int {
	if s.Dense() {
		return s.table + 12 + 4*s.Len()
	}
	return s.table + 8 + 8*s.Len()
}

// Targets yields the pcs that the instruction can jump to, apart from handlers
// and from falling through.
func (in Instruction) Targets(code []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		def := in.Op.Def()
		if !def.Traits.Has(Branches) && def.Format != Cases || !yield(in.Value) || def.Format != Cases {
			return
		}
		s := SwitchAt(code, in.PC)
		for i := range s.Len() {
			if _, target := s.Case(i); !yield(target) {
				return
			}
		}
	}
}

func u16(code []byte, at int) int { return int(binary.BigEndian.Uint16(code[at:])) }
func s32(code []byte, at int) int { return int(int32(binary.BigEndian.Uint32(code[at:]))) }
