package handlers

import (
	"encoding/binary"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/templates"
	"github.com/tosvm/tosvm/tos"
)

var negations = map[x.Op]x.Op{x.JEQ: x.JNE, x.JNE: x.JEQ, x.JLT: x.JGE, x.JGE: x.JLT, x.JGT: x.JLE, x.JLE: x.JGT}

// Branch implements [templates.Binder]. The taken path lies in the body, so that each copy has its own.
// A back edge polls.
func (g *generator) Branch(s *tos.Step, jump x.Op) {
	notTaken := g.asm.NewLabel()
	if jump != x.JMP {
		g.asm.Jump(negations[jump], notTaken)
	}
	g.moveStackPointer(frames.Operand(int(s.To.Depth)))
	if s.To.Arrival == tos.BackEdge {
		slow := g.asm.NewLabel()
		g.asm.Poll(slow)
		g.SlowCall(slow, s, abi.Poll)
	}
	part := g.partOf(s)
	g.asm.Do(x.ADDQ, g.field(Content{Sort: TargetDistance, Part: part}, 8), abi.InstructionPointer)
	if g.set.options.Dispatch == Subroutine {
		g.branches = append(g.branches, label{part, g.asm.Here()})
		g.asm.Do(x.JMP, x.None, x.Mem(abi.InstructionPointer, 0))
		g.asm.Pad(x.JumpSize)
	} else {
		g.set.dispatch(tos.EmptyCache)
	}
	g.asm.Bind(notTaken)
}

// Case is a key of a switch, and the distance to its target from the switch's instruction.
type Case struct{ Key, Distance int32 }

// AppendTable appends a switch's table, which is a list of 32-bit numbers. It starts with the count of cases.
// For a tableswitch the first key follows, each case's distance and the default's.
// For a lookupswitch it is the default's distance, and each case's key and distance.
func AppendTable(code []byte, op bytecode.Op, cases []Case, otherwise int32) []byte {
	add := func(n int32) { code = binary.LittleEndian.AppendUint32(code, uint32(n)) }
	add(int32(len(cases)))
	if op == bytecode.Lookupswitch {
		add(otherwise)
		for _, c := range cases {
			add(c.Key)
			add(c.Distance)
		}
		return code
	}
	add(cases[0].Key)
	for _, c := range cases {
		add(c.Distance)
	}
	add(otherwise)
	return code
}

// Switch implements [templates.Binder].
func (g *generator) Switch(s *tos.Step, key x.Operand) {
	g.asm.Do(x.MOVL, key, x.CX)
	g.moveStackPointer(frames.Operand(int(s.To.Depth)))
	g.asm.Do(x.MOVL, g.field(Content{Sort: TableDistance, Part: g.partOf(s)}, 4), x.DX)
	g.asm.Do(x.ADDQ, abi.InstructionPointer, x.DX)
	if s.Op == bytecode.Lookupswitch {
		g.searchTable(x.DX, x.CX, x.AX)
	} else {
		count := x.Mem(x.DX, 0)
		g.asm.Do(x.SUBL, x.Mem(x.DX, 4), x.CX)
		g.asm.Do(x.CMPL, x.CX, count)
		g.asm.Do(x.CMOVLCC, count, x.CX)
		g.asm.Do(x.MOVLQSX, x.Mem(x.DX, 8).Plus(x.CX, 4), x.AX)
	}
	g.asm.Do(x.ADDQ, x.AX, abi.InstructionPointer)
	g.set.dispatch(tos.EmptyCache)
}

