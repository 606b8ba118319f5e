package masm

import (
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// Poll is the safepoint poll. It jumps if the VM or Go wants the thread, or if the frame is past the stack's limit.
func (a *Assembler) Poll(slow x.Label) {
	a.Do(x.CMPQ, abi.Frame, x.Mem(abi.Thread, vm.ThreadLimit))
	a.Jump(x.JHI, slow)
	a.Do(x.CMPQ, x.Mem(abi.Goroutine, abi.StackGuard), x.Imm(abi.Preempt))
	a.Jump(x.JEQ, slow)
}

// LoopPoll is Poll with one jump, for a frame that is known to fit the stack. It changes AX.
//
// The product is above any stack guard but Preempt, unless the limit is 0.
func (a *Assembler) LoopPoll(slow x.Label) {
	const aboveAddresses = 1 << 16
	a.Do3(x.IMUL3Q, x.Imm(aboveAddresses), x.Mem(abi.Thread, vm.ThreadLimit), x.AX)
	a.Do(x.CMPQ, x.Mem(abi.Goroutine, abi.StackGuard), x.AX)
	a.Jump(x.JHI, slow)
}

// Allocate bumps the thread's TLAB, whose words are zeroed, and writes the header. It jumps if there is no room.
//
// Length is None for an instance. For an array it is an immediate that is not negative, or a register, in which a
// negative length counts as huge. It changes the registers object and scratch.
func (a *Assembler) Allocate(class *classes.Class, length, object, scratch x.Operand, slow x.Label) {
	layout := Layout{ClassWord: x.Imm(class.Word), ElementSize: 1 << a.machine.Heap.Block(class.Word).Shift}
	if !length.IsRegister() {
		layout.Words = x.Imm(a.ObjectSize(class, length) / 8)
	}
	a.AllocateLayout(layout, length, object, scratch, slow)
}

// Layout is what allocation needs to know of a class.
type Layout struct {
	// These are immediates or registers. Words is the object's size, unless its length is in a register.
	ClassWord, Words x.Operand
	ElementSize      int
}

// AllocateLayout is [Assembler.Allocate] for a class that may be known only as the code runs.
func (a *Assembler) AllocateLayout(layout Layout, length, object, scratch x.Operand, slow x.Label) {
	if a.machine.GCStress > 0 {
		a.Do(x.DECQ, x.None, x.Mem(abi.Thread, vm.ThreadStressCountdown))
		a.Jump(x.JLE, slow)
	}
	top := x.Mem(abi.Thread, vm.ThreadTLABTop)
	a.Do(x.MOVQ, top, object)
	switch {
	case length.IsRegister():
		a.Do(x.LEAQ, x.Mem(x.None, heap.ArrayData+7).Plus(length, layout.ElementSize), scratch)
		a.Do(x.SHRQ, x.Imm(3), scratch)
		a.Do(x.ADDQ, object, scratch)
	case layout.Words.IsRegister():
		a.Do(x.LEAQ, x.Mem(object, 0).Plus(layout.Words, 1), scratch)
	default:
		a.Do(x.LEAQ, x.Mem(object, layout.Words.Number()), scratch)
	}
	a.Do(x.CMPQ, scratch, x.Mem(abi.Thread, vm.ThreadTLABEnd))
	a.Jump(x.JHI, slow)
	a.Do(x.MOVQ, scratch, top)
	a.prefetchAhead(layout, length, object)
	a.Do(x.MOVL, layout.ClassWord, abi.Field(object, 0))
	if length != x.None {
		a.Do(x.MOVL, length, abi.Field(object, heap.ArrayLength))
	}
}

// prefetchAhead fetches as much as a new object takes of the memory that its thread will zero next, within reason.
func (a *Assembler) prefetchAhead(layout Layout, length, object x.Operand) {
	const line, mostLines = 64, 4
	lines := 2
	if !length.IsRegister() && !layout.Words.IsRegister() {
		lines = min((int(layout.Words.Number())*8+line-1)/line, mostLines)
	}
	for i := range lines {
		a.Do(x.PREFETCHT1, abi.Field(object, heap.ZeroAhead+i*line), x.None)
	}
}

// ObjectSize returns the bytes that [Assembler.Allocate] takes for a length that is not a register.
func (a *Assembler) ObjectSize(class *classes.Class, length x.Operand) uintptr {
	if length == x.None {
		return uintptr(class.Size)
	}
	return heap.ArraySize(uintptr(length.Number()), a.machine.Heap.Block(class.Word).Shift)
}

// MarkCard is the write barrier, for a reference that was stored at an address. It changes AX.
func (a *Assembler) MarkCard(address x.Operand) {
	a.findCard(address)
	abi.DirtyCard(a.Assembler, x.AX)
}

// MarkElementCard is MarkCard for an element. It leaves a dirty card alone:
// a loop that fills an array takes twice as long if it writes the same card again and again.
func (a *Assembler) MarkElementCard(address x.Operand) {
	a.findCard(address)
	dirty := a.NewLabel()
	a.Do(x.CMPB, x.Mem(abi.Heap, heap.CardTable).Plus(x.AX, 1), x.Imm(heap.CardDirty))
	a.Jump(x.JEQ, dirty)
	abi.DirtyCard(a.Assembler, x.AX)
	a.Bind(dirty)
}

// MarkFieldCard is a shorter MarkCard for a field of the object in a register.
func (a *Assembler) MarkFieldCard(object x.Operand, offset int64) {
	a.Do(x.LEAQ, x.Mem(x.None, int(offset)).Plus(object, 8), x.AX)
	a.Do(x.SHRQ, x.Imm(heap.CardShift), x.AX)
	abi.DirtyCard(a.Assembler, x.AX)
}

// MarkStaticCard is MarkCard for a constant offset in the heap. It changes no register.
func (a *Assembler) MarkStaticCard(offset int64) {
	abi.DirtyCard(a.Assembler, x.Imm(offset>>heap.CardShift))
}

// findCard puts the number of an address's card in AX.
func (a *Assembler) findCard(address x.Operand) {
	a.Do(x.LEAQ, address, x.AX)
	a.Do(x.SUBQ, abi.Heap, x.AX)
	a.Do(x.SHRQ, x.Imm(heap.CardShift), x.AX)
}

// Fence is a store-load barrier.
func (a *Assembler) Fence() {
	a.Plain(x.LOCK)
	a.Do(x.ADDL, x.Imm(0), x.Mem(x.SP, -64))
}

// Lock takes the thin lock of the object in CX, or jumps. It changes AX, DX, SI and DI.
func (a *Assembler) Lock(slow x.Label) {
	a.Far(x.CALL, a.Stubs.Lock)
	a.Jump(x.JNE, slow)
}

// LockStack loads the thread's lock stack into AX and its length into CX, and returns the address of its last entry.
func (a *Assembler) LockStack() (last x.Operand) {
	a.Do(x.MOVQ, x.Mem(abi.Thread, abi.LocksData), x.AX)
	a.Do(x.MOVQ, x.Mem(abi.Thread, abi.LocksLength), x.CX)
	return x.Mem(x.AX, -8).Plus(x.CX, 8)
}

// UnlockLast releases the monitor that the thread took last. It changes AX, CX and DX.
func (a *Assembler) UnlockLast() {
	last := a.LockStack()
	a.Do(x.MOVL, last, x.CX)
	a.Far(x.CALL, a.Stubs.Unlock)
}
