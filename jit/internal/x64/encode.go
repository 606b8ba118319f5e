package x64

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/masm"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// encoder emits allocated code.
type encoder struct {
	*masm.Assembler
	memory *x.Memory

	code   *lir.Func
	unit   *abi.Optimized
	labels []x.Label // by Index
	// block is the one being emitted, and next the one that follows in memory.
	block, next *lir.Block
	// floats are where the constants with some bits lie.
	floats map[int64]x.Operand
	// relocations have to wait for the code's address.
	relocations []func()
}

func (e *encoder) start(code *lir.Func) {
	e.code = code
	e.floats = map[int64]x.Operand{}
	e.relocations = nil
}

func (e *encoder) encode(code *lir.Func, unit *abi.Optimized) (err error) {
	e.Reset()
	e.unit = unit
	e.labels = e.labels[:0]
	for range code.Blocks {
		e.labels = append(e.labels, e.NewLabel())
	}
	e.prologue()
	layout := code.Layout()
	for i, b := range layout {
		e.next = nil
		if i+1 < len(layout) {
			e.next = layout[i+1]
		}
		e.Bind(e.labels[b.Index])
		e.encodeBlock(b)
	}
	rare := e.Here()
	e.FlushOutOfLine()
	e.Pad(x.JumpSize) // room to patch the last call's return
	e.alignHottestLoop()
	unit.Address, unit.Code, err = e.Install(e.memory)
	if err != nil {
		return err
	}
	unit.HotSize = rare.Offset()
	for _, finish := range e.relocations {
		finish()
	}
	return nil
}

// whenPlaced defers what needs the offsets of labels.
func (e *encoder) whenPlaced(finish func()) { e.relocations = append(e.relocations, finish) }

func (e *encoder) addressOf(l x.Label) uintptr { return e.unit.Address + l.Offset() }

// alignHottestLoop has the code placed so that its hottest inner loop starts a cache line.
func (e *encoder) alignHottestLoop() {
	hottest := 8.0
	for _, l := range e.code.Graph.Loops {
		if l.HasInner || l.Header.Frequency <= hottest {
			continue
		}
		hottest = l.Header.Frequency
		top := l.Header
		if i := slices.IndexFunc(top.Succs, l.Has); worthRotating(e.code.Of(top)) {
			top = top.Succs[i]
		}
		e.AlignAt(e.labels[top.Index])
	}
}

func (e *encoder) encodeBlock(b *lir.Block) {
	e.block = b
	for _, in := range b.Instructions {
		e.moves(in.Moves)
		in.Encode()
	}
}

// edge returns the label for a conditional jump to a successor of the current block.
func (e *encoder) edge(succ int) x.Label {
	to := e.labels[e.block.Succs[succ].Index]
	moves := e.block.Edges[succ]
	if len(moves) == 0 {
		return to
	}
	from := e.NewLabel()
	e.OutOfLine(func() {
		e.Bind(from)
		e.moves(moves)
		e.Jump(x.JMP, to)
	})
	return from
}

// worthRotating reports whether a loop's header is short enough to repeat at the back edge, which saves a jump.
func worthRotating(header *lir.Block) bool {
	const shortHeader = 5
	return header.IsHeader() && header.End.Op == ssa.If && isRepeatable(header, shortHeader)
}

// isRepeatable reports whether a block is short, and has no call, whose safepoint knows of one place alone.
func isRepeatable(b *lir.Block, instructions int) bool {
	calls := func(in *lir.Instruction) bool { return in.Source.Op.Calls() }
	return len(b.Instructions) <= instructions && !slices.ContainsFunc(b.Instructions, calls)
}

// worthDuplicating reports whether a common jump to a short block that returns or ends an iteration should be
// a copy of that.
func worthDuplicating(from, to *lir.Block) bool {
	const shortTail, commonShare = 4, 0.08
	ends := to.End.Op == ssa.Return || to.End.Op == ssa.Goto && to.Succs[0].IsHeader() && to.Succs[0].Loop.Has(to.Block)
	return ends && !to.IsHeader() && from.Frequency >= commonShare*to.Frequency && isRepeatable(to, shortTail)
}

// goTo ends the current block with the way to a successor.
func (e *encoder) goTo(succ int) {
	from := e.block
	to := e.code.Of(from.Succs[succ])
	e.moves(from.Edges[succ])
	switch {
	case from.End.Op == ssa.Goto && !from.Cold && worthRotating(to) && to.Loop.Has(from.Block):
		e.encodeBlock(to)
	case to != e.next && from.End.Op == ssa.Goto && !from.Cold && worthDuplicating(from, to):
		e.encodeBlock(to)
	case to != e.next:
		e.Jump(x.JMP, e.labels[to.Index])
	}
}

func (e *encoder) moves(moves []lir.Move) {
	for _, m := range moves {
		e.move(m.Value, operandAt(m.From), operandAt(m.To))
	}
}

// move copies a value, which may go by way of AX and change the flags. From is None for a constant.
func (e *encoder) move(v *ssa.Value, from, to x.Operand) {
	switch {
	case from != x.None && to.IsRegister():
		e.Move(v.Kind, from, to)
	case from.IsRegister():
		e.Do(x.MOVQ, from, to)
	case from == x.None && fitsImmediate(v) && !to.IsRegister():
		e.Do(x.MOVQ, x.Imm(v.K), to)
	case !to.IsRegister() || to.IsFloat() && !v.Kind.Floating():
		e.move(v, from, x.AX)
		e.Do(x.MOVQ, x.AX, to)
	case v.K == 0 && to.IsFloat():
		e.Do(x.XORPS, to, to)
	case v.K == 0:
		e.Do(x.XORL, to, to)
	case v.Kind == ssa.Ref || to.IsFloat():
		e.Move(v.Kind, e.constant(v), to)
	case v.Kind.Slots() == 1:
		e.Do(x.MOVL, x.Imm(v.K), to)
	default:
		e.Load(uint64(v.K), to)
	}
}

// constant returns the memory that holds a float, a double or a reference that is not null.
func (e *encoder) constant(v *ssa.Value) x.Operand {
	if v.Kind == ssa.Ref {
		return x.Mem(abi.Heap, uint32(v.K))
	}
	if e.floats[v.K] == x.None {
		class := e.code.Graph.Method.Class
		offset, err := class.NewMetadata(8)
		if err != nil {
			panic(ssa.Bailout("there is no memory for its constants"))
		}
		*class.Heap().Field64(0, offset) = uint64(v.K)
		e.floats[v.K] = x.Mem(abi.Heap, offset)
	}
	return e.floats[v.K]
}
