package routines

import x "github.com/tosvm/tosvm/jit/internal/amd64"

// hashFactors returns the powers of 31 from the nth down.
func hashFactors(n int) []uint32 {
	factors := make([]uint32, n+1)
	factor := uint32(1)
	for i := range factors {
		factors[n-i] = factor
		factor *= 31
	}
	return factors
}

// hash takes several elements at a time, so that only one multiplication waits for the one before.
func hash(size int, load, loadVector x.Op) func(*assembler) {
	const elements, sum = x.SI, x.DI
	return func(a *assembler) {
		w := widthWith(avx2)
		lanes := int(w) / 4
		total, part := w.register(0), w.register(1)
		inVectors := func(n int) {
			factors := hashFactors(n)
			a.consume(n, func() {
				a.Do3(x.VPMULLD, a.repeated(w, dwords(factors[0])...), total, total)
				for i := 0; i < n; i += lanes {
					a.Do(loadVector, x.Mem(elements, i*size), part)
					a.Do3(x.VPMULLD, a.constant(dwords(factors[1+i:][:lanes]...)), part, part)
					a.Do3(x.VPADDD, part, total, total)
				}
				a.Do(x.ADDQ, x.Imm(n*size), elements)
			})
		}
		if has(avx) {
			a.ifAtLeast(16, func() {
				a.constantsIn(x.R8)
				a.Do(x.VMOVD, sum, x.X0)
				inVectors(8 * lanes)
				inVectors(lanes)
				a.sumInts(w, 0, 1, sum)
				a.narrow(w)
			})
		}
		for _, n := range []int{4, 1} {
			factors := hashFactors(n)
			a.consume(n, func() {
				a.Do(load, x.Mem(elements, (n-1)*size), x.AX)
				for i, factor := range factors[1:n] {
					a.Do(load, x.Mem(elements, i*size), x.DX)
					a.Do3(x.IMUL3L, x.Imm(factor), x.DX, x.DX)
					a.Do(x.ADDL, x.DX, x.AX)
				}
				a.Do3(x.IMUL3L, x.Imm(factors[0]), sum, sum)
				a.Do(x.ADDL, x.AX, sum)
				a.Do(x.ADDQ, x.Imm(n*size), elements)
			})
		}
		a.Do(x.MOVL, sum, x.AX)
		a.Plain(x.RET)
	}
}

// overlapping emits a scan that ends the routine if CX has some units, with a last step that may repeat a few.
func (a *assembler) overlapping(w width, units int, body func()) {
	a.ifAtLeast(units, func() {
		a.Do(x.LEAQ, x.Mem(x.CX, -units), x.R8)
		again := a.Here()
		body()
		a.Do(x.ADDQ, x.Imm(units), x.AX)
		a.Do(x.CMPQ, x.AX, x.R8)
		a.Jump(x.JCS, again)
		a.Do(x.MOVQ, x.R8, x.AX)
		body()
		a.Do(x.MOVL, x.CX, x.AX)
		a.leave(w)
	})
}

func emitInflate(a *assembler) {
	chars := x.Mem(x.DI, 0).Plus(x.AX, 2)
	a.Do(x.XORL, x.AX, x.AX)
	if has(avx2) {
		a.overlapping(ymm, 32, func() {
			for i := range 2 {
				a.Do(x.VPMOVZXBW, past(at(x.SI), 16*i), x.Y0)
				a.Do(x.VMOVDQU, x.Y0, past(chars, 32*i))
			}
		})
	}
	a.Do(x.XORPS, x.X1, x.X1)
	a.overlapping(xmm, 8, func() {
		a.Do(x.MOVQ, at(x.SI), x.X0)
		a.Do(x.PUNPCKLBW, x.X1, x.X0)
		a.Do(x.MOVOU, x.X0, chars)
	})
	a.scan(1, func() {
		a.Do(x.MOVBLZX, at(x.SI), x.DX)
		a.Do(x.MOVW, x.DX, chars)
	})
	a.Plain(x.RET)
}

func emitCompress(a *assembler) {
	const greatest = x.R9
	chars := x.Mem(x.SI, 0).Plus(x.AX, 2)
	singly, done := a.NewLabel(), a.NewLabel()
	a.Do(x.MOVL, x.DX, greatest)
	a.Do(x.MOVL, x.DX, x.AX)
	a.Do(x.XORL, x.Imm(0xffff), x.AX)
	a.spread(2, x.X3) // the bits that must be clear
	a.Do(x.XORL, x.AX, x.AX)
	if has(avx2) {
		tooGreat, short := a.NewLabel(), a.NewLabel()
		a.Do(x.CMPQ, x.CX, x.Imm(32))
		a.Jump(x.JCS, short)
		a.Do(x.VPBROADCASTW, x.X3, ymm.register(3))
		a.overlapping(ymm, 32, func() {
			a.Do(x.VMOVDQU, chars, x.Y0)
			a.Do(x.VMOVDQU, past(chars, 32), x.Y1)
			a.Do3(x.VPOR, x.Y0, x.Y1, ymm.register(2))
			a.Do(x.VPTEST, ymm.register(3), ymm.register(2))
			a.Jump(x.JNE, tooGreat)
			a.Do3(x.VPACKUSWB, x.Y1, x.Y0, x.Y0)
			a.Do3(x.VPERMQ, x.Imm(0b11_01_10_00), x.Y0, x.Y0)
			a.Do(x.VMOVDQU, x.Y0, at(x.DI))
		})
		a.Bind(tooGreat)
		a.narrow(ymm)
		a.Jump(x.JMP, singly)
		a.Bind(short)
	}
	a.overlapping(xmm, 8, func() {
		a.Do(x.MOVOU, chars, x.X0)
		a.Do(x.MOVAPS, x.X0, x.X1)
		a.Do(x.PAND, x.X3, x.X1)
		a.Do(x.XORPS, x.X2, x.X2)
		a.Do(x.PCMPEQB, x.X2, x.X1)
		a.Do(x.PMOVMSKB, x.X1, x.DX)
		a.Do(x.CMPL, x.DX, x.Imm(0xffff))
		a.Jump(x.JNE, singly)
		a.Do(x.PACKUSWB, x.X0, x.X0)
		a.Do(x.MOVQ, x.X0, at(x.DI))
	})
	a.Bind(singly)
	a.scan(1, func() {
		a.Do(x.MOVWLZX, chars, x.DX)
		a.Do(x.CMPL, x.DX, greatest)
		a.Jump(x.JHI, done)
		a.Do(x.MOVB, x.DX, at(x.DI))
	})
	a.Bind(done)
	a.Plain(x.RET)
}
