package emit

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// prepare drops what only held values in place, and folds what any processor's accesses can do by the way.
func prepare(f *ssa.Func) {
	calls := false
	f.Each(func(v *ssa.Value) {
		v.Dep = nil
		calls = calls || v.Op == ssa.Call
		if v.IsRaw() {
			v.K |= int64(ssa.RawBaseOf(v.Args[0].Type))
		}
	})
	f.Each(func(v *ssa.Value) {
		if v.Op == ssa.Pi {
			v.Replace(v.Args[0])
		}
	})
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			only := f.Simplify(phi)
			if only != phi {
				phi.Replace(only)
			}
		}
		dropZeroStores(b)
		// A method that calls nothing fits the slack behind the stack's limit, and its loops poll.
		if !calls {
			b.Values = slices.DeleteFunc(b.Values, isStackCheck)
		}
	}
	f.RemoveDeadCode()
	f.Each(fold)
	f.Resolve()
	f.Sort()
	dropOuterPolls(f)
	uncompressArrays(f)
	f.RemoveDeadCode()
}

func isStackCheck(v *ssa.Value) bool { return v.Op == ssa.Poll && v.State.Phase == ssa.Entering }

func isPoll(v *ssa.Value) bool { return v.Op == ssa.Poll }

// dropOuterPolls takes the poll from a loop each of whose iterations passes that of an inner one.
func dropOuterPolls(f *ssa.Func) {
	for _, inner := range f.Loops {
		outer := inner.Outer
		if outer == nil || !slices.ContainsFunc(inner.Header.Values, isPoll) {
			continue
		}
		bypasses := func(latch *ssa.Block) bool { return !inner.Header.Dominates(latch) }
		if !slices.ContainsFunc(outer.Header.Preds[1:], bypasses) {
			outer.Header.Values = slices.DeleteFunc(outer.Header.Values, isPoll)
		}
	}
}

func isElementAccess(v *ssa.Value) bool {
	return (v.Op == ssa.Load || v.Op == ssa.Store) && v.Indexed()
}

func fold(v *ssa.Value) {
	const smallOffset = 1 << 16
	if v.Op == ssa.Store {
		content := &v.Args[len(v.Args)-1]
		if narrow := *content; narrow.Op == ssa.Narrow && narrow.MemType.Size() >= v.MemType.Size() {
			*content = narrow.Args[0]
		}
	}
	if v.Op == ssa.AddressOf && v.Indexed() && v.Args[1].IsConst() && uint64(v.Args[1].K) < smallOffset {
		v.K += v.Args[1].K * v.MemType.Size()
		v.Args = v.Args[:1]
	}
	if isElementAccess(v) {
		// An index is used without its sign, so what is left of it must not be negative.
		sum := v.Args[1]
		small := sum.Op == ssa.Add && sum.Args[1].IsConst() && uint64(sum.Args[1].K) < smallOffset
		if small && sum.Args[0].Range().Low >= 0 {
			v.K += sum.Args[1].K * v.MemType.Size()
			v.Args[1] = sum.Args[0]
		}
	}
	if v.Op == ssa.Narrow {
		if load := v.Args[0]; load.Op == ssa.Load && load.Uses == 1 && load.MemType.Size() == v.MemType.Size() {
			load.MemType = v.MemType
			v.Replace(load)
		}
	}
}

// uncompressArrays turns the reference to an array into its address once, before an inner loop that indexes it.
// A loop that calls is left alone, since only a call of the runtime takes such an address past a collection.
func uncompressArrays(f *ssa.Func) {
	const minIterations = 4
	for _, l := range f.Loops {
		before := l.Preheader()
		short := l.Header.Frequency < minIterations*before.Frequency
		if l.HasInner || before.End.Op != ssa.Goto || short || hasCall(l) {
			continue
		}
		addresses := map[*ssa.Value]*ssa.Value{}
		for _, b := range l.Blocks {
			for _, v := range b.Values {
				if !isElementAccess(v) || l.Has(v.Args[0].Block) {
					continue
				}
				array := v.Args[0]
				if addresses[array] == nil {
					addresses[array] = before.Append(f.NewValue(ssa.Uncompress, ssa.Long, array))
				}
				v.Args[0] = addresses[array]
			}
		}
	}
}

func hasCall(l *ssa.Loop) bool {
	calls := func(v *ssa.Value) bool { return v.Op.Calls() }
	return slices.ContainsFunc(l.Blocks, func(b *ssa.Block) bool { return slices.ContainsFunc(b.Values, calls) })
}

// dropZeroStores removes the stores of zero into an object that has just been made.
func dropZeroStores(b *ssa.Block) {
	var made *ssa.Value
	var written []int64
	b.Values = slices.DeleteFunc(b.Values, func(v *ssa.Value) bool {
		switch {
		case v.Op == ssa.New:
			made = v
			written = written[:0]
		case v.Op == ssa.Store && v.Field != nil && len(v.Args) == 2 && v.Args[0].Resolved() == made:
			if v.Content().Equals(0) && !slices.Contains(written, v.K) {
				return true
			}
			written = append(written, v.K)
		case v.HasEffect() && v.Op != ssa.Guard:
			made = nil
		}
		return false
	})
}
