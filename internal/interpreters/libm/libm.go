// Package libm runs the transcendental functions and the fused multiply-add of Math and StrictMath in Go,
// for an engine that only interprets.
//
// The library has Java code for them: hundreds of bytecodes for pow, and BigDecimal for fma. HotSpot's interpreter
// has machine code instead, so without this a comparison with it would time different work. The results are
// those of the Java code, to the bit, but for which NaN comes back.
package libm

import (
	"math"
	"slices"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/strictmath"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Engine leaves every other method to the engine in it.
type Engine struct {
	vm.Engine
	// InMachineCode says that a call of Go is dear. Only pow and fma are long enough to pay for it.
	InMachineCode bool
}

// Enter implements [vm.Engine]. Only the boot class loader and the platform's can define a class in java.lang.
func (e Engine) Enter(m *classes.Method) vm.Op {
	inMath := m.Class.Name == "java/lang/Math" || m.Class.Name == "java/lang/StrictMath"
	if !inMath || !m.MayBeIntrinsic() || e.InMachineCode && m.Name != "pow" && m.Name != "fma" {
		return e.Engine.Enter(m)
	}
	first := m.Local(0)
	functions := strictmath.Functions[:]
	named := slices.IndexFunc(functions, func(f strictmath.Function) bool { return f.Name == m.Name })
	switch {
	case m.Name == "fma" && m.Descriptor == "(DDD)D":
		return doubleFMA(first)
	case m.Name == "fma" && m.Descriptor == "(FFF)F":
		return floatFMA(first)
	case named >= 0 && (m.Descriptor == "(D)D" || m.Descriptor == "(DD)D"):
		return call(functions[named].Of, first, m.Local(m.Body().ArgSlots-2))
	}
	return e.Engine.Enter(m)
}

func doubleAt(fp frames.Frame, s frames.Slot) float64 { return math.Float64frombits(*fp.Word(s)) }
func floatAt(fp frames.Frame, s frames.Slot) float32  { return math.Float32frombits(*fp.Half(s)) }

func call(function func(x, y float64) float64, first, last frames.Slot) vm.Op {
	return func(fp frames.Frame, _ vm.Cache, _ *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
		return vm.Return(fp, first, math.Float64bits(function(doubleAt(fp, first), doubleAt(fp, last))))
	}
}

func doubleFMA(a frames.Slot) vm.Op {
	b, c := a+frames.Operand(2), a+frames.Operand(4)
	return func(fp frames.Frame, _ vm.Cache, _ *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
		return vm.Return(fp, a, math.Float64bits(math.FMA(doubleAt(fp, a), doubleAt(fp, b), doubleAt(fp, c))))
	}
}

func floatFMA(a frames.Slot) vm.Op {
	b, c := a+frames.Operand(1), a+frames.Operand(2)
	return func(fp frames.Frame, _ vm.Cache, _ *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
		return vm.Return(fp, a, uint64(math.Float32bits(fma32(floatAt(fp, a), floatAt(fp, b), floatAt(fp, c)))))
	}
}

// fma32 rounds a*b + c once. The product is exact as a double. The sum is rounded to odd
// there, which keeps the second rounding from taking an inexact sum for a tie.
func fma32(a, b, c float32) float32 {
	product, addend := float64(float64(a)*float64(b)), float64(c)
	sum := product + addend
	part := sum - product
	lost := (product - (sum - part)) + (addend - part)
	if math.Abs(lost) > 0 && math.Float64bits(sum)&1 == 0 { // lost is NaN if the sum is not finite
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return float32(sum)
}
