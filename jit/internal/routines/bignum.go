package routines

import x "github.com/tosvm/tosvm/jit/internal/amd64"

// Products are made on limbs of 64 bits, with the least significant first. One factor and the running sum are copied
// to the stack in that form, and padded with zeros to a multiple of four limbs. The other is read a limb at a time.

// LongestFactor is the most ints of a modulus, and of the shorter of two factors.
const LongestFactor = 256

// The numbers on the stack end at fixed places, so that one negative index serves for all, and counts up to 0.
const (
	numberRoom = 8 + 4*LongestFactor + 8 // with a spare limb at each end
	sumEnd     = numberRoom
	factorEnd  = sumEnd + numberRoom
	modulusEnd = factorEnd + numberRoom
)

// The registers of a row. Lowest is the index of the numbers' first limb.
const lowest, limbIndex, zero, carry = x.R9, x.BP, x.R13, x.R11

func limbOf(end int, index x.Operand) x.Operand { return x.Mem(x.SP, end).Plus(index, 8) }

// reverseInts copies as many ints as CX says to AX, the last one first. It changes both, and DX.
func (a *assembler) reverseInts(from x.Operand, pieces ...int) {
	for _, ints := range pieces {
		a.consume(ints, func() {
			source, target := x.Mem(from, -4*ints).Plus(x.CX, 4), x.Mem(x.AX, 0)
			switch ints {
			case 4:
				a.Do(x.MOVOU, source, x.X0)
				a.Do3(x.PSHUFD, x.Imm(0b00_01_10_11), x.X0, x.X0)
				a.Do(x.MOVOU, x.X0, target)
			case 2:
				a.Do3(x.RORXQ, x.Imm(32), source, x.DX)
				a.Do(x.MOVQ, x.DX, target)
			default:
				a.Do(x.MOVL, source, x.DX)
				a.Do(x.MOVL, x.DX, target)
			}
			a.Do(x.ADDQ, x.Imm(4*ints), x.AX)
		})
	}
}

// clearSum readies the stack and the registers for numbers of some ints.
func (a *assembler) clearSum(ints x.Operand) {
	a.Do(x.LEAQ, x.Mem(ints, 7), lowest)
	a.Do(x.ANDQ, x.Imm(-8), lowest)
	a.Do(x.SHRQ, x.Imm(1), lowest)
	a.Do(x.NEGQ, x.None, lowest)
	a.Do(x.XORPS, x.X1, x.X1)
	a.Do(x.MOVQ, lowest, limbIndex)
	again := a.Here()
	a.clearLimbs(limbOf(sumEnd, limbIndex))
	a.Do(x.ADDQ, x.Imm(4), limbIndex)
	a.Jump(x.JNE, again)
}

func (a *assembler) clearLimbs(four x.Operand) {
	a.Do(x.MOVOU, x.X1, four)
	a.Do(x.MOVOU, x.X1, past(four, int(xmm)))
}

// stage copies a magnitude to the stack. It changes AX, CX and DX.
func (a *assembler) stage(from, ints x.Operand, end int) {
	a.clearLimbs(x.Mem(x.SP, end-4*8))
	a.Do(x.MOVQ, ints, x.CX)
	a.Do(x.LEAQ, limbOf(end, lowest), x.AX)
	a.reverseInts(from, 4, 2, 1)
}

// addRow adds a number from an index on, times DX, to the sum, which it moves down by 0 or 1 limb. What is above that
// is left in carry. The carry flag links the old limbs, and the overflow flag the upper halves of the products.
func (a *assembler) addRow(end int, from x.Operand, down int) {
	highs := []x.Operand{x.R10, carry}
	a.Do(x.MOVQ, from, limbIndex)
	a.Do(x.XORL, carry, carry)
	again := a.Here()
	for j := range 4 {
		a.Do3(x.MULXQ, limbOf(end+8*j, limbIndex), x.AX, highs[j%2])
		a.Do(x.ADCXQ, limbOf(sumEnd+8*j, limbIndex), x.AX)
		a.Do(x.ADOXQ, highs[1-j%2], x.AX)
		a.Do(x.MOVQ, x.AX, limbOf(sumEnd+8*(j-down), limbIndex))
	}
	a.Do(x.ADOXQ, zero, carry)
	a.Do(x.LEAQ, x.Mem(limbIndex, 3), limbIndex)
	a.Do(x.INCQ, x.None, limbIndex) // which keeps the carry flag, and clears the other
	a.Jump(x.JNE, again)
	a.Do(x.ADCQ, zero, carry)
}

