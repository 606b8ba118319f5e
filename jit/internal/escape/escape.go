// Package escape is escape analysis with scalar replacement: an object that nothing else can see is not allocated,
// its fields are values, and its monitor is not taken. Deoptimization makes it after all.
//
// The partial kind (after Stadler, Würthinger and Mössenböck) goes further in two ways. An object stays virtual
// until it escapes, and so is allocated only on the paths where it does.
// And a Phi of objects becomes an object of Phis.
//
// objects.go finds the candidates and their uses. plan.go decides where each is virtual, and merges.go which Phis
// are. states.go finds a frame state for an allocation at a new place. replace.go then rewrites the graph.
// An object that only another one held is found by the next call.
package escape

import (
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// Replace removes the objects that never escape, and reports whether there were any. It leaves trivial Phis.
func Replace(f *ssa.Func) bool {
	a := analysis{f: f}
	return a.run()
}

// ReplacePartially is Replace for the partial kind. It may leave empty blocks, even if it finds nothing.
func ReplacePartially(f *ssa.Func) bool {
	a := analysis{f: f, partial: true}
	return a.run()
}

type analysis struct {
	f       *ssa.Func
	partial bool
	objects []*object
	byID    []*object
	states  *states
	// assigned has the final fields that the graph writes in objects which it has not made.
	assigned map[*classes.Field]bool
}

func (a *analysis) run() bool {
	if !hasAllocations(a.f) {
		return false
	}
	a.findCandidates()
	a.findUses()
	a.keep(func(o *object) bool { return len(o.escapes) == 0 || a.partial && o.mayBeSunk() })
	if len(a.objects) == 0 {
		return false
	}
	if a.partial {
		a.f.SplitCriticalEdges()
	}
	a.findLiveBlocks()
	if a.partial {
		a.states = findStates(a.f)
		a.plan()
	}
	if len(a.objects) == 0 {
		return false
	}
	replace(a)
	return true
}
