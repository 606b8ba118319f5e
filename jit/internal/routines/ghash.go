package routines

import x "github.com/tosvm/tosvm/jit/internal/amd64"

// GHASH is computed as RFC 8452's POLYVAL, on reversed blocks and with the key multiplied by x.
// A product there is divided by x^128, which makes its reduction two more multiplications.

// The vectors. A product is low + middle*x^64 + high*x^128, and its reduction is left in high.
const (
	ghashLow = iota
	ghashMiddle
	ghashHigh
	ghashSpare
	ghashBlock
	ghashState
	ghashKey
	ghashModulus
	ghashReversal
)

const swapHalves = 0b01_00_11_10

// multiplyBlock sets the product to the block times a factor, or adds that to it.
func (a *assembler) multiplyBlock(w width, factor x.Operand, adding bool) {
	v := w.register
	for i, part := range []struct{ halves, sum int }{
		{0x00, ghashLow}, {0x11, ghashHigh}, {0x01, ghashMiddle}, {0x10, ghashMiddle},
	} {
		if adding || i == 3 {
			a.Do4(x.VPCLMULQDQ, x.Imm(part.halves), factor, v(ghashBlock), v(ghashSpare))
			a.Do3(x.VPXOR, v(ghashSpare), v(part.sum), v(part.sum))
		} else {
			a.Do4(x.VPCLMULQDQ, x.Imm(part.halves), factor, v(ghashBlock), v(part.sum))
		}
	}
}

func (a *assembler) reduceProduct(w width) {
	v := w.register
	for part := ghashLow; part < ghashHigh; part++ {
		a.Do4(x.VPCLMULQDQ, x.Imm(0x10), v(ghashModulus), v(part), v(ghashSpare))
		a.Do3(x.VPSHUFD, x.Imm(swapHalves), v(part), v(part))
		a.Do3(x.VPXOR, v(part), v(part+1), v(part+1))
		a.Do3(x.VPXOR, v(ghashSpare), v(part+1), v(part+1))
	}
	a.foldHalves(w, x.VPXOR, ghashHigh, ghashSpare)
}

// hashBlocks emits a loop that takes a vector for each factor, and reduces once for all of them.
func (a *assembler) hashBlocks(w width, factors ...x.Operand) {
	block := w.register(ghashBlock)
	a.consume(len(factors)*int(w), func() {
		for i := len(factors) - 1; i >= 0; i-- { // only the first has to wait for the state
			a.Do(x.VMOVDQU, x.Mem(x.SI, i*int(w)), block)
			a.Do3(x.VPSHUFB, w.register(ghashReversal), block, block)
			if i == 0 {
				a.Do3(x.VPXOR, w.register(ghashState), block, block)
			}
			a.multiplyBlock(w, factors[i], i < len(factors)-1)
		}
		a.reduceProduct(w)
		a.Do(x.VMOVDQU, xmm.register(ghashHigh), xmm.register(ghashState))
	}, x.SI)
}

// hashBatches first puts the powers of the key that a batch needs on the stack, the highest first.
func (a *assembler) hashBatches(b batch) {
	power := func(n int) x.Operand { return x.Mem(x.SP, b.size()-n*aesBlock) }
	a.withStack(b.size(), func() {
		a.Do(x.VMOVDQU, xmm.register(ghashKey), power(1))
		for n := 2; n <= b.size()/aesBlock; n++ {
			a.Do(x.VMOVDQU, power(n/2), xmm.register(ghashBlock))
			a.multiplyBlock(xmm, power(n-n/2), false)
			a.reduceProduct(xmm)
			a.Do(x.VMOVDQU, xmm.register(ghashHigh), power(n))
		}
		var factors []x.Operand
		b.each(func(_ x.Operand, offset int) { factors = append(factors, x.Mem(x.SP, offset)) })
		a.hashBlocks(b.width, factors...)
	})
}

func emitGHASH(a *assembler) {
	const stateAt, keyAt = x.DI, x.DX
	w := widthWith(wideClmul)
	v := xmm.register
	key := v(ghashKey)
	a.constantsIn(x.BP)
	a.Do(x.VMOVDQU, a.repeated(w, qwords(1, 0xc2<<56)...), w.register(ghashModulus))
	a.Do(x.VMOVDQU, a.repeated(w, swapping(aesBlock)...), w.register(ghashReversal))
	a.Do3(x.VPSHUFD, x.Imm(swapHalves), x.Mem(stateAt, 0), v(ghashState))

	a.Do3(x.VPSHUFD, x.Imm(swapHalves), x.Mem(keyAt, 0), key)
	a.Do3(x.VPSHUFD, x.Imm(0b11_11_11_11), key, x.X0)
	a.Do3(x.VPSRAD, x.Imm(31), x.X0, x.X0)
	a.Do3(x.VPAND, v(ghashModulus), x.X0, x.X0)
	a.Do3(x.VPSRLQ, x.Imm(63), key, x.X1)
	a.Do3(x.VPSLLDQ, x.Imm(8), x.X1, x.X1)
	a.Do3(x.VPADDQ, key, key, key)
	a.Do3(x.VPOR, x.X1, key, key)
	a.Do3(x.VPXOR, x.X0, key, key)

	long, short := batch{w, 8}, batch{w, 2}
	a.ifAtLeast(8*long.size(), func() { a.hashBatches(long) })
	a.ifAtLeast(2*short.size(), func() { a.hashBatches(short) })
	a.hashBlocks(xmm, key)
	a.Do3(x.VPSHUFD, x.Imm(swapHalves), v(ghashState), x.X0)
	a.Do(x.VMOVDQU, x.X0, x.Mem(stateAt, 0))
	a.leave(w)
}