func emitMultiply(a *assembler) {
	const outer, outerInts, inner, innerInts, product = x.SI, x.DI, x.R10, x.R11, x.R8
	savedInts := x.Mem(x.SP, factorEnd)
	a.Do(x.MOVQ, x.CX, inner)
	a.Do(x.MOVQ, x.DX, innerInts)
	a.Do(x.ADDQ, outerInts, x.DX)
	a.Do(x.LEAQ, x.Mem(product, 0).Plus(x.DX, 4), product)
	// Long rows are best, so the longer factor goes on the stack if it fits.
	exchange := func() {
		a.Do(x.XCHGQ, outer, inner)
		a.Do(x.XCHGQ, outerInts, innerInts)
	}
	a.Do(x.CMPQ, innerInts, outerInts)
	a.unless(x.JCC, exchange)
	a.Do(x.CMPQ, innerInts, x.Imm(LongestFactor))
	a.unless(x.JLS, exchange)
	a.withStack(factorEnd+8, func() {
		a.Do(x.MOVQ, innerInts, savedInts)
		a.clearSum(innerInts)
		a.stage(inner, innerInts, factorEnd)
		a.Do(x.XORL, zero, zero)
		addRow := func() {
			a.addRow(factorEnd, lowest, 1)
			a.Do(x.MOVQ, carry, x.Mem(x.SP, sumEnd-8))
		}
		shiftedOut := limbOf(sumEnd-8, lowest)
		a.Do(x.MOVQ, outerInts, x.CX)
		a.consume(2, func() {
			a.Do3(x.RORXQ, x.Imm(32), x.Mem(outer, -8).Plus(x.CX, 4), x.DX)
			addRow()
			a.Do(x.SUBQ, x.Imm(8), product)
			a.Do3(x.RORXQ, x.Imm(32), shiftedOut, x.AX)
			a.Do(x.MOVQ, x.AX, x.Mem(product, 0))
		})
		const rest = x.DI
		a.Do(x.LEAQ, limbOf(sumEnd, lowest), rest)
		a.ifAtLeast(1, func() {
			a.Do(x.MOVL, x.Mem(outer, 0), x.DX)
			addRow()
			a.Do(x.LEAQ, shiftedOut, rest)
		})
		a.Do(x.ADDQ, savedInts, x.CX)
		// The ints that are left go to the start of the product, in pairs as they were stored.
		a.Do3(x.IMUL3Q, x.Imm(-4), x.CX, x.AX)
		a.Do(x.ADDQ, product, x.AX)
		a.Do(x.TESTL, x.Imm(1), x.CX)
		a.unless(x.JEQ, func() {
			a.Do(x.DECQ, x.None, x.CX)
			a.Do(x.MOVL, x.Mem(rest, 0).Plus(x.CX, 4), x.DX)
			a.Do(x.MOVL, x.DX, x.Mem(x.AX, 0))
			a.Do(x.ADDQ, x.Imm(4), x.AX)
		})
		a.reverseInts(rest, 2)
	})
	a.Plain(x.RET)
}

// double doubles the factor. Its top bit goes to the limb above it.
func (a *assembler) double() {
	a.Do(x.MOVQ, lowest, limbIndex)
	a.Do(x.XORL, x.DX, x.DX)
	again := a.Here()
	a.Do(x.MOVQ, limbOf(factorEnd, limbIndex), x.AX)
	a.Do(x.ADCQ, x.AX, x.AX)
	a.Do(x.MOVQ, x.AX, limbOf(factorEnd, limbIndex))
	a.Do(x.INCQ, x.None, limbIndex)
	a.Jump(x.JNE, again)
	a.Do(x.ADCQ, x.DX, x.DX)
	a.Do(x.MOVQ, x.DX, x.Mem(x.SP, factorEnd))
}

