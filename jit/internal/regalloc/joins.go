package regalloc

import (
	"cmp"
	"slices"

	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// join is the start of a block. Edges wait until the block is begun, which fixes its entry.
type join struct {
	waiting []arrival
	entry   state
}

// arrival is an edge, with the locations at its source's end.
type arrival struct {
	from  *lir.Block
	state state
}

// copyOf returns a copy of a state, which lasts until the next Func.
func (ra *Allocator) copyOf(s state) state {
	start := len(ra.memory)
	ra.memory = append(ra.memory, s...)
	return slices.Clip(ra.memory[start:])
}

// end hands the current locations to a block's successors.
func (ra *Allocator) end(b *lir.Block) {
	b.Edges = make([][]lir.Move, len(b.Succs))
	ra.state.trim()
	edge := arrival{b, ra.copyOf(ra.state)}
	for _, succ := range b.Succs {
		if j := &ra.joins[succ.Index]; j.entry == nil {
			j.waiting = append(j.waiting, edge)
		} else {
			ra.resolve(edge, succ)
		}
	}
}

// begin fixes the locations at a block's start, and makes them the current ones.
func (ra *Allocator) begin(b *lir.Block) {
	j := &ra.joins[b.Index]
	main := slices.MaxFunc(j.waiting, func(x, y arrival) int {
		return cmp.Compare(x.from.EdgeFrequency(b.Block), y.from.EdgeFrequency(b.Block))
	})
	j.entry = ra.keepLive(b, main.state)
	ra.reserved = 0
	if b.IsHeader() {
		ra.enterLoop(b, &j.entry, main.state)
	}
	if b.Loop != nil && !b.Loop.HasInner {
		ra.reserved = occupied(ra.joins[b.Loop.Header.Index].entry)
	}
	if !b.IsHeader() {
		ra.placePhis(b, &j.entry, main)
	}
	for _, edge := range j.waiting {
		ra.resolve(edge, b.Block)
	}
	ra.state = append(ra.state[:0], j.entry...)
	first := len(ra.placed)
	for l, it := range ra.state {
		switch at := lir.Location(l); {
		case it == nil:
			continue
		case at.IsRegister():
			it.register = at
		default:
			it.slot = at
		}
		ra.placed = append(ra.placed, lir.Placed{Value: it.value, At: lir.Location(l)})
	}
	b.Entry = slices.Clip(ra.placed[first:])
}

func occupied(s state) (set lir.RegisterSet) {
	for r, it := range s[:lir.FirstSlot] {
		if it != nil {
			set |= lir.Location(r).Set()
		}
	}
	return set
}

func (s state) registerOf(it *interval) lir.Location {
	return lir.Location(max(slices.Index(s[:lir.FirstSlot], it), 0))
}

func (s state) slotOf(it *interval) lir.Location {
	if it.slot != lir.Nowhere && s.at(it.slot) == it {
		return it.slot
	}
	if i := slices.Index(s[lir.FirstSlot:], it); i >= 0 {
		return lir.FirstSlot + lir.Location(i)
	}
	return lir.Nowhere
}

// keepLive returns the locations of an edge without what is dead in a block, and without copies in slots
// that other edges lack.
func (ra *Allocator) keepLive(b *lir.Block, main state) state {
	kept := ra.copyOf(main)
	for l, it := range kept {
		at := lir.Location(l)
		lacks := func(other arrival) bool { return other.state.at(at) != it }
		switch {
		case it == nil:
		case it.value.IsConst():
			if ra.nextUse(it, ra.at) >= far || b.Loop == nil && slices.ContainsFunc(ra.joins[b.Index].waiting, lacks) {
				kept[l] = nil
			}
		case !ra.liveAfter(it, ra.at):
			kept[l] = nil
		case at.IsSlot() && slices.ContainsFunc(ra.joins[b.Index].waiting, lacks) && kept.registerOf(it) != 0:
			kept[l] = nil
		}
	}
	return kept
}

// placePhis puts each Phi where its likeliest argument is, if that is free.
func (ra *Allocator) placePhis(b *lir.Block, entry *state, main arrival) {
	edge := slices.Index(b.Preds, main.from.Block)
	var rest []*ssa.Value
	for _, phi := range b.Phis {
		r := main.state.registerOf(ra.of(phi.Args[edge]))
		switch {
		case !ra.liveAfter(ra.of(phi), ra.at):
		case r != lir.Nowhere && (*entry)[r] == nil:
			(*entry)[r] = ra.of(phi)
		default:
			rest = append(rest, phi)
		}
	}
	for _, phi := range rest {
		it := ra.of(phi)
		it.slot = main.state.slotOf(ra.of(phi.Args[edge]))
		r := it.preferred()
		if !ra.classOf(phi.Kind).Has(r) || (*entry)[r] != nil {
			r = ra.freeRegister(*entry, phi.Kind, 0)
		}
		if r != lir.Nowhere && (it.slot == lir.Nowhere || ra.nextUse(it, ra.at) < far) {
			(*entry)[r] = it
		} else {
			entry.giveSlot(it)
		}
	}
}

// resolve gives an edge the moves that take its locations to those of its target.
func (ra *Allocator) resolve(edge arrival, to *ssa.Block) {
	pred := slices.Index(to.Preds, edge.from.Block)
	var moves []lir.Move
	for l, it := range ra.joins[to.Index].entry {
		if it == nil {
			continue
		}
		if it.value.Op == ssa.Phi && it.value.Block == to {
			it = ra.of(it.value.Args[pred])
		}
		if edge.state.at(lir.Location(l)) == it {
			continue
		}
		from := edge.state.registerOf(it)
		if from == lir.Nowhere && !it.value.IsConst() {
			from = edge.state.slotOf(it)
			if from == lir.Nowhere {
				panic("lost " + it.value.Line())
			}
		}
		moves = append(moves, lir.Move{To: lir.Location(l), From: from, Value: it.value})
	}
	edge.from.Edges[slices.Index(edge.from.Succs, to)] = sequence(nil, moves, ra.f.Registers.Scratch)
}
