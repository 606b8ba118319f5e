package avx

import (
	"math"

	"golang.org/x/sys/cpu"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

var floatOps = map[ssa.Op]bySize{
	ssa.Add:   {2: x.VADDPS, x.VADDPD},
	ssa.Sub:   {2: x.VSUBPS, x.VSUBPD},
	ssa.Mul:   {2: x.VMULPS, x.VMULPD},
	ssa.Div:   {2: x.VDIVPS, x.VDIVPD},
	ssa.Min:   {2: x.VMINPS, x.VMINPD},
	ssa.Max:   {2: x.VMAXPS, x.VMAXPD},
	ssa.Sqrt:  {2: x.VSQRTPS, x.VSQRTPD},
	ssa.Round: {2: x.VROUNDPS, x.VROUNDPD},
	ssa.Fma:   {2: x.VFMADD231PS, x.VFMADD231PD},
	ssa.Test:  {2: x.VCMPPS, x.VCMPPD},
}

// predicates has the processor's number for each comparison.
var predicates = map[ssa.Cond]int{
	ssa.Eq: 0x00, ssa.Eq | ssa.Unordered: 0x08, ssa.Ne: 0x0c, ssa.Ne | ssa.Unordered: 0x04,
	ssa.Lt: 0x11, ssa.Lt | ssa.Unordered: 0x19, ssa.Le: 0x12, ssa.Le | ssa.Unordered: 0x1a,
	ssa.Unordered: 0x03,
	ssa.Gt:        0x1e, ssa.Gt | ssa.Unordered: 0x16, ssa.Ge: 0x1d, ssa.Ge | ssa.Unordered: 0x15,
}

// floating lowers what takes or makes floats or doubles. Of two NaNs the first one's bits come out, as they do
// of a scalar instruction, so operands keep their order.
func (l *lowering) floating(n *ssa.Node) operand {
	const quietly = 8
	a := n.Args[0]
	op := floatOps[n.Op].of(l.size)
	switch predicate, comparable := predicates[n.Cond]; {
	case n.Op == ssa.Neg:
		return l.do(x.VXORPS, l.source(a), l.splat(l.signBit()))
	case n.Op == ssa.Abs:
		return l.do(x.VANDPS, l.source(a), l.splat(^l.signBit()))
	case n.Op == ssa.Convert:
		return l.convert(a, n.Kind)
	case op == 0, n.Op == ssa.Test && !comparable, n.Op == ssa.Fma && !cpu.X86.HasFMA:
		return l.unsupported()
	case n.Op == ssa.Min, n.Op == ssa.Max:
		return l.extreme(n)
	case n.Op == ssa.Sqrt:
		return l.do(op, l.source(a))
	case n.Op == ssa.Round:
		return l.do(op, imm(n.K|quietly), l.source(a))
	case n.Op == ssa.Test:
		return l.do(op, imm(predicate), l.source(n.Args[1]), l.value(a))
	case n.Op == ssa.Fma:
		first, second := l.value(a), l.source(n.Args[1])
		sum := l.do(x.VMOVDQU, l.source(n.Args[2]))
		l.emit(op, second, first, sum)
		return sum
	}
	return l.do(op, l.source(n.Args[1]), l.value(a))
}

func (l *lowering) compareFloats(a operand, cond ssa.Cond, b operand) operand {
	return l.do(floatOps[ssa.Test].of(l.size), imm(predicates[cond]), b, a)
}

// extreme is Min or Max. The processor gives the second operand of two zeros, and if either is a NaN.
func (l *lowering) extreme(n *ssa.Node) operand {
	a, b := n.Args[0], n.Args[1]
	if a.Op == ssa.Const && !a.IsNaN() {
		a, b = b, a
	}
	switch isZero := b.K<<(65-8*l.size) == 0; {
	case b.Op != ssa.Const || b.IsNaN():
	case !isZero || (b.K == 0) == (n.Op == ssa.Min):
		return l.do(floatOps[n.Op].of(l.size), l.source(a), l.value(b))
	case n.Op == ssa.Max:
		v := l.value(a)
		return l.do(x.VANDPS, l.compareFloats(v, ssa.Gt|ssa.Unordered, l.value(b)), v)
	}
	return l.extremeOfAny(n.Op, l.value(a), l.value(b))
}

// extremeOfNumbers is Min or Max where neither is a NaN.
func (l *lowering) extremeOfNumbers(op ssa.Op, a, b operand) operand {
	pick := floatOps[op].of(l.size)
	return l.do(map[ssa.Op]x.Op{ssa.Min: x.VORPS, ssa.Max: x.VANDPS}[op], l.do(pick, a, b), l.do(pick, b, a))
}

func (l *lowering) extremeOfAny(op ssa.Op, a, b operand) operand {
	v := l.do(x.VBLENDVPS, l.compareFloats(b, ssa.Unordered, b), b, l.extremeOfNumbers(op, a, b))
	return l.do(x.VBLENDVPS, l.compareFloats(a, ssa.Unordered, a), a, v)
}

func (l *lowering) convert(n *ssa.Node, to ssa.Kind) operand {
	type conversion struct{ from, to ssa.Kind }
	switch (conversion{n.Kind, to}) {
	case conversion{ssa.Int, ssa.Float}:
		return l.do(x.VCVTDQ2PS, l.source(n))
	case conversion{ssa.Int, ssa.Double}:
		return l.do(x.VCVTDQ2PD, l.source(n).lower())
	case conversion{ssa.Float, ssa.Double}:
		return l.do(x.VCVTPS2PD, l.source(n).lower())
	case conversion{ssa.Double, ssa.Float}:
		return l.halving(x.VCVTPD2PSY, l.source(n))
	case conversion{ssa.Long, ssa.Double}:
		return l.longsToDoubles(l.value(n))
	case conversion{ssa.Float, ssa.Int}:
		// The processor gives the least int for all that does not fit.
		v := l.withoutNaN(l.value(n))
		tooLarge := l.compareFloats(v, ssa.Ge, l.splat(int64(math.Float32bits(1<<31))))
		return l.do(x.VPXOR, tooLarge, l.do(x.VCVTTPS2DQ, v))
	case conversion{ssa.Double, ssa.Int}:
		l.size = n.Size
		return l.halving(x.VCVTTPD2DQY, l.do(x.VMINPD, l.double(math.MaxInt32), l.withoutNaN(l.value(n))))
	}
	return l.unsupported()
}

func (l *lowering) double(k float64) operand { return l.splat(int64(math.Float64bits(k))) }

// withoutNaN puts zero in the place of each NaN.
func (l *lowering) withoutNaN(v operand) operand {
	return l.do(x.VANDPS, l.compareFloats(v, ssa.Eq, v), v)
}

// longsToDoubles makes each half of a long the low bits of a double. Only the sum of the two is rounded.
func (l *lowering) longsToDoubles(v operand) operand {
	const upperHalves = 0b10101010
	lower := l.do(x.VPBLENDD, imm(upperHalves), l.double(0x1p52), v)
	upper := l.do(x.VPXOR, l.double(0x1p84+0x1p63), l.do(x.VPSRLQ, imm(32), v))
	return l.do(x.VADDPD, lower, l.do(x.VSUBPD, l.double(0x1p84+0x1p63+0x1p52), upper))
}
