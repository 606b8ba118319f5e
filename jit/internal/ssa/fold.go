package ssa

import (
	"math"
	"math/bits"
)

// fold computes an operation on constants, or returns nil.
func (f *Func) fold(v *Value) *Value {
	for _, arg := range v.Args {
		if !arg.IsConst() {
			return nil
		}
	}
	a, b := v.Args[0], v.Args[len(v.Args)-1]
	n := a.K
	ok := true
	switch {
	case v.Op == Bitcast:
	case v.Op == Narrow:
		n = v.MemType.Narrow(n)
	case a.Kind.Floating():
		n, ok = foldFloats(v.Op, v.Kind, a.float(), b.float())
	case v.Op == Convert && v.Kind == Float:
		n = int64(math.Float32bits(float32(n)))
	case v.Op == Convert && v.Kind == Double:
		n = floatBits(Double, float64(n))
	case v.Op != Convert:
		n, ok = foldIntegers(v.Op, a.Kind, a.K, b.K)
	}
	if !ok {
		return nil
	}
	return f.Const(v.Kind, n)
}

func foldIntegers(op Op, kind Kind, a, b int64) (n int64, ok bool) {
	width := int64(32 * kind.Slots())
	shift := b & (width - 1)
	unsigned := uint64(a) << (64 - width) >> (64 - width)
	switch {
	case op == Add:
		n = a + b
	case op == Sub:
		n = a - b
	case op == Mul:
		n = a * b
	case op == Div && b != 0:
		n = a / b
	case op == Rem && b != 0:
		n = a % b
	case op == Neg:
		n = -a
	case op == And:
		n = a & b
	case op == Or:
		n = a | b
	case op == Xor:
		n = a ^ b
	case op == Shl:
		n = a << shift
	case op == Shr:
		n = a >> shift
	case op == Ushr:
		n = int64(unsigned >> shift)
	case op == Rotl:
		n = int64(unsigned<<shift | unsigned>>(width-shift))
	case op == Min:
		n = min(a, b)
	case op == Max:
		n = max(a, b)
	case op == LeadingZeros:
		n = width - int64(bits.Len64(unsigned))
	case op == TrailingZeros:
		n = min(int64(bits.TrailingZeros64(unsigned)), width)
	case op == BitCount:
		n = int64(bits.OnesCount64(unsigned))
	case op == SwapBytes:
		n = int64(bits.ReverseBytes64(unsigned) >> (64 - width))
	default:
		return 0, false
	}
	return n << (64 - width) >> (64 - width), true
}

// foldFloats works in doubles, whose results round to the same floats. The bits of a NaN are left to the processor.
func foldFloats(op Op, kind Kind, a, b float64) (n int64, ok bool) {
	result := math.NaN()
	switch op {
	case Add:
		result = a + b
	case Sub:
		result = a - b
	case Mul:
		result = a * b
	case Div:
		result = a / b
	case Neg:
		result = -a
	case Abs:
		result = math.Abs(a)
	case Sqrt:
		result = math.Sqrt(a)
	case Convert:
		if !kind.Floating() {
			return int64(a), math.Abs(a) <= math.MaxInt32
		}
		result = a
	default:
	}
	return floatBits(kind, result), !math.IsNaN(result)
}

// float returns a constant float or double.
func (v *Value) float() float64 { return floatOf(v.Kind, v.K) }

func floatOf(kind Kind, k int64) float64 {
	if kind == Float {
		return float64(math.Float32frombits(uint32(k)))
	}
	return math.Float64frombits(uint64(k))
}

func floatBits(kind Kind, number float64) int64 {
	if kind == Float {
		return int64(math.Float32bits(float32(number)))
	}
	return int64(math.Float64bits(number))
}
