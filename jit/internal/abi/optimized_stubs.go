package abi

import (
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/profile"
)

// These are the stubs that only profiled and optimized code needs.

func emitSafepoint(a *x.Assembler, toGo uintptr) {
	_, _, _, pc := Header()
	detour := a.NewLabel()
	a.Do(x.MOVL, x.AX, pc)
	a.Do(x.SHRQ, x.Imm(32), x.AX)
	a.Do(x.PUSHQ, x.AX, x.None)
	for _, r := range SavedRegisters {
		a.Do(x.MOVQ, r, x.Mem(Frame, SavedAt(r)).Plus(x.AX, 1))
	}
	a.Do(x.MOVL, x.Imm(int(AtSafepoint)), x.AX)
	a.Do(x.MOVL, x.Imm(0), x.SI)
	callGo(a, toGo)
	a.Do(x.POPQ, x.None, x.DX)
	a.Jump(x.JNE, detour)
	for _, r := range SavedRegisters {
		if r != x.DX {
			a.Do(x.MOVQ, x.Mem(Frame, SavedAt(r)).Plus(x.DX, 1), r)
		}
	}
	a.Do(x.MOVQ, x.Mem(Frame, SavedAt(x.DX)).Plus(x.DX, 1), x.DX)
	a.Plain(x.RET)
	a.Bind(detour)
	a.Do(x.POPQ, x.None, x.AX)
	leave(a, Detour)
}

func emitInvalid(a *x.Assembler) {
	a.Do(x.MOVQ, x.AX, x.CX)
	leave(a, Invalid)
}

func (s *Stubs) emitLookUp(a *x.Assembler) {
	probe, found, miss := a.NewLabel(), a.NewLabel(), a.NewLabel()
	key := x.Mem(x.DX, classes.SelectorKey)
	for _, r := range []x.Operand{x.SI, x.DI, x.R8} {
		a.Do(x.PUSHQ, r, x.None)
	}
	a.Do(x.MOVL, Field(x.CX, 0), x.AX)
	a.Do(x.MOVQ, Block(x.AX, heap.BlockLookup), x.SI)
	a.Do(x.MOVL, key, x.DI)
	a.Bind(probe)
	a.Do(x.MOVQ, x.SI, x.AX)
	a.Do(x.SHRQ, x.Imm(32), x.AX)
	a.Do(x.ANDL, x.DI, x.AX)
	a.Do(x.ADDL, x.SI, x.AX)
	a.Do(x.MOVL, Block(x.AX, 0), x.R8)
	a.Do(x.CMPL, x.R8, key)
	a.Jump(x.JEQ, found)
	a.Do(x.ADDL, x.Imm(heap.EntrySize), x.DI)
	a.Do(x.TESTL, x.R8, x.R8)
	a.Jump(x.JNE, probe)
	a.Do(x.MOVL, x.Imm(int(Select)), x.AX)
	a.Far(x.CALL, s.CallLeaf)
	a.Jump(x.JMP, miss)
	a.Bind(found)
	a.Do(x.MOVQ, Block(x.AX, heap.EntryValue), x.AX)
	a.Bind(miss)
	for _, r := range []x.Operand{x.R8, x.DI, x.SI} {
		a.Do(x.POPQ, x.None, r)
	}
	a.Plain(x.RET)
}

func emitProfileClass(a *x.Assembler) {
	done := a.NewLabel()
	a.Do(x.TESTL, x.AX, x.AX)
	a.Jump(x.JEQ, done)
	for row := uintptr(0); row < profile.Rows*profile.RowSize; row += profile.RowSize {
		match, next := a.NewLabel(), a.NewLabel()
		a.Do(x.CMPL, Block(x.DX, row), x.AX)
		a.Jump(x.JEQ, match)
		a.Do(x.CMPL, Block(x.DX, row), x.Imm(0))
		a.Jump(x.JNE, next)
		a.Do(x.MOVL, x.AX, Block(x.DX, row))
		a.Bind(match)
		a.Do(x.INCL, x.None, Block(x.DX, row+4))
		a.Plain(x.RET)
		a.Bind(next)
	}
	a.Do(x.INCL, x.None, Block(x.DX, profile.Rows*profile.RowSize))
	a.Bind(done)
	a.Plain(x.RET)
}
