package passes

import (
	"slices"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/loops"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// hoistFrequency is the share of a loop's iterations in which a value must run, to be worth moving out.
const hoistFrequency = 0.1

// hoist is loop-invariant code motion. It moves out of each loop what is the same in every iteration.
func hoist(f *ssa.Func, _ Set) {
	for _, l := range f.Loops {
		p, ok := loops.PreheaderOf(f, l)
		if !ok {
			continue
		}
		inLoop := writers(l)
		for _, b := range l.Blocks {
			if b.Loop == l && b.Frequency >= hoistFrequency*l.Header.Frequency {
				b.Values = slices.DeleteFunc(b.Values, func(v *ssa.Value) bool { return moveOut(p, v, inLoop) })
			}
		}
	}
}

func moveOut(p loops.Preheader, v *ssa.Value, writers []*ssa.Value) bool {
	if !p.InvariantArgs(v) {
		reassociate(p, v)
		return false
	}
	if v.Op == ssa.Load && !p.Invariant(v.Dep) && v.Dep.Op == ssa.Nop {
		checkBefore(p, v)
	}
	switch {
	case !p.Invariant(v.Dep):
		return false
	case v.Op == ssa.Guard:
		// A speculation that fails does not keep the checks in the loop.
		trap := profile.Class
		if v.Trap&(profile.Fault|profile.Predicate|profile.Wrap|profile.Optimistic) != 0 {
			trap = profile.Predicate
		}
		if v.Trap == 0 || !p.Allows(trap) {
			return false
		}
		p.AddGuard(v, trap)
	case dividesIntegers(v):
		// The divisor's own check may have been answered by a branch inside the loop.
		if !p.Require(profile.Optimistic, loops.Is(v.Args[1], ssa.Ne, p.F.Const(v.Kind, 0))) {
			return false
		}
		p.Add(v)
	case v.Op == ssa.Load && !v.Volatile && !clobberedBy(writers, v), v.Op.Pure():
		p.Add(v)
	default:
		return false
	}
	return true
}

// checkBefore frees the load of an element from the place where its range check was found needless,
// by making sure of that before the loop.
func checkBefore(p loops.Preheader, load *ssa.Value) {
	isElement := load.Field == nil && len(load.Args) > 0
	if !isElement || load.Indexed() && (load.K != heap.ArrayData || !p.AlwaysRuns(load.Block)) {
		return
	}
	array := load.Args[0]
	ofChars := array.Type.Class != nil && array.Type.Class.Name == "[C"
	if load.MemType == ssa.Uint16 && !ofChars { // a string's bytes are read as chars too
		return
	}
	index := p.F.Int((load.K - heap.ArrayData) / load.MemType.Size())
	if load.Indexed() {
		index = load.Args[1]
	}
	length := p.Simplified(p.F.NewValue(ssa.Length, ssa.Int, array))
	inBounds := p.Require(profile.Optimistic, loops.Is(index, ssa.Below, length))
	if inBounds {
		load.Dep = p.Add(p.F.NewValue(ssa.Nop, ssa.Void))
	}
}

// reassociate works out before the loop the invariant part of an integer sum. Constants stay last, for addresses.
func reassociate(p loops.Preheader, v *ssa.Value) {
	if v.Op != ssa.Add && v.Op != ssa.Sub || v.Kind.Floating() {
		return
	}
	if v.Op == ssa.Sub {
		if step := v.Args[1]; p.Invariant(step) && v.Args[0].Op == ssa.Phi && !step.IsConst() {
			v.Become(ssa.Add, v.Args[0], p.Compute(ssa.Neg, step))
		}
		return
	}
	inner, outer := p.SplitSum(v)
	if outer.IsConst() || inner.Op != ssa.Add || inner.Uses > 1 {
		return
	}
	if moving, fixed := p.SplitSum(inner); !fixed.IsConst() {
		v.Become(ssa.Add, moving, p.Compute(ssa.Add, fixed, outer))
	}
}
