package routines

import (
	"github.com/tosvm/tosvm/internal/memory/heap"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

const aesBlock = 16

// direction says how to use a schedule of keys. The JDK's for decryption has its last key first.
type direction struct {
	round, lastRound x.Op
	// The offsets of the first key from the schedule's start, and of the end of the middle ones from its end.
	first, end int
	lastKey    x.Operand
}

// The registers of the modes. The first eight vectors hold blocks.
const (
	aesSource, aesTarget, aesKeys, aesKeysEnd = x.SI, x.DI, x.DX, x.R11
	aesChain, aesKey, aesKeyOrder             = 13, 14, 15
)

var (
	encrypting = direction{x.VAESENC, x.VAESENCLAST, 0, -aesBlock, x.Mem(aesKeysEnd, 0)}
	decrypting = direction{x.VAESDEC, x.VAESDECLAST, aesBlock, 0, x.Mem(aesKeys, 0)}
)

// cipher emits AES in one direction.
type cipher struct {
	*assembler
	direction
	widest width
}

func newCipher(a *assembler, d direction) cipher {
	w := widthWith(wideAES)
	a.constantsIn(x.BP)
	a.Do(x.VMOVDQU, a.repeated(w, swapping(4)...), w.register(aesKeyOrder))
	a.Do(x.MOVL, x.Mem(aesKeys, heap.ArrayLength-heap.ArrayData), aesKeysEnd)
	a.Do(x.LEAQ, x.Mem(aesKeys, d.end).Plus(aesKeysEnd, 4), aesKeysEnd)
	return cipher{a, d, w}
}

// batch is some vectors whose blocks go through the rounds together, which hides each one's latency.
type batch struct {
	width
	vectors int
}

func (b batch) size() int { return int(b.width) * b.vectors }

// each visits the batch's vectors, with their offsets in the text.
func (b batch) each(visit func(vector x.Operand, offset int)) {
	for n := range b.vectors {
		visit(b.register(n), n*int(b.width))
	}
}

// inBatches emits loops over the whole blocks. Transform leaves a batch's output in its vectors.
func (c cipher) inBatches(transform func(batch)) {
	for _, b := range []batch{{c.widest, 8}, {xmm, 4}, {xmm, 1}} {
		c.consume(b.size(), func() {
			transform(b)
			b.each(func(v x.Operand, offset int) { c.Do(x.VMOVDQU, v, x.Mem(aesTarget, offset)) })
		}, aesSource, aesTarget)
	}
}

// rounds takes a batch through the cipher. It changes AX.
func (c cipher) rounds(b batch) {
	key := b.register(aesKey)
	apply := func(op x.Op, from x.Operand) {
		c.inBothHalves(b.width, from, aesKey)
		c.Do3(x.VPSHUFB, b.register(aesKeyOrder), key, key)
		b.each(func(v x.Operand, _ int) { c.Do3(op, key, v, v) })
	}
	apply(x.VPXOR, x.Mem(aesKeys, c.first))
	apply(c.round, x.Mem(aesKeys, c.first+aesBlock))
	c.Do(x.LEAQ, x.Mem(aesKeys, c.first+2*aesBlock), x.AX)
	again := c.Here() // every size of key leaves an even number of rounds for this
	apply(c.round, x.Mem(x.AX, 0))
	apply(c.round, x.Mem(x.AX, aesBlock))
	c.Do(x.ADDQ, x.Imm(2*aesBlock), x.AX)
	c.Do(x.CMPQ, x.AX, aesKeysEnd)
	c.Jump(x.JCS, again)
	apply(c.lastRound, c.lastKey)
}

func (c cipher) transformSource(b batch) {
	b.each(func(v x.Operand, offset int) { c.Do(x.VMOVDQU, x.Mem(aesSource, offset), v) })
	c.rounds(b)
}

func codeBook(d direction) func(*assembler) {
	return func(a *assembler) {
		c := newCipher(a, d)
		c.inBatches(c.transformSource)
		c.leave(c.widest)
	}
}

func emitEncryptCBC(a *assembler) {
	c := newCipher(a, encrypting)
	previous := x.Mem(x.R8, 0)
	a.Do(x.VMOVDQU, previous, x.X0)
	a.consume(aesBlock, func() {
		a.Do3(x.VPXOR, x.Mem(aesSource, 0), x.X0, x.X0)
		c.rounds(batch{xmm, 1})
		a.Do(x.VMOVDQU, x.X0, x.Mem(aesTarget, 0))
	}, aesSource, aesTarget)
	a.Do(x.VMOVDQU, x.X0, previous)
	a.leave(c.widest)
}

func emitDecryptCBC(a *assembler) {
	c := newCipher(a, decrypting)
	previous, chain := x.Mem(x.R8, 0), xmm.register(aesChain)
	a.Do(x.VMOVDQU, previous, chain)
	c.inBatches(func(b batch) {
		c.transformSource(b)
		if b.width == ymm {
			a.Do4(x.VINSERTI128, x.Imm(1), x.Mem(aesSource, 0), b.register(aesChain), b.register(aesChain))
		}
		b.each(func(v x.Operand, offset int) {
			before := x.Mem(aesSource, offset-aesBlock)
			if offset == 0 {
				before = b.register(aesChain)
			}
			a.Do3(x.VPXOR, before, v, v)
		})
		a.Do(x.VMOVDQU, x.Mem(aesSource, b.size()-aesBlock), chain)
	})
	a.Do(x.VMOVDQU, chain, previous)
	a.leave(c.widest)
}

// emitCryptCTR gives up where the counter's lower half might carry into the upper.
func emitCryptCTR(a *assembler) {
	const counterAt, streamAt, used = x.R8, x.R9, x.R10
	const reversal, start = 12, 11
	counter := xmm.register(aesChain)
	a.Do(x.MOVQ, x.Mem(counterAt, 8), x.AX)
	a.Do(x.BSWAPQ, x.None, x.AX)
	a.Do(x.ADDQ, x.CX, x.AX)
	a.unless(x.JCC, func() { a.leaveWith(xmm, GaveUp) })

	c := newCipher(a, encrypting)
	a.Do(x.VMOVDQU, a.repeated(c.widest, swapping(aesBlock)...), c.widest.register(reversal))
	a.Do(x.VMOVDQU, x.Mem(counterAt, 0), counter)
	a.Do3(x.VPSHUFB, xmm.register(reversal), counter, counter)
	useStream := func() {
		spent := a.NewLabel()
		a.consume(1, func() {
			a.Do(x.CMPL, used, x.Imm(aesBlock))
			a.Jump(x.JCC, spent)
			a.Do(x.MOVBLZX, x.Mem(aesSource, 0), x.AX)
			a.Do(x.XORB, x.Mem(streamAt, 0).Plus(used, 1), x.AX)
			a.Do(x.MOVB, x.AX, x.Mem(aesTarget, 0))
		}, aesSource, aesTarget, used)
		a.Bind(spent)
	}
	makeStream := func(b batch) {
		from := counter
		if b.width == ymm {
			from = b.register(start)
			a.Do4(x.VINSERTI128, x.Imm(1), counter, b.register(aesChain), from)
		}
		b.each(func(v x.Operand, offset int) {
			n := uint64(offset / aesBlock)
			a.Do3(x.VPADDQ, a.constant(qwords(n, 0, n+1, 0)), from, v)
			a.Do3(x.VPSHUFB, b.register(reversal), v, v)
		})
		a.Do3(x.VPADDQ, a.constant(qwords(uint64(b.size()/aesBlock), 0)), counter, counter)
		c.rounds(b)
		if last := b.register(b.vectors - 1); b.width == ymm {
			a.Do3(x.VEXTRACTI128, x.Imm(1), last, x.Mem(streamAt, 0))
		} else {
			a.Do(x.VMOVDQU, last, x.Mem(streamAt, 0))
		}
	}
	useStream()
	c.inBatches(func(b batch) {
		makeStream(b)
		b.each(func(v x.Operand, offset int) { a.Do3(x.VPXOR, x.Mem(aesSource, offset), v, v) })
	})
	a.ifAtLeast(1, func() {
		makeStream(batch{xmm, 1})
		a.Do(x.XORL, used, used)
		useStream()
	})
	a.Do3(x.VPSHUFB, xmm.register(reversal), counter, counter)
	a.Do(x.VMOVDQU, counter, x.Mem(counterAt, 0))
	a.Do(x.MOVL, used, x.AX)
	a.leave(c.widest)
}
