package routines

import x "github.com/tosvm/tosvm/jit/internal/amd64"

// This is FIPS 202's permutation. Each round reads one copy of the state on the stack, and writes the other.

const (
	keccakLanes  = 25
	keccakRounds = 24
	// KeccakState is the size of SHA-3's state.
	KeccakState = 8 * keccakLanes
)

// keccakRotations returns the bits by which each lane turns.
func keccakRotations() (bits [keccakLanes]int) {
	column, row := 1, 0
	for t := range keccakLanes - 1 {
		bits[column+5*row] = (t + 1) * (t + 2) / 2 % 64
		column, row = row, (2*column+3*row)%5
	}
	return bits
}

// keccakConstants returns each round's, from the standard's shift register.
func keccakConstants() []uint64 {
	constants := make([]uint64, keccakRounds)
	register := byte(1)
	for round := range constants {
		for j := range 7 {
			constants[round] |= uint64(register&1) << (1<<j - 1)
			register = register<<1 ^ register>>7*0x71
		}
	}
	return constants
}

// keccakRound takes a pointer to its constant, which it moves on.
func (a *assembler) keccakRound(from, to, constant x.Operand) {
	lane := func(state x.Operand, column, row int) x.Operand { return past(state, 8*(column+5*row)) }
	lanes, effects := generalRegisters[:5], generalRegisters[5:]
	for row := range 5 {
		for column, parity := range lanes {
			a.Do([]x.Op{x.MOVQ, x.XORQ}[min(row, 1)], lane(from, column, row), parity)
		}
	}
	for column, effect := range effects {
		a.Do3(x.RORXQ, x.Imm(63), lanes[(column+1)%5], effect)
		a.Do(x.XORQ, lanes[(column+4)%5], effect)
	}
	rotations := keccakRotations()
	for row := range 5 {
		for column, r := range lanes {
			source := (column + 3*row) % 5
			a.Do(x.MOVQ, lane(from, source, column), r)
			a.Do(x.XORQ, effects[source], r)
			if bits := rotations[source+5*column]; bits != 0 {
				a.Do3(x.RORXQ, x.Imm(64-bits), r, r)
			}
		}
		for column := 4; column >= 0; column-- {
			a.Do3(x.ANDNQ, lanes[(column+2)%5], lanes[(column+1)%5], x.AX)
			a.Do(x.XORQ, lanes[column], x.AX)
			if row == 0 && column == 0 {
				a.Do(x.MOVQ, constant, lanes[0])
				a.Do(x.XORQ, x.Mem(lanes[0], 0), x.AX)
				a.Do(x.ADDQ, x.Imm(8), constant)
			}
			a.Do(x.MOVQ, x.AX, lane(to, column, row))
		}
	}
}

func emitKeccak(a *assembler) {
	even, odd := x.Mem(x.SP, 0), x.Mem(x.SP, KeccakState)
	slot := func(n int) x.Operand { return x.Mem(x.SP, 2*KeccakState+8*n) }
	state, constant, turns := slot(0), slot(1), slot(2)
	copyState := func(from, to x.Operand) {
		for offset := 0; offset < KeccakState; offset += 8 {
			a.Do(x.MOVQ, past(from, offset), x.AX)
			a.Do(x.MOVQ, x.AX, past(to, offset))
		}
	}
	a.withStack(2*KeccakState+8*3, func() {
		a.Do(x.MOVQ, x.DI, state)
		copyState(x.Mem(x.DI, 0), even)
		a.Do(x.MOVQ, x.SP, x.DI)
		a.consume(8, func() {
			a.Do(x.MOVQ, x.Mem(x.SI, 0), x.AX)
			a.Do(x.XORQ, x.AX, x.Mem(x.DI, 0))
		}, x.SI, x.DI)
		a.constantsIn(x.AX)
		a.Do(x.LEAQ, a.constant(qwords(keccakConstants()...)), x.AX)
		a.Do(x.MOVQ, x.AX, constant)
		a.Do(x.MOVQ, x.Imm(keccakRounds/2), turns)
		again := a.Here()
		a.keccakRound(even, odd, constant)
		a.keccakRound(odd, even, constant)
		a.Do(x.DECQ, x.None, turns)
		a.Jump(x.JNE, again)
		a.Do(x.MOVQ, state, x.DI)
		copyState(even, x.Mem(x.DI, 0))
	})
	a.Plain(x.RET)
}
