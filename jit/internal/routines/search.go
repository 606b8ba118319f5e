package routines

import x "github.com/tosvm/tosvm/jit/internal/amd64"

// wideForm returns AVX's form of an SSE instruction that a search uses.
func wideForm(op x.Op) x.Op {
	return map[x.Op]x.Op{
		x.MOVOU: x.VMOVDQU, x.PMOVMSKB: x.VPMOVMSKB, x.PCMPEQB: x.VPCMPEQB, x.PCMPEQW: x.VPCMPEQW, x.PAND: x.VPAND,
	}[op]
}

// lanes emits an SSE instruction, or AVX's form of it for wide vectors.
func (a *assembler) lanes(w width, op x.Op, from, to x.Operand) {
	switch {
	case w == xmm:
		a.Do(op, from, to)
	case op == x.MOVOU || op == x.PMOVMSKB:
		a.Do(wideForm(op), from, to)
	default:
		a.Do3(wideForm(op), from, to, to)
	}
}

// search sets AX to the first offset below CX for which a test holds, or else to CX. The test sets a bit in DX for
// each such byte of the vector at AX. It may rely on some vectors, whose lower halves are given.
//
// There is no loop over single bytes: the last vector overlaps the one before it, or what precedes a short input.
func (a *assembler) search(widest width, test func(width), vectors ...int) {
	long, done := a.NewLabel(), a.NewLabel()
	a.Do(x.CMPQ, x.CX, x.Imm(int(xmm)))
	a.Jump(x.JHI, long)
	a.Do(x.LEAQ, x.Mem(x.CX, -int(xmm)), x.AX)
	test(xmm)
	a.Do(x.ORL, x.Imm(1<<xmm), x.DX)
	a.Do(x.SHLQ, x.CX, x.DX)
	a.Do(x.SHRQ, x.Imm(int(xmm)), x.DX)
	a.Do(x.BSFL, x.DX, x.AX)
	a.Jump(x.JMP, done)

	a.Bind(long)
	for _, w := range widest.downward() {
		shorter, found := a.NewLabel(), a.NewLabel()
		if w == ymm {
			a.Do(x.CMPQ, x.CX, x.Imm(2*int(w)))
			a.Jump(x.JCS, shorter)
			for _, n := range vectors {
				a.Do4(x.VINSERTI128, x.Imm(1), xmm.register(n), w.register(n), w.register(n))
			}
		}
		try := func() {
			test(w)
			a.Do(x.TESTL, x.DX, x.DX)
			a.Jump(x.JNE, found)
		}
		a.Do(x.XORL, x.AX, x.AX)
		a.Do(x.SUBQ, x.Imm(int(w)), x.CX)
		again := a.Here()
		try()
		a.Do(x.ADDQ, x.Imm(int(w)), x.AX)
		a.Do(x.CMPQ, x.AX, x.CX)
		a.Jump(x.JCS, again)
		a.Do(x.MOVQ, x.CX, x.AX)
		try()
		a.Do(x.ADDQ, x.Imm(int(w)), x.AX)
		a.Do(x.MOVL, x.Imm(1), x.DX)
		a.Bind(found)
		a.Do(x.BSFL, x.DX, x.DX)
		a.Do(x.ADDQ, x.DX, x.AX)
		a.Do(x.ADDQ, x.Imm(int(w)), x.CX)
		a.narrow(w)
		if w == ymm {
			a.Jump(x.JMP, done)
			a.Bind(shorter)
		}
	}
	a.Bind(done)
}

// markDifferences sets a bit in DX for each byte in which vectors 0 and 1 differ.
func (a *assembler) markDifferences(w width) {
	a.lanes(w, x.PCMPEQB, w.register(1), w.register(0))
	a.lanes(w, x.PMOVMSKB, w.register(0), x.DX)
	a.Do(x.XORL, x.Imm(int32(int64(1)<<w-1)), x.DX)
}

func emitMismatch(a *assembler) {
	a.search(widthWith(avx2), func(w width) {
		a.lanes(w, x.MOVOU, at(x.SI), w.register(0))
		a.lanes(w, x.MOVOU, at(x.DI), w.register(1))
		a.markDifferences(w)
	})
	a.Plain(x.RET)
}

func emitMismatchLatin1(a *assembler) {
	a.search(xmm, func(w width) {
		a.Do(x.MOVQ, x.AX, x.DX)
		a.Do(x.SARQ, x.Imm(1), x.DX)
		a.Do(x.MOVQ, x.Mem(x.DI, 0).Plus(x.DX, 1), x.X0)
		a.Do(x.XORPS, x.X1, x.X1)
		a.Do(x.PUNPCKLBW, x.X1, x.X0)
		a.Do(x.MOVOU, at(x.SI), x.X1)
		a.markDifferences(w)
	})
	a.Plain(x.RET)
}

