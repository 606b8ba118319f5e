package escape

import (
	"slices"

	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// findMerges makes a candidate of each Phi that an instance among the candidates goes into.
func (a *analysis) findMerges() {
	for again := true; again; {
		before := len(a.objects)
		for _, b := range a.f.Blocks {
			for _, phi := range b.Phis {
				a.considerMerge(phi)
			}
		}
		again = len(a.objects) > before && len(a.f.Loops) > 0
	}
}

func (a *analysis) considerMerge(phi *ssa.Value) {
	for _, arg := range phi.Args {
		if o := a.of(arg); o != nil && a.of(phi) == nil && !o.shape.class.IsArray() {
			a.add(phi, o.shape)
		}
	}
	if o := a.of(phi); o != nil && o.outside == nil {
		o.outside = make([]bool, len(phi.Args))
	}
}

// settleMerges holds each Phi to the plans of its arguments, and reports whether that has changed anything.
func (a *analysis) settleMerges() (changed bool) {
	for _, o := range a.objects {
		for edge := range o.outside {
			if !o.outside[edge] && !a.passesVirtual(o, edge) {
				o.outside[edge] = true
				changed = true
			}
			if !o.mixed && (o.outside[edge] || a.of(o.value.Args[edge]).mixed) {
				o.mixed = true
				changed = true
			}
		}
	}
	before := len(a.objects)
	a.keep(func(o *object) bool { return !o.mixed || a.mayBeMixed(o) })
	return changed || len(a.objects) < before
}

// passesVirtual reports whether a Phi can take over an argument that is virtual. The Phi must be the only name
// that the object has from then on, or else one object would become two.
func (a *analysis) passesVirtual(phi *object, edge int) bool {
	b := phi.value.Block
	from := a.of(phi.value.Args[edge])
	if from == nil || from.shape != phi.shape || from.locked ||
		from.live.Has(b.Index) || from.realAtEnd(b.Preds[edge]) {
		return false
	}
	return !slices.ContainsFunc(from.merges, func(m merge) bool {
		return m.phi != phi.value && m.phi.Block == b && m.edge == edge
	})
}

// mayBeMixed reports whether a Phi can do with copies of the fields of the objects that come from outside.
func (a *analysis) mayBeMixed(o *object) bool {
	class := o.shape.class
	for edge, arg := range o.value.Args {
		fits := arg.Equals(0) || arg.Type.Class == class && (arg.Type.Exact || class.Flags.Has(classfile.Final))
		if o.outside[edge] && !fits {
			return false
		}
	}
	return slices.Contains(o.outside, false) && !slices.ContainsFunc(o.accesses, func(v *ssa.Value) bool {
		switch {
		case v.Op == ssa.Load:
			return !v.Field.Flags.Has(classfile.Final) || a.assigned[v.Field]
		case compares(v) && (a.of(v.Args[0]) == o || a.of(v.Args[1]) == o):
			other := v.Args[1]
			return !other.Equals(0) && (o.shape.cache != nil || !other.IsConst() || other.Type.Class != class)
		}
		return v.Op == ssa.Store || v.Op == ssa.KeepAlive
	})
}
