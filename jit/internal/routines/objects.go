package routines

import (
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// allocate takes from the TLAB an object of the class in SI, which if it is an array has the length in DI.
// It leaves the object in R8 and its words in DX, or jumps.
func (a *assembler) allocate(fail x.Label) {
	class, length, words, object := x.SI, x.DI, x.DX, x.R8
	top := x.Mem(abi.Thread, vm.ThreadTLABTop)
	a.Do(x.CMPB, abi.Block(class, heap.BlockShape), x.Imm(int(heap.ObjectArray)))
	a.Jump(x.JHI, fail)
	a.Do(x.MOVL, abi.Block(class, heap.BlockSize), words)
	a.Do(x.TESTL, words, words)
	a.unless(x.JNE, func() {
		a.Do(x.MOVBLZX, abi.Block(class, heap.BlockShift), x.CX)
		a.Do(x.MOVL, length, words) // a negative length counts as huge
		a.Do(x.SHLQ, x.CX, words)
		a.Do(x.ADDQ, x.Imm(heap.ArrayData+7), words)
	})
	a.Do(x.SHRQ, x.Imm(3), words)
	a.Do(x.MOVQ, top, object)
	a.Do(x.LEAQ, x.Mem(object, 0).Plus(words, 1), x.AX)
	a.Do(x.CMPQ, x.AX, x.Mem(abi.Thread, vm.ThreadTLABEnd))
	a.Jump(x.JHI, fail)
	a.Do(x.MOVQ, x.AX, top)
	a.Do(x.MOVL, class, abi.Field(object, 0))
}

func (a *assembler) returnObjectOr(fail x.Label) {
	a.Do(x.MOVL, x.R8, x.AX)
	a.Plain(x.RET)
	a.Bind(fail)
	a.Do(x.XORL, x.AX, x.AX)
	a.Plain(x.RET)
}

func emitAllocateInstance(a *assembler) {
	fail := a.NewLabel()
	a.allocate(fail)
	a.returnObjectOr(fail)
}

func emitAllocateArray(a *assembler) {
	fail := a.NewLabel()
	a.allocate(fail)
	a.Do(x.MOVL, x.DI, abi.Field(x.R8, heap.ArrayLength))
	a.returnObjectOr(fail)
}

// emitClone marks no card, since what comes from the TLAB is young.
func emitClone(a *assembler) {
	original, words := x.R9, x.DX
	fail := a.NewLabel()
	a.Do(x.MOVL, x.SI, original)
	a.Do(x.MOVL, abi.Field(original, 0), x.SI)
	a.Do(x.CMPL, abi.Block(x.SI, heap.BlockSize), x.Imm(0))
	a.unless(x.JNE, func() { a.Do(x.MOVL, abi.Field(original, heap.ArrayLength), x.DI) })
	a.allocate(fail)
	a.Do(x.LEAQ, abi.Field(original, 0), x.SI)
	a.Do(x.LEAQ, abi.Field(x.R8, 0), x.DI)
	copied := a.NewLabel()
	next := a.Here()
	a.Do(x.SUBQ, x.Imm(1), words) // the first word is the header
	a.Jump(x.JEQ, copied)
	a.Do(x.MOVQ, x.Mem(x.SI, 0).Plus(words, 8), x.AX)
	a.Do(x.MOVQ, x.AX, x.Mem(x.DI, 0).Plus(words, 8))
	a.Jump(x.JMP, next)
	a.Bind(copied)
	a.returnObjectOr(fail)
}

// checkElements jumps unless an array of references can hold some of another's. It knows only
// the answers that are at their first place in a lookup table.
func (a *assembler) checkElements(source, from, target, count x.Operand, fail x.Label) {
	element, key, end, next := x.R9, x.R10, x.R11, x.R13
	done := a.NewLabel()
	a.Do(x.MOVL, abi.Field(target, 0), x.AX)
	a.Do(x.CMPL, abi.Field(source, 0), x.AX)
	a.Jump(x.JEQ, done)
	a.Do(x.CMPL, abi.Block(x.AX, heap.BlockElement), x.Imm(0))
	a.Jump(x.JEQ, done)
	a.Do(x.MOVL, abi.Block(x.AX, heap.BlockElement), element)
	a.Do(x.LEAQ, abi.Field(source, heap.ArrayData), next)
	a.Do(x.LEAQ, x.Mem(next, 0).Plus(from, 4), next)
	a.Do(x.LEAQ, x.Mem(next, 0).Plus(count, 4), end)
	again := a.Here()
	a.Do(x.CMPQ, next, end)
	a.Jump(x.JEQ, done)
	a.Do(x.MOVL, x.Mem(next, 0), x.AX)
	a.Do(x.ADDQ, x.Imm(4), next)
	a.Do(x.MOVL, abi.Field(x.AX, 0), key)
	a.Do(x.TESTL, key, key)
	a.Jump(x.JEQ, again)
	a.Do(x.CMPL, key, element)
	a.Jump(x.JEQ, again)
	a.Do(x.MOVL, abi.Block(key, heap.BlockLookup+4), x.AX)
	a.Do(x.ANDL, abi.Block(element, heap.BlockKey), x.AX)
	a.Do(x.ADDL, abi.Block(key, heap.BlockLookup), x.AX)
	a.Do(x.MOVL, abi.Block(element, heap.BlockKey), key)
	a.Do(x.CMPL, abi.Block(x.AX, 0), key)
	a.Jump(x.JNE, fail)
	a.Do(x.LEAQ, abi.Block(element, 0), key) // the answer no
	a.Do(x.CMPQ, abi.Block(x.AX, heap.EntryValue), key)
	a.Jump(x.JNE, again)
	a.Jump(x.JMP, fail)
	a.Bind(done)
}
