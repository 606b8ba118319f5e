package vector

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/loops"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// reducer finds what an iteration does to a Phi of the header.
type reducer struct {
	*builder
	phi     *ssa.Value
	op      ssa.Op
	depends map[*ssa.Value]bool
	shares  map[*ssa.Value]share
}

// share is a value as the Phi, taken factor times, joined with a rest.
type share struct {
	factor int64
	rest   *ssa.Node
}

// reduce adds the reduction that a Phi is. The kernel cannot use the Phi in any other way, since it has no node.
func (b *builder) reduce(phi *ssa.Value) {
	r := reducer{builder: b, phi: phi, depends: map[*ssa.Value]bool{phi: true}, shares: map[*ssa.Value]share{}}
	used := false
	for _, block := range b.Loop.Blocks {
		block.Each(func(v *ssa.Value) {
			used = used || slices.Contains(v.Args, phi)
			if v.Op != ssa.Phi || block != b.Loop.Header {
				r.depends[v] = slices.ContainsFunc(v.Args, func(arg *ssa.Value) bool { return r.depends[arg] })
			}
		})
	}
	next := phi.Args[1]
	if !used { // only what follows the loop needs it
		b.leavesLast = true
		return
	}
	if truncates(phi) {
		next = next.Args[0]
	}
	r.op = r.operatorOf(b.choiceOf(next))
	associates := (r.op == ssa.Min || r.op == ssa.Max) && !truncates(phi) ||
		!phi.Kind.Floating() && slices.Contains([]ssa.Op{ssa.Add, ssa.Mul, ssa.And, ssa.Or, ssa.Xor}, r.op)
	if !associates || !r.depends[next] || phi.Kind == ssa.Ref {
		b.refuse()
		return
	}
	s := r.shareOf(next)
	if s.factor != 1 && r.op != ssa.Add {
		b.refuse()
	}
	if phi.Kind.Floating() { // which of two NaNs comes out depends on their order
		either := []*ssa.Node{s.rest, b.node(phi.Args[0])}
		anyNaN := b.shared(ssa.Node{Op: ssa.Test, Kind: integerLike(phi.Kind), Cond: ssa.Unordered, Args: either})
		b.leave(b.Loop.Header, anyNaN)
	}
	reduction := ssa.Reduction{Op: r.op, Start: b.argument(phi.Args[0]), Factor: s.factor, Of: s.rest}
	b.kernel.Reductions = append(b.kernel.Reductions, reduction)
	b.reduced = append(b.reduced, phi)
}

// truncates reports whether each iteration ends by cutting a Phi down to low bits, as its first value is.
// That can be done once instead, since no upper bit changes a lower one.
func truncates(phi *ssa.Value) bool {
	switch start, next := phi.Args[0].Range(), phi.Args[1]; next.Op {
	case ssa.Narrow:
		return start.Within(next.MemType.Range())
	case ssa.And:
		mask := next.Args[1]
		return mask.IsConst() && mask.K > 0 && mask.K&(mask.K+1) == 0 && start.Within(ssa.Range{High: mask.K})
	}
	return false
}

// operatorOf returns the last operation that is done to the Phi, or Nop.
func (r *reducer) operatorOf(c *choice) ssa.Op {
	if op, ok := c.extreme(); ok {
		return op
	}
	switch v := c.value; {
	case v == nil:
		return max(r.operatorOf(c.ifSo), r.operatorOf(c.ifNot))
	case v == r.phi || !r.depends[v]:
		return ssa.Nop
	case v.Op == ssa.Phi || v.Op == ssa.Select:
		return r.operatorOf(r.choiceOf(v))
	case v.Op == ssa.Sub || loops.Scales(v):
		return ssa.Add
	}
	return c.value.Op
}

func (r *reducer) identity() *ssa.Node { return r.constant(r.phi.Kind, r.op.Identity(r.phi.Kind)) }

func (r *reducer) shareOf(v *ssa.Value) share {
	s, known := r.shares[v]
	if !known {
		s = r.split(v)
		r.shares[v] = s
	}
	return s
}

func (r *reducer) split(v *ssa.Value) share {
	switch op := v.Op; {
	case !r.depends[v]:
		return share{0, r.node(v)}
	case v == r.phi:
		return share{1, r.identity()}
	case op == ssa.Phi, op == ssa.Select:
		return r.shareOfChoice(r.choiceOf(v))
	case op == r.op:
		return r.join(r.shareOf(v.Args[0]), r.shareOf(v.Args[1]))
	case r.op == ssa.Add && op == ssa.Sub:
		return r.join(r.shareOf(v.Args[0]), r.scaled(r.shareOf(v.Args[1]), -1))
	case r.op == ssa.Add && loops.Scales(v):
		return r.scaled(r.shareOf(v.Args[0]), loops.Factor(v))
	}
	return share{0, r.refuse()}
}

func (r *reducer) join(x, y share) share {
	sum := share{x.factor + y.factor, x.rest}
	if x.rest == r.identity() {
		sum.rest = y.rest
	} else if y.rest != r.identity() {
		sum.rest = r.operation(r.op, r.phi.Kind, x.rest, y.rest)
	}
	return sum
}

func (r *reducer) scaled(s share, factor int64) share {
	s.factor *= factor
	switch kind := r.phi.Kind; {
	case isZero(s.rest):
	case factor == -1:
		s.rest = r.operation(ssa.Neg, kind, s.rest)
	default:
		s.rest = r.operation(ssa.Mul, kind, s.rest, r.constant(kind, factor))
	}
	return s
}

func (r *reducer) shareOfChoice(c *choice) share {
	if c.test == nil {
		return r.shareOf(c.value)
	}
	ifSo, ifNot := r.shareOfChoice(c.ifSo), r.shareOfChoice(c.ifNot)
	if op, ok := c.extreme(); ok && op == r.op {
		return r.join(ifSo, ifNot)
	}
	if ifSo.factor != ifNot.factor {
		r.refuse()
	}
	return share{ifSo.factor, r.selection(c.test, ifSo.rest, ifNot.rest)}
}
