package abi

import (
	"iter"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// The registers that carry the first arguments of each class to a method's register entry.
var (
	generalArguments  = [...]x.Operand{x.SI, x.DI, x.R8, x.R9, x.R10, x.R11}
	floatingArguments = [...]x.Operand{x.X2, x.X3, x.X4, x.X5, x.X6, x.X7, x.X8, x.X9}
)

// Argument is how one argument reaches a register entry: in its Register, or else in its Slot.
type Argument struct {
	Index, Slot int
	Register    x.Operand
}

// Arguments yields the arguments of some kinds.
func Arguments(kinds string) iter.Seq[Argument] {
	return func(yield func(Argument) bool) {
		general, floating := generalArguments[:], floatingArguments[:]
		slot := 0
		for i := range len(kinds) {
			kind := bytecode.Kind(kinds[i])
			free := &general
			if kind.Floating() {
				free = &floating
			}
			argument := Argument{Index: i, Slot: slot}
			if len(*free) > 0 {
				argument.Register = (*free)[0]
				*free = (*free)[1:]
			}
			if !yield(argument) {
				return
			}
			slot += kind.Slots()
		}
	}
}

// Adapter is code that moves arguments of certain kinds from registers to their slots, for a callee that is not
// optimized. It is an offset in the code's memory, or 0 if the general registers hold just the first slots.
type Adapter uint32

// Above returns what an optimized call has in CX: the adapter, above the slot of the first argument.
func (a Adapter) Above(first frames.Slot) uint64 { return uint64(a)<<32 | uint64(first) }

// Adapters makes each adapter when it is first needed.
type Adapters struct {
	memory  *x.Memory
	asm     *x.Assembler
	byKinds map[string]Adapter
}

// NewAdapters returns the adapters of a memory.
func NewAdapters(memory *x.Memory) *Adapters {
	return &Adapters{memory: memory, asm: x.NewAssembler(), byKinds: map[string]Adapter{}}
}

func needsAdapter(kinds string) bool {
	for argument := range Arguments(kinds) {
		usual := x.None
		if argument.Slot < len(generalArguments) {
			usual = generalArguments[argument.Slot]
		}
		if argument.Register != usual {
			return true
		}
	}
	return false
}

// For returns the adapter for arguments of some kinds.
func (as *Adapters) For(kinds string) (Adapter, error) {
	if known := as.byKinds[kinds]; known != 0 || !needsAdapter(kinds) {
		return known, nil
	}
	as.asm.Reset()
	as.asm.Do(x.MOVL, x.CX, x.CX)
	emitSpill(as.asm, kinds)
	address, _, err := as.asm.Install(as.memory)
	if err != nil {
		return 0, err
	}
	as.byKinds[kinds] = Adapter(address - as.memory.Start())
	return as.byKinds[kinds], nil
}

func emitSpill(a *x.Assembler, kinds string) {
	for argument := range Arguments(kinds) {
		slot := x.Mem(Frame, frames.Operand(argument.Slot)).Plus(x.CX, 1)
		if bytecode.Kind(kinds[argument.Index]) == bytecode.Float && argument.Register != x.None {
			a.Do(x.MOVL, argument.Register, x.DX) // what lies above it is not clear
			a.Do(x.MOVQ, x.DX, slot)
		} else if argument.Register != x.None {
			a.Do(x.MOVQ, argument.Register, slot)
		}
	}
	a.Do(x.JMP, x.None, x.Mem(x.AX, classes.MethodMachineEntry))
}

func emitSpillArguments(a *x.Assembler, memory *x.Memory) {
	adapted := a.NewLabel()
	a.Do(x.MOVQ, x.CX, x.DX)
	a.Do(x.SHRQ, x.Imm(32), x.DX)
	a.Jump(x.JNE, adapted)
	emitSpill(a, "IIIIII")
	a.Bind(adapted)
	a.Load(uint64(memory.Start()), x.BP)
	a.Do(x.ADDQ, x.BP, x.DX)
	a.Do(x.JMP, x.None, x.DX)
}
