// Package x64 is the optimizing compiler's Machine for amd64: its instruction selection and its encoding.
//
// Each value is selected by one function. That states the instruction's operands (operands.go), and leaves a
// closure which emits it once they have their locations. A block is selected from its end, so that an instruction
// can take in the loads and the arithmetic that only it uses. encode.go lays out the blocks and runs the closures.
// Uncommon traps and slow paths lie out of line, behind the body.
//
// AX, X0 and X1 are scratch within an instruction. A general register that holds a value of one slot has its upper
// half clear, so that it can be an index.
package x64

import (
	"slices"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/masm"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// Machine selects and encodes one Func at a time.
type Machine struct {
	registers lir.Registers
	selector  selector
	encoder   encoder
}

// New returns a machine whose code goes to a memory. Stress, unless 0, is lowered before each guard, which fails
// once it is no longer positive.
func New(asm *masm.Assembler, memory *x.Memory, stress profile.Counter) *Machine {
	m := &Machine{registers: describeRegisters(), encoder: encoder{Assembler: asm, memory: memory}}
	m.selector = selector{
		asm: &m.encoder, stress: stress, routines: routines.NewLibrary(memory), adapters: abi.NewAdapters(memory),
	}
	return m
}

func describeRegisters() lir.Registers {
	r := lir.Registers{
		Scratch:   lir.Location(x.X0),
		SavedAt:   func(l lir.Location) frames.Slot { return abi.SavedAt(x.Operand(l)) },
		SavedSize: abi.SavedAt(x.X15) + frames.SlotSize,
		Name:      func(l lir.Location) string { return x.Operand(l).RegisterName() },
	}
	for _, register := range abi.SavedRegisters {
		if register.IsFloat() {
			r.Floating = append(r.Floating, lir.Location(register))
		} else {
			r.General = append(r.General, lir.Location(register))
		}
	}
	return r
}

// Registers implements emit.Machine.
func (m *Machine) Registers() *lir.Registers { return &m.registers }

// Encode implements emit.Machine.
func (m *Machine) Encode(code *lir.Func, unit *abi.Optimized) error {
	return m.encoder.encode(code, unit)
}

// Select implements emit.Machine.
func (m *Machine) Select(code *lir.Func) {
	s := &m.selector
	s.code = code
	s.graph = code.Graph
	s.asm.start(code)
	s.survey()
	for _, b := range code.Blocks {
		s.block(b)
	}
}

// selector makes the instructions. Its methods are the primitives; each family of values has functions of its own.
type selector struct {
	asm      *encoder
	stress   profile.Counter
	routines *routines.Library
	adapters *abi.Adapters

	code  *lir.Func
	graph *ssa.Func
	notes []note // by ID
	// in is the instruction being made, and made are those of the current value.
	in   *lir.Instruction
	made []*lir.Instruction
}

// note is what selection knows of a value.
type note struct {
	// epoch counts what comes before it in its block, and may change memory.
	epoch int32
	// folded marks a value that its only user computes.
	folded bool
	// initializes marks a store into a young object that was made since the last safepoint. It needs no card mark.
	initializes bool
}

func (s *selector) survey() {
	s.notes = append(s.notes[:0], make([]note, s.graph.Size())...)
	newest := make([]*ssa.Value, len(s.graph.Blocks)) // at each block's end
	for _, b := range s.graph.Blocks {
		var young *ssa.Value
		if len(b.Preds) > 0 && !b.IsHeader() {
			young = newest[b.Preds[0].Index]
		}
		if slices.ContainsFunc(b.Preds, func(pred *ssa.Block) bool { return newest[pred.Index] != young }) {
			young = nil
		}
		epoch := int32(0)
		b.Each(func(v *ssa.Value) {
			s.notes[v.ID] = note{epoch: epoch, initializes: v.Op == ssa.Store && v.Args[0] == young}
			if v.Op == ssa.Guard {
				return
			}
			if v.HasEffect() {
				epoch++
			}
			if v.Op == ssa.New && startsYoung(v) {
				young = v
			} else if v.State != nil {
				young = nil
			}
		})
		newest[b.Index] = young
	}
}

func (s *selector) block(b *lir.Block) {
	list := make([]*lir.Instruction, 0, len(b.Values)+1)
	add := func(v *ssa.Value) {
		s.made = s.made[:0]
		s.value(v)
		slices.Reverse(s.made)
		list = append(list, s.made...)
	}
	add(b.End)
	for _, v := range slices.Backward(b.Values) {
		if !s.notes[v.ID].folded && arrivesIn(s.graph, v) == x.None {
			add(v)
		}
	}
	for _, v := range slices.Backward(b.Values) { // before anything can take their registers
		if arrivesIn(s.graph, v) != x.None {
			add(v)
		}
	}
	slices.Reverse(list)
	b.Instructions = list
}

func (s *selector) value(v *ssa.Value) {
	switch op := v.Op; {
	case op == ssa.Nop:
	case op == ssa.Param:
		parameter(s, v)
	case op <= ssa.Select && (v.Kind.Floating() || v.Args[0].Kind.Floating()):
		floating(s, v)
	case op <= ssa.Select:
		integer(s, v)
	case op <= ssa.Lookup:
		typeQuery(s, v)
	case op <= ssa.ExceptionObject:
		access(s, v)
	case op < ssa.Goto:
		stateful(s, v)
	default:
		blockEnd(s, v)
	}
}
