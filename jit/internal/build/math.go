package build

import (
	"math"
	"slices"

	"github.com/tosvm/tosvm/internal/runtime/strictmath"
	"github.com/tosvm/tosvm/jit/internal/passes"
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// These are the intrinsics for StrictMath's functions, which Math's call, and for other arithmetic by routines.

var formulas = map[string]routines.ID{
	"exp": routines.Exp, "expm1": routines.Expm1,
	"sinh": routines.Sinh, "cosh": routines.Cosh, "tanh": routines.Tanh,
	"log": routines.Log, "log10": routines.Log10, "log1p": routines.Log1p, "pow": routines.Pow,
	"sin": routines.Sin, "cos": routines.Cos, "tan": routines.Tan,
	"asin": routines.Asin, "acos": routines.Acos, "atan": routines.Atan, "atan2": routines.Atan2,
}

// mathCall runs a routine, and leaves uncommon arguments to Go, which is called without a frame.
// Where there is no routine and the library has Java code, that is inlined instead.
func mathCall(c libraryCall) bool {
	b := c.b
	x, y := c.args[0], c.args[len(c.args)-1]
	inGo := func() *ssa.Value {
		named := func(f strictmath.Function) bool { return f.Name == c.method.Name }
		v := b.f.NewValue(ssa.MathCall, c.result, x, y)
		v.K = int64(slices.IndexFunc(strictmath.Functions[:], named))
		return b.simplify(v)
	}
	switch r, found := formulas[c.method.Name]; {
	case r == routines.Pow && y.Equals(int64(math.Float64bits(2))):
		return c.gives(b.compute(ssa.Mul, ssa.Double, x, x))
	case found && r.Available():
		return c.gives(b.formula(r, inGo, c.args...))
	}
	return c.method.IsNative() && c.gives(inGo())
}

// formula returns what a routine makes of some doubles, or else, where that is NaN, another value.
func (b *Builder) formula(r routines.ID, otherwise func() *ssa.Value, args ...*ssa.Value) *ssa.Value {
	v := b.add(ssa.PureRoutine, ssa.Double, args...)
	v.K = int64(r)
	b.ifElse(is(v, ssa.Eq, v), 1-rare, func() { b.push(v) }, func() { b.push(otherwise()) })
	return b.pop(ssa.Double)
}

// floatRemainder builds frem or drem. A double holds the remainder of two floats exactly.
func (b *Builder) floatRemainder(x, y *ssa.Value) *ssa.Value {
	kind := x.Kind
	if !b.Off.On(passes.Intrinsics) || !routines.Remainder.Available() {
		return b.compute(ssa.Rem, kind, x, y)
	}
	if kind == ssa.Float {
		wide := b.floatRemainder(b.compute(ssa.Convert, ssa.Double, x), b.compute(ssa.Convert, ssa.Double, y))
		return b.compute(ssa.Convert, kind, wide)
	}
	return b.formula(routines.Remainder, func() *ssa.Value { return b.compute(ssa.Rem, kind, x, y) }, x, y)
}

// underMask is for compress and expand, of Integer and of Long.
func underMask(r routines.ID) expansion {
	return func(c libraryCall) bool {
		if !r.Available() {
			return false
		}
		v := c.routine(r, c.args...)
		v.Kind = c.result
		return c.gives(v)
	}
}

// multiplyExact spares the division by which the method checks a product of large factors.
func multiplyExact(c libraryCall) bool {
	b := c.b
	low := b.compute(ssa.Mul, ssa.Long, c.args...)
	high := b.compute(ssa.MulHigh, ssa.Long, c.args...)
	c.expect(high, ssa.Eq, b.compute(ssa.Shr, ssa.Long, low, b.f.Int(63)))
	return c.gives(low)
}
