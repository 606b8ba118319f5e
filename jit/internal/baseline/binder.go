package baseline

import (
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/templates"
	"github.com/tosvm/tosvm/tos"
)

// binder binds the templates' operands, parameters and jumps as the method is compiled.
type binder struct {
	*allocator
	*runtimeCalls
	c *Compiler
}

// Parameter implements [templates.Binder].
func (binder) Parameter(s *tos.Step, p templates.Parameter) x.Operand { return x.Imm(uint32(p.Of(s))) }

// LoadAddress implements [templates.Binder].
func (b binder) LoadAddress(s *tos.Step, p templates.Parameter, to x.Operand) {
	b.c.asm.Load(p.Of(s), to)
}

// Branch implements [templates.Binder].
func (b binder) Branch(s *tos.Step, jump x.Op) {
	if jump == x.JMP {
		b.c.goTo(s.To)
	} else {
		b.c.asm.Jump(jump, b.c.edge(s.To))
	}
}

// Switch implements [templates.Binder].
func (b binder) Switch(s *tos.Step, key x.Operand) { b.c.switchOn(s, key) }

// CallMethod implements [templates.Binder].
func (b binder) CallMethod(s *tos.Step) {
	asm := b.c.asm
	b.state.holds = assignment{}
	b.setPC(s.At.PC)
	asm.Do(x.MOVL, x.Imm(s.Arguments), x.CX)
	abi.CallEntry(asm.Assembler, classes.MethodMachineEntry)
	if s.Arguments != 0 {
		asm.Do(x.SUBQ, x.Imm(s.Arguments), abi.Frame)
	}
	b.c.returns = append(b.c.returns, mark{s.At.PC, asm.Here()})
}
