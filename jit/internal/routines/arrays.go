package routines

import (
	"golang.org/x/sys/cpu"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

func at(base x.Operand) x.Operand { return x.Mem(base, 0).Plus(x.AX, 1) }

// scan emits a loop that moves AX on by some units while that many of CX are left. Body may jump out.
func scan(a *x.Assembler, units int, body func()) {
	again := a.Here()
	done := a.NewLabel()
	a.Do(x.LEAQ, x.Mem(x.AX, units), x.DX)
	a.Do(x.CMPQ, x.DX, x.CX)
	a.Jump(x.JHI, done)
	body()
	a.Do(x.ADDQ, x.Imm(units), x.AX)
	a.Jump(x.JMP, again)
	a.Bind(done)
}

func emitCopyArray(a *x.Assembler) {
	source, from, target, to, length := x.SI, x.DI, x.CX, x.DX, x.R8
	fail, fits, done := a.NewLabel(), a.NewLabel(), a.NewLabel()
	shape := abi.Block(x.AX, heap.BlockShape)
	shift := abi.Block(x.AX, heap.BlockShift)
	a.Do(x.MOVL, abi.Field(source, 0), x.AX)
	a.Do(x.CMPL, abi.Field(target, 0), x.AX)
	a.Jump(x.JEQ, fits)
	a.Do(x.CMPB, shape, x.Imm(int(heap.ObjectArray)))
	a.Jump(x.JNE, fail)
	a.Do(x.MOVL, abi.Field(target, 0), x.AX)
	a.Do(x.CMPB, shape, x.Imm(int(heap.ObjectArray)))
	a.Jump(x.JNE, fail)
	a.Do(x.CMPL, abi.Block(x.AX, heap.BlockElement), x.Imm(0))
	a.Jump(x.JNE, fail)
	a.Bind(fits)
	a.Do(x.MOVBLZX, shape, x.AX)
	a.Do(x.SUBL, x.Imm(int(heap.PrimitiveArray)), x.AX)
	a.Do(x.CMPL, x.AX, x.Imm(int(heap.ObjectArray-heap.PrimitiveArray)))
	a.Jump(x.JHI, fail)
	for _, side := range [][2]x.Operand{{source, from}, {target, to}} {
		a.Do(x.MOVL, abi.Field(side[0], heap.ArrayLength), x.AX)
		a.Do(x.SUBQ, side[1], x.AX) // a negative int counts as huge
		a.Do(x.CMPQ, x.AX, length)
		a.Jump(x.JLT, fail)
	}
	a.Do(x.MOVL, abi.Field(target, 0), x.AX)
	a.Do(x.LEAQ, abi.Field(source, heap.ArrayData), source)
	a.Do(x.PUSHQ, target, x.None)
	a.Do(x.MOVBLZX, shift, x.CX)
	for _, r := range []x.Operand{from, to, length} {
		a.Do(x.SHLQ, x.CX, r)
	}
	a.Do(x.POPQ, x.None, target)
	a.Do(x.ADDQ, from, x.SI)
	a.Do(x.LEAQ, x.Mem(to, heap.ArrayData).Plus(target, 8), x.DI)
	a.Do(x.MOVQ, length, x.CX)
	a.Do(x.CMPB, shape, x.Imm(int(heap.ObjectArray)))
	a.Jump(x.JNE, done)
	// No collection comes between the cards and the copy.
	a.Do(x.MOVQ, x.DI, x.AX)
	a.Do(x.LEAQ, x.Mem(x.DI, 0).Plus(x.CX, 1), x.DX)
	a.Do(x.SHRQ, x.Imm(heap.CardShift), x.AX)
	a.Do(x.SHRQ, x.Imm(heap.CardShift), x.DX)
	mark := a.Here()
	abi.DirtyCard(a, x.AX)
	a.Do(x.ADDQ, x.Imm(1), x.AX)
	a.Do(x.CMPQ, x.AX, x.DX)
	a.Jump(x.JLS, mark)
	a.Bind(done)
	a.Do(x.ADDQ, abi.Heap, x.DI)
	emitMove(a)
	a.Bind(fail)
	a.Do(x.XORL, x.AX, x.AX)
	a.Plain(x.RET)
}

// emitMove copies CX bytes from SI to DI, which may overlap, and returns 1. No element is split.
func emitMove(a *x.Assembler) {
	succeed := func() {
		a.Do(x.MOVL, x.Imm(1), x.AX)
		a.Plain(x.RET)
	}
	long, backward := a.NewLabel(), a.NewLabel()
	a.Do(x.CMPQ, x.CX, x.Imm(32))
	a.Jump(x.JHI, long)
	for _, piece := range []struct {
		size        int
		load, store x.Op
		head, tail  x.Operand
	}{{16, x.MOVOU, x.MOVOU, x.X0, x.X1}, {8, x.MOVQ, x.MOVQ, x.AX, x.DX}, {4, x.MOVL, x.MOVL, x.AX, x.DX},
		{2, x.MOVWLZX, x.MOVW, x.AX, x.DX}, {1, x.MOVBLZX, x.MOVB, x.AX, x.DX}} {
		shorter := a.NewLabel()
		a.Do(x.CMPL, x.CX, x.Imm(piece.size))
		a.Jump(x.JCS, shorter)
		a.Do(piece.load, x.Mem(x.SI, 0), piece.head)
		a.Do(piece.load, x.Mem(x.SI, -piece.size).Plus(x.CX, 1), piece.tail)
		a.Do(piece.store, piece.head, x.Mem(x.DI, 0))
		a.Do(piece.store, piece.tail, x.Mem(x.DI, -piece.size).Plus(x.CX, 1))
		succeed()
		a.Bind(shorter)
	}
	succeed()

	// The last piece is read first and written last, so that it can overlap the one before.
	move := x.MOVOU
	size := 16
	piece := x.X0
	last := x.X1
	if cpu.X86.HasAVX2 {
		move = x.VMOVDQU
		size = 32
		piece = x.Y0
		last = x.Y1
	}
	finish := func(to x.Operand) {
		a.Do(move, last, to)
		if cpu.X86.HasAVX2 {
			a.Plain(x.VZEROUPPER)
		}
		succeed()
	}
	a.Bind(long)
	a.Do(x.MOVQ, x.DI, x.AX)
	a.Do(x.SUBQ, x.SI, x.AX)
	a.Do(x.CMPQ, x.AX, x.CX)
	a.Jump(x.JCS, backward)
	a.Do(x.SUBQ, x.Imm(size), x.CX)
	a.Do(move, x.Mem(x.SI, 0).Plus(x.CX, 1), last)
	a.Do(x.XORL, x.AX, x.AX)
	again := a.Here()
	a.Do(move, at(x.SI), piece)
	a.Do(move, piece, at(x.DI))
	a.Do(x.ADDQ, x.Imm(size), x.AX)
	a.Do(x.CMPQ, x.AX, x.CX)
	a.Jump(x.JCS, again)
	finish(x.Mem(x.DI, 0).Plus(x.CX, 1))

	a.Bind(backward)
	a.Do(move, x.Mem(x.SI, 0), last)
	a.Do(x.LEAQ, x.Mem(x.CX, -size), x.AX)
	again = a.Here()
	a.Do(move, at(x.SI), piece)
	a.Do(move, piece, at(x.DI))
	a.Do(x.SUBQ, x.Imm(size), x.AX)
	a.Jump(x.JGT, again)
	finish(x.Mem(x.DI, 0))
}

func emitFill(a *x.Assembler) {
	a.Do(x.XORL, x.AX, x.AX)
	a.Do(x.MOVQ, x.DI, x.X0)
	a.Do(x.PUNPCKLQDQ, x.X0, x.X0)
	scan(a, 32, func() {
		a.Do(x.MOVOU, x.X0, at(x.SI))
		a.Do(x.MOVOU, x.X0, x.Mem(x.SI, 16).Plus(x.AX, 1))
	})
	for i, store := range []x.Op{x.MOVQ, x.MOVL, x.MOVW, x.MOVB} {
		scan(a, 8>>i, func() { a.Do(store, x.DI, at(x.SI)) })
	}
	a.Plain(x.RET)
}

// emitSearch emits a routine that returns the first offset for which a test holds.
// Wide sets in DX a bit for each of 16 bytes, and narrow jumps for a single one.
func emitSearch(a *x.Assembler, wide func(), narrow func(found x.Label), otherwise func()) {
	among, found := a.NewLabel(), a.NewLabel()
	a.Do(x.XORL, x.AX, x.AX)
	scan(a, 16, func() {
		wide()
		a.Do(x.TESTL, x.DX, x.DX)
		a.Jump(x.JNE, among)
	})
	narrow(found)
	otherwise()
	a.Plain(x.RET)
	a.Bind(among)
	a.Do(x.BSFL, x.DX, x.DX)
	a.Do(x.ADDQ, x.DX, x.AX)
	a.Bind(found)
	a.Plain(x.RET)
}

func emitMismatch(a *x.Assembler) {
	emitSearch(a, func() {
		a.Do(x.MOVOU, at(x.SI), x.X0)
		a.Do(x.MOVOU, at(x.DI), x.X1)
		a.Do(x.PCMPEQB, x.X1, x.X0)
		a.Do(x.PMOVMSKB, x.X0, x.DX)
		a.Do(x.XORL, x.Imm(0xffff), x.DX)
	}, func(found x.Label) {
		differs := a.NewLabel()
		scan(a, 4, func() {
			a.Do(x.MOVL, at(x.SI), x.DX)
			a.Do(x.CMPL, at(x.DI), x.DX)
			a.Jump(x.JNE, differs)
		})
		a.Bind(differs)
		scan(a, 1, func() {
			a.Do(x.MOVBLZX, at(x.SI), x.DX)
			a.Do(x.CMPB, at(x.DI), x.DX)
			a.Jump(x.JNE, found)
		})
	}, func() { a.Do(x.MOVQ, x.Imm(-1), x.AX) })
}

func emitIndexOf(a *x.Assembler) {
	a.Do3(x.IMUL3L, x.Imm(0x01010101), x.DI, x.AX)
	a.Do(x.MOVQ, x.AX, x.X1)
	a.Do3(x.PSHUFD, x.Imm(0), x.X1, x.X1)
	emitSearch(a, func() {
		a.Do(x.MOVOU, at(x.SI), x.X0)
		a.Do(x.PCMPEQB, x.X1, x.X0)
		a.Do(x.PMOVMSKB, x.X0, x.DX)
	}, func(found x.Label) {
		scan(a, 1, func() {
			a.Do(x.CMPB, at(x.SI), x.DI)
			a.Jump(x.JEQ, found)
		})
	}, func() {})
}

func emitCountPositives(a *x.Assembler) {
	emitSearch(a, func() {
		a.Do(x.MOVOU, at(x.SI), x.X0)
		a.Do(x.PMOVMSKB, x.X0, x.DX)
	}, func(found x.Label) {
		scan(a, 1, func() {
			a.Do(x.CMPB, at(x.SI), x.Imm(0))
			a.Jump(x.JLT, found)
		})
	}, func() {})
}

// emitHash takes four bytes at a time, so that only one multiplication waits for the one before.
func emitHash(a *x.Assembler) {
	a.Do(x.XORL, x.AX, x.AX)
	for _, factors := range [][]int{{31 * 31 * 31 * 31, 31 * 31 * 31, 31 * 31, 31, 1}, {31, 1}} {
		scan(a, len(factors)-1, func() {
			a.Do(x.XORL, x.R8, x.R8)
			for i, factor := range factors[1:] {
				a.Do(x.MOVBLZX, x.Mem(x.SI, i).Plus(x.AX, 1), x.DX)
				if factor > 1 {
					a.Do3(x.IMUL3L, x.Imm(factor), x.DX, x.DX)
				}
				a.Do(x.ADDL, x.DX, x.R8)
			}
			a.Do3(x.IMUL3L, x.Imm(factors[0]), x.DI, x.DI)
			a.Do(x.ADDL, x.R8, x.DI)
		})
	}
	a.Do(x.MOVL, x.DI, x.AX)
	a.Plain(x.RET)
}

func emitInflate(a *x.Assembler) {
	chars := x.Mem(x.DI, 0).Plus(x.AX, 2)
	a.Do(x.XORL, x.AX, x.AX)
	a.Do(x.XORPS, x.X1, x.X1)
	scan(a, 8, func() {
		a.Do(x.MOVQ, at(x.SI), x.X0)
		a.Do(x.PUNPCKLBW, x.X1, x.X0)
		a.Do(x.MOVOU, x.X0, chars)
	})
	scan(a, 1, func() {
		a.Do(x.MOVBLZX, at(x.SI), x.DX)
		a.Do(x.MOVW, x.DX, chars)
	})
	a.Plain(x.RET)
}

func emitCompress(a *x.Assembler) {
	chars := x.Mem(x.SI, 0).Plus(x.AX, 2)
	singly := a.NewLabel()
	done := a.NewLabel()
	a.Do(x.XORL, x.AX, x.AX)
	scan(a, 8, func() {
		a.Do(x.MOVOU, chars, x.X0)
		a.Do(x.XORPS, x.X1, x.X1)
		a.Do(x.PCMPEQB, x.X0, x.X1)
		a.Do(x.PMOVMSKB, x.X1, x.DX)
		a.Do(x.ORL, x.Imm(0x5555), x.DX) // only the high bytes must be 0
		a.Do(x.CMPL, x.DX, x.Imm(0xffff))
		a.Jump(x.JNE, singly)
		a.Do(x.PACKUSWB, x.X0, x.X0)
		a.Do(x.MOVQ, x.X0, at(x.DI))
	})
	a.Bind(singly)
	scan(a, 1, func() {
		a.Do(x.MOVWLZX, chars, x.DX)
		a.Do(x.CMPL, x.DX, x.Imm(0xff))
		a.Jump(x.JHI, done)
		a.Do(x.MOVB, x.DX, at(x.DI))
	})
	a.Bind(done)
	a.Plain(x.RET)
}
