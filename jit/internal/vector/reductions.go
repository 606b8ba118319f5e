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
	for _, block := range b.Loop.Blocks {
		block.Each(func(v *ssa.Value) {
			if v.Op != ssa.Phi || block != b.Loop.Header {
				r.depends[v] = slices.ContainsFunc(v.Args, func(arg *ssa.Value) bool { return r.depends[arg] })
			}
		})
	}
	next := phi.Args[1]
	if phi.Kind != ssa.Int && phi.Kind != ssa.Long || !r.depends[next] {
		b.refuse()
		return
	}
	r.op = r.operatorOf(b.choiceOf(next))
	if !slices.Contains([]ssa.Op{ssa.Add, ssa.Mul, ssa.And, ssa.Or, ssa.Xor, ssa.Min, ssa.Max}, r.op) {
		b.refuse()
		return
	}
	s := r.shareOf(next)
	if s.factor != 1 && r.op != ssa.Add {
		b.refuse()
	}
	reduction := ssa.Reduction{Op: r.op, Start: b.argument(phi.Args[0]), Factor: s.factor, Of: s.rest}
	b.kernel.Reductions = append(b.kernel.Reductions, reduction)
	b.reduced = append(b.reduced, phi)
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
