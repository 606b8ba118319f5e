package build

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/passes"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// An instruction makes its guards before it pushes, while the slots that it has popped still hold their values.

func (b *Builder) push(v *ssa.Value) {
	b.slots = append(b.slots, v)
	if v.Kind.Slots() == 2 {
		b.slots = append(b.slots, nil)
	}
}

func (b *Builder) pop(kind ssa.Kind) *ssa.Value {
	at := len(b.slots) - kind.Slots()
	v := b.slots[at]
	b.slots = b.slots[:at]
	return v
}

func (b *Builder) popAll(kinds string) []*ssa.Value {
	values := make([]*ssa.Value, len(kinds))
	for i := len(kinds) - 1; i >= 0; i-- {
		values[i] = b.pop(ssa.Kind(kinds[i]))
	}
	return values
}

// stateOf returns a FrameState of the frame as it is now.
func (b *Builder) stateOf(phase ssa.Phase) *ssa.FrameState { return b.stateWith(phase, b.slots) }

func (b *Builder) stateWith(phase ssa.Phase, slots []*ssa.Value) *ssa.FrameState {
	s := &ssa.FrameState{
		Method: b.method,
		PC:     b.pc,
		Phase:  phase,
		Slots:  b.f.Slots(slots),
		Locks:  b.locks,
		Caller: b.outer,
	}
	b.dropDead(s.Slots)
	if phase == ssa.Entering && b.method.Synchronized() && !b.method.IsStatic() {
		s.Slots[0] = slots[0]
	}
	return s
}

// stateBefore returns the FrameState from which the instruction can run again.
func (b *Builder) stateBefore() *ssa.FrameState {
	if b.state == nil {
		b.state = b.stateWith(ssa.Before, b.before)
	}
	return b.state
}

// add appends a value that is not to be simplified.
func (b *Builder) add(op ssa.Op, kind ssa.Kind, args ...*ssa.Value) *ssa.Value {
	return b.block.Append(b.f.NewValue(op, kind, args...))
}

// simplify appends a value unless one that is there already can stand for it.
func (b *Builder) simplify(v *ssa.Value) *ssa.Value {
	simpler := b.f.Simplify(v)
	if simpler != v {
		b.gone++
		return simpler
	}
	return b.block.Append(v)
}

func (b *Builder) compute(op ssa.Op, kind ssa.Kind, args ...*ssa.Value) *ssa.Value {
	return b.simplify(b.f.NewValue(op, kind, args...))
}

func (b *Builder) null() *ssa.Value { return b.f.Const(ssa.Ref, 0) }

// condition is a comparison of two values. With orNull, it also holds if that is null.
type condition struct {
	a      *ssa.Value
	cond   ssa.Cond
	b      *ssa.Value
	orNull *ssa.Value
}

func is(a *ssa.Value, cond ssa.Cond, b *ssa.Value) condition {
	return condition{a: a, cond: cond, b: b}
}

func (c condition) negated() condition { return is(c.a, c.cond.Negated(c.a.Kind), c.b) }

func (c condition) or(null *ssa.Value) condition {
	if !null.Type.NonNull {
		c.orNull = null
	}
	return c
}

// comparison returns a value that compares, simplified, and whether its outcome is known.
func (b *Builder) comparison(op ssa.Op, c condition) (v *ssa.Value, holds, known bool) {
	v = b.f.NewValue(op, ssa.Void, c.a, c.b)
	v.Cond = c.cond
	b.f.Simplify(v)
	holds, known = v.Cond.Decide(b.f.Outcomes(v.Args[0], v.Args[1]))
	return v, holds && b.f.Folds, known && b.f.Folds
}

func (b *Builder) test(c condition) *ssa.Value {
	v := b.f.NewValue(ssa.Test, ssa.Int, c.a, c.b)
	v.Cond = c.cond
	return b.simplify(v)
}

// guard leaves optimized code unless a condition holds. It returns what values that rely on that depend on.
func (b *Builder) guard(c condition, trap profile.Trap) *ssa.Value {
	v, holds, _ := b.comparison(ssa.Guard, c)
	if holds || c.orNull != nil && c.orNull.Equals(0) {
		b.gone += 2
		return b.anchor()
	}
	v.State = b.stateBefore()
	v.Trap = trap
	if c.orNull != nil {
		v.Args = append(v.Args, c.orNull)
	}
	return b.block.Append(v)
}

// anchor returns a Dep that keeps a value from moving above this place.
func (b *Builder) anchor() *ssa.Value { return b.add(ssa.Nop, ssa.Void) }

// deadPath returns a path along which no control flows.
func (b *Builder) deadPath() path { return path{slots: b.copySlots(), locks: b.locks} }

// split ends the current block with a branch. Where the outcome is known, one of the ways has no block.
func (b *Builder) split(c condition, probability float64) (yes, no path) {
	v, holds, known := b.comparison(ssa.If, c)
	switch {
	case holds:
		return b.path, b.deadPath()
	case known:
		yes = b.deadPath()
		no = b.path
	default:
		v.Probability = float32(probability)
		yes = b.fork(b.f.NewBlock(b.block.Frequency * probability))
		no = b.path
		no.block = b.f.NewBlock(b.block.Frequency * (1 - probability))
		b.block.Finish(v, yes.block, no.block)
	}
	if c.orNull != nil {
		b.path = no
		var null path
		null, no = b.split(is(c.orNull, ssa.Eq, b.null()), 0.5)
		yes = b.merge([]path{yes, null})
	}
	return yes, no
}

// within runs build where control flows along a path, and returns the path that it ends with.
func (b *Builder) within(a path, build func()) path {
	b.path = a
	if a.block != nil {
		build()
	}
	return b.path
}

// ifElse builds two ways of doing an instruction.
func (b *Builder) ifElse(c condition, probability float64, ifYes, ifNo func()) {
	b.stateBefore()
	yes, no := b.split(c, probability)
	b.path = b.merge([]path{b.within(yes, ifYes), b.within(no, ifNo)})
}

// deoptimize ends the current block by leaving optimized code.
func (b *Builder) deoptimize(state *ssa.FrameState, trap profile.Trap) {
	v := b.f.NewValue(ssa.Deopt, ssa.Void)
	v.State = state
	v.Trap = trap
	b.block.Finish(v)
	b.block = nil
}

// maySpeculate reports whether the instruction may rest on a speculation of a kind.
func (b *Builder) maySpeculate(trap profile.Trap) bool {
	return b.Off.On(passes.Speculate) && !b.f.HasTrapped(b.method, b.pc, trap)
}

func (b *Builder) lock(object *ssa.Value, state *ssa.FrameState) {
	v := b.add(ssa.Lock, ssa.Void, object)
	v.State = state
	b.locks = append(slices.Clip(b.locks), v)
}

func (b *Builder) unlock() {
	last := len(b.locks) - 1
	b.add(ssa.Unlock, ssa.Void).Dep = b.locks[last]
	b.locks = b.locks[:last]
}

// ownLocks returns how many monitors the method holds by being synchronized.
func (s *scope) ownLocks() int {
	if s.method.Synchronized() {
		return 1
	}
	return 0
}
