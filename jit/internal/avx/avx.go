// Package avx turns a vectorized loop's kernel into AVX2 code.
//
// [Plan] lowers the kernel to lists of instructions on virtual registers: one for the start, one for a step of each
// width, and one for the end (lower.go, with integers.go, floats.go, memory.go and reductions.go). It gives those
// registers numbers (instruction.go), and so knows how many it needs. [Program.Emit] then writes the loops, before
// which a long one aligns its stores (align.go).
//
// The code changes AX, X0 and X1, the flags, and less than a kibibyte below the machine stack's pointer.
package avx

import (
	"slices"

	"golang.org/x/sys/cpu"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

const (
	vectorBytes = 32
	// Of the vector registers, scratchRegisters are always free. The general ones leave one for the result.
	vectorRegisters, scratchRegisters, generalArguments = 16, 2, 9
	// Below the stack's pointer lie the results of reductions, and then the invariants that have no register.
	maxReductions, maxInvariants = 8, 28
	// unrolledSize bounds the instructions of the copies of a step in one loop.
	unrolledSize, maxCopies = 40, 4
)

// Program is a kernel that is ready to be emitted.
type Program struct {
	kernel     *ssa.Kernel
	start, end code
	alignment  alignment
	stages     []stage
	invariants []invariant
	constants  []vector
	// The first registers carry values from step to step. Then come those of the first invariants, which are
	// resident, and last the temporaries.
	carried, resident, temporaries int
}

// stage does a step of some lanes, copies times over, while or if there are enough iterations left.
type stage struct {
	step          code
	lanes, copies int
	repeats       bool
}

// Plan returns the program for a kernel, unless the processor lacks an instruction or registers for it.
func Plan(k *ssa.Kernel) (*Program, bool) {
	floats := 0
	for _, kind := range k.Arguments {
		if kind.Floating() {
			floats++
		}
	}
	if !cpu.X86.HasAVX2 || len(k.Arguments)-floats > generalArguments || len(k.Reductions) > maxReductions {
		return nil, false
	}
	for resident := vectorRegisters; resident >= 0; {
		p := &Program{kernel: k, resident: resident}
		ok := p.lower()
		if !ok || len(p.invariants) > maxInvariants {
			return nil, false
		}
		excess := p.registers() + floats - vectorRegisters
		if excess <= 0 {
			return p, true
		}
		resident = p.resident - excess
	}
	return nil, false
}

// KernelSize returns the instructions for one step of a kernel, if it can be compiled.
func KernelSize(k *ssa.Kernel) (instructions int, ok bool) {
	p, ok := Plan(k)
	if !ok {
		return 0, false
	}
	return len(p.stages[0].step), true
}

func (p *Program) lower() (ok bool) {
	k := p.kernel
	uses := func(op ssa.Op) bool {
		return slices.ContainsFunc(k.Nodes, func(n *ssa.Node) bool { return n.Op == op })
	}
	p.carried = len(k.Reductions)
	if uses(ssa.Phi) {
		p.carried++
	}
	step, ok := p.lowerStep(k.Lanes)
	if !ok {
		return false
	}
	// A guard must know which copy it has left.
	copies := min(unrolledSize/max(len(step), 1)&^1, maxCopies)
	if copies > 1 && !uses(ssa.Guard) {
		p.stages = append(p.stages, stage{step, k.Lanes, copies, true})
	}
	p.stages = append(p.stages, stage{step, k.Lanes, 1, true})
	// Only bytes can be done in less than half a register, since nothing is read that is narrower.
	const fewestLanes, fewestBytes = 4, 8
	for lanes := k.Lanes / 2; p.carried == 0 && lanes >= max(fewestLanes, min(k.Lanes/2, fewestBytes)); lanes /= 2 {
		step, _ = p.lowerStep(lanes)
		p.stages = append(p.stages, stage{step, lanes, 1, false})
	}
	p.lowerAlignment()
	p.resident = min(p.resident, len(p.invariants))
	p.start = p.lowerStart()
	p.end = p.lowerEnd()
	return true
}

func (p *Program) registers() int { return p.carried + p.resident + p.temporaries }

// Temporaries returns how many SSE registers the code needs, besides its arguments and X0 and X1.
func (p *Program) Temporaries() int { return max(p.registers()-scratchRegisters, 0) }

// Result returns where the code leaves the result of a reduction, which stays there until the next call.
func Result(reduction int64) x.Operand { return x.Mem(x.SP, -8*int(reduction+1)) }

// emitter writes a program with the registers that it has been given.
type emitter struct {
	*Program
	asm             *x.Assembler
	args, registers []x.Operand
}

// Emit writes the code, which changes none of its arguments. The result's register may be one of theirs.
// The table that it returns must live as long as the code.
func (p *Program) Emit(asm *x.Assembler, args, temporaries []x.Operand, result x.Operand) (table []uintptr) {
	e := emitter{p, asm, args, append([]x.Operand{x.X0, x.X1}, temporaries...)}
	for _, c := range p.constants {
		table = append(table, c.words()...)
	}
	e.withTable(table, p.start)
	end := asm.NewLabel()
	for _, h := range p.kernel.Hazards {
		asm.Do(x.LEAQ, x.Mem(args[h.Other], int(-h.Low)), x.AX)
		asm.Do(x.SUBQ, args[h.Base], x.AX)
		asm.Do(x.CMPQ, x.AX, x.Imm(h.High-h.Low))
		asm.Do(x.MOVL, x.Imm(0), x.AX)
		asm.Jump(x.JLS, end)
	}
	e.align(table)
	e.stages()
	asm.Bind(end)
	if p.kernel.Descends {
		asm.Do(x.NEGL, x.None, x.AX)
	}
	asm.Do(x.MOVL, x.AX, result)
	e.withTable(table, p.end)
	asm.Plain(x.VZEROUPPER)
	return table
}

// withTable emits code that reads constants, through AX.
func (e emitter) withTable(table []uintptr, c code) {
	if len(table) > 0 && len(c) > 0 {
		e.asm.Load(uint64(x.AddressOf(&table[0])), x.AX)
	}
	e.code(c, 0, x.Label{})
}

// stages counts in AX, with the sign of the first argument, the iterations that will be done once the stage's next
// round is. At the start and in the end it holds those that are.
func (e emitter) stages() {
	sign := 1
	fits, exceeds := x.JLE, x.JGT
	if e.kernel.Descends {
		sign = -1
		fits, exceeds = x.JGE, x.JLT
	}
	round := 0
	for _, s := range e.Program.stages {
		next := e.asm.NewLabel()
		e.asm.Do(x.ADDQ, x.Imm(sign*(s.lanes*s.copies-round)), x.AX)
		round = s.lanes * s.copies
		e.asm.Do(x.CMPQ, x.AX, e.args[0])
		e.asm.Jump(exceeds, next)
		top := e.asm.Here()
		for done := 0; done < round; done += s.lanes {
			lowest := done - round
			if e.kernel.Descends {
				lowest = round - done - s.lanes + 1
			}
			e.code(s.step, lowest, next)
		}
		e.asm.Do(x.ADDQ, x.Imm(sign*round), x.AX)
		if s.repeats {
			e.asm.Do(x.CMPQ, x.AX, e.args[0])
			e.asm.Jump(fits, top)
		}
		e.asm.Bind(next)
	}
	e.asm.Do(x.SUBQ, x.Imm(sign*round), x.AX)
}
