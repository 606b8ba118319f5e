package abi

import (
	"math"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/locks"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// emitLock is monitors.TryLock, unless the object has to be inflated or the lock stack to grow.
func emitLock(a *x.Assembler) {
	record, done, inflated := a.NewLabel(), a.NewLabel(), a.NewLabel()
	a.Do(x.MOVQ, x.Mem(Thread, LocksLength), x.SI)
	a.Do(x.CMPQ, x.SI, x.Mem(Thread, locksCapacity))
	full := a.NewLabel()
	a.Jump(x.JEQ, full)
	a.Do(x.LEAL, x.Mem(Frame, 1), x.DI)
	a.Do(x.MOVL, x.Mem(Thread, vm.ThreadThinLock), x.DX)
	a.Do(x.MOVL, Field(x.CX, heap.LockWord), x.AX)
	a.Do(x.CMPL, x.AX, x.DX)
	a.Jump(x.JEQ, record)
	a.Do(x.TESTL, x.AX, x.AX)
	a.Jump(x.JNE, inflated)
	a.Do(x.MOVL, Frame, x.DI)
	a.Plain(x.LOCK)
	a.Do(x.CMPXCHGL, x.DX, Field(x.CX, heap.LockWord))
	a.Jump(x.JNE, done)
	a.Bind(record)
	a.Do(x.MOVQ, x.Mem(Thread, LocksData), x.DX)
	a.Do(x.MOVL, x.CX, x.Mem(x.DX, 0).Plus(x.SI, 8))
	a.Do(x.MOVL, x.DI, x.Mem(x.DX, 4).Plus(x.SI, 8))
	a.Do(x.INCQ, x.None, x.Mem(Thread, LocksLength))
	a.Do(x.XORL, x.AX, x.AX)
	a.Bind(done)
	a.Plain(x.RET)
	a.Bind(full)
	a.Do(x.TESTQ, Thread, Thread)
	a.Plain(x.RET)

	a.Bind(inflated)
	a.Do(x.LEAL, x.Mem(x.AX, -locks.TagInflated), x.DI)
	a.Do(x.ANDL, x.Imm(locks.TagMask), x.DI)
	a.Jump(x.JNE, done)
	state := monitorState(a, x.DI)
	a.Do(x.MOVL, x.Imm(0), x.AX)
	a.Plain(x.LOCK)
	a.Do(x.CMPXCHGL, x.DX, state)
	a.Do(x.MOVL, Frame, x.DI)
	a.Jump(x.JEQ, record)
	a.Do(x.INCL, x.None, x.DI)
	a.Do(x.ANDL, x.Imm(math.MaxUint32&^locks.StateFlags), x.AX)
	a.Do(x.CMPL, x.AX, x.DX)
	a.Jump(x.JEQ, record)
	a.Plain(x.RET)
}

// emitUnlock is monitors.Unlock for the monitor that was taken last, unless there is a thread to wake.
func (s *Stubs) emitUnlock(a *x.Assembler) {
	released, slow, inflated := a.NewLabel(), a.NewLabel(), a.NewLabel()
	a.Do(x.MOVQ, x.Mem(Thread, LocksLength), x.AX)
	a.Do(x.TESTQ, x.AX, x.AX)
	a.Jump(x.JEQ, slow)
	a.Do(x.MOVQ, x.Mem(Thread, LocksData), x.DX)
	a.Do(x.CMPL, x.Mem(x.DX, -8).Plus(x.AX, 8), x.CX)
	a.Jump(x.JNE, slow)
	a.Do(x.MOVL, x.Mem(x.DX, -4).Plus(x.AX, 8), x.DX)
	a.Do(x.XORL, Frame, x.DX)
	a.Do(x.CMPL, x.DX, x.Imm(1))
	a.Jump(x.JHI, slow)
	a.Jump(x.JEQ, released)
	a.Do(x.MOVL, Field(x.CX, heap.LockWord), x.AX)
	a.Do(x.CMPL, x.AX, x.Mem(Thread, vm.ThreadThinLock))
	a.Jump(x.JNE, inflated)
	a.Plain(x.LOCK)
	a.Do(x.CMPXCHGL, x.DX, Field(x.CX, heap.LockWord))
	a.Jump(x.JNE, slow)
	a.Bind(released)
	a.Do(x.DECQ, x.None, x.Mem(Thread, LocksLength))
	a.Do(x.TESTQ, Thread, Thread)
	a.Plain(x.RET)

	a.Bind(inflated)
	state := monitorState(a, x.DX)
	a.Do(x.MOVL, x.Mem(Thread, vm.ThreadThinLock), x.AX)
	a.Do(x.PUSHQ, x.CX, x.None)
	a.Do(x.XORL, x.CX, x.CX)
	a.Plain(x.LOCK)
	a.Do(x.CMPXCHGL, x.CX, state)
	a.Do(x.POPQ, x.None, x.CX)
	a.Jump(x.JEQ, released)
	a.Bind(slow)
	a.Do(x.MOVL, x.Imm(int(Unlock)), x.AX)
	a.Far(x.JMP, s.CallLeaf)
}

// monitorState loads a register with the monitor that the inflated lock word in AX names, and addresses its state.
func monitorState(a *x.Assembler, monitor x.Operand) x.Operand {
	const scale = 8 >> locks.LockTagBits
	a.Do(x.MOVQ, x.Mem(Thread, vm.ThreadVM), monitor)
	a.Do(x.MOVQ, x.Mem(monitor, vm.MonitorItems), monitor)
	a.Do(x.MOVQ, x.Mem(monitor, 0), monitor)
	a.Do(x.MOVQ, x.Mem(monitor, -scale*locks.TagInflated).Plus(x.AX, scale), monitor)
	return x.Mem(monitor, vm.MonitorState)
}
