package passes

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// inferType gives a Phi of references what is known of all that reaches it, through any other Phis.
func inferType(phi *ssa.Value) {
	const maxPhis = 16
	var room [maxPhis]*ssa.Value
	web := append(room[:0], phi)
	t := ssa.Type{Exact: true, NonNull: true}
	first := true
	for i := 0; i < len(web); i++ {
		for _, arg := range web[i].Args {
			arg = arg.Resolved()
			switch {
			case slices.Contains(web, arg):
			case arg.Op == ssa.Phi && len(web) < maxPhis:
				web = append(web, arg)
			case arg.Equals(0):
				t.NonNull = false
			default:
				if first {
					t.Class = arg.Type.Class
				}
				first = false
				t.NonNull = t.NonNull && arg.Type.NonNull
				t.Exact = t.Exact && arg.Type.Exact && arg.Type.Class == t.Class
				t.Class = commonClass(t.Class, arg.Type.Class)
			}
		}
	}
	phi.Type.NonNull = phi.Type.NonNull || t.NonNull && !first
	if t.Class != nil && !phi.Type.Exact && (phi.Type.Class == nil || t.Class.Is(phi.Type.Class)) {
		phi.Type.Class = t.Class
		phi.Type.Exact = t.Exact
	}
}

// commonClass returns the nearest class that two are, or nil if that says nothing.
func commonClass(a, b *classes.Class) *classes.Class {
	for ; a != nil && b != nil && a.Super != nil; a = a.Super {
		if b.Is(a) {
			return a
		}
	}
	return nil
}

// foldLookup returns the method that a Lookup finds for a receiver whose class is known, or else the Lookup.
func foldLookup(f *ssa.Func, v *ssa.Value) *ssa.Value {
	if t := v.Args[0].Type; t.Exact && t.NonNull {
		m, err := v.Selector.For(t.Class)
		if err == nil && !m.Flags.Has(classfile.Abstract) {
			return f.MethodConst(m, abi.MethodAddress(m))
		}
	}
	return v
}