// addRowOfSquare takes each product of two different limbs once, from the doubled factor. That is cut down
// to the limb in DX, whose index is given, and twice the limbs above it.
func (a *assembler) addRowOfSquare(index x.Operand) {
	a.Do(x.MOVQ, zero, limbOf(factorEnd-8, index))
	a.Do(x.MOVQ, x.DX, limbOf(factorEnd, index))
	a.Do(x.ANDQ, x.Imm(-2), limbOf(factorEnd+8, index))
	a.Do(x.ANDQ, x.Imm(-4), index)
	a.addRow(factorEnd, index, 0)
}

// montgomery reduces after each row. Both factors are less than the modulus. Zeros follow the result.
func (a *assembler) montgomery(squares bool) {
	const factor, other, inverse = x.SI, x.DI, x.R8
	ints, result, overflow := x.Mem(x.SP, modulusEnd), x.Mem(x.SP, modulusEnd+8), x.Mem(x.SP, modulusEnd+16)
	a.withStack(modulusEnd+24, func() {
		a.Do(x.MOVQ, x.DX, ints)
		a.Do(x.MOVQ, x.R9, result)
		a.Do(x.MOVQ, x.CX, x.R10)
		a.clearSum(x.DX)
		a.stage(factor, ints, factorEnd)
		a.stage(x.R10, ints, modulusEnd)
		if squares {
			a.double()
		}

		const top = x.SI // the limb above the sum
		addToCarry := func(term x.Operand) {
			a.Do(x.ADDQ, term, carry)
			a.Do(x.ADCQ, zero, top)
		}
		a.Do(x.XORL, zero, zero)
		a.Do(x.XORL, top, top)
		a.Do(x.MOVQ, ints, x.CX)
		a.consume(2, func() {
			a.Do3(x.RORXQ, x.Imm(32), x.Mem(other, -8).Plus(x.CX, 4), x.DX)
			if squares {
				a.Do(x.MOVQ, ints, x.AX)
				a.Do(x.SUBQ, x.CX, x.AX)
				a.Do(x.SHRQ, x.Imm(1), x.AX)
				a.Do(x.ADDQ, lowest, x.AX)
				a.addRowOfSquare(x.AX)
			} else {
				a.addRow(factorEnd, lowest, 0)
			}
			a.Do(x.MOVQ, top, x.AX)
			a.Do(x.XORL, top, top)
			addToCarry(x.AX)
			if squares {
				a.Do(x.IMULQ, x.Mem(x.SP, factorEnd), x.DX)
				addToCarry(x.DX)
			}
			a.Do(x.MOVQ, carry, overflow)
			a.Do(x.MOVQ, limbOf(sumEnd, lowest), x.DX)
			a.Do(x.IMULQ, inverse, x.DX)
			a.addRow(modulusEnd, lowest, 1)
			addToCarry(overflow)
			a.Do(x.MOVQ, carry, x.Mem(x.SP, sumEnd-8))
		})

		// The sum less the modulus takes the factor's place, and a conditional move picks it unless it is negative.
		a.Do(x.MOVQ, lowest, limbIndex)
		a.Do(x.XORL, x.AX, x.AX)
		again := a.Here()
		a.Do(x.MOVQ, limbOf(sumEnd, limbIndex), x.AX)
		a.Do(x.SBBQ, limbOf(modulusEnd, limbIndex), x.AX)
		a.Do(x.MOVQ, x.AX, limbOf(factorEnd, limbIndex))
		a.Do(x.INCQ, x.None, limbIndex)
		a.Jump(x.JNE, again)
		a.Do(x.SBBQ, zero, top)
		a.Do(x.MOVQ, ints, x.CX)
		a.Do(x.MOVQ, result, x.DI)
		a.Do(x.LEAQ, x.Mem(x.DI, 0).Plus(x.CX, 4), x.R8)
		a.consume(2, func() {
			a.Do(x.MOVQ, limbOf(factorEnd, lowest), x.AX)
			a.Do(x.TESTQ, top, top)
			a.Do(x.CMOVQNE, limbOf(sumEnd, lowest), x.AX)
			a.Do3(x.RORXQ, x.Imm(32), x.AX, x.AX)
			a.Do(x.MOVQ, x.AX, x.Mem(x.DI, -8).Plus(x.CX, 4))
			a.Do(x.MOVQ, zero, x.Mem(x.R8, -8).Plus(x.CX, 4))
			a.Do(x.INCQ, x.None, lowest)
		})
	})
	a.Plain(x.RET)
}

