// Package passes is the table of optimizations, and those of them that rewrite a finished graph.
//
// Each pass takes a Func that is sorted and resolved, and leaves it so. An engine
// key of the same name turns it off, so that its worth can be measured.
package passes

import (
	"fmt"
	"iter"
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// Pass is one optimization.
type Pass uint8

// The passes. Those up to Intrinsics are done while the graph is built.
const (
	Inline Pass = iota
	Speculate
	Fold
	Intrinsics
	Numbering
	Checks
	Loads
	Jumps
	Escape
	Late
	Partial
	Boxes
	Coarsen
	Hoist
	Promote
	Peel
	Unswitch
	Strips
	Ranges
	FullUnroll
	Vectorize
	Unroll
	Selects
	Offsets
	DivMod
	count
)

// row describes a pass. One without a function is done on the way by the builder or by Numbering.
type row struct {
	name string
	run  func(*ssa.Func, Set)
	// Each of its runs comes after some run of the passes in after, and before some run of those in before.
	// TestTheScheduleKeepsItsOrder holds the schedule to that.
	after, before why
}

// why gives the reason for which a pass must lie on one side of each of some others.
type why map[Pass]string

var table = [count]row{
	Inline:     {name: "inline"},
	Speculate:  {name: "speculate"},
	Fold:       {name: "fold"},
	Intrinsics: {name: "intrinsics"},
	Numbering:  {name: "gvn", run: simplify},
	Checks:     {name: "checks"},
	Loads: {name: "loads", run: eliminateLoads,
		after: why{Numbering: "two accesses have one address only once their objects and indices have one name"},
	},
	Jumps: {name: "jumps", run: threadJumps},
	Escape: {name: "escape", run: replaceScalars,
		after: why{
			Loads: "an object that is stored in another and read back would escape",
			Jumps: "an object that flows through a needless Phi would escape",
		},
	},
	Late: {name: "late", run: inlineLate,
		after: why{Escape: "a receiver that was read from a virtual object has its exact class"},
	},
	Partial: {name: "partial", run: replaceScalarsPartially,
		after: why{Late: "an object would be materialized for a call that is then inlined"},
	},
	Boxes: {name: "boxes", run: expandBoxes,
		after:  why{Partial: "a box's two ways would hide that nothing needs it"},
		before: why{Hoist: "the passes for loops know no Box"},
	},
	Coarsen: {name: "coarsen", run: coarsenLocks,
		after: why{Escape: "a monitor that is elided needs no coarsening"},
	},
	Hoist: {name: "licm", run: hoist,
		after: why{Escape: "a store to a virtual object would keep loads in the loop"},
	},
	Promote: {name: "promote", run: promote,
		after:  why{Hoist: "a place is invariant only once its object and its checks have left the loop"},
		before: why{Ranges: "a field that counts becomes an induction variable"},
	},
	Peel: {name: "peel", run: peel,
		after:  why{Hoist: "it looks for the guards that could not leave the loop"},
		before: why{Unswitch: "a Phi that the first iteration settles makes a branch invariant"},
	},
	Unswitch: {name: "unswitch", run: unswitch,
		after:  why{Hoist: "a branch is invariant only once its operands have left the loop"},
		before: why{Ranges: "a guard that each iteration now passes can be predicated"},
	},
	Strips: {name: "strips", run: mineStrips,
		after:  why{Hoist: "a loop is counted only if its limit is invariant"},
		before: why{Ranges: "that removes the poll of the inner loop"},
	},
	Ranges: {name: "ranges", run: predicateLoops,
		after:  why{Hoist: "a loop is counted only if its limit is invariant"},
		before: why{Hoist: "a load can leave the loop once its range check has"},
	},
	FullUnroll: {name: "fullunroll", run: unrollFully,
		after:  why{Ranges: "two predicates stand for the checks of all the copies"},
		before: why{Vectorize: "the loop around one that is gone is innermost"},
	},
	Vectorize: {name: "vectorize", run: vectorize,
		after:  why{Ranges: "it shows that the accesses are in bounds, and removes the poll"},
		before: why{Unroll: "a loop that is unrolled has no stride of one element"},
	},
	Unroll: {name: "unroll", run: unroll,
		after: why{
			Ranges:  "it shows that the induction variable cannot wrap, and removes the poll",
			Selects: "it would convert each copy, and a body has its size only after it",
		},
		before: why{
			Loads:     "one iteration's copy may read what the one before has written",
			Numbering: "the copies' induction variables fold",
		},
	},
	Selects: {name: "selects", run: makeSelects,
		after: why{Jumps: "a Select would hide the constants that decide a branch"},
	},
	Offsets: {name: "offsets", run: shareIndices,
		after: why{Unroll: "the copies' indices differ by constants"},
	},
	DivMod: {name: "divmod", run: shareDivisions,
		after: why{Numbering: "the two have the same operands only once those have one name"},
	},
}

func (p Pass) String() string { return table[p].name }

// Names lists the passes in the order of their numbers.
func Names() (names []string) {
	for p := range count {
		names = append(names, p.String())
	}
	return names
}

// Set holds the passes that are turned off, a bit for each.
type Set uint32

const _ Set = 1 << (count - 1) // every pass has a bit

// On reports whether a pass is to run. Partial is a kind of Escape.
func (s Set) On(p Pass) bool { return s&(1<<p) == 0 && (p != Partial || s.On(Escape)) }

// runs is On for a step of the schedule. Numbering also folds and removes checks, so it runs unless all three are off.
func (s Set) runs(p Pass) bool { return s.On(p) || p == Numbering && (s.On(Fold) || s.On(Checks)) }

// The schedule. A graph without loops skips the second phase, and the last sees no LoopEntry.
var (
	early   = []Pass{Numbering, Loads, Jumps, Numbering, Escape, Late, Partial, Boxes}
	inLoops = []Pass{
		Hoist, Promote, Numbering, Peel, Unswitch, Strips, Ranges, Hoist, FullUnroll, Vectorize, Selects, Unroll,
		Numbering, Loads, Offsets,
	}
	late = []Pass{Selects, Coarsen, DivMod}
)

// Run optimizes a Func that has just been built. With check, it panics after the first step that breaks the graph.
func Run(f *ssa.Func, off Set, check bool) {
	for range Steps(f, off, check) {
	}
}

// Steps is Run, and pauses after each step with its name.
func Steps(f *ssa.Func, off Set, check bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		done := func(step string) (goOn bool) {
			if check {
				mustBeSound(f, step)
			}
			return yield(step)
		}
		cleanUp(f)
		goOn := done("build")
		run := func(phase []Pass) {
			for _, p := range phase {
				if goOn && off.runs(p) {
					table[p].run(f, off)
					goOn = done(p.String())
				}
			}
		}
		run(early)
		if len(f.Loops) > 0 {
			run(inLoops)
		}
		forgetOperands(f)
		removeLoopEntries(f)
		run(late)
	}
}

func mustBeSound(f *ssa.Func, step string) {
	if err := f.Check(); err != nil {
		panic(fmt.Sprintf("after %s: %v", step, err))
	}
}

// removeLoopEntries lets go of the frame states that were kept for hoisted guards.
func removeLoopEntries(f *ssa.Func) {
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ssa.Value) bool { return v.Op == ssa.LoopEntry })
	}
	f.RemoveDeadCode()
}
