package regalloc

import (
	"cmp"
	"slices"

	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// maxSpare is the most registers of a class that a loop leaves for what it computes.
const maxSpare = 3

// demand is what a loop asks of one class of registers.
type demand struct {
	// wanted are the header's Phis and the invariants that it reads, by how much a register would save.
	wanted []*interval
	worth  map[*interval]float64
	// calls is how often all registers are lost, and clobbers whether some others are.
	calls    float64
	clobbers bool
	// pressure is the most registers that its own values need at once, the header's Phis among them.
	pressure int
}

// enterLoop splits intervals before a loop. What the loop uses most gets a register. What only passes through
// keeps its own if there is room. Whatever might be spilled inside gets its slot now, once.
func (ra *Allocator) enterLoop(header *lir.Block, entry *state, before state) {
	for _, kind := range []ssa.Kind{ssa.Int, ssa.Double} {
		d := ra.demandOf(header, kind)
		class := ra.classOf(kind)
		phis := 0
		for _, it := range d.wanted {
			if isCarried(it, header) {
				phis++
			}
		}
		spare := max(d.pressure-phis, 1)
		chosen := ra.choose(header, d, entry, class.Len()-min(spare, maxSpare))
		room := class.Len() - spare - len(chosen)
		if d.calls > header.Frequency/16 || d.clobbers {
			room = -1
		}
		ra.splitPassers(entry, class, chosen, room)
		ra.seat(header, entry, before, chosen)
	}
}

func isCarried(it *interval, header *lir.Block) bool {
	return it.value.Op == ssa.Phi && it.value.Block == header.Block
}

// choose returns the values that are to have registers. The other Phis get slots.
func (ra *Allocator) choose(header *lir.Block, d demand, entry *state, room int) (chosen []*interval) {
	for _, it := range d.wanted {
		carried := isCarried(it, header)
		// Each call costs a load to get the value back.
		pays := d.worth[it] >= 4*d.calls && d.worth[it] >= header.Frequency/8
		if len(chosen) < room && (carried || pays) {
			chosen = append(chosen, it)
		} else if carried {
			entry.giveSlot(it)
		}
	}
	return chosen
}

// splitPassers takes the values that were not chosen out of their registers, as far as the room demands.
func (ra *Allocator) splitPassers(entry *state, class lir.RegisterSet, chosen []*interval, room int) {
	tight := room < 0
	for r := range class.All() {
		it := (*entry)[r]
		if it == nil {
			continue
		}
		stays := slices.Contains(chosen, it)
		if !stays && room > 0 && !it.value.IsConst() {
			stays = true
			room--
		}
		if (tight || !stays) && !it.value.IsConst() && entry.slotOf(it) == lir.Nowhere {
			entry.giveSlot(it)
		}
		if !stays {
			(*entry)[r] = nil
		}
	}
}

// seat gives the chosen values their registers: if it can, those that they have before the loop.
func (ra *Allocator) seat(header *lir.Block, entry *state, before state, chosen []*interval) {
	var rest []*interval
	for _, it := range chosen {
		first := it
		if isCarried(it, header) {
			first = ra.of(it.value.Args[0])
		}
		r := before.registerOf(first)
		if r == lir.Nowhere || (*entry)[r] != nil && (*entry)[r] != it {
			rest = append(rest, it)
			continue
		}
		(*entry)[r] = it
		it.hint = r
	}
	for _, it := range rest {
		it.hint = ra.freeRegister(*entry, it.value.Kind, 0)
		(*entry)[it.hint] = it
	}
	for _, it := range chosen {
		if !isCarried(it, header) {
			continue
		}
		for _, arg := range it.value.Args[1:] {
			if next := ra.of(arg); header.Loop.Has(arg.Block) && !isCarried(next, header) {
				next.hint = it.hint
			}
		}
	}
}

func (ra *Allocator) demandOf(header *lir.Block, kind ssa.Kind) demand {
	l := header.Loop
	d := demand{worth: map[*interval]float64{}}
	for _, phi := range header.Phis {
		if it := ra.of(phi); phi.Kind.Floating() == kind.Floating() && ra.liveAfter(it, ra.at) {
			d.wanted = append(d.wanted, it)
			d.worth[it] = header.Frequency // in a slot it would also be written
		}
	}
	class := ra.classOf(kind)
	for _, b := range l.Blocks {
		for _, in := range ra.f.Of(b).Instructions {
			if in.Clobbers&class == class {
				d.calls += b.Frequency
				continue
			}
			d.clobbers = d.clobbers || in.Clobbers&class != 0 && b.Frequency > header.Frequency/16
			for _, input := range in.Inputs {
				it := ra.of(input.Value)
				_, known := d.worth[it]
				if input.Kind.Floating() != kind.Floating() || !known && l.Has(it.value.Block) {
					continue
				}
				if !known {
					d.wanted = append(d.wanted, it)
				}
				d.worth[it] += b.Frequency
			}
		}
	}
	slices.SortStableFunc(d.wanted, func(a, b *interval) int { return cmp.Compare(d.worth[b], d.worth[a]) })
	d.pressure = ra.pressureOf(header, kind)
	return d
}

// pressureOf returns the most values of a loop that are live at once. Around inner loops it counts as high.
func (ra *Allocator) pressureOf(header *lir.Block, kind ssa.Kind) (pressure int) {
	l := header.Loop
	if l.HasInner {
		return len(header.Phis) + ra.classOf(kind).Len()
	}
	whole := ra.loops[l]
	changes := make([]int, whole.end-whole.start+1)
	count := func(of ssa.Kind, from, to position) {
		if of.Floating() == kind.Floating() && from < whole.end {
			changes[from-whole.start]++
			changes[min(to, whole.end)-whole.start]--
		}
	}
	countValue := func(v *ssa.Value) {
		for s := ra.of(v).spans; s != 0; s = ra.spans[s].next {
			count(v.Kind, ra.spans[s].from, ra.spans[s].to)
		}
	}
	for _, b := range l.Blocks {
		for _, phi := range b.Phis {
			countValue(phi)
		}
		at := ra.blocks[b.Index].start
		for _, in := range ra.f.Of(b).Instructions {
			at += step
			for _, temporary := range in.Temporaries {
				count(temporary.Kind, at-1, at+1)
			}
			if in.Result != nil {
				countValue(in.Result.Value)
			}
			if in.Result != nil && in.Overlap != lir.Shared {
				count(in.Result.Kind, at-1, at)
			}
		}
	}
	live := 0
	for _, change := range changes {
		live += change
		pressure = max(pressure, live)
	}
	return pressure
}
