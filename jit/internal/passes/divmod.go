package passes

import (
	"math/bits"
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// shareDivisions divides once where both the quotient and the remainder are wanted.
func shareDivisions(f *ssa.Func, _ Set) {
	last := map[[2]*ssa.Value]*ssa.Value{}
	var pairs [][2]*ssa.Value
	for _, b := range f.DominatorOrder() {
		for _, v := range b.Values {
			if !isCostlyDivision(v) {
				continue
			}
			operands := [2]*ssa.Value(v.Args)
			if earlier := last[operands]; earlier != nil && earlier.Op != v.Op && earlier.Block.Dominates(b) {
				pairs = append(pairs, [2]*ssa.Value{earlier, v})
				delete(last, operands)
			} else {
				last[operands] = v
			}
		}
	}
	for _, pair := range pairs {
		divideOnce(f, pair[0], pair[1])
	}
	if len(pairs) > 0 {
		cleanUp(f)
	}
}

func dividesIntegers(v *ssa.Value) bool {
	return (v.Op == ssa.Div || v.Op == ssa.Rem) && !v.Kind.Floating()
}

func isCostlyDivision(v *ssa.Value) bool {
	if !dividesIntegers(v) {
		return false
	}
	divisor := v.Args[1]
	return !divisor.IsConst() || bits.OnesCount64(uint64(divisor.K)) != 1
}

// divideOnce has the quotient computed at the earlier of the two places, where the divisor is known not to be 0.
func divideOnce(f *ssa.Func, earlier, later *ssa.Value) {
	dividend, divisor := earlier.Args[0], earlier.Args[1]
	quotient, remainder := earlier, later
	if earlier.Op == ssa.Rem {
		remainder = earlier
		quotient = insertBefore(earlier, f.NewValue(ssa.Div, earlier.Kind, dividend, divisor))
		later.Replace(quotient)
	}
	multiple := insertBefore(remainder, f.NewValue(ssa.Mul, earlier.Kind, quotient, divisor))
	remainder.Become(ssa.Sub, dividend, multiple)
}

func insertBefore(next, v *ssa.Value) *ssa.Value {
	b := next.Block
	v.Block = b
	b.Values = slices.Insert(b.Values, slices.Index(b.Values, next), v)
	return v
}
