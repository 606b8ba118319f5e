package vector

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// narrowed returns a kernel whose ints have lanes of some bytes, if it gives the same results.
func narrowed(k *ssa.Kernel, size int64) (*ssa.Kernel, bool) {
	if size == 4 {
		k.Lanes = vectorBytes / 4
		if slices.ContainsFunc(k.Nodes, func(n *ssa.Node) bool { return n.Size == 8 }) {
			k.Lanes = vectorBytes / 8
		}
		return k, true
	}
	if len(k.Reductions) > 0 {
		return nil, false
	}
	narrow := *k
	narrow.Lanes = vectorBytes / int(size)
	narrow.Nodes = nil
	for _, n := range k.Nodes {
		copied := *n
		copied.Size = size
		copied.Args = nil
		for _, arg := range n.Args {
			copied.Args = append(copied.Args, narrow.Nodes[slices.Index(k.Nodes, arg)])
		}
		narrow.Nodes = append(narrow.Nodes, &copied)
	}
	needs := demands{}
	for _, n := range slices.Backward(narrow.Nodes) {
		fits := n.Kind == ssa.Int && needs.pass(n)
		if !fits {
			return nil, false
		}
	}
	return &narrow, true
}

// demands has how many of a node's low bits matter, of those that its lanes hold.
type demands map[*ssa.Node]int64

// pass hands a node's demand on to its arguments, and reports whether narrow lanes can meet it.
func (d demands) pass(n *ssa.Node) (ok bool) {
	width := 8 * n.Size
	bits := d[n]
	ok = true
	switch n.Op {
	case ssa.Const, ssa.Param, ssa.Add, ssa.Sub, ssa.Mul, ssa.Neg, ssa.And, ssa.Or, ssa.Xor, ssa.Select:
	case ssa.Load, ssa.Store:
		bits = 8 * n.MemType.Size()
		ok = bits <= width
	case ssa.Guard:
		bits = width
	case ssa.Narrow:
		bits = min(bits, 8*n.MemType.Size())
	case ssa.Shl:
		ok = n.Args[1].Op == ssa.Const
	case ssa.Shr, ssa.Ushr:
		bits += n.Args[1].K
		signed, unsigned := fit(n.Size, n.Args[0])
		if bits <= width || unsigned {
			n.Op = ssa.Ushr
		}
		ok = n.Args[1].Op == ssa.Const && (bits <= width || unsigned || signed && n.Op == ssa.Shr)
	case ssa.Min, ssa.Max, ssa.Test:
		bits = width
		signed, unsigned := fit(n.Size, n.Args...)
		n.Unsigned = !signed
		if !signed {
			n.Cond = n.Cond.WithoutSign()
		}
		ok = signed || unsigned
	default:
		ok = false
	}
	for _, arg := range n.Args {
		d[arg] = max(d[arg], min(bits, width))
	}
	return ok
}

// fit reports whether lanes of some bytes hold the whole of some nodes, with a sign and without.
func fit(size int64, nodes ...*ssa.Node) (signed, unsigned bool) {
	half := int64(1) << (8*size - 1)
	all := func(r ssa.Range) bool {
		return !slices.ContainsFunc(nodes, func(n *ssa.Node) bool { return !n.Range.Within(r) })
	}
	return all(ssa.Range{Low: -half, High: half - 1}), all(ssa.Range{Low: 0, High: 2*half - 1})
}
