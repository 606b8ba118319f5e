package passes

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// coarsenLocks keeps a monitor that would be released and taken again with no safepoint between. The Lock that goes
// stays in frame states, which only count it.
func coarsenLocks(f *ssa.Func, _ Set) {
	for _, b := range f.Blocks {
		var released *ssa.Value
		var needless []*ssa.Value
		for _, v := range b.Values {
			switch {
			case v.Op == ssa.Unlock:
				released = v
			case v.Op == ssa.Lock && released != nil && sameMonitor(released.Dep, v):
				needless = append(needless, released, v)
				released = nil
			case v.State != nil:
				released = nil
			}
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *ssa.Value) bool { return slices.Contains(needless, v) })
	}
}

// sameMonitor reports whether two Locks are for one object. That of a frame's on-stack replacement names none.
func sameMonitor(a, b *ssa.Value) bool {
	return len(a.Args) > 0 && a.Args[0].Base() == b.Args[0].Base()
}
