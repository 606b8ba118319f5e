// Package emit turns an optimized graph into amd64 code.
//
// It is one linear scan over the blocks, the likely ones first, with four parts:
//
//   - liveness (prepare.go, liveness.go) orders the blocks, and finds where each value is live and next used.
//   - The [Emitter] selects the instructions for each value.
//   - The allocator (allocator.go, moves.go, joins.go) gives each value a register as it is made. When there are too
//     few, it spills the one whose next use is furthest. Where control joins, the likeliest edge's locations are
//     kept, and the other edges move to match.
//   - The recorder (safepoints.go) notes at each safepoint the oop map, and where the frame state's values are.
//
// Uncommon traps and slow paths lie out of line, behind the body.
package emit

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/masm"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// Emitter emits one Func at a time, and reuses its memory. It selects the instructions.
type Emitter struct {
	asm      *masm.Assembler
	memory   *x.Memory
	routines *routines.Library
	// stress, unless 0, is lowered before each guard, which fails once it is no longer positive.
	stress profile.Counter

	live       *liveness
	regs       *allocator
	safepoints *recorder

	f         *ssa.Func
	unit      *abi.Optimized
	next      *ssa.Block // the one that follows in memory
	newObject *ssa.Value // the young object that was made since the last safepoint, whose stores need no card mark
	// relocations have to wait for the code's address.
	relocations []func(address uintptr)
}

// New returns an emitter whose code goes to a memory.
func New(asm *masm.Assembler, memory *x.Memory, stress profile.Counter) *Emitter {
	live := new(liveness)
	regs := &allocator{asm: asm, live: live}
	safepoints := &recorder{asm: asm, regs: regs}
	return &Emitter{
		asm: asm, memory: memory, routines: routines.NewLibrary(memory), stress: stress,
		live: live, regs: regs, safepoints: safepoints,
	}
}

// Emit places a Func's code in memory. Version tells its frames from those of the method's other optimizations.
func (e *Emitter) Emit(f *ssa.Func, version int) (*abi.Optimized, error) {
	e.asm.Reset()
	e.f = f
	e.unit = new(abi.Optimized)
	e.relocations = e.relocations[:0]
	e.regs.locations = locations{}
	e.safepoints.start(e.unit, version)
	prepare(f)
	e.live.analyze(f)
	for i := range e.live.blocks {
		e.live.blocks[i].label = e.asm.NewLabel()
	}
	e.prologue()
	for i, b := range e.live.order {
		e.next = nil
		if i+1 < len(e.live.order) {
			e.next = e.live.order[i+1]
		}
		if i > 0 {
			e.join(b)
		}
		e.emitBlock(b)
	}
	rare := e.asm.Here()
	e.asm.FlushOutOfLine()
	e.asm.Pad(x.JumpSize) // room to patch the last call's return
	var err error
	e.unit.Address, e.unit.Code, err = e.asm.Install(e.memory)
	if err != nil {
		return nil, err
	}
	e.unit.HotSize = rare.Offset()
	for _, finish := range e.relocations {
		finish(e.unit.Address)
	}
	return e.unit, nil
}

// inRegister reports whether a Param arrives in one.
func (e *Emitter) inRegister(v *ssa.Value) bool {
	return v.Op == ssa.Param && !e.f.OSR && v.K < int64(len(abi.ArgumentRegisters))
}

func (e *Emitter) prologue() {
	if e.f.OSR {
		e.relocations = append(e.relocations, func(address uintptr) { e.unit.Body = address })
		return
	}
	var params []*ssa.Value
	for _, v := range e.live.order[0].Values {
		if e.inRegister(v) {
			params = append(params, v)
		}
	}
	load := func(slot func(local int) x.Operand) {
		for _, v := range params {
			e.asm.Do(masm.Sized(v.Kind, x.MOVL, x.MOVQ), slot(int(v.K)), abi.ArgumentRegisters[v.K])
		}
	}
	load(func(local int) x.Operand { return x.Mem(abi.Frame, frames.Operand(local)).Plus(x.CX, 1) })
	registers := e.asm.Here()
	body := e.asm.NewLabel()
	e.asm.Do(x.ADDL, x.Imm(e.f.Method.Span), x.CX)
	abi.PushFrame(e.asm.Assembler)
	e.asm.SlowPath(body, func() {
		load(func(local int) x.Operand { return x.Mem(abi.Frame, e.f.Method.Local(local)) })
	})
	e.relocations = append(e.relocations, func(address uintptr) {
		e.unit.RegisterEntry, e.unit.Body = address+registers.Offset(), address+body.Offset()
	})
	for i, v := range params {
		r := abi.ArgumentRegisters[v.K]
		if v.Kind.Floating() {
			r = x.X2 + x.Operand(i)
			e.asm.Do(x.MOVQ, abi.ArgumentRegisters[v.K], r)
		}
		e.regs.bind(v, r)
	}
}

func (e *Emitter) emitBlock(b *ssa.Block) {
	e.regs.block = b
	e.newObject = nil
	e.regs.findLastUses(b)
	e.regs.position = e.live.blocks[b.Index].start
	for _, v := range b.Values {
		e.regs.position += step
		e.value(v)
		e.regs.release()
	}
	e.regs.position += step
	e.end(b)
}

func (e *Emitter) value(v *ssa.Value) {
	switch op := v.Op; {
	case op == ssa.Param:
		if !e.inRegister(v) {
			e.asm.Move(v.Kind, x.Mem(abi.Frame, e.f.Method.Local(int(v.K))), e.regs.define(v))
		}
	case op <= ssa.Select && (v.Kind.Floating() || v.Args[0].Kind.Floating()):
		e.floating(v)
	case op <= ssa.Select:
		e.integer(v)
	case op <= ssa.Lookup:
		e.typeQuery(v)
	case op <= ssa.ExceptionObject:
		e.access(v)
	default:
		e.stateful(v)
	}
}
