package ssa

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"
)

var edges = []int64{0, 1, 2, 3, 7, 8, 24, 31, 32, 33, 56, 63, 64, 255, 256, 65535, -1, -2, -128,
	math.MaxUint32, math.MaxInt32, math.MinInt32, math.MaxInt32 - 1, math.MaxInt64, math.MinInt64}

var conds = []Cond{Eq, Ne, Lt, Le, Gt, Ge, Below, BelowEq, Above, AboveEq}

func wrap(kind Kind, n int64) int64 {
	if kind.Slots() == 1 {
		return int64(int32(n))
	}
	return n
}

// outcome says how two numbers compare. An int's sign fills its upper half, which keeps the unsigned order.
func outcome(a, b int64) Cond {
	signed, unsigned := Gt, Above
	if a == b {
		return Eq
	}
	if a < b {
		signed = Lt
	}
	if uint64(a) < uint64(b) {
		unsigned = Below
	}
	return signed & unsigned
}

// evaluate gives a value's meaning, for the parameters' values.
func evaluate(v *Value, params []int64) int64 {
	var x []int64
	for _, arg := range v.Args {
		x = append(x, evaluate(arg, params))
	}
	switch v.Op {
	case Const:
		return v.K
	case Param:
		return wrap(v.Kind, params[v.K])
	case Bitcast:
		return x[0]
	default:
	}
	if v.Kind.Floating() || v.Args[0].Kind.Floating() {
		return evaluateFloats(v, x[0], x[len(x)-1])
	}
	x = append(x, 0)
	switch v.Op {
	case Convert:
		return wrap(v.Kind, x[0])
	case SwapBytes:
		return int64(bits.ReverseBytes64(uint64(x[0]))) >> (64 - 32*v.Kind.Slots())
	case Narrow:
		return v.MemType.Narrow(x[0])
	case Test:
		return min(int64(outcome(x[0], x[1])&v.Cond), 1)
	}
	if v.Kind == Int {
		return int64(arithmetic(v.Op, int32(x[0]), int32(x[1]), uint32(x[0]), 31))
	}
	return arithmetic(v.Op, x[0], x[1], uint64(x[0]), 63)
}

func evaluateFloats(v *Value, a, b int64) int64 {
	sign := wrap(v.Kind, 1<<(32*v.Kind.Slots()-1))
	single := func(n int64) float32 { return math.Float32frombits(uint32(n)) }
	double := func(n int64) float64 { return math.Float64frombits(uint64(n)) }
	switch {
	case v.Op == Neg:
		return a ^ sign
	case v.Op == Abs:
		return a &^ sign
	case v.Op == Convert && v.Kind == Double: // from an int
		return int64(math.Float64bits(float64(a)))
	case v.Op == Convert: // and back
		return int64(double(a))
	case v.Kind == Float:
		return int64(int32(math.Float32bits(floatArithmetic(v.Op, single(a), single(b)))))
	}
	return int64(math.Float64bits(floatArithmetic(v.Op, double(a), double(b))))
}

func floatArithmetic[F float32 | float64](op Op, a, b F) F {
	return map[Op]F{Add: a + b, Sub: a - b, Mul: a * b, Div: a / b}[op]
}

func arithmetic[S int32 | int64, U uint32 | uint64](op Op, a, b S, unsigned U, mask S) S {
	switch op {
	case Div:
		return a / b
	case Rem:
		return a % b
	default:
	}
	n := b & mask
	return map[Op]S{
		Neg: -a, Add: a + b, Sub: a - b, Mul: a * b, And: a & b, Or: a | b, Xor: a ^ b, Min: min(a, b), Max: max(a, b),
		Shl: a << n, Shr: a >> n, Ushr: S(unsigned >> n), Rotl: S(unsigned<<n | unsigned>>(mask+1-n)),
	}[op]
}

// expressions makes random integer expressions, and checks each step that simplifies one.
type expressions struct {
	*testing.T
	*rand.Rand
	f       *Func
	samples [][]int64
}

func (e *expressions) number() int64 {
	if e.IntN(4) == 0 {
		return int64(bits.RotateLeft64(e.Uint64()>>e.IntN(64), e.IntN(64)))
	}
	return edges[e.IntN(len(edges))]
}

