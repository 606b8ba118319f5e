package amd64

import (
	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"
)

// Operand is a register, a memory address or a 32-bit immediate. From the low
// end it holds a register, an index register, a scale, a tag and a number.
type Operand uint64

// None is no operand.
const None Operand = 0

// The registers.
const (
	AX Operand = iota + 1
	CX
	DX
	BX
	SP
	BP
	SI
	DI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	X0
	X1
	X2
	X3
	X4
	X5
	X6
	X7
	X8
	X9
	X10
	X11
	X12
	X13
	X14
	X15
)

// The wide forms of X0 and X1. Those of the others follow them.
const (
	Y0 = X0 + 16 + iota
	Y1
)

const (
	memory    Operand = 1 << 24
	immediate Operand = 1 << 25
)

// Imm returns an immediate, which 64-bit instructions extend by its sign.
func Imm[N ~int | ~int32 | ~uint32 | ~uintptr | ~int64](n N) Operand {
	return immediate | Operand(n)<<32
}

// Mem returns the memory at a displacement from a register, or from no base at all.
func Mem[N ~int | ~int32 | ~uint32 | ~uintptr | ~uint64](base Operand, displacement N) Operand {
	return memory | base | Operand(displacement)<<32
}

// Plus adds a scaled index register to an address.
func (o Operand) Plus(index Operand, scale int) Operand { return o | index<<8 | Operand(scale)<<16 }

// IsRegister reports whether the operand is a register.
func (o Operand) IsRegister() bool { return o != None && o < 1<<8 }

// IsFloat reports whether the operand is an SSE register.
func (o Operand) IsFloat() bool { return X0 <= o && o < 1<<8 }

// IsImmediate reports whether the operand is an immediate.
func (o Operand) IsImmediate() bool { return o&immediate != 0 }

// Number returns an immediate's value.
func (o Operand) Number() int32 { return int32(o >> 32) }

func (o Operand) register() int16 {
	switch r := o & 0xff; {
	case r == None:
		return 0
	case r >= Y0:
		return x86.REG_Y0 + int16(r-Y0)
	case r >= X0:
		return x86.REG_X0 + int16(r-X0)
	default:
		return x86.REG_AX + int16(r-AX)
	}
}

func (o Operand) into(a *obj.Addr) {
	switch {
	case o == None:
	case o.IsRegister():
		a.Type = obj.TYPE_REG
		a.Reg = o.register()
	case o.IsImmediate():
		a.Type = obj.TYPE_CONST
		a.Offset = int64(o.Number())
	default:
		a.Type = obj.TYPE_MEM
		a.Reg = o.register()
		a.Index = (o >> 8).register()
		a.Scale = int16(uint8(o >> 16))
		a.Offset = int64(o.Number())
	}
}

// RegisterName returns a register's name, as Go's assembler has it.
func (o Operand) RegisterName() string { return obj.Rconv(int(o.register())) }
