// Package loops is what the passes on loops know of a loop, and how they copy one.
//
// A [Preheader] computes values before a loop, and guards them there. A [Counted] loop has an induction variable
// and a limit (counted.go), and its other integers may move in even steps too (linear.go). A [Copy] is one of an
// iteration or of the whole loop (copy.go), with which a loop is peeled or unswitched (duplicate.go).
package loops

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// Cursor adds values at the end of a block, where a LoopEntry stays last.
type Cursor struct {
	F     *ssa.Func
	Block *ssa.Block
}

// Add adds a value.
func (c Cursor) Add(v *ssa.Value) *ssa.Value {
	b := c.Block
	at := len(b.Values)
	if at > 0 && b.Values[at-1].Op == ssa.LoopEntry {
		at--
	}
	v.Block = b
	b.Values = slices.Insert(b.Values, at, v)
	return v
}

// Simplified adds a value unless one that is there already can stand for it.
func (c Cursor) Simplified(v *ssa.Value) *ssa.Value {
	if simpler := c.F.Simplify(v); simpler != v {
		return simpler
	}
	return c.Add(v)
}

// Compute returns the result of an operation, which is of its first argument's kind.
func (c Cursor) Compute(op ssa.Op, args ...*ssa.Value) *ssa.Value {
	return c.Simplified(c.F.NewValue(op, args[0].Kind, args...))
}

// Converted returns an int as a long, or the other way round.
func (c Cursor) Converted(kind ssa.Kind, v *ssa.Value) *ssa.Value {
	if v.Kind == kind {
		return v
	}
	return c.Simplified(c.F.NewValue(ssa.Convert, kind, v))
}

// Widened returns an integer as a long.
func (c Cursor) Widened(v *ssa.Value) *ssa.Value { return c.Converted(ssa.Long, v) }

// Long returns a constant.
func (c Cursor) Long(k int64) *ssa.Value { return c.F.Long(k) }

// Plus adds a constant to an integer.
func (c Cursor) Plus(v *ssa.Value, k int64) *ssa.Value {
	return c.Compute(ssa.Add, v, c.F.Const(v.Kind, k))
}

// Comparison is a condition on two values.
type Comparison struct {
	A    *ssa.Value
	Cond ssa.Cond
	B    *ssa.Value
}

// Is returns a Comparison.
func Is(a *ssa.Value, cond ssa.Cond, b *ssa.Value) Comparison { return Comparison{a, cond, b} }

// Choose returns one of two values.
func (c Cursor) Choose(test Comparison, ifSo, ifNot *ssa.Value) *ssa.Value {
	v := c.F.NewValue(ssa.Select, ifSo.Kind, test.A, test.B, ifSo, ifNot)
	v.Cond = test.Cond
	return c.Simplified(v)
}

// Branch ends the block with a test, which holds with some probability.
func (c Cursor) Branch(test Comparison, probability float64, ifSo, ifNot *ssa.Block) {
	v := c.F.NewValue(ssa.If, ssa.Void, test.A, test.B)
	v.Cond = test.Cond
	v.Probability = float32(probability)
	c.Block.Succs = nil
	c.Block.Finish(v, ifSo, ifNot)
}

// Goto ends the block with a jump.
func (c Cursor) Goto(to *ssa.Block) {
	c.Block.Succs = nil
	c.Block.Finish(c.F.NewValue(ssa.Goto, ssa.Void), to)
}

// NewBlock returns a cursor in a new block.
func (c Cursor) NewBlock(frequency float64) Cursor { return Cursor{c.F, c.F.NewBlock(frequency)} }

// Preheader is the place before a loop.
type Preheader struct {
	Cursor
	Loop  *ssa.Loop
	Entry *ssa.Value // its LoopEntry
}

// PreheaderOf returns a loop's preheader. One that has lost its LoopEntry has had all that the passes can do for it.
func PreheaderOf(f *ssa.Func, l *ssa.Loop) (Preheader, bool) {
	b := l.Preheader()
	if len(b.Values) == 0 || b.Values[len(b.Values)-1].Op != ssa.LoopEntry {
		return Preheader{}, false
	}
	return Preheader{Cursor{f, b}, l, b.Values[len(b.Values)-1]}, true
}

// Mark is what a pass has found or done to a loop. The K of its LoopEntry holds them.
type Mark int64

// The marks.
const (
	Bounded Mark = 1 << iota // the induction variable reaches its limit without wrapping
	Strip                    // an outer loop polls for it
	Peeled
)

// Mark leaves a mark.
func (p Preheader) Mark(m Mark) { p.Entry.K |= int64(m) }

// Marked reports whether the loop has a mark.
func (p Preheader) Marked(m Mark) bool { return Mark(p.Entry.K)&m != 0 }

