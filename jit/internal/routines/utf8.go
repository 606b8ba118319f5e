package routines

import x "github.com/tosvm/tosvm/jit/internal/amd64"

// These convert a whole vector at each ASCII character, and move on by as much of it as was ASCII.

const (
	highSurrogates, lowSurrogates, surrogatesEnd = 0xd800, 0xdc00, 0xe000
	supplementary                                = 0x10000
)

// leastOfLength has the first code point that takes a number of bytes.
var leastOfLength = [...]int{2: 0x80, 3: 0x800, 4: supplementary, 5: 0x110000}

// jumpIfWithin jumps if AX is at least low and below high, or if it is not. It leaves AX less low in DX.
func (a *assembler) jumpIfWithin(within bool, low, high int, to x.Label) {
	a.Do(x.LEAL, x.Mem(x.AX, -low), x.DX)
	a.Do(x.CMPL, x.DX, x.Imm(high-low))
	if within {
		a.Jump(x.JCS, to)
	} else {
		a.Jump(x.JCC, to)
	}
}

// recoder is a loop over characters from SI to DI, with CX of the source's units left.
type recoder struct {
	*assembler
	sourceUnit, targetUnit int
	next, done             x.Label
}

func (r recoder) goOn() {
	r.Jump(x.JNE, r.next)
	r.Jump(x.JMP, r.done)
}

func (r recoder) advance(taken, made int) {
	r.Do(x.ADDQ, x.Imm(taken*r.sourceUnit), x.SI)
	r.Do(x.ADDQ, x.Imm(made*r.targetUnit), x.DI)
	r.Do(x.SUBQ, x.Imm(taken), x.CX)
	r.goOn()
}

// advanceToMark moves on to the first of a vector's characters that has a bit in DX.
func (r recoder) advanceToMark() {
	r.Do(x.ORL, x.Imm(1<<xmm), x.DX)
	r.Do(x.BSFL, x.DX, x.DX)
	r.Do(x.LEAQ, x.Mem(x.SI, 0).Plus(x.DX, r.sourceUnit), x.SI)
	r.Do(x.LEAQ, x.Mem(x.DI, 0).Plus(x.DX, r.targetUnit), x.DI)
	r.Do(x.SUBQ, x.DX, x.CX)
	r.goOn()
}

// ascii emits the way for a character in AX that is. Convert stores a vector and marks the others in DX.
func (r recoder) ascii(least int, store x.Op, convert func()) {
	r.Do(x.CMPL, x.AX, x.Imm(leastOfLength[2]))
	r.unless(x.JCC, func() {
		r.ifAtLeast(least, func() {
			convert()
			r.Do(x.TESTL, x.DX, x.DX)
			r.unless(x.JNE, func() { r.advance(int(xmm), int(xmm)) }) // which need not wait for the marks
			r.advanceToMark()
		})
		r.Do(store, x.AX, x.Mem(x.DI, 0))
		r.advance(1, 1)
	})
}

// emitDecodeUTF8 stops at a malformed sequence.
func emitDecodeUTF8(a *assembler) {
	const size, start = x.R8, x.R9
	r := recoder{a, 1, 2, a.NewLabel(), a.NewLabel()}
	a.Do(x.MOVQ, x.CX, size)
	a.Do(x.MOVQ, x.DI, start)
	a.Do(x.XORPS, x.X2, x.X2)
	a.Do(x.TESTQ, x.CX, x.CX)
	a.Jump(x.JEQ, r.done)
	a.Bind(r.next)
	a.Do(x.MOVBLZX, x.Mem(x.SI, 0), x.AX)
	// So many bytes make chars enough to cover all that the vector writes.
	r.ascii(3*int(xmm), x.MOVW, func() {
		a.Do(x.MOVOU, x.Mem(x.SI, 0), x.X0)
		a.Do(x.PMOVMSKB, x.X0, x.DX)
		a.Do(x.MOVAPS, x.X0, x.X1)
		a.Do(x.PUNPCKLBW, x.X2, x.X0)
		a.Do(x.PUNPCKHBW, x.X2, x.X1)
		a.Do(x.MOVOU, x.X0, x.Mem(x.DI, 0))
		a.Do(x.MOVOU, x.X1, x.Mem(x.DI, int(xmm)))
	})
	for length := 2; length <= 4; length++ {
		longer := a.NewLabel()
		a.jumpIfWithin(false, 0xff00>>length&0xff, 0xff80>>length&0xff, longer)
		a.Do(x.CMPQ, x.CX, x.Imm(length))
		a.Jump(x.JCS, r.done)
		a.Do(x.ANDL, x.Imm(0x7f>>length), x.AX)
		for i := 1; i < length; i++ {
			a.Do(x.MOVBLZX, x.Mem(x.SI, i), x.DX)
			a.Do(x.SUBL, x.Imm(0x80), x.DX)
			a.Do(x.CMPL, x.DX, x.Imm(0x40))
			a.Jump(x.JCC, r.done)
			a.Do(x.SHLL, x.Imm(6), x.AX)
			a.Do(x.ORL, x.DX, x.AX)
		}
		a.jumpIfWithin(false, leastOfLength[length], leastOfLength[length+1], r.done)
		if length == 3 {
			a.jumpIfWithin(true, highSurrogates, surrogatesEnd, r.done)
		}
		if length == 4 {
			a.Do(x.SHRL, x.Imm(10), x.DX)
			a.Do(x.ADDL, x.Imm(highSurrogates), x.DX)
			a.Do(x.MOVW, x.DX, x.Mem(x.DI, 0))
			a.Do(x.ANDL, x.Imm(1<<10-1), x.AX)
			a.Do(x.ADDL, x.Imm(lowSurrogates), x.AX)
		}
		a.Do(x.MOVW, x.AX, x.Mem(x.DI, length/4*2))
		r.advance(length, 1+length/4)
		a.Bind(longer)
	}
	a.Bind(r.done)
	a.Do(x.SUBQ, x.CX, size)
	a.Do(x.SHLQ, x.Imm(32), size)
	a.Do(x.SUBQ, start, x.DI)
	a.Do(x.SHRQ, x.Imm(1), x.DI)
	a.Do(x.LEAQ, x.Mem(size, 0).Plus(x.DI, 1), x.AX)
	a.Plain(x.RET)
}

