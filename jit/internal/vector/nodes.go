package vector

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// add appends a node, with whole lanes.
func (b *builder) add(n ssa.Node) *ssa.Node {
	n.Size = 4 * int64(n.Kind.Slots())
	n.Range = ssa.MemTypeOf(byte(n.Kind)).Range()
	b.kernel.Nodes = append(b.kernel.Nodes, &n)
	return &n
}

// shared is add for a node that an equal one can stand for.
func (b *builder) shared(n ssa.Node) *ssa.Node {
	for _, old := range b.kernel.Nodes {
		if old.Op == n.Op && old.Kind == n.Kind && old.Cond == n.Cond && old.MemType == n.MemType && old.K == n.K &&
			old.Argument == n.Argument && slices.Equal(old.Args, n.Args) {
			return old
		}
	}
	return b.add(n)
}

func (b *builder) operation(op ssa.Op, kind ssa.Kind, args ...*ssa.Node) *ssa.Node {
	return b.shared(ssa.Node{Op: op, Kind: kind, Args: args})
}

func (b *builder) constant(kind ssa.Kind, k int64) *ssa.Node { return b.node(b.F.Const(kind, k)) }

func (b *builder) converted(kind ssa.Kind, n *ssa.Node) *ssa.Node {
	if n.Kind == kind {
		return n
	}
	return b.operation(ssa.Convert, kind, n)
}

// node returns the lanes of a value. They are made when they are first needed, which keeps few alive at once.
func (b *builder) node(v *ssa.Value) *ssa.Node {
	if n := b.nodes[v]; n != nil {
		return n
	}
	if v.Kind == ssa.Ref || b.refused {
		return b.refuse()
	}
	n := b.translated(v)
	b.nodes[v] = n
	if !v.Kind.Floating() {
		// Lending the value its range lets that of the next one see through any number of operations.
		r := v.Range()
		n.Range = ssa.Range{Low: max(r.Low, n.Range.Low), High: min(r.High, n.Range.High)}
		if v.KnownRange == nil && !b.Invariant(v) {
			v.KnownRange = new(n.Range)
			b.bounded = append(b.bounded, v)
		}
	}
	return n
}

func (b *builder) translated(v *ssa.Value) *ssa.Node {
	switch op := v.Op; {
	case op == ssa.Const:
		return b.shared(ssa.Node{Op: ssa.Const, Kind: v.Kind, K: v.K})
	case b.Invariant(v):
		return b.shared(ssa.Node{Op: ssa.Param, Kind: v.Kind, Argument: b.argument(v)})
	case op == ssa.Phi && v.Block == b.Loop.Header:
		return b.induction(v)
	case op == ssa.Phi, op == ssa.Select:
		return b.chosen(b.choiceOf(v))
	case op == ssa.Test:
		return b.selection(v, b.constant(ssa.Int, 1), b.constant(ssa.Int, 0))
	case op == ssa.Load:
		return b.load(v)
	case op == ssa.Narrow, op == ssa.Convert:
		return b.conversion(v)
	case op == ssa.Shl, op == ssa.Shr, op == ssa.Ushr:
		return b.shift(op, v.Args[0], v.Args[1])
	case op == ssa.Rotl:
		return b.rotation(v)
	case op == ssa.Rem && !v.Kind.Floating():
		x, divisor := b.node(v.Args[0]), b.node(v.Args[1])
		multiple := b.operation(ssa.Mul, v.Kind, b.operation(ssa.Div, v.Kind, x, divisor), divisor)
		return b.operation(ssa.Sub, v.Kind, x, multiple)
	case op == ssa.BitCount:
		return b.converted(ssa.Int, b.operation(op, v.Args[0].Kind, b.node(v.Args[0])))
	case ssa.Add <= op && op < ssa.Select && op != ssa.Compare3:
		n := ssa.Node{Op: op, Kind: v.Kind, K: v.K}
		for _, arg := range v.Args {
			n.Args = append(n.Args, b.node(arg))
		}
		return b.shared(n)
	}
	return b.refuse()
}

func (b *builder) induction(phi *ssa.Value) *ssa.Node {
	step, steps := b.Step(phi)
	if !steps {
		return b.refuse()
	}
	n := b.converted(phi.Kind, b.operation(ssa.Phi, ssa.Int))
	if !step.Equals(1) {
		n = b.operation(ssa.Mul, phi.Kind, n, b.node(step))
	}
	if start := phi.Args[0]; !start.Equals(0) {
		n = b.operation(ssa.Add, phi.Kind, n, b.node(start))
	}
	return n
}

// conversion lets a load do what it can, and takes a float's square root as a float, which rounds the same.
func (b *builder) conversion(v *ssa.Value) *ssa.Node {
	arg := v.Args[0]
	if v.Kind == ssa.Float && arg.Op == ssa.Sqrt && arg.Args[0].Op == ssa.Convert &&
		arg.Args[0].Args[0].Kind == ssa.Float {
		return b.operation(ssa.Sqrt, ssa.Float, b.node(arg.Args[0].Args[0]))
	}
	n := b.node(arg)
	alone := n.Op == ssa.Load && arg.Op == ssa.Load && arg.Uses == 1
	switch {
	case alone && v.Op == ssa.Narrow && v.MemType.Size() == n.MemType.Size():
		n.MemType = v.MemType
		n.Range = v.MemType.Range()
	case alone && v.Kind == ssa.Long && arg.Kind == ssa.Int:
		n.Kind = ssa.Long
		n.Size = 8
	default:
		return b.shared(ssa.Node{Op: v.Op, Kind: v.Kind, MemType: v.MemType, Args: []*ssa.Node{n}})
	}
	return n
}

// shift makes a node whose count is of its own kind, and is less than its width.
func (b *builder) shift(op ssa.Op, v, count *ssa.Value) *ssa.Node {
	mask := int64(32*v.Kind.Slots() - 1)
	n := b.node(v)
	switch {
	case count.IsConst():
		return b.operation(op, v.Kind, n, b.constant(v.Kind, count.K&mask))
	case b.Invariant(count):
		masked := b.setup.Converted(v.Kind, b.setup.Compute(ssa.And, count, b.F.Int(mask)))
		return b.operation(op, v.Kind, n, b.node(masked))
	}
	masked := b.operation(ssa.And, ssa.Int, b.node(count), b.constant(ssa.Int, mask))
	return b.operation(op, v.Kind, n, b.converted(v.Kind, masked))
}

func (b *builder) rotation(v *ssa.Value) *ssa.Node {
	count := v.Args[1]
	if !b.Invariant(count) {
		return b.refuse()
	}
	left := b.shift(ssa.Shl, v.Args[0], count)
	return b.operation(ssa.Or, v.Kind, left, b.shift(ssa.Ushr, v.Args[0], b.setup.Compute(ssa.Neg, count)))
}
