package passes

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/loops"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// promote is register promotion. A field or an element that an innermost loop both reads and writes is read once
// before it, and then passed from one iteration to the next. The stores stay, so that a safepoint finds it in memory.
func promote(f *ssa.Func, _ Set) {
	changed := false
	for _, l := range f.Loops {
		p, ok := loops.PreheaderOf(f, l)
		if !ok || l.HasInner {
			continue
		}
		inLoop := writers(l)
		for _, b := range l.Blocks {
			for _, v := range b.Values {
				if b.Frequency >= hoistFrequency*l.Header.Frequency && promotable(p, v, inLoop) {
					carry(p, v)
					changed = true
				}
			}
		}
	}
	if changed {
		cleanUp(f)
	}
}

func promotable(p loops.Preheader, v *ssa.Value, writers []*ssa.Value) bool {
	if v.Op != ssa.Load || v.Volatile || v.Resolved() != v || !p.InvariantArgs(v) || !p.Invariant(v.Dep) {
		return false
	}
	hidden := func(writer *ssa.Value) bool {
		return mayClobber(writer, v) && (writer.Op != ssa.Store || !sameAddress(writer, v))
	}
	return !slices.ContainsFunc(writers, hidden)
}

// carry replaces the loop's loads of one place.
func carry(p loops.Preheader, load *ssa.Value) {
	atEnd := map[*ssa.Block]*ssa.Value{p.Block: p.Add(p.F.Copy(load))}
	var phis []*ssa.Value
	for _, b := range p.Loop.Blocks {
		content := b.AddPhi(p.F.NewValue(ssa.Phi, load.Kind))
		content.Type = load.Type
		phis = append(phis, content)
		for _, v := range b.Values {
			if v.Op == ssa.Load && sameAddress(v, load) {
				v.Replace(content)
			} else if v.Op == ssa.Store && sameAddress(v, load) {
				content = v.Content()
			}
		}
		atEnd[b] = content
	}
	for _, phi := range phis {
		for _, pred := range phi.Block.Preds {
			phi.Args = append(phi.Args, atEnd[pred])
		}
	}
}
