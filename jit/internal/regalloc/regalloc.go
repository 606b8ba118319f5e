// Package regalloc gives the values of the machine-level form their registers and slots. It knows no processor.
//
// The method is second-chance binpacking (Traub, Holloway and Smith), a linear scan over live intervals with holes
// (intervals.go). A value gets a register where it is made. When there are too few, the interval whose next use
// is furthest is split: it goes on in a slot, and gets a register again when it is next read. No register survives
// a call. Where control joins, the likeliest edge's locations are kept, and the other edges move to match (joins.go,
// moves.go). Intervals are also split before a loop, so that its spills and reloads lie outside it (loops.go).
//
// [Check] proves an allocation right, from the result alone.
package regalloc

import (
	"math"
	"slices"

	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// Allocator allocates for one Func at a time, and reuses its memory.
type Allocator struct {
	liveness
	general, floating lir.RegisterSet
	joins             []join // by Index
	// These hold the copies of states, and the lists that the Func is given.
	memory []*interval
	placed []lir.Placed

	state state
	block *lir.Block
	at    position
	// in is the instruction being allocated, and pinned are the registers that it uses.
	in     *lir.Instruction
	pinned lir.RegisterSet
	// reserved are the registers that the loop around will want back.
	reserved lir.RegisterSet
}

// state is what each location holds. A value is in at most one register and one slot.
type state []*interval

func (s state) at(l lir.Location) *interval {
	if int(l) >= len(s) {
		return nil
	}
	return s[l]
}

// Allocate fills in a Func's locations, moves and safepoints.
func (ra *Allocator) Allocate(f *lir.Func) {
	ra.analyze(f)
	ra.findHints()
	ra.general = f.Registers.SetFor(ssa.Int)
	ra.floating = f.Registers.SetFor(ssa.Double)
	ra.joins = make([]join, len(f.Blocks))
	ra.memory = ra.memory[:0]
	ra.placed = ra.placed[:0]
	ra.state = append(ra.state[:0], make(state, lir.FirstSlot)...)
	for i, b := range f.Blocks {
		ra.block = b
		ra.at = ra.blocks[b.Index].start
		if i > 0 {
			ra.begin(b)
		}
		for _, in := range b.Instructions {
			ra.at += step
			ra.instruction(in)
		}
		ra.end(b)
	}
}

func (ra *Allocator) instruction(in *lir.Instruction) {
	ra.in = in
	ra.pinned = 0
	if in.Clobbers != 0 {
		ra.arrange(in)
	} else {
		ra.fetchInputs(in)
	}
	for _, temporary := range in.Temporaries {
		temporary.At = ra.take(temporary.Kind, lir.Nowhere)
	}
	if in.Result != nil && in.Result.Policy != lir.Fixed {
		ra.placeResult(in)
	}
	if in.Safepoint != nil {
		ra.describe(in.Safepoint)
	}
	if in.Result != nil {
		ra.bind(ra.of(in.Result.Value), in.Result.At)
		ra.release(ra.of(in.Result.Value))
	}
	for _, input := range in.Inputs {
		ra.release(ra.of(input.Value))
	}
	if in.Safepoint != nil {
		for _, held := range in.Safepoint.Held {
			ra.release(ra.of(held.Value))
		}
	}
}

func (ra *Allocator) classOf(kind ssa.Kind) lir.RegisterSet {
	if kind.Floating() {
		return ra.floating
	}
	return ra.general
}

func (ra *Allocator) registerOf(it *interval) lir.Location {
	if ra.state[it.register] == it {
		return it.register
	}
	return lir.Nowhere
}

func (ra *Allocator) slotOf(it *interval) lir.Location {
	if ra.state.at(it.slot) == it {
		return it.slot
	}
	return lir.Nowhere
}

// locationOf returns a value's register, or else its slot, or else Nowhere for a constant.
func (ra *Allocator) locationOf(it *interval) lir.Location {
	if r := ra.registerOf(it); r != lir.Nowhere || it.value.IsConst() {
		return r
	}
	if ra.slotOf(it) == lir.Nowhere {
		panic("lost " + it.value.Line())
	}
	return it.slot
}

func (ra *Allocator) dies(it *interval) bool { return !it.value.IsConst() && !ra.liveAfter(it, ra.at) }

func (ra *Allocator) bind(it *interval, r lir.Location) {
	ra.state[r] = it
	it.register = r
	// The other arguments of a Phi should come in the register of its first.
	if next := it.follows; next != nil && next.value.Op == ssa.Phi && next.preferred() == lir.Nowhere {
		next.hint = r
	}
}

// release frees the locations of a value that the current instruction was the last to need.
func (ra *Allocator) release(it *interval) {
	if ra.liveAfter(it, ra.at+1) || it.value.IsConst() && ra.nextUse(it, ra.at+1) < far {
		return
	}
	ra.state[ra.registerOf(it)] = nil
	ra.state[ra.slotOf(it)] = nil
}

func (ra *Allocator) move(to, from lir.Location, it *interval) {
	if to != from {
		ra.in.Moves = append(ra.in.Moves, lir.Move{To: to, From: from, Value: it.value})
	}
}

// giveSlot puts a value in a slot: the one that it had last, if that is free.
func (s *state) giveSlot(it *interval) lir.Location {
	if !it.slot.IsSlot() || int(it.slot) > len(*s) || s.at(it.slot) != nil {
		it.slot = lir.Location(len(*s))
		if i := slices.Index((*s)[lir.FirstSlot:], nil); i >= 0 {
			it.slot = lir.FirstSlot + lir.Location(i)
		}
	}
	if int(it.slot) == len(*s) {
		*s = append(*s, nil)
	}
	(*s)[it.slot] = it
	return it.slot
}

// trim drops the empty slots at the end, and returns how many are left.
func (s *state) trim() int {
	for len(*s) > int(lir.FirstSlot) && (*s)[len(*s)-1] == nil {
		*s = (*s)[:len(*s)-1]
	}
	return len(*s) - int(lir.FirstSlot)
}

// spill splits the interval that is in a register, which goes on in a slot.
func (ra *Allocator) spill(r lir.Location) {
	if it := ra.state[r]; it != nil && !ra.spillsFreely(it) {
		ra.move(ra.state.giveSlot(it), r, it)
	}
	ra.state[r] = nil
}

func (ra *Allocator) spillsFreely(it *interval) bool {
	return it.value.IsConst() || ra.slotOf(it) != lir.Nowhere
}

// freeRegister returns an empty register outside a set, or Nowhere.
func (ra *Allocator) freeRegister(s state, kind ssa.Kind, except lir.RegisterSet) (found lir.Location) {
	for _, r := range ra.f.Registers.For(kind) {
		switch {
		case s[r] != nil || except.Has(r):
		case !ra.reserved.Has(r):
			return r
		case found == lir.Nowhere:
			found = r
		}
	}
	return found
}

func (ra *Allocator) available(r lir.Location, kind ssa.Kind) bool {
	return (ra.classOf(kind) &^ ra.pinned).Has(r) && ra.state[r] == nil
}

// take returns an empty register that is this instruction's to use.
func (ra *Allocator) take(kind ssa.Kind, preferred lir.Location) lir.Location {
	r := preferred
	if !ra.available(r, kind) {
		r = ra.freeRegister(ra.state, kind, ra.pinned)
	}
	if r == lir.Nowhere {
		r = ra.victim(kind)
		ra.spill(r)
	}
	ra.pinned |= r.Set()
	return r
}

// victim returns the register whose value is needed last. One that costs no store counts as twice as far.
func (ra *Allocator) victim(kind ssa.Kind) (victim lir.Location) {
	furthest := int64(-1)
	for r := range (ra.classOf(kind) &^ ra.pinned).All() {
		distance := int64(ra.nextUse(ra.state[r], ra.at))
		if ra.spillsFreely(ra.state[r]) {
			distance *= 2
		}
		if distance > furthest {
			victim = r
			furthest = distance
		}
	}
	if victim == lir.Nowhere {
		panic("too few registers for " + ra.in.Source.Line())
	}
	return victim
}

// far is the distance of a use that lies outside the current loop.
const far = math.MaxInt32 / 4

// nextUse returns how long after a position a value is next wanted in a register.
func (ra *Allocator) nextUse(it *interval, at position) position {
	next := position(2 * far)
	if i, _ := slices.BinarySearch(it.uses, at); i < len(it.uses) {
		next = it.uses[i]
	}
	if ra.block.Loop == nil {
		return next - at
	}
	l := ra.loops[ra.block.Loop]
	end := max(l.end, ra.blocks[ra.block.Index].end)
	if next <= end {
		return next - at
	}
	i, _ := slices.BinarySearch(it.uses, l.start)
	if i < len(it.uses) && it.uses[i] <= l.end && (end > l.end || !ra.block.Loop.Has(it.value.Block)) {
		return end - at + it.uses[i] - l.start
	}
	return far + next - at
}
