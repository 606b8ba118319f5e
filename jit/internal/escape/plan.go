package escape

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

const (
	// An allocation moves only if it then runs for at most sunkShare of the times, and is in at most maxCopies places.
	sunkShare = 0.75
	maxCopies = 6
)

// plan is where an object is allocated.
type plan struct {
	// real has the blocks at whose start it is, and sites has the index in each block that materializes it.
	real  map[*ssa.Block]bool
	sites map[*ssa.Block]int
	// outside marks the arguments of a Phi that come as references. With any, in it or in the Phis that come
	// into it, the Phi is mixed: sometimes virtual, and sometimes an object that exists.
	outside []bool
	mixed   bool
}

func (p *plan) realAtEnd(b *ssa.Block) bool {
	_, materializes := p.sites[b]
	return materializes || p.real[b]
}

// plan starts from the hope that every candidate can be virtual, and gives up on one after another.
func (a *analysis) plan() {
	for again := true; again; {
		before := len(a.objects)
		a.keep(a.place)
		again = a.settleMerges() || len(a.objects) < before
	}
}

// place finds where an object has to be materialized, and reports whether that is better than where it is.
func (a *analysis) place(o *object) bool {
	work := slices.Clone(o.escapes)
	for _, m := range o.merges {
		if target := a.of(m.phi); target == nil || target.outside[m.edge] {
			work = append(work, endOf(m.phi.Block.Preds[m.edge]))
		}
	}
	o.real = nil
	o.sites = nil
	if len(work) == 0 {
		return true
	}
	if o.locked || o.mixed || !o.filledLate && slices.ContainsFunc(work, o.escapesAtOnce) {
		return false
	}
	o.real = map[*ssa.Block]bool{}
	o.sites = map[*ssa.Block]int{}
	return a.spread(o, work) && o.pays()
}

// mayBeSunk is a first look at an object that escapes.
func (o *object) mayBeSunk() bool {
	often := func(at place) bool { return at.block.Frequency > sunkShare*o.value.Block.Frequency }
	return !o.pinned && !o.locked && (o.filledLate || !slices.ContainsFunc(o.escapes, often))
}

func (o *object) escapesAtOnce(at place) bool { return at.block == o.value.Block }

// spread makes an object real from some places on. Where a block has it real at its start, so must all its
// predecessors at their ends.
func (a *analysis) spread(o *object, work []place) bool {
	var starts []*ssa.Block
	for len(work)+len(starts) > 0 {
		if len(starts) > 0 {
			b := starts[len(starts)-1]
			starts = starts[:len(starts)-1]
			if o.real[b] || !o.live.Has(b.Index) {
				continue
			}
			o.real[b] = true
			delete(o.sites, b)
			starts = append(starts, b.Succs...)
			for _, pred := range b.Preds {
				work = append(work, endOf(pred))
			}
			continue
		}
		at := work[len(work)-1]
		work = work[:len(work)-1]
		if earlier, has := o.sites[at.block]; o.real[at.block] || has && earlier <= at.index {
			continue
		}
		index, found := a.states.latestSite(at)
		if o.escapesAtOnce(at) && (!found || index <= slices.Index(at.block.Values, o.value)) {
			return false
		}
		if found {
			o.sites[at.block] = index
			starts = append(starts, at.block.Succs...)
		} else {
			starts = append(starts, at.block)
		}
	}
	return true
}

func (o *object) pays() bool {
	if len(o.sites) > maxCopies {
		return false
	}
	blocks := make([]*ssa.Block, 0, len(o.sites))
	for b := range o.sites {
		blocks = append(blocks, b)
	}
	slices.SortFunc(blocks, func(x, y *ssa.Block) int { return x.Index - y.Index }) // so that the sum is repeatable
	total := 0.0
	for _, b := range blocks {
		total += b.Frequency
	}
	const rounding = 1.01
	return total <= sunkShare*o.value.Block.Frequency ||
		o.filledLate && len(blocks) == 1 && total <= rounding*o.value.Block.Frequency
}
