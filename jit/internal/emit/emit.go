// Package emit is the back end, which turns an optimized graph into code. It knows no processor.
//
// The steps are these:
//
//  1. prepare.go drops what only held values in place.
//  2. A [Machine] selects the instructions, in the form of package lir.
//  3. Package regalloc gives their operands registers and slots.
//  4. safepoints.go records each safepoint's oop map, and where its frame state's values are.
//  5. The Machine encodes the instructions.
package emit

import (
	"fmt"

	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/regalloc"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// Machine is all that the back end knows of a processor.
type Machine interface {
	Registers() *lir.Registers
	// KernelSize returns the instructions for a step of a vectorized loop, if the processor can run it.
	KernelSize(*ssa.Kernel) (instructions int, ok bool)
	// Select fills the blocks with instructions.
	Select(code *lir.Func)
	// Encode places allocated code in memory, and completes its unit, which has the version and the safepoints.
	Encode(code *lir.Func, unit *abi.Optimized) error
}

// Emitter emits one Func at a time, and reuses its memory.
type Emitter struct {
	machine   Machine
	check     bool
	code      lir.Func
	allocator regalloc.Allocator
	recorder  recorder
}

// New returns an emitter for a machine. With check, it verifies each allocation of registers.
func New(machine Machine, check bool) *Emitter { return &Emitter{machine: machine, check: check} }

// Machine returns the machine that it emits for.
func (e *Emitter) Machine() Machine { return e.machine }

// Emit places a Func's code in memory. Version tells its frames from those of the method's other optimizations.
func (e *Emitter) Emit(f *ssa.Func, version int) (*abi.Optimized, error) {
	prepare(f)
	e.code.Start(f, e.machine.Registers())
	e.machine.Select(&e.code)
	e.recorder.listHeld(&e.code)
	e.allocator.Allocate(&e.code)
	if e.check {
		if err := regalloc.Check(&e.code); err != nil {
			return nil, fmt.Errorf("registers are wrongly allocated: %w", err)
		}
	}
	unit := &abi.Optimized{Version: version}
	e.recorder.record(&e.code, unit)
	return unit, e.machine.Encode(&e.code, unit)
}

// Listing returns the last Func in the machine-level form, with its registers.
func (e *Emitter) Listing() string { return e.code.String() }
