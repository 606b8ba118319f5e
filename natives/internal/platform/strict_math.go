package platform

import (
	"math"

	"github.com/tosvm/tosvm/internal/strictmath"
	"github.com/tosvm/tosvm/internal/vm"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

func strictMath() registry.Methods {
	methods := registry.Methods{
		"atan2":         func(_ *vm.Thread, y, x float64) float64 { return strictmath.Atan2(y, x) },
		"IEEEremainder": func(_ *vm.Thread, x, y float64) float64 { return strictmath.IEEERemainder(x, y) },
	}
	for name, f := range map[string]func(float64) float64{
		"sin": strictmath.Sin, "cos": strictmath.Cos, "tan": strictmath.Tan,
		"asin": strictmath.Asin, "acos": strictmath.Acos, "atan": strictmath.Atan,
		"sinh": strictmath.Sinh, "cosh": strictmath.Cosh, "tanh": strictmath.Tanh,
		"log": strictmath.Log, "log10": strictmath.Log10, "log1p": strictmath.Log1p,
		"expm1": strictmath.Expm1, "sqrt": math.Sqrt,
	} {
		methods[name] = func(_ *vm.Thread, x float64) float64 { return f(x) }
	}
	return methods
}
