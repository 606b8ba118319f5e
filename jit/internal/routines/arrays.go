package routines

import (
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

func emitCopyArray(a *assembler)   { a.copyArray(false) }
func emitCheckedCopy(a *assembler) { a.copyArray(true) }

// copyArray copies references that the target's type may not allow only if it checks them.
func (a *assembler) copyArray(checks bool) {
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
	if !checks {
		a.Do(x.CMPL, abi.Block(x.AX, heap.BlockElement), x.Imm(0))
		a.Jump(x.JNE, fail)
	}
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
	if checks {
		a.checkElements(source, from, target, length, fail)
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
	abi.DirtyCard(a.Assembler, x.AX)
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
func emitMove(a *assembler) {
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
	if has(avx2) {
		move = x.VMOVDQU
		size = 32
		piece = x.Y0
		last = x.Y1
	}
	finish := func(to x.Operand) {
		a.Do(move, last, to)
		if has(avx2) {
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

func emitFill(a *assembler) {
	a.Do(x.XORL, x.AX, x.AX)
	a.Do(x.MOVQ, x.DI, x.X0)
	a.Do(x.PUNPCKLQDQ, x.X0, x.X0)
	a.scan(32, func() {
		a.Do(x.MOVOU, x.X0, at(x.SI))
		a.Do(x.MOVOU, x.X0, x.Mem(x.SI, 16).Plus(x.AX, 1))
	})
	for i, store := range []x.Op{x.MOVQ, x.MOVL, x.MOVW, x.MOVB} {
		a.scan(8>>i, func() { a.Do(store, x.DI, at(x.SI)) })
	}
	a.Plain(x.RET)
}
