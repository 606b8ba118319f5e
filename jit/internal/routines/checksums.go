package routines

import (
	"hash/crc32"
	"slices"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// The checksums may read a mapped file that has been cut short. So they touch their input only with plain moves,
// which package crash can step over.

// remainders returns, for each byte, the CRC's register after that byte and some more of zero.
func remainders(polynomial uint32, zeros int) []byte {
	table := make([]uint32, 256)
	for i := range table {
		table[i] = timesX(uint32(i), 8+8*zeros, polynomial)
	}
	return dwords(table...)
}

// timesX multiplies by a power of x. As in the CRC's register, the top bit is the constant term.
func timesX(r uint32, power int, polynomial uint32) uint32 {
	for range power {
		r = r>>1 ^ polynomial&-(r&1)
	}
	return r
}

// crc works on the register in DI. Long input is folded: a vector is multiplied by the power of x that moves it
// onto a later one, which leaves the remainder as it was. The last vector and what follows it take plain steps.
type crc struct {
	*assembler
	polynomial uint32
	// takeEight takes in the bytes of AX, and takeOne the lowest.
	takeEight, takeOne func()
}

const crcFactors, crcSpare = 8, 9

func (c crc) setDistance(w width, bytes int) {
	factor := func(power int) uint64 { return uint64(timesX(1<<31, power, c.polynomial)) << 1 }
	c.Do(x.VMOVDQU, c.repeated(w, qwords(factor(8*bytes+32), factor(8*bytes-32))...), w.register(crcFactors))
}

// fold moves vector n on by the distance, and adds vector onto.
func (c crc) fold(w width, n, onto int) {
	v := w.register
	c.Do4(x.VPCLMULQDQ, x.Imm(0x00), v(crcFactors), v(n), v(crcSpare))
	c.Do4(x.VPCLMULQDQ, x.Imm(0x11), v(crcFactors), v(n), v(n))
	c.Do3(x.VPXOR, v(onto), v(crcSpare), v(crcSpare))
	c.Do3(x.VPXOR, v(crcSpare), v(n), v(n))
}

// foldInput folds the first vectors onto the input, for as long as that has as many.
func (c crc) foldInput(w width, vectors int) {
	const next = 10
	c.setDistance(w, vectors*int(w))
	c.consume(vectors*int(w), func() {
		for n := range vectors {
			c.Do(x.VMOVDQU, x.Mem(x.SI, n*int(w)), w.register(next))
			c.fold(w, n, next)
		}
	}, x.SI)
}

// start loads the first vectors, and adds the register to them.
func (c crc) start(w width, vectors int) {
	for n := range vectors {
		c.Do(x.VMOVDQU, x.Mem(x.SI, n*int(w)), w.register(n))
	}
	c.Do(x.VMOVD, x.DI, xmm.register(crcSpare))
	c.Do3(x.VPXOR, w.register(crcSpare), w.register(0), w.register(0))
	c.Do(x.ADDQ, x.Imm(vectors*int(w)), x.SI)
	c.Do(x.SUBQ, x.Imm(vectors*int(w)), x.CX)
}

func (c crc) update() {
	const streams = 4
	w := widthWith(wideClmul)
	c.constantsIn(x.BP)
	c.ifAtLeast(2*int(xmm), func() {
		started := c.NewLabel()
		c.ifAtLeast(streams*int(w), func() {
			c.start(w, streams)
			c.foldInput(w, streams)
			c.setDistance(w, int(w))
			for n := 1; n < streams; n++ {
				c.fold(w, 0, n)
			}
			if w == ymm {
				c.Do3(x.VEXTRACTI128, x.Imm(1), x.Y0, x.X1)
				c.narrow(w)
				c.setDistance(xmm, int(xmm))
				c.fold(xmm, 0, 1)
			}
			c.Jump(x.JMP, started)
		})
		c.start(xmm, 1)
		c.Bind(started)
		c.foldInput(xmm, 1)
		c.Do(x.XORL, x.DI, x.DI)
		for half := range 2 {
			c.Do3(x.VPEXTRQ, x.Imm(half), x.X0, x.AX)
			c.takeEight()
		}
	})
	c.consume(8, func() {
		c.Do(x.MOVQ, x.Mem(x.SI, 0), x.AX)
		c.takeEight()
	}, x.SI)
	c.consume(1, func() {
		c.Do(x.MOVBLZX, x.Mem(x.SI, 0), x.AX)
		c.takeOne()
	}, x.SI)
}

func (a *assembler) takeByteOfCRC32() {
	a.Do(x.XORL, x.DI, x.AX)
	a.Do(x.MOVBLZX, x.AX, x.AX)
	a.Do(x.SHRL, x.Imm(8), x.DI)
	a.Do(x.XORL, a.constant(remainders(crc32.IEEE, 0)).Plus(x.AX, 4), x.DI)
}

// complemented emits a routine on a CRC-32, which is the complement of the register.
func (a *assembler) complemented(update func()) {
	a.Do(x.NOTL, x.None, x.DI)
	update()
	a.Do(x.NOTL, x.None, x.DI)
	a.Do(x.MOVL, x.DI, x.AX)
	a.Plain(x.RET)
}

func emitCRC32Byte(a *assembler) {
	a.constantsIn(x.DX)
	a.Do(x.MOVL, x.SI, x.AX)
	a.complemented(a.takeByteOfCRC32)
}

func emitCRC32(a *assembler) {
	var tables [8][]byte
	for i := range tables {
		tables[i] = remainders(crc32.IEEE, i)
	}
	takeEight := func() {
		a.Do(x.XORQ, x.DI, x.AX)
		a.Do(x.XORL, x.DI, x.DI)
		for _, table := range slices.Backward(tables[:]) {
			a.Do(x.MOVBLZX, x.AX, x.DX)
			a.Do(x.SHRQ, x.Imm(8), x.AX)
			a.Do(x.XORL, a.constant(table).Plus(x.DX, 4), x.DI)
		}
	}
	a.complemented(crc{a, crc32.IEEE, takeEight, a.takeByteOfCRC32}.update)
}

func emitCRC32C(a *assembler) {
	crc{a, crc32.Castagnoli, func() { a.Do(x.CRC32Q, x.AX, x.DI) }, func() { a.Do(x.CRC32B, x.AX, x.DI) }}.update()
	a.Do(x.MOVL, x.DI, x.AX)
	a.Plain(x.RET)
}

func emitAdler32(a *assembler) {
	const low, high, left, modulus = x.DI, x.R8, x.R9, x.R10
	const longestRun = 4096 // whose sums fit 32 bits
	w := widthWith(avx2)
	v := w.register
	const input, plain, earlier, weighted, spare, zero, weights, ones = 0, 1, 2, 3, 4, 5, 6, 7
	countdown := make([]byte, w)
	for i := range countdown {
		countdown[i] = byte(int(w) - i)
	}
	a.constantsIn(x.BP)
	a.Do(x.VMOVDQU, a.constant(countdown), v(weights))
	a.Do(x.VMOVDQU, a.repeated(w, 1, 0), v(ones))
	a.Do(x.MOVL, x.Imm(65521), modulus)
	a.Do(x.MOVL, low, high)
	a.Do(x.SHRL, x.Imm(16), high)
	a.Do(x.MOVWLZX, low, low)
	a.Do(x.MOVQ, x.CX, left)

	again := a.Here()
	a.Do(x.MOVL, x.Imm(longestRun), x.CX)
	a.Do(x.CMPQ, left, x.CX)
	a.Do(x.CMOVQCS, left, x.CX)
	a.Do(x.SUBQ, x.CX, left)
	a.ifAtLeast(int(w), func() {
		a.Do(x.MOVL, x.CX, x.AX)
		a.Do(x.ANDL, x.Imm(-int(w)), x.AX)
		a.Do(x.IMULL, low, x.AX)
		a.Do(x.ADDL, x.AX, high)
		for _, n := range []int{plain, earlier, weighted, zero} {
			a.Do3(x.VPXOR, v(n), v(n), v(n))
		}
		a.consume(int(w), func() {
			a.Do(x.VMOVDQU, x.Mem(x.SI, 0), v(input))
			a.Do3(x.VPADDD, v(plain), v(earlier), v(earlier))
			a.Do3(x.VPSADBW, v(zero), v(input), v(spare))
			a.Do3(x.VPADDD, v(spare), v(plain), v(plain))
			a.Do3(x.VPMADDUBSW, v(weights), v(input), v(input))
			a.Do3(x.VPMADDWD, v(ones), v(input), v(input))
			a.Do3(x.VPADDD, v(input), v(weighted), v(weighted))
		}, x.SI)
		a.Do3(x.VPMULLD, a.repeated(w, dwords(uint32(w))...), v(earlier), v(earlier))
		a.Do3(x.VPADDD, v(earlier), v(weighted), v(weighted))
		a.sumInts(w, plain, spare, x.AX)
		a.Do(x.ADDL, x.AX, low)
		a.sumInts(w, weighted, spare, x.AX)
		a.Do(x.ADDL, x.AX, high)
	})
	a.consume(1, func() {
		a.Do(x.MOVBLZX, x.Mem(x.SI, 0), x.AX)
		a.Do(x.ADDL, x.AX, low)
		a.Do(x.ADDL, low, high)
	}, x.SI)
	for _, sum := range []x.Operand{low, high} {
		a.Do(x.MOVL, sum, x.AX)
		a.Do(x.XORL, x.DX, x.DX)
		a.Do(x.DIVL, modulus, x.None)
		a.Do(x.MOVL, x.DX, sum)
	}
	a.Do(x.TESTQ, left, left)
	a.Jump(x.JNE, again)
	a.Do(x.SHLL, x.Imm(16), high)
	a.Do(x.LEAL, x.Mem(high, 0).Plus(low, 1), x.AX)
	a.leave(w)
}
