package routines

import x "github.com/tosvm/tosvm/jit/internal/amd64"

// magnitude puts that of the long in SI, as an unsigned number, in another register.
func (a *assembler) magnitude(to x.Operand) {
	a.Do(x.MOVQ, x.SI, to)
	a.Do(x.NEGQ, x.None, to)
	a.Do(x.CMOVQLT, x.SI, to)
}

// emitDecimalSize estimates the digits from the bits, since 1233/4096 is about the logarithm of 2.
func emitDecimalSize(a *assembler) {
	powers := []uint64{1}
	for len(powers) < 20 {
		powers = append(powers, 10*powers[len(powers)-1])
	}
	a.constantsIn(x.CX)
	a.magnitude(x.DI)
	a.Do(x.ORQ, x.Imm(1), x.DI)
	a.Do(x.BSRQ, x.DI, x.AX)
	a.Do(x.INCL, x.None, x.AX)
	a.Do3(x.IMUL3L, x.Imm(1233), x.AX, x.AX)
	a.Do(x.SHRL, x.Imm(12), x.AX)
	a.Do(x.SHRQ, x.Imm(63), x.SI)
	a.Do(x.CMPQ, x.DI, a.constant(qwords(powers...)).Plus(x.AX, 8))
	a.Do(x.SBBL, x.Imm(-1), x.AX)
	a.Do(x.ADDL, x.SI, x.AX)
	a.Plain(x.RET)
}

// eightDigits turns a number below 10^8 in AX into a byte for each digit, the first lowest. It changes DX.
// Each step divides every part of the register at once, by a multiplication, and puts the remainder above the quotient.
func (a *assembler) eightDigits() {
	for _, step := range []struct {
		divisor, reciprocal, shift, bits int
		mask                             uint64
	}{
		{10_000, 109_951_163, 40, 32, 1<<32 - 1},
		{100, 10_486, 20, 16, 0x7f_0000007f},
		{10, 103, 10, 8, 0x000f_000f_000f_000f},
	} {
		a.Do3(x.IMUL3Q, x.Imm(step.reciprocal), x.AX, x.DX)
		a.Do(x.SHRQ, x.Imm(step.shift), x.DX)
		a.Do(x.ANDQ, a.constant(qwords(step.mask)), x.DX)
		a.Do(x.SHLQ, x.Imm(step.bits), x.AX)
		a.Do(x.IMULQ, a.constant(qwords(uint64(1-step.divisor<<step.bits))), x.DX)
		a.Do(x.ADDQ, x.DX, x.AX)
	}
}

// emitWriteDecimal writes eight bytes at a time. Those before the first digit get what they held.
func emitWriteDecimal(a *assembler) {
	const end, rest = x.DI, x.CX
	const chunk, reciprocal, shift = 100_000_000, 0xabcc77118461cefd, 26
	last := x.Mem(end, -8)
	a.constantsIn(x.R8)
	zeros := a.constant([]byte("00000000"))
	a.magnitude(rest)
	again := a.Here()
	a.ifAtLeast(chunk, func() {
		a.Load(reciprocal, x.AX)
		a.Do(x.MULQ, rest, x.None)
		a.Do(x.SHRQ, x.Imm(shift), x.DX)
		a.Do3(x.IMUL3Q, x.Imm(-chunk), x.DX, x.AX)
		a.Do(x.ADDQ, rest, x.AX)
		a.Do(x.MOVQ, x.DX, rest)
		a.eightDigits()
		a.Do(x.ORQ, zeros, x.AX)
		a.Do(x.MOVQ, x.AX, last)
		a.Do(x.SUBQ, x.Imm(8), end)
		a.Jump(x.JMP, again)
	})
	a.Do(x.MOVL, rest, x.AX)
	a.eightDigits()
	a.Do(x.MOVQ, a.constant(qwords(1<<56)), x.CX)
	a.Do(x.ORQ, x.AX, x.CX)
	a.Do(x.BSFQ, x.CX, x.CX)
	a.Do(x.ANDL, x.Imm(-8), x.CX) // the bits of the leading zeros
	a.Do(x.MOVQ, x.Imm(-1), x.DX)
	a.Do(x.SHLQ, x.CX, x.DX)
	a.Do(x.ORQ, zeros, x.AX)
	a.Do(x.XORQ, last, x.AX)
	a.Do(x.ANDQ, x.DX, x.AX)
	a.Do(x.XORQ, x.AX, last)
	a.Do(x.TESTQ, x.SI, x.SI)
	a.unless(x.JGE, func() {
		a.Do(x.SHRL, x.Imm(3), x.CX)
		a.Do(x.MOVB, x.Imm(int('-')), past(last, -1).Plus(x.CX, 1))
	})
	a.Plain(x.RET)
}
