package regalloc

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/lir"
)

// fetchInputs finds the inputs that may be in any register, and loads those that should be in one.
func (ra *Allocator) fetchInputs(in *lir.Instruction) {
	for _, input := range in.Inputs {
		ra.pinned |= ra.registerOf(ra.of(input.Value)).Set()
	}
	if in.Overlap == lir.TiedToEither && ra.betterExchanged(in) {
		first, second := in.Inputs[0], in.Inputs[1]
		first.Value, second.Value = second.Value, first.Value
	}
	for i, input := range in.Inputs {
		it := ra.of(input.Value)
		input.At = ra.locationOf(it)
		copied := i == 0 && in.Overlap >= lir.Tied
		if input.At.IsRegister() || copied || input.Policy == lir.Anywhere && ra.staysInSlot(it) {
			continue
		}
		r := ra.take(input.Kind, it.preferred())
		ra.move(r, input.At, it)
		ra.bind(it, r)
		input.At = r
	}
}

// staysInSlot reports whether loading a value would displace another, or serve only once.
func (ra *Allocator) staysInSlot(it *interval) bool {
	if it.value.IsConst() {
		return false
	}
	return ra.dies(it) || ra.nextUse(it, ra.at+1) >= far || ra.freeRegister(ra.state, it.value.Kind, ra.pinned) == 0
}

// reusable returns the register of an input that is read for the last time, or Nowhere.
func (ra *Allocator) reusable(input *lir.Operand) lir.Location {
	if it := ra.of(input.Value); ra.dies(it) {
		return ra.registerOf(it)
	}
	return lir.Nowhere
}

func (ra *Allocator) betterExchanged(in *lir.Instruction) bool {
	second := ra.reusable(in.Inputs[1])
	if second == lir.Nowhere {
		return false
	}
	return ra.reusable(in.Inputs[0]) == lir.Nowhere || second == ra.of(in.Result.Value).preferred()
}

// placeResult chooses the result's register.
func (ra *Allocator) placeResult(in *lir.Instruction) {
	result := in.Result
	preferred := ra.of(result.Value).preferred()
	switch in.Overlap {
	case lir.Shared:
		for _, input := range in.Inputs {
			r := ra.reusable(input)
			if ra.classOf(result.Kind).Has(r) && (result.At == lir.Nowhere || r == preferred) {
				result.At = r
			}
		}
		if ra.available(preferred, result.Kind) {
			result.At = preferred
		}
	case lir.Tied, lir.TiedToEither:
		result.At = ra.reusable(in.Inputs[0])
	case lir.Apart:
	}
	if result.At == lir.Nowhere {
		result.At = ra.take(result.Kind, preferred)
	}
	if in.Overlap >= lir.Tied {
		first := in.Inputs[0]
		ra.move(result.At, first.At, ra.of(first.Value))
		first.At = result.At
	}
}

// arrange puts the inputs where they have to be, and empties the registers that the instruction changes.
func (ra *Allocator) arrange(in *lir.Instruction) {
	moves := make([]lir.Move, len(in.Inputs))
	for i, input := range in.Inputs {
		moves[i] = lir.Move{From: ra.locationOf(ra.of(input.Value)), Value: input.Value}
	}
	ra.vacate(in.Clobbers)
	for _, input := range in.Inputs {
		if it := ra.of(input.Value); ra.dies(it) {
			ra.release(it)
		}
	}
	inUse := ra.state.trim()
	for i, input := range in.Inputs {
		if input.Policy == lir.Outgoing {
			input.At += lir.Location(inUse)
		}
		moves[i].To = input.At
	}
	in.Moves = sequence(in.Moves, moves, ra.f.Registers.Scratch)
}

// vacate empties some registers. A value that outlasts the instruction moves to another, or else to a slot.
func (ra *Allocator) vacate(clobbered lir.RegisterSet) {
	for r := range clobbered.All() {
		it := ra.state[r]
		if it == nil || it.value.IsConst() || ra.dies(it) {
			ra.state[r] = nil
			continue
		}
		to := ra.freeRegister(ra.state, it.value.Kind, clobbered)
		if to == lir.Nowhere || ra.nextUse(it, ra.at+1) >= far && ra.spillsFreely(it) {
			ra.spill(r)
			continue
		}
		ra.move(to, r, it)
		ra.state[r] = nil
		ra.bind(it, to)
	}
}

// describe notes where a safepoint's values are.
func (ra *Allocator) describe(s *lir.Safepoint) {
	s.Slots = ra.state.trim()
	for i := range s.Held {
		s.Held[i].At = ra.locationOf(ra.of(s.Held[i].Value))
	}
	// An uncommon trap that allocates nothing has deoptimized the frame before anything can collect.
	if source := ra.in.Source; lir.Deoptimizes(source) && len(source.Objects) == 0 {
		return
	}
	first := len(ra.placed)
	for l, it := range ra.state {
		if it != nil && lir.IsRoot(it.value) {
			ra.placed = append(ra.placed, lir.Placed{Value: it.value, At: lir.Location(l)})
		}
	}
	s.Roots = slices.Clip(ra.placed[first:])
}
