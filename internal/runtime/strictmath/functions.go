package strictmath

import "math"

// Function is a method of StrictMath. One with a single parameter ignores y.
type Function struct {
	Name       string
	Parameters int
	Of         func(x, y float64) float64
}

func unary(name string, f func(float64) float64) Function {
	return Function{name, 1, func(x, _ float64) float64 { return f(x) }}
}

// Functions are those that are native in JDK 17, and then the last two, which every release has Java code for.
// Compiled code names one by its index.
var Functions = [...]Function{
	unary("sin", Sin), unary("cos", Cos), unary("tan", Tan), unary("asin", Asin), unary("acos", Acos),
	unary("atan", Atan),
	unary("log", Log), unary("log10", Log10), unary("log1p", Log1p),
	unary("sinh", Sinh), unary("cosh", Cosh), unary("tanh", Tanh), unary("expm1", Expm1), unary("sqrt", math.Sqrt),
	{"atan2", 2, Atan2}, {"IEEEremainder", 2, IEEERemainder},
	unary("exp", Exp), {"pow", 2, Pow},
}

// Natives returns the Functions that are native in JDK 17.
func Natives() []Function { return Functions[:len(Functions)-2] }
