package avx

import (
	"math"
	"math/bits"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

var (
	signedOps = map[ssa.Op]bySize{
		ssa.Add: {x.VPADDB, x.VPADDW, x.VPADDD, x.VPADDQ},
		ssa.Sub: {x.VPSUBB, x.VPSUBW, x.VPSUBD, x.VPSUBQ},
		ssa.Mul: {1: x.VPMULLW, x.VPMULLD},
		ssa.And: {x.VPAND, x.VPAND, x.VPAND, x.VPAND},
		ssa.Or:  {x.VPOR, x.VPOR, x.VPOR, x.VPOR},
		ssa.Xor: {x.VPXOR, x.VPXOR, x.VPXOR, x.VPXOR},
		ssa.Min: {x.VPMINSB, x.VPMINSW, x.VPMINSD},
		ssa.Max: {x.VPMAXSB, x.VPMAXSW, x.VPMAXSD},
	}
	unsignedOps = map[ssa.Op]bySize{ssa.Min: {x.VPMINUB, x.VPMINUW}, ssa.Max: {x.VPMAXUB, x.VPMAXUW}}
	// shifts have one count, and laneShifts one for each lane.
	shifts = map[ssa.Op]bySize{
		ssa.Shl:  {1: x.VPSLLW, x.VPSLLD, x.VPSLLQ},
		ssa.Shr:  {1: x.VPSRAW, x.VPSRAD},
		ssa.Ushr: {1: x.VPSRLW, x.VPSRLD, x.VPSRLQ},
	}
	laneShifts = map[ssa.Op]bySize{
		ssa.Shl: {2: x.VPSLLVD, x.VPSLLVQ}, ssa.Shr: {2: x.VPSRAVD}, ssa.Ushr: {2: x.VPSRLVD, x.VPSRLVQ},
	}
	equal   = bySize{x.VPCMPEQB, x.VPCMPEQW, x.VPCMPEQD, x.VPCMPEQQ}
	greater = bySize{x.VPCMPGTB, x.VPCMPGTW, x.VPCMPGTD, x.VPCMPGTQ}
)

func (l *lowering) integer(n *ssa.Node) operand {
	a := n.Args[0]
	switch n.Op {
	case ssa.Add, ssa.Sub, ssa.Mul, ssa.And, ssa.Or, ssa.Xor, ssa.Min, ssa.Max:
		return l.binary(n)
	case ssa.Neg:
		return l.arithmetic(ssa.Sub, l.splat(0), l.source(a))
	case ssa.Shl, ssa.Shr, ssa.Ushr:
		return l.shift(n.Op, l.value(a), n.Args[1])
	case ssa.Div:
		return l.divide(a, n.Args[1])
	case ssa.Narrow:
		return l.narrow(l.value(a), n.MemType)
	case ssa.BitCount:
		return l.bitCount(l.value(a))
	case ssa.SwapBytes:
		return l.do(x.VPSHUFB, l.constant(vectorOf(1, func(i int64) int64 { return i%16 ^ (n.Size - 1) })), l.value(a))
	case ssa.Convert:
		if n.Kind == ssa.Long {
			return l.do(x.VPMOVSXDQ, l.source(a).lower())
		}
		const evenLanes = 0b10_00_10_00
		longs := l.value(a)
		return l.do(x.VSHUFPS, imm(evenLanes), l.halving(x.VEXTRACTI128, imm(1), longs), longs)
	default:
		return l.unsupported()
	}
}

func (l *lowering) binary(n *ssa.Node) operand {
	a, b := n.Args[0], n.Args[1]
	if inverse, inverted := l.inverses[a]; inverted && n.Op == ssa.And {
		return l.do(x.VPANDN, l.source(b), inverse)
	}
	if n.Op.Commutes() && l.waits(a) {
		a, b = b, a
	}
	ints := ssa.Int32.Range()
	switch {
	case n.Unsigned:
		return l.do(unsignedOps[n.Op].of(l.size), l.source(b), l.value(a))
	case n.Op == ssa.Mul && l.size == 8 && a.Range.Within(ints) && b.Range.Within(ints):
		return l.do(x.VPMULDQ, l.source(b), l.value(a))
	case n.Op == ssa.Mul && l.size == 8 && b.Op == ssa.Const:
		return l.multiplyLongs(l.value(a), b.K)
	case signedOps[n.Op].of(l.size) == 0:
		return l.arithmetic(n.Op, l.value(a), l.value(b))
	}
	return l.arithmetic(n.Op, l.value(a), l.source(b))
}

// arithmetic does an operation with signs. The second operand may lie in memory if that is one instruction.
func (l *lowering) arithmetic(op ssa.Op, a, b operand) operand {
	switch {
	case l.size == 8 && op == ssa.Mul:
		upperA, upperB := l.do(x.VPSRLQ, imm(32), a), l.do(x.VPSRLQ, imm(32), b)
		cross := l.do(x.VPADDQ, l.do(x.VPMULUDQ, upperA, b), l.do(x.VPMULUDQ, upperB, a))
		return l.do(x.VPADDQ, l.do(x.VPSLLQ, imm(32), cross), l.do(x.VPMULUDQ, a, b))
	case l.size == 8 && op == ssa.Min:
		return l.do(x.VPBLENDVB, l.do(x.VPCMPGTQ, b, a), b, a)
	case l.size == 8 && op == ssa.Max:
		return l.do(x.VPBLENDVB, l.do(x.VPCMPGTQ, b, a), a, b)
	}
	return l.do(signedOps[op].of(l.size), b, a)
}

// multiplyLongs is the product with a constant, whose upper half need not be worked out.
func (l *lowering) multiplyLongs(v operand, k int64) operand {
	cross := l.do(x.VPMULUDQ, l.splat(k), l.do(x.VPSRLQ, imm(32), v))
	if upper := k >> 32; upper != 0 {
		cross = l.do(x.VPADDQ, l.do(x.VPMULUDQ, l.splat(upper), v), cross)
	}
	return l.do(x.VPADDQ, l.do(x.VPSLLQ, imm(32), cross), l.do(x.VPMULUDQ, l.splat(k), v))
}

func (l *lowering) signBit() int64 { return 1 << (8*l.size - 1) }

func (l *lowering) shift(op ssa.Op, v operand, count *ssa.Node) operand {
	switch {
	case op == ssa.Shr && shifts[op].of(l.size) == 0:
		// The sign's bit, where the shift has left it, spreads upwards when it is subtracted.
		sign := l.shiftedSign(count)
		return l.arithmetic(ssa.Sub, l.do(x.VPXOR, sign, l.shift(ssa.Ushr, v, count)), sign)
	case count.Op != ssa.Const:
		return l.do(laneShifts[op].of(l.size), l.value(count), v)
	case l.size == 1:
		kept := int64(math.MaxUint8) >> count.K
		if op == ssa.Shl {
			kept = math.MaxUint8 << count.K
		}
		return l.do(x.VPAND, l.splat(kept), l.do(shifts[op].of(2), imm(count.K), v))
	}
	return l.do(shifts[op].of(l.size), imm(count.K), v)
}

func (l *lowering) shiftedSign(count *ssa.Node) operand {
	if count.Op != ssa.Const {
		return l.shift(ssa.Ushr, l.splat(l.signBit()), count)
	}
	l.failed = l.failed || count.K >= 8*l.size
	return l.splat(int64(uint64(l.signBit()) >> count.K))
}

func (l *lowering) narrow(v operand, to ssa.MemType) operand {
	switch unused := 8 * (l.size - to.Size()); {
	case unused <= 0:
		return v
	case to.Range().Low == 0:
		return l.do(x.VPAND, l.splat(to.Range().High), v)
	default:
		return l.do(shifts[ssa.Shr].of(l.size), imm(unused), l.do(shifts[ssa.Shl].of(l.size), imm(unused), v))
	}
}

// divide multiplies an int's magnitude by a reciprocal that is rounded up (Granlund and Montgomery).
func (l *lowering) divide(dividend, divisor *ssa.Node) operand {
	if l.size != 4 || divisor.Op != ssa.Const || divisor.K < 2 {
		return l.unsupported()
	}
	v := l.value(dividend)
	if dividend.Range.Low >= 0 {
		return l.divideMagnitude(v, dividend.Range.High, divisor.K)
	}
	return l.do(x.VPSIGND, v, l.divideMagnitude(l.do(x.VPABSD, v), -math.MinInt32, divisor.K))
}

func (l *lowering) divideMagnitude(v operand, most, divisor int64) operand {
	log := bits.Len64(uint64(divisor - 1))
	if divisor == 1<<log {
		return l.do(x.VPSRLD, imm(log), v)
	}
	if shift := bits.Len64(uint64(most)) + log; shift < 32 && (1<<shift/divisor+1)*most <= math.MaxUint32 {
		return l.do(x.VPSRLD, imm(shift), l.do(x.VPMULLD, l.splat(1<<shift/divisor+1), v))
	}
	const oddLanes = 0b10101010
	reciprocal := l.splat(1<<(31+log)/divisor + 1)
	even := l.do(x.VPSRLQ, imm(31+log), l.do(x.VPMULUDQ, reciprocal, v))
	odd := l.do(x.VPSRLQ, imm(log-1), l.do(x.VPMULUDQ, reciprocal, l.do(x.VPSRLQ, imm(32), v)))
	return l.do(x.VPBLENDD, imm(oddLanes), odd, even)
}

// bitCount looks up each half of a byte in a table, and adds up the bytes of each lane.
func (l *lowering) bitCount(v operand) operand {
	counts := l.constant(vectorOf(1, func(i int64) int64 { return int64(bits.OnesCount64(uint64(i % 16))) }))
	nibble := l.constant(splat(1, 15))
	low := l.do(x.VPSHUFB, l.do(x.VPAND, nibble, v), counts)
	high := l.do(x.VPSHUFB, l.do(x.VPAND, nibble, l.do(x.VPSRLW, imm(4), v)), counts)
	bytes := l.do(x.VPADDB, low, high)
	if l.size == 8 {
		return l.do(x.VPSADBW, l.splat(0), bytes)
	}
	return l.do(x.VPMADDWD, l.constant(splat(2, 1)), l.do(x.VPMADDUBSW, l.constant(splat(1, 1)), bytes))
}

// compareIntegers notes a test's mask, or else its inverse.
func (l *lowering) compareIntegers(n *ssa.Node) {
	a, b := n.Args[0], n.Args[1]
	cond := n.Cond
	masks := l.values
	if cond == ssa.Ne || cond != ssa.Eq && cond&ssa.Eq != 0 {
		cond = cond.Negated(ssa.Int)
		masks = l.inverses
	}
	if cond == ssa.Lt || cond == ssa.Below {
		a, b = b, a
		cond = cond.Swapped()
	}
	switch cond {
	case ssa.Eq:
		masks[n] = l.do(equal.of(l.size), l.source(b), l.value(a))
	case ssa.Gt:
		masks[n] = l.do(greater.of(l.size), l.source(b), l.value(a))
	case ssa.Above:
		masks[n] = l.do(greater.of(l.size), l.signFlipped(b), l.signFlipped(a))
	default:
		masks[n] = l.unsupported()
	}
}

func (l *lowering) signFlipped(n *ssa.Node) operand {
	if n.Op == ssa.Const {
		return l.splat(n.K ^ l.signBit())
	}
	return l.do(x.VPXOR, l.source(n), l.splat(l.signBit()))
}