func (e *expressions) make(kind Kind, depth int) *Value {
	if depth == 0 && e.IntN(2) == 0 {
		return e.f.Const(kind, e.number())
	}
	v := e.f.NewValue(Param, kind)
	v.K = int64(e.IntN(2))
	if depth == 0 {
		return v
	}
	a, b := e.make(kind, depth-1), e.make(kind, e.IntN(depth))
	choices := []Op{Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Ushr, Rotl, Min, Max, Convert, Narrow, Test}
	op := choices[e.IntN(len(choices))]
	switch {
	case e.IntN(16) == 0:
		v.Become([]Op{Neg, SwapBytes}[e.IntN(2)], a)
	case op == Div || op == Rem:
		v.Become(op, a, e.f.Const(kind, max(wrap(kind, e.number()), 1)*int64(1-2*e.IntN(2))))
	case op == Shl || op == Shr || op == Ushr:
		v.Become(op, a, e.make(Int, e.IntN(depth)))
	case op == Rotl:
		n := e.number()
		left, right := e.f.NewValue(Shl, kind, a, e.f.Int(n)), e.f.NewValue(Ushr, kind, a, e.f.Int(-n))
		v.Become([]Op{Add, Or, Xor}[e.IntN(3)], left, right)
	case op < Convert:
		v.Become(op, a, b)
	case kind == Long:
		v.Become(Convert, e.make(Int, depth-1))
	case op == Convert:
		v.Become(op, e.make(Long, depth-1))
	case op == Narrow:
		v.Become(op, a)
		v.MemType = MemTypeOf("BCS"[e.IntN(3)])
	default:
		v.Become(op, a, b)
		v.Cond = conds[e.IntN(len(conds))]
	}
	e.compare(a, b)
	v = e.simplify(v)
	for _, arg := range v.Args {
		if arg.Kind == v.Kind {
			e.compare(v, arg)
			e.compare(arg, v)
		}
	}
	return v
}

func (e *expressions) compare(a, b *Value) {
	for _, params := range e.samples {
		if x, y := evaluate(a, params), evaluate(b, params); outcome(x, y)&e.f.Outcomes(a, b) == 0 {
			e.Fatalf("%s and %s are %d and %d, which was held impossible", a.Line(), b.Line(), x, y)
		}
	}
}

func (e *expressions) simplify(v *Value) *Value {
	before := v.Line()
	var want []int64
	for _, params := range e.samples {
		want = append(want, evaluate(v, params))
	}
	v = e.f.Simplify(v)
	for i, params := range e.samples {
		if got := evaluate(v, params); got != want[i] || !(Range{got, got}).Within(v.Range()) {
			e.Fatalf("%s is %d for %d, but became %s, which is %d and held to be in %d",
				before, want[i], params, v.Line(), got, v.Range())
		}
	}
	return v
}

func TestSimplifyingKeepsMeaningAndRangesHold(t *testing.T) {
	e := expressions{T: t, Rand: rand.New(rand.NewPCG(1, 2))}
	var arena Arena
	for range 4000 {
		e.f = arena.Adopt(&Func{Folds: true})
		e.samples = nil
		for range 6 {
			e.samples = append(e.samples, []int64{e.number(), e.number()})
		}
		e.make([]Kind{Int, Long}[e.IntN(2)], 3)
	}
}

func TestSwappingAndNegatingComparisons(t *testing.T) {
	for _, c := range conds {
		for _, a := range edges {
			for _, b := range edges {
				holds := outcome(a, b)&c != 0
				if outcome(b, a)&c.Swapped() != 0 != holds || outcome(a, b)&c.Negated(Long) != 0 == holds {
					t.Fatalf("%d %s %d is %t, yet it swaps to %s and negates to %s",
						a, c, b, holds, c.Swapped(), c.Negated(Long))
				}
			}
		}
	}
}

func TestFoldingFloatsGivesTheProcessorsBits(t *testing.T) {
	e := expressions{T: t, Rand: rand.New(rand.NewPCG(5, 6)), f: new(Arena).Adopt(&Func{Folds: true})}
	for range 4000 {
		kind := []Kind{Float, Double}[e.IntN(2)]
		op := []Op{Add, Sub, Mul, Div}[e.IntN(4)]
		v := e.f.NewValue(op, kind, e.f.Const(kind, int64(e.Uint64())), e.f.Const(kind, e.number()))
		if folded := e.f.fold(v); folded != nil && folded.K != evaluate(v, nil) {
			t.Fatalf("%s became %s", v.Line(), folded)
		}
	}
}

// BenchmarkSimplify times arithmetic as programs have it, of which little can be rewritten.
func BenchmarkSimplify(b *testing.B) {
	var arena Arena
	ops := []Op{Add, Add, Add, Sub, Mul, And, Or, Xor, Shl, Shr, Ushr}
	for b.Loop() {
		f := arena.Adopt(&Func{Folds: true})
		values := []*Value{f.NewValue(Param, Int), f.NewValue(Load, Int), f.Int(3), f.Int(17)}
		for i := range 100 {
			v := f.Simplify(f.NewValue(ops[i%len(ops)], Int, values[i%2], values[1+i%3]))
			if i%5 == 0 {
				values[0] = v
			}
		}
	}
}
