package avx

import (
	"slices"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// extensions load elements into wider lanes.
var extensions = [...]bySize{
	ssa.Int8:   {1: x.VPMOVSXBW, x.VPMOVSXBD, x.VPMOVSXBQ},
	ssa.Uint8:  {1: x.VPMOVZXBW, x.VPMOVZXBD, x.VPMOVZXBQ},
	ssa.Int16:  {2: x.VPMOVSXWD, x.VPMOVSXWQ},
	ssa.Uint16: {2: x.VPMOVZXWD, x.VPMOVZXWQ},
	ssa.Int32:  {3: x.VPMOVSXDQ},
}

func elementOf(access *ssa.Node) operand {
	return operand{class: element, number: access.Argument, offset: access.K, size: access.MemType.Size()}
}

// move returns the instruction that moves just the lanes, if they are of some bytes.
func (l *lowering) move(size int64) x.Op {
	switch int64(l.lanes) * size {
	case 4:
		return x.VMOVD
	case 8:
		return x.VMOVQ
	}
	return x.VMOVDQU
}

func (l *lowering) load(n *ssa.Node) operand {
	if n.MemType.Size() < n.Size {
		return l.do(extensions[n.MemType].of(n.Size), elementOf(n))
	}
	return l.do(l.move(n.Size), elementOf(n))
}

// canWait reports whether the load at some place in the kernel has one use, which no store precedes.
func (l *lowering) canWait(i int) bool {
	load := l.kernel.Nodes[i]
	uses := 0
	stored := false
	for _, n := range l.kernel.Nodes[i+1:] {
		for _, arg := range n.Args {
			if arg == load && stored {
				return false
			} else if arg == load {
				uses++
			}
		}
		stored = stored || n.Op == ssa.Store
	}
	if slices.ContainsFunc(l.kernel.Reductions, func(r ssa.Reduction) bool { return r.Of == load }) {
		return uses == 0 && !stored
	}
	return uses == 1
}

// waits reports whether a node is a load that an instruction can do by the way.
func (l *lowering) waits(n *ssa.Node) bool {
	_, loaded := l.values[n]
	return n.Op == ssa.Load && !loaded && n.MemType.Size() == n.Size && l.move(n.Size) == x.VMOVDQU
}

// source is value for an operand that may lie in memory.
func (l *lowering) source(n *ssa.Node) operand {
	if l.waits(n) {
		return elementOf(n)
	}
	return l.value(n)
}

func (l *lowering) store(n *ssa.Node) {
	size := n.MemType.Size()
	content := l.value(n.Args[0])
	masks := slices.Clone(l.onlyIn)
	if len(n.Args) > 1 {
		masks = append(masks, l.value(n.Args[1]))
	}
	if len(masks) > 0 {
		mask := masks[0]
		if len(masks) > 1 {
			mask = l.do(x.VPAND, masks[1], mask)
		}
		// A masked store is slow on some processors, and often has no lane.
		l.emit(x.VPTEST, mask, mask)
		l.emit(skipIfZero)
		l.emit(bySize{2: x.VPMASKMOVD, x.VPMASKMOVQ}.of(size), content, mask, elementOf(n))
		return
	}
	if size < n.Size {
		content = l.pack(content, size).lower()
	}
	l.emit(l.move(size), content, elementOf(n))
}

// pack gathers some low bytes of each lane, at the start of a register.
func (l *lowering) pack(v operand, size int64) operand {
	const half = vectorBytes / 2
	order := vectorOf(1, func(i int64) int64 { return (i%half/size*l.size + i%half%size) % half })
	packed := l.do(x.VPSHUFB, l.constant(order), v)
	if !l.whole() {
		return packed
	}
	upper := l.halving(x.VEXTRACTI128, imm(1), packed)
	return l.halving(bySize{2: x.VPUNPCKLDQ, x.VPUNPCKLQDQ}.of(half/l.size*size), upper.lower(), packed.lower())
}
