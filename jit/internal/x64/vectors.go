package x64

import (
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/avx"
	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// KernelSize implements emit.Machine.
func (*Machine) KernelSize(k *ssa.Kernel) (instructions int, ok bool) { return avx.KernelSize(k) }

func vector(s *selector, v *ssa.Value) {
	e := s.asm
	program, _ := avx.Plan(v.Kernel)
	var args, temporaries []operand
	for _, arg := range v.Args {
		args = append(args, s.register(arg))
	}
	for range program.Temporaries() {
		temporaries = append(temporaries, s.temporary(ssa.Double))
	}
	r := s.result(lir.Shared)
	all := func(operands []operand) (registers []x.Operand) {
		for _, o := range operands {
			registers = append(registers, e.at(o))
		}
		return registers
	}
	s.emit(func() {
		e.unit.Tables = append(e.unit.Tables, program.Emit(e.Assembler.Assembler, all(args), all(temporaries), e.at(r)))
	})
}

func vectorResult(s *selector, v *ssa.Value) {
	e := s.asm
	r := s.result(lir.Apart)
	s.emit(func() { e.Move(v.Kind, avx.Result(v.K), e.at(r)) })
}