// Invariant reports whether a value, or the lack of one, is the same in each iteration.
func (p Preheader) Invariant(v *ssa.Value) bool { return v == nil || !p.Loop.Has(v.Block) }

// InvariantArgs reports whether all the arguments of a value are invariant.
func (p Preheader) InvariantArgs(v *ssa.Value) bool {
	return !slices.ContainsFunc(v.Args, func(arg *ssa.Value) bool { return !p.Invariant(arg) })
}

// Iterations returns how often the header has run for each entry, on average.
func (p Preheader) Iterations() float64 {
	return p.Loop.Header.Frequency / max(p.Block.Frequency, 1e-9)
}

// Usually reports whether the loop does some iterations on average, or may well.
func (p Preheader) Usually(iterations int) bool {
	return p.F.ThinProfile || p.Iterations() >= float64(iterations)
}

// Size returns about how many instructions the loop has.
func (p Preheader) Size() (size int) {
	for _, b := range p.Loop.Blocks {
		size += Size(b)
	}
	return size
}

// Size returns about how many instructions a block has.
func Size(b *ssa.Block) (size int) {
	b.Each(func(v *ssa.Value) {
		if op := v.Op; op != ssa.Nop && op != ssa.Pi && op != ssa.Phi && op != ssa.LoopEntry && op != ssa.Goto {
			size++
		}
	})
	return size
}

// Contains reports whether some value of the loop is of a sort.
func (p Preheader) Contains(sort func(*ssa.Value) bool) bool {
	return slices.ContainsFunc(p.Loop.Blocks, func(b *ssa.Block) bool { return slices.ContainsFunc(b.Values, sort) })
}

// AlwaysRuns reports whether each iteration that reaches a back edge passes through a block.
func (p Preheader) AlwaysRuns(b *ssa.Block) bool {
	return !slices.ContainsFunc(p.Loop.Header.Preds[1:], func(latch *ssa.Block) bool { return !b.Dominates(latch) })
}

// Poll returns the header's safepoint poll, whose state is that at an iteration's start.
func (p Preheader) Poll() (*ssa.Value, bool) {
	values := p.Loop.Header.Values
	if len(values) == 0 || values[0].Op != ssa.Poll || values[0].State.Phase != ssa.Before {
		return nil, false
	}
	return values[0], true
}

// Allows reports whether no guard of a kind has failed before this loop.
func (p Preheader) Allows(trap profile.Trap) bool {
	return !p.F.HasTrapped(p.Entry.State.Method, p.Entry.State.PC, trap)
}

// AddGuard makes a guard fail before the loop has begun.
func (p Preheader) AddGuard(v *ssa.Value, trap profile.Trap) *ssa.Value {
	v.State = p.Entry.State
	v.Objects = p.Entry.Objects
	v.Trap = trap
	return p.Add(v)
}

// Require makes sure of some comparisons before the loop. It guards none of them, and fails, if one is known to be
// false or needs a guard of a kind that has failed here.
func (p Preheader) Require(trap profile.Trap, tests ...Comparison) bool {
	var open []Comparison
	for _, t := range tests {
		holds, known := t.Cond.Decide(p.F.Outcomes(t.A, t.B))
		if !holds && (known || !p.Allows(trap)) {
			return false
		}
		if !holds {
			open = append(open, t)
		}
	}
	for _, t := range open {
		guard := p.F.NewValue(ssa.Guard, ssa.Void, t.A, t.B)
		guard.Cond = t.Cond
		p.AddGuard(p.F.Simplify(guard), trap)
	}
	return true
}

// Predicated notes in the Nop that a guard has left that it holds in every iteration, whichever way that takes.
func (p Preheader) Predicated(nop *ssa.Value) { nop.K = int64(p.Loop.Header.ID) }

// HoldsThroughout reports whether what a value depends on holds in every iteration, whichever way that takes.
func (p Preheader) HoldsThroughout(dep *ssa.Value) bool {
	return p.Invariant(dep) || dep.Op == ssa.Nop && dep.K == int64(p.Loop.Header.ID)
}

// Interpose puts a new block before the header, as its preheader. The old one is the caller's to end anew.
func (p Preheader) Interpose() Cursor {
	between := p.NewBlock(p.Block.Frequency)
	between.Block.Finish(p.F.NewValue(ssa.Goto, ssa.Void))
	between.Block.Succs = []*ssa.Block{p.Loop.Header}
	p.Loop.Header.Preds[0] = between.Block
	return between
}

// Finish takes away the LoopEntry, whose state no longer fits, so that no further pass touches the loop.
func (p Preheader) Finish() { p.Block.Values = p.Block.Values[:len(p.Block.Values)-1] }