// putSequence writes the code point in AX as some bytes.
func (r recoder) putSequence(taken, length int) {
	for i := length - 1; i > 0; i-- {
		r.Do(x.MOVL, x.AX, x.DX)
		r.Do(x.ANDL, x.Imm(0x3f), x.DX)
		r.Do(x.ORL, x.Imm(0x80), x.DX)
		r.Do(x.MOVB, x.DX, x.Mem(x.DI, i))
		r.Do(x.SHRL, x.Imm(6), x.AX)
	}
	r.Do(x.ORL, x.Imm(0xff00>>length&0xff), x.AX)
	r.Do(x.MOVB, x.AX, x.Mem(x.DI, 0))
	r.advance(taken, length)
}

// narrowVector leaves sixteen chars in X0 as bytes, whose top bit is set unless they are ASCII.
func (r recoder) narrowVector() {
	for i, v := range []x.Operand{x.X0, x.X1} {
		r.Do(x.MOVOU, x.Mem(x.SI, i*int(xmm)), v)
		r.Do(x.MOVAPS, v, x.X2)
		r.Do(x.PSUBUSW, x.X3, x.X2)
		r.Do(x.PSUBW, x.X2, v) // the lesser of the char and 0xff, since the packing takes it to have a sign
	}
	r.Do(x.PACKUSWB, x.X1, x.X0)
}

// encodeUTF8 gives up at a surrogate that is not one of a pair.
func encodeUTF8(size int) func(*assembler) {
	return func(a *assembler) {
		const start, high = x.R8, x.R9
		r := recoder{a, size, 1, a.NewLabel(), a.NewLabel()}
		a.Do(x.MOVQ, x.DI, start)
		a.Do(x.MOVL, x.Imm(0xff), x.AX)
		a.spread(2, x.X3)
		a.Do(x.TESTQ, x.CX, x.CX)
		a.Jump(x.JEQ, r.done)
		a.Bind(r.next)
		a.Do(loadElement[size], x.Mem(x.SI, 0), x.AX)
		r.ascii(int(xmm), x.MOVB, func() {
			if size == 1 {
				a.Do(x.MOVOU, x.Mem(x.SI, 0), x.X0)
			} else {
				r.narrowVector()
			}
			a.Do(x.PMOVMSKB, x.X0, x.DX)
			a.Do(x.MOVOU, x.X0, x.Mem(x.DI, 0))
		})
		a.Do(x.CMPL, x.AX, x.Imm(leastOfLength[3]))
		a.unless(x.JCC, func() { r.putSequence(1, 2) })

		surrogate, unpaired := a.NewLabel(), a.NewLabel()
		a.jumpIfWithin(true, highSurrogates, surrogatesEnd, surrogate)
		r.putSequence(1, 3)
		a.Bind(surrogate)
		a.jumpIfWithin(false, highSurrogates, lowSurrogates, unpaired)
		a.Do(x.CMPQ, x.CX, x.Imm(2))
		a.Jump(x.JCS, unpaired)
		a.Do3(x.IMUL3L, x.Imm(1<<10), x.DX, high)
		a.Do(x.MOVWLZX, x.Mem(x.SI, 2), x.AX)
		a.jumpIfWithin(false, lowSurrogates, surrogatesEnd, unpaired)
		a.Do(x.LEAL, x.Mem(high, supplementary).Plus(x.DX, 1), x.AX)
		r.putSequence(2, 4)
		a.Bind(unpaired)
		a.leaveWith(xmm, GaveUp)

		a.Bind(r.done)
		a.Do(x.SUBQ, start, x.DI)
		a.Do(x.MOVL, x.DI, x.AX)
		a.Plain(x.RET)
	}
}
