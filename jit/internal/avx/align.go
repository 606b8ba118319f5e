package avx

import (
	"math/bits"
	"slices"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// alignedSteps is the length of a loop, in steps, from which it pays to align its stores.
const alignedSteps = 64

// alignment is a first step that does only the lanes up to a boundary of 32 bytes, so that no later store crosses
// a cache line. Its first instruction loads the mask of those lanes.
type alignment struct {
	step  code
	store *ssa.Node
}

// lowerAlignment makes that step, if all that the kernel does is to store whole vectors that can be masked.
func (p *Program) lowerAlignment() {
	k := p.kernel
	unfit := func(n *ssa.Node) bool {
		size := n.MemType.Size()
		return n.Op == ssa.Guard || n.Op == ssa.Store && (size < 4 || size*int64(k.Lanes) != vectorBytes)
	}
	first := slices.IndexFunc(k.Nodes, func(n *ssa.Node) bool { return n.Op == ssa.Store })
	if first < 0 || p.carried > 0 || k.Descends || slices.ContainsFunc(k.Nodes, unfit) {
		return
	}
	p.constants = []vector{splat(1, -1), {}} // the mask is a window on these
	l := p.newLowering(k.Lanes, true)
	l.size = k.Nodes[first].Size
	l.onlyIn = []operand{l.do(x.VMOVDQU, operand{class: constant})}
	step, _ := l.step()
	p.alignment = alignment{step, k.Nodes[first]}
}

// align leaves in AX the iterations that it has done.
func (e emitter) align(table []uintptr) {
	e.asm.Do(x.XORL, x.AX, x.AX)
	step := e.alignment.step
	if len(step) == 0 {
		return
	}
	store := e.alignment.store
	first := x.Mem(e.args[store.Argument], int(store.K))
	window := Result(0) // there is no reduction
	done := e.asm.NewLabel()
	e.asm.Do(x.CMPQ, e.args[0], x.Imm(alignedSteps*e.kernel.Lanes))
	e.asm.Jump(x.JLT, done)
	e.asm.Load(uint64(x.AddressOf(&table[0])), x.AX)
	e.asm.Do(x.MOVQ, x.AX, window)
	e.asm.Do(x.LEAL, first, x.AX)
	e.asm.Do(x.ANDL, x.Imm(vectorBytes-1), x.AX)
	e.asm.Jump(x.JEQ, done)
	e.asm.Do(x.ADDQ, window, x.AX)
	e.instruction(step[0], 0)
	e.asm.Do(x.XORL, x.AX, x.AX)
	e.code(step[1:], 0, done)
	e.asm.Do(x.LEAL, first, x.AX)
	e.asm.Do(x.NEGL, x.None, x.AX)
	e.asm.Do(x.ANDL, x.Imm(vectorBytes-1), x.AX)
	e.asm.Do(x.SHRL, x.Imm(bits.TrailingZeros64(uint64(store.Size))), x.AX)
	e.asm.Bind(done)
}
