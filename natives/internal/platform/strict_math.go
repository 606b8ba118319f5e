package platform

import (
	"github.com/tosvm/tosvm/internal/runtime/strictmath"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

func strictMath() registry.Methods {
	methods := registry.Methods{}
	for _, f := range strictmath.Natives() {
		if f.Parameters == 1 {
			methods[f.Name] = func(_ *vm.Thread, x float64) float64 { return f.Of(x, 0) }
		} else {
			methods[f.Name] = func(_ *vm.Thread, x, y float64) float64 { return f.Of(x, y) }
		}
	}
	return methods
}