// searchTable finds the distance for a key by binary search.
func (g *generator) searchTable(table, key, distance x.Operand) {
	low, high, middle := temporaries[0], temporaries[1], temporaries[2]
	below := g.asm.NewLabel()
	found := g.asm.NewLabel()
	done := g.asm.NewLabel()
	g.asm.Do(x.MOVLQSX, x.Mem(table, 4), distance)
	g.asm.Do(x.XORL, low, low)
	g.asm.Do(x.MOVL, x.Mem(table, 0), high)
	again := g.asm.Here()
	g.asm.Do(x.CMPL, low, high)
	g.asm.Jump(x.JGE, done)
	g.asm.Do(x.LEAL, x.Mem(low, 0).Plus(high, 1), middle)
	g.asm.Do(x.SHRL, x.Imm(1), middle)
	g.asm.Do(x.CMPL, key, x.Mem(table, 8).Plus(middle, 8))
	g.asm.Jump(x.JEQ, found)
	g.asm.Jump(x.JLT, below)
	g.asm.Do(x.LEAL, x.Mem(middle, 1), low)
	g.asm.Jump(x.JMP, again)
	g.asm.Bind(below)
	g.asm.Do(x.MOVL, middle, high)
	g.asm.Jump(x.JMP, again)
	g.asm.Bind(found)
	g.asm.Do(x.MOVLQSX, x.Mem(table, 12).Plus(middle, 8), distance)
	g.asm.Bind(done)
}

// ThrowIf implements [templates.Binder].
func (g *generator) ThrowIf(jump x.Op, s *tos.Step, exit abi.Exit, first, second x.Operand) {
	if exit == abi.ThrowObject {
		templates.MoveFaultArguments(g.asm, first, second)
		g.throwObject(s)
		return
	}
	fault := g.asm.NewLabel()
	g.asm.Jump(jump, fault)
	g.asm.OutOfLine(func() {
		g.asm.Bind(fault)
		templates.MoveFaultArguments(g.asm, first, second)
		g.dropReturnAddress()
		g.set.leave(exit, g.field(Content{Sort: PC, Part: g.partOf(s)}, 4))
	})
}

// dropReturnAddress readies a handler for leaving by another way than its end.
func (g *generator) dropReturnAddress() {
	if g.called() {
		g.asm.Do(x.ADDQ, x.Imm(8), x.SP)
	}
}

// CallRuntime implements [templates.Binder].
func (g *generator) CallRuntime(s *tos.Step, call abi.RuntimeCall) {
	g.asm.Do(x.MOVQ, g.field(Content{Sort: SiteAddress, Part: g.partOf(s), Call: call}, 8), x.SI)
	if g.called() {
		g.asm.Far(x.CALL, g.asm.Stubs.CallFromSubroutine)
	} else {
		g.asm.Far(x.CALL, g.asm.Stubs.CallFromHandler)
	}
}

// SlowCall implements [templates.Binder].
func (g *generator) SlowCall(from x.Label, s *tos.Step, call abi.RuntimeCall) {
	g.asm.SlowPath(from, func() { g.CallRuntime(s, call) })
}

// CallMethod implements [templates.Binder]. The callee keeps the instruction pointer in its frame's header.
func (g *generator) CallMethod(s *tos.Step) {
	part := g.partOf(s)
	_, _, _, pc := abi.Header()
	_, _, distance, _ := frames.Header()
	g.asm.Do(x.MOVL, g.read(x.MOVL, Content{Sort: PC, Part: part}), pc)
	g.asm.Do(x.LEAQ, x.Mem(abi.StackPointer, s.Arguments-g.top), x.CX)
	g.asm.Do(x.SUBQ, abi.Frame, x.CX)
	abi.CallEntry(g.asm.Assembler, classes.MethodMachineEntry)
	g.asm.Do(x.MOVQ, x.Mem(x.DX, frames.ResumeAt), abi.InstructionPointer)
	g.asm.Do(x.MOVL, x.Mem(x.DX, distance), x.CX)
	g.asm.Do(x.MOVQ, abi.Frame, abi.StackPointer)
	g.asm.Do(x.MOVQ, x.DX, abi.Frame)
	g.asm.Do(x.SUBQ, x.CX, abi.Frame)
	g.top = s.Arguments
	g.returns = append(g.returns, label{part, g.asm.Here()})
}