func emitMontgomery(a *assembler)       { a.montgomery(false) }
func emitMontgomerySquare(a *assembler) { a.montgomery(true) }

// multiplyInto adds a magnitude times an int to another, or subtracts it, by the instructions for a limb and an int.
func multiplyInto(onLimb, onInt x.Op) func(*assembler) {
	const factor, carried, limb = x.R8, x.R9, x.R10
	return func(a *assembler) {
		a.Do(x.MOVL, x.DX, factor)
		a.Do(x.XORL, carried, carried)
		a.consume(2, func() {
			a.Do(x.MOVQ, x.Mem(x.SI, -8).Plus(x.CX, 4), x.AX)
			a.Do(x.ROLQ, x.Imm(32), x.AX)
			a.Do(x.MULQ, factor, x.None)
			a.Do(x.MOVQ, x.Mem(x.DI, -8).Plus(x.CX, 4), limb)
			a.Do(x.ROLQ, x.Imm(32), limb)
			for _, term := range []x.Operand{x.AX, carried} {
				a.Do(onLimb, term, limb)
				a.Do(x.ADCQ, x.Imm(0), x.DX)
			}
			a.Do(x.ROLQ, x.Imm(32), limb)
			a.Do(x.MOVQ, limb, x.Mem(x.DI, -8).Plus(x.CX, 4))
			a.Do(x.MOVQ, x.DX, carried)
		})
		a.ifAtLeast(1, func() {
			a.Do(x.MOVL, x.Mem(x.SI, 0), x.AX)
			a.Do(x.IMULQ, factor, x.AX)
			a.Do(x.ADDQ, x.AX, carried)
			a.Do(x.MOVL, carried, x.AX)
			a.Do(x.SHRQ, x.Imm(32), carried)
			a.Do(onInt, x.AX, x.Mem(x.DI, 0))
			a.Do(x.ADCQ, x.Imm(0), carried)
		})
		a.Do(x.MOVL, carried, x.AX)
		a.Plain(x.RET)
	}
}

// shift emits loops that make each int of the result from two neighbours. Place says where the next ones lie.
func (a *assembler) shift(place func(base x.Operand, ints int) x.Operand, advance func(ints int)) {
	widest := widthWith(avx2)
	a.Do(x.VMOVD, x.DX, x.X2)
	a.Do(x.NEGL, x.None, x.DX)
	a.Do(x.ADDL, x.Imm(32), x.DX)
	a.Do(x.VMOVD, x.DX, x.X3)
	inPieces := func(w width, ints int, move x.Op) {
		v := w.register
		a.consume(ints, func() {
			a.Do(move, place(x.SI, ints), v(0))
			a.Do(move, past(place(x.SI, ints), 4), v(1))
			a.Do3(x.VPSLLD, x.X2, v(0), v(0))
			a.Do3(x.VPSRLD, x.X3, v(1), v(1))
			a.Do3(x.VPOR, v(1), v(0), v(0))
			a.Do(move, v(0), place(x.DI, ints))
			advance(ints)
		})
	}
	for _, w := range widest.downward() {
		inPieces(w, int(w)/4, x.VMOVDQU)
	}
	inPieces(xmm, 1, x.VMOVD)
	a.leave(widest)
}

func emitShiftForward(a *assembler) {
	a.shift(func(base x.Operand, _ int) x.Operand { return x.Mem(base, 0) }, func(ints int) {
		a.Do(x.ADDQ, x.Imm(4*ints), x.SI)
		a.Do(x.ADDQ, x.Imm(4*ints), x.DI)
	})
}

func emitShiftBackward(a *assembler) {
	a.shift(func(base x.Operand, ints int) x.Operand { return x.Mem(base, -4*ints).Plus(x.CX, 4) }, func(int) {})
}
