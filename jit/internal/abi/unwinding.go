package abi

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// Unwinding is what a throwable does at a call in an optimized frame. It lies in the frame's pc, below the version.
type Unwinding uint8

// The ways.
const (
	AskRuntime Unwinding = iota
	Passes               // the frame has no handler there, and no monitor
	Lands                // at the landing pad whose offset in the code's memory is in the first local
	unwindings = 4
)

// MaxVersions is how many versions of a method's code a pc can tell apart beside those ways.
const MaxVersions = frames.MaxVersions / unwindings

// PC returns what a frame of the code stores as its pc at a safepoint.
func (o *Optimized) PC(safepoint int, unwinding Unwinding) uint32 {
	return frames.OptimizedPC(o.Version*unwindings+int(unwinding), safepoint)
}

// SafepointOf returns the version of an optimized frame's code, and the number of its safepoint.
func SafepointOf(fp frames.Frame) (version, safepoint int) {
	version, safepoint = fp.Safepoint()
	return version / unwindings, safepoint
}

// bit returns the bit of a pc that only an optimized frame with this way has set.
func (u Unwinding) bit() x.Operand {
	return x.Imm(frames.OptimizedPC(int(u), 0) ^ frames.OptimizedPC(0, 0))
}

// emitUnwind takes the throwable in CX through optimized frames, and leaves the first other frame to Go.
func emitUnwind(a *x.Assembler, memory *x.Memory) {
	method, _, distance, pc := frames.Header()
	caller := x.SI
	stops, inGo := a.NewLabel(), a.NewLabel()
	next := a.Here()
	a.Do(x.MOVL, x.Mem(Frame, distance), x.AX)
	a.Do(x.MOVQ, Frame, caller)
	a.Do(x.SUBQ, x.AX, caller)
	a.Do(x.TESTL, Passes.bit(), x.Mem(caller, pc))
	a.Jump(x.JEQ, stops)
	a.Do(x.MOVQ, caller, Frame)
	a.Jump(x.JMP, next)

	a.Bind(stops)
	a.Do(x.TESTL, Lands.bit(), x.Mem(caller, pc))
	a.Jump(x.JEQ, inGo)
	a.Do(x.MOVQ, caller, Frame)
	a.Do(x.MOVQ, x.Mem(Frame, method), x.AX)
	a.Do(x.MOVL, x.Mem(x.AX, classes.MethodSpan), x.AX)
	a.Do(x.SUBQ, x.AX, caller)
	a.Do(x.MOVL, x.Mem(caller, 0), x.DX)
	a.Load(uint64(memory.Start()), x.AX)
	a.Do(x.ADDQ, x.AX, x.DX)
	a.Do(x.MOVL, x.CX, x.AX)
	a.Do(x.JMP, x.None, x.DX)

	a.Bind(inGo)
	a.Do(x.MOVL, ThrowObject.Optimized(), x.AX)
	a.Plain(x.RET)
}

func emitRethrow(a *x.Assembler) {
	a.Do(x.MOVL, x.AX, x.CX)
	a.Do(x.MOVL, ThrowObject.Optimized(), x.AX)
	a.Plain(x.RET)
}
