package passes

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// mayClobber reports whether a value may change what a Load or a Store has accessed.
func mayClobber(v, access *ssa.Value) bool {
	switch {
	case v.WritesBytes():
		return access.Field == nil && access.Content().Kind != ssa.Ref
	case v.Barrier():
		return !ssa.TrustedFinal(access.Field) || v.Op == ssa.StoreRaw
	case v.Op == ssa.Routine || v.Op == ssa.Vector:
		return access.Field == nil
	case v.Op != ssa.Store || v.Field != access.Field:
		return false
	case v.Field == nil && v.Content().Kind != access.Content().Kind:
		return false
	case v.Field == nil && (v.MemType == ssa.Int32) != (access.MemType == ssa.Int32):
		return false // a byte array may also be read two bytes at a time
	case v.Field == nil && v.MemType == access.MemType && v.K != access.K && indexOf(v) == indexOf(access):
		return false
	case v.Field != nil && v.Field.IsStatic():
		return true
	}
	a := v.Args[0].Base()
	b := access.Args[0].Base()
	return a == b || a.Op != ssa.New || b.Op != ssa.New
}

func writes(v *ssa.Value) bool {
	return v.Barrier() || v.Op == ssa.Store || v.Op == ssa.Routine || v.Op == ssa.Vector
}

func indexOf(access *ssa.Value) *ssa.Value {
	if access.Indexed() {
		return access.Args[1].Resolved()
	}
	return nil
}

func sameAddress(a, b *ssa.Value) bool {
	return a.K == b.K && a.Field == b.Field && a.MemType == b.MemType &&
		a.Content().Kind == b.Content().Kind && indexOf(a) == indexOf(b) &&
		(a.Field != nil && a.Field.IsStatic() || a.Args[0].Base() == b.Args[0].Base())
}

// writers lists what changes memory in a loop.
func writers(l *ssa.Loop) (list []*ssa.Value) {
	for _, b := range l.Blocks {
		for _, v := range b.Values {
			if writes(v) {
				list = append(list, v)
			}
		}
	}
	return list
}

func clobberedBy(writers []*ssa.Value, access *ssa.Value) bool {
	return slices.ContainsFunc(writers, func(v *ssa.Value) bool { return mayClobber(v, access) })
}

// maxTrackedAccesses bounds the accesses whose content is kept track of.
const maxTrackedAccesses = 40

// eliminateLoads replaces a Load by what an earlier access of the same place has read or written.
func eliminateLoads(f *ssa.Func, _ Set) {
	after := make([][]*ssa.Value, len(f.Blocks))
	for _, b := range f.Blocks {
		known := knownAtStart(b, after)
		for _, v := range b.Values {
			if writes(v) {
				known = slices.DeleteFunc(known, func(access *ssa.Value) bool { return mayClobber(v, access) })
			}
			if v.Op != ssa.Load && v.Op != ssa.Store || v.Volatile {
				continue
			}
			i := slices.IndexFunc(known, func(access *ssa.Value) bool { return sameAddress(v, access) })
			if i >= 0 && v.Op == ssa.Load {
				v.Replace(known[i].Content())
				continue
			}
			known = append(known, v)
			if len(known) > maxTrackedAccesses {
				known = known[1:]
			}
		}
		after[b.Index] = known
	}
	f.Resolve()
}

func knownAtStart(b *ssa.Block, after [][]*ssa.Value) []*ssa.Value {
	if len(b.Preds) == 0 {
		return nil
	}
	known := slices.Clone(after[b.Preds[0].Index])
	if b.IsHeader() {
		inLoop := writers(b.Loop)
		return slices.DeleteFunc(known, func(access *ssa.Value) bool { return clobberedBy(inLoop, access) })
	}
	for _, pred := range b.Preds[1:] {
		unknown := func(access *ssa.Value) bool { return !slices.Contains(after[pred.Index], access) }
		known = slices.DeleteFunc(known, unknown)
	}
	return known
}