func emitCountPositives(a *assembler) {
	a.search(widthWith(avx2), func(w width) {
		a.lanes(w, x.MOVOU, at(x.SI), w.register(0))
		a.lanes(w, x.PMOVMSKB, w.register(0), x.DX)
	})
	a.Plain(x.RET)
}

// spread fills an SSE register with the element of a size that AX holds.
func (a *assembler) spread(size int, to x.Operand) {
	a.Do3(x.IMUL3L, x.Imm(1<<32/(1<<(8*size)-1)), x.AX, x.AX)
	a.Do(x.MOVQ, x.AX, to)
	a.Do3(x.PSHUFD, x.Imm(0), to, to)
}

// The instructions for an element of one byte and of two.
var (
	compareElements = [...]x.Op{1: x.PCMPEQB, 2: x.PCMPEQW}
	loadElement     = [...]x.Op{1: x.MOVBLZX, 2: x.MOVWLZX}
)

func indexOf(size int) func(*assembler) {
	return func(a *assembler) {
		a.Do(x.MOVL, x.DI, x.AX)
		a.spread(size, x.X1)
		a.search(widthWith(avx2), func(w width) {
			a.lanes(w, x.MOVOU, at(x.SI), w.register(0))
			a.lanes(w, compareElements[size], w.register(1), w.register(0))
			a.lanes(w, x.PMOVMSKB, w.register(0), x.DX)
		}, 1)
		a.Plain(x.RET)
	}
}

// findSteps bounds the elements that a search for a pattern compares singly, since its worst case is quadratic.
const findSteps = 1 << 22

// find looks for the places where the pattern's first and last elements fit, and then compares the rest.
func find(textSize, patternSize int) func(*assembler) {
	const text, pattern, last, textOfLast, start, steps = x.SI, x.DI, x.R8, x.R9, x.R10, x.R11
	return func(a *assembler) {
		a.Do(x.LEAL, x.Mem(x.DX, -1), last)
		a.Do(x.MOVQ, text, start)
		a.Do(x.MOVL, x.Imm(findSteps), steps)
		a.Do(loadElement[patternSize], x.Mem(pattern, 0), x.AX)
		a.spread(textSize, x.X2)
		a.Do(loadElement[patternSize], x.Mem(pattern, 0).Plus(last, patternSize), x.AX)
		a.spread(textSize, x.X3)

		again := a.Here()
		absent, differs := a.NewLabel(), a.NewLabel()
		a.Do(x.LEAQ, x.Mem(text, 0).Plus(last, textSize), textOfLast)
		a.search(widthWith(avx2), func(w width) {
			for i, base := range []x.Operand{text, textOfLast} {
				a.lanes(w, x.MOVOU, at(base), w.register(i))
				a.lanes(w, compareElements[textSize], w.register(2+i), w.register(i))
			}
			a.lanes(w, x.PAND, w.register(1), w.register(0))
			a.lanes(w, x.PMOVMSKB, w.register(0), x.DX)
		}, 2, 3)
		a.Do(x.SUBQ, x.AX, x.CX)
		a.Jump(x.JEQ, absent)
		a.Do(x.ADDQ, x.AX, text)

		a.Do(x.XORL, x.AX, x.AX)
		next := a.Here()
		a.Do(x.INCL, x.None, x.AX)
		a.Do(x.CMPL, x.AX, last)
		a.unless(x.JCC, func() {
			a.Do(loadElement[textSize], x.Mem(text, 0).Plus(x.AX, textSize), x.DX)
			a.Do(loadElement[patternSize], x.Mem(pattern, 0).Plus(x.AX, patternSize), textOfLast)
			a.Do(x.CMPL, x.DX, textOfLast)
			a.Jump(x.JEQ, next)
			a.Jump(x.JMP, differs)
		})
		a.Do(x.SUBQ, start, text)
		a.Do(x.SHRQ, x.Imm(textSize-1), text)
		a.Do(x.MOVL, text, x.AX)
		a.Plain(x.RET)

		a.Bind(differs)
		a.Do(x.ADDQ, x.Imm(textSize), text)
		a.Do(x.SUBQ, x.Imm(textSize), x.CX)
		a.Do(x.SUBQ, x.AX, steps)
		a.Jump(x.JGT, again)
		a.leaveWith(xmm, GaveUp)
		a.Bind(absent)
		a.leaveWith(xmm, -1)
	}
}
