// Package lir is the machine-level form: a graph's blocks, with a processor's instructions in place of its values.
//
// The form is still SSA, and keeps the graph's names and Phis. An [Instruction] states what register allocation must
// know: its operands, where each may be, and which registers it changes. What it does is known only to the machine
// that has selected it, which leaves a function that encodes it. Allocation gives each [Operand] a [Location], and
// adds the moves before instructions and on edges.
package lir

import "github.com/tosvm/tosvm/jit/internal/ssa"

// Func is a graph with its instructions.
type Func struct {
	Graph     *ssa.Func
	Registers *Registers
	// Blocks are in the order of allocation, in which each but the first has a predecessor before it.
	Blocks []*Block

	byIndex      []Block
	instructions slab[Instruction]
	operands     slab[Operand]
}

// Block is a block of the graph. Its last instruction stands for its end.
type Block struct {
	*ssa.Block
	Instructions []*Instruction
	// Cold marks a block that seldom runs, and so goes behind the others.
	Cold bool
	// Entry is where the live values are at the start, and Edges has the moves on the way to each successor.
	Entry []Placed
	Edges [][]Move
}

// Instruction is a few machine instructions, between which no value moves.
type Instruction struct {
	// Source is the value that it computes or carries out.
	Source *ssa.Value
	// Inputs are all of the policies Fixed and Outgoing, or else none of them is.
	Inputs, Temporaries []*Operand
	// Folded are the values that it computes on the way, and that have no instruction of their own.
	Folded  []*ssa.Value
	Result  *Operand
	Overlap Overlap
	// Clobbers are the registers that it changes, with those of Fixed operands. Only such operands go with any.
	Clobbers RegisterSet
	// Safepoint is set if the runtime can find the frame here.
	Safepoint *Safepoint
	// Encode emits the code, once registers are allocated. It may run more than once.
	Encode func()

	// Moves come before it, one after the other.
	Moves []Move

	inlineInputs [3]*Operand
}

// Overlap says which register an instruction's result may share with its inputs.
type Overlap uint8

// The overlaps.
const (
	// Apart shares none, as the result is written while inputs are still to be read.
	Apart Overlap = iota
	// Shared may take that of any input.
	Shared
	// Tied starts as a copy of the first input, which may be Anywhere.
	Tied
	// TiedToEither is Tied for two inputs that may be exchanged.
	TiedToEither
)

// Policy says where an operand may be.
type Policy uint8

// The policies.
const (
	InRegister Policy = iota
	Anywhere          // a register or a slot
	Fixed             // the register that At names
	Outgoing          // a slot above those in use; until allocation, At counts from there
)

// Operand is a use or a definition of a value. A temporary has none.
type Operand struct {
	Value  *ssa.Value
	Kind   ssa.Kind
	Policy Policy
	At     Location
}

// Placed is a value in a location.
type Placed struct {
	Value *ssa.Value
	At    Location
}

// Move copies a value. From is Nowhere for a constant.
type Move struct {
	To, From Location
	Value    *ssa.Value
}

// Safepoint is what the runtime can see of a frame at an instruction.
type Safepoint struct {
	// Inputs are what the runtime reads to do the instruction's work.
	Inputs []*ssa.Value
	// Held has, once each, the Inputs and the values of the frame state that need a location.
	Held []Placed
	// Roots are the locations of the live references, and of their uncompressed forms.
	Roots []Placed
	// Slots counts those in use.
	Slots int
	// Number is its place among the code's safepoints.
	Number int
}

// Deoptimizes reports whether a value leaves optimized code for good when it calls the runtime.
func Deoptimizes(v *ssa.Value) bool { return v.Op == ssa.Guard || v.Op == ssa.Deopt }

// IsRoot reports whether a value changes when the collector moves an object.
func IsRoot(v *ssa.Value) bool { return v.Kind == ssa.Ref || v.Op == ssa.Uncompress }

// Of returns a graph's block in this form.
func (f *Func) Of(b *ssa.Block) *Block { return &f.byIndex[b.Index] }

// NewInstruction returns an instruction that is in no block yet.
func (f *Func) NewInstruction(source *ssa.Value) *Instruction {
	in := f.instructions.take()
	in.Source = source
	in.Inputs = in.inlineInputs[:0]
	return in
}

// NewOperand returns a copy of an operand, which lasts as long as the Func.
func (f *Func) NewOperand(o Operand) *Operand {
	made := f.operands.take()
	*made = o
	return made
}

// slab is memory that one Func after another uses.
type slab[T any] struct {
	chunks []*[chunkSize]T
	used   int
}

const chunkSize, keptChunks = 256, 16

func (s *slab[T]) take() *T {
	if s.used == len(s.chunks)*chunkSize {
		s.chunks = append(s.chunks, new([chunkSize]T))
	}
	item := &s.chunks[s.used/chunkSize][s.used%chunkSize]
	s.used++
	*item = *new(T)
	return item
}

func (s *slab[T]) reset() {
	kept := min(len(s.chunks), keptChunks) // what one huge method needed is let go
	clear(s.chunks[kept:])
	s.chunks = s.chunks[:kept]
	s.used = 0
}
