package avx

import (
	"encoding/binary"
	"slices"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// class is a sort of operand.
type class uint8

const (
	temporary class = iota + 1 // a virtual register, until [code.allocate] has numbered it
	carried                    // a register that keeps its value from step to step
	resident                   // the register of an invariant
	slot                       // the memory of an invariant that has none
	argument                   // the register of one of the Vector's arguments
	element                    // memory at an offset from a stream's lowest lane
	constant                   // an entry of the table that AX points to
	result                     // where a reduction's goes
	immediate
)

// operand is a register, some memory or a number.
type operand struct {
	class  class
	number int
	// half takes the lower half of a register, in an instruction on whole ones.
	half bool
	// These belong to an element.
	offset, size int64
}

func imm[N int | int64](n N) operand { return operand{class: immediate, number: int(n)} }

func (o operand) lower() operand {
	o.half = true
	return o
}

// instruction has its operands in the order of Go's assembler.
type instruction struct {
	op       x.Op
	whole    bool // whether it works on 32 bytes, or on 16
	operands []operand
}

// The jumps, which have no operands: one out of the loop, and one over the next instruction.
const leaveUnlessZero, skipIfZero = x.JNE, x.JEQ

// code is a run of instructions.
type code []instruction

// allocate gives each temporary the lowest register that is free for its life, and returns how many there are.
func (c code) allocate() int {
	last := map[int]int{}
	for i, in := range c {
		for _, o := range in.operands {
			if o.class == temporary {
				last[o.number] = i
			}
		}
	}
	registers := map[int]int{}
	var busyUntil []int
	for i, in := range c {
		for j, o := range in.operands {
			if o.class != temporary {
				continue
			}
			r, known := registers[o.number]
			if !known { // the result, which may take the place of an operand
				r = slices.IndexFunc(busyUntil, func(end int) bool { return end <= i })
				if r < 0 {
					r = len(busyUntil)
					busyUntil = append(busyUntil, 0)
				}
				busyUntil[r] = last[o.number]
				registers[o.number] = r
			}
			in.operands[j].number = r
		}
	}
	return len(busyUntil)
}

// code emits instructions for a step whose lowest lane lies some elements from AX.
func (e emitter) code(c code, lowest int, exit x.Label) {
	for ; len(c) > 0; c = c[1:] {
		switch c[0].op {
		case leaveUnlessZero:
			e.asm.Jump(leaveUnlessZero, exit)
		case skipIfZero:
			skipped := e.asm.NewLabel()
			e.asm.Jump(skipIfZero, skipped)
			c = c[1:]
			e.instruction(c[0], lowest)
			e.asm.Bind(skipped)
		default:
			e.instruction(c[0], lowest)
		}
	}
}

func (e emitter) instruction(in instruction, lowest int) {
	operands := make([]x.Operand, len(in.operands))
	for i, o := range in.operands {
		operands[i] = e.operand(o, int64(lowest))
		if in.whole && !o.half && operands[i].IsFloat() {
			operands[i] = operands[i].Wide()
		}
	}
	e.asm.DoAll(in.op, operands...)
}

func (e emitter) operand(o operand, lowest int64) x.Operand {
	switch o.class {
	case temporary:
		return e.registers[e.carried+e.resident+o.number]
	case carried:
		return e.registers[o.number]
	case resident:
		return e.registers[e.carried+o.number]
	case slot:
		return x.Mem(x.SP, -8*maxReductions-vectorBytes*(o.number+1))
	case argument:
		return e.args[o.number]
	case element:
		return x.Mem(e.args[o.number], int(o.offset+lowest*o.size)).Plus(x.AX, int(o.size))
	case constant:
		return x.Mem(x.AX, vectorBytes*o.number)
	case result:
		return Result(int64(o.number))
	default:
		return x.Imm(o.number)
	}
}

// vector is the content of a register.
type vector [vectorBytes]byte

// vectorOf returns the vector with lanes of some bytes, given the number in each.
func vectorOf(size int64, lane func(int64) int64) (v vector) {
	for i := range int64(vectorBytes) {
		v[i] = byte(lane(i/size) >> (8 * (i % size)))
	}
	return v
}

func splat(size, k int64) vector { return vectorOf(size, func(int64) int64 { return k }) }

func (v vector) words() (words []uintptr) {
	for word := range slices.Chunk(v[:], 8) {
		words = append(words, uintptr(binary.LittleEndian.Uint64(word)))
	}
	return words
}

// invariant is a constant, or else an argument in each lane of some bytes.
type invariant struct {
	content  vector
	argument int
	size     int64
}
