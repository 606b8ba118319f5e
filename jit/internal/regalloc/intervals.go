package regalloc

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// position is a place in the order of allocation. An instruction reads its inputs at its own, and what its
// safepoint holds at the next, so that those values outlast it.
type position int32

const step position = 2

// span is the positions at which a value is still to be read. Spans are lists in one table, whose first is not used.
type span struct {
	from, to position
	next     int32
}

// interval is a value's live interval, and where the value is.
type interval struct {
	value *ssa.Value
	// spans is the first that the scan has not passed. A constant has none, as it can be made anywhere.
	spans int32
	// uses are the positions at which an instruction reads it.
	uses     []position
	useCount int32
	// bit counts from 1 the values that outlive their block.
	bit int32

	// register and slot are where it was last, and is now if the state says so.
	register, slot lir.Location
	// hint is the register that would save a move. Without one, it should share that of follows.
	hint    lir.Location
	follows *interval
}

type blockSpan struct {
	start, end position
	// in holds the values that are live on entry, without the Phis, and out those at the end, with the
	// successors' Phis' arguments.
	in, out, defined ssa.Bitset
}

// loopSpan has the positions of a loop, without the cold blocks of a warm one.
type loopSpan struct{ start, end position }

// liveness has the live intervals of a Func.
type liveness struct {
	f         *lir.Func
	intervals []interval  // by ID
	blocks    []blockSpan // by Index
	loops     map[*ssa.Loop]*loopSpan
	byBit     []*interval

	spans []span
	sets  []uint64   // the memory of the blocks' bitsets
	uses  []position // the memory of the intervals' uses
}

func (lv *liveness) analyze(f *lir.Func) {
	lv.f = f
	lv.intervals = append(lv.intervals[:0], make([]interval, f.Graph.Size())...)
	lv.blocks = append(lv.blocks[:0], make([]blockSpan, len(f.Blocks))...)
	lv.number()
	lv.findLiveSets()
	lv.findSpans()
	lv.findUses()
}

func (lv *liveness) of(v *ssa.Value) *interval {
	it := &lv.intervals[v.ID]
	it.value = v
	return it
}

func (lv *liveness) number() {
	lv.loops = map[*ssa.Loop]*loopSpan{}
	next := position(0)
	for _, b := range lv.f.Blocks {
		block := &lv.blocks[b.Index]
		block.start = next
		block.end = next + step*position(len(b.Instructions)+1)
		next = block.end
		if b.IsHeader() {
			lv.loops[b.Loop] = &loopSpan{start: block.start}
		}
		for l := b.Loop; l != nil; l = l.Outer {
			if b.Cold == lv.f.Of(l.Header).Cold {
				lv.loops[l].end = block.end
			}
		}
	}
}

// eachRead visits what an instruction needs, and says how long after its position.
func eachRead(in *lir.Instruction, visit func(v *ssa.Value, later position)) {
	for _, input := range in.Inputs {
		if !input.Value.IsConst() {
			visit(input.Value, 0)
		}
	}
	if in.Safepoint != nil {
		for _, held := range in.Safepoint.Held {
			visit(held.Value, 1)
		}
	}
}

// eachPhiArgument visits what a block hands to its successors' Phis.
func eachPhiArgument(b *ssa.Block, visit func(arg, phi *ssa.Value)) {
	for _, succ := range b.Succs {
		if len(succ.Phis) == 0 {
			continue
		}
		edge := slices.Index(succ.Preds, b)
		for _, phi := range succ.Phis {
			if arg := phi.Args[edge]; !arg.IsConst() {
				visit(arg, phi)
			}
		}
	}
}

// numberGlobals gives a bit to each value that outlives its block.
func (lv *liveness) numberGlobals() {
	lv.byBit = append(lv.byBit[:0], nil)
	global := func(v *ssa.Value) {
		if it := lv.of(v); it.bit == 0 {
			it.bit = int32(len(lv.byBit))
			lv.byBit = append(lv.byBit, it)
		}
	}
	for _, b := range lv.f.Blocks {
		for _, in := range b.Instructions {
			eachRead(in, func(v *ssa.Value, _ position) {
				if v.Block != b.Block {
					global(v)
				}
			})
		}
		eachPhiArgument(b.Block, func(arg, _ *ssa.Value) { global(arg) })
	}
}

func (lv *liveness) findLiveSets() {
	lv.numberGlobals()
	words := len(lv.byBit)/64 + 1
	lv.sets = append(lv.sets[:0], make([]uint64, 3*words*len(lv.blocks))...)
	for _, b := range lv.f.Blocks {
		sets := lv.sets[3*words*b.Index:]
		block := &lv.blocks[b.Index]
		block.in = sets[:words]
		block.out = sets[words : 2*words]
		block.defined = sets[2*words : 3*words]
		for _, in := range b.Instructions {
			eachRead(in, func(v *ssa.Value, _ position) {
				if v.Block != b.Block {
					block.in.Add(int(lv.of(v).bit))
				}
			})
		}
		eachPhiArgument(b.Block, func(arg, _ *ssa.Value) { block.out.Add(int(lv.of(arg).bit)) })
	}
	for bit, it := range lv.byBit[1:] {
		lv.blocks[it.value.Block.Index].defined.Add(bit + 1)
	}
	for changed := true; changed; {
		changed = lv.flowBackward() && len(lv.f.Graph.Loops) > 0
	}
}

func (lv *liveness) flowBackward() (changed bool) {
	for _, b := range slices.Backward(lv.f.Graph.Blocks) {
		block := &lv.blocks[b.Index]
		for _, succ := range b.Succs {
			block.out.AddAll(lv.blocks[succ.Index].in)
		}
		for w, word := range block.out {
			added := word &^ (block.defined[w] | block.in[w])
			block.in[w] |= added
			changed = changed || added != 0
		}
	}
	return changed
}

// findSpans goes backward. A read makes a value live from its block's start, until its definition is met.
func (lv *liveness) findSpans() {
	lv.spans = append(lv.spans[:0], span{})
	for _, b := range slices.Backward(lv.f.Blocks) {
		block := &lv.blocks[b.Index]
		for bit := range block.out.All() {
			lv.extend(lv.byBit[bit], block.start, block.end)
		}
		at := block.end
		for _, in := range slices.Backward(b.Instructions) {
			at -= step
			if in.Result != nil {
				if it := lv.of(in.Result.Value); it.spans != 0 && lv.spans[it.spans].from == block.start {
					lv.spans[it.spans].from = at
				}
			}
			eachRead(in, func(v *ssa.Value, later position) { lv.extend(lv.of(v), block.start, at+later) })
		}
	}
}

func (lv *liveness) extend(it *interval, from, to position) {
	if first := &lv.spans[it.spans]; it.spans != 0 && first.from <= to {
		first.from = from
		first.to = max(first.to, to)
		return
	}
	lv.spans = append(lv.spans, span{from, to, it.spans})
	it.spans = int32(len(lv.spans) - 1)
}

// liveAfter reports whether a value is read after a position. The positions must not go down from call to call.
func (lv *liveness) liveAfter(it *interval, at position) bool {
	for it.spans != 0 && lv.spans[it.spans].to <= at {
		it.spans = lv.spans[it.spans].next
	}
	return it.spans != 0 && lv.spans[it.spans].from <= at
}

// eachUse visits in order the reads that gain from a register.
func (lv *liveness) eachUse(visit func(it *interval, at position)) {
	for _, b := range lv.f.Blocks {
		at := lv.blocks[b.Index].start
		for _, in := range b.Instructions {
			at += step
			for _, input := range in.Inputs {
				if input.Policy < lir.Fixed || !input.Value.IsConst() {
					visit(lv.of(input.Value), at)
				}
			}
		}
		eachPhiArgument(b.Block, func(arg, _ *ssa.Value) { visit(lv.of(arg), at) })
	}
}

func (lv *liveness) findUses() {
	total := 0
	lv.eachUse(func(it *interval, _ position) {
		it.useCount++
		total++
	})
	lv.uses = slices.Grow(lv.uses[:0], total)[:total]
	free := lv.uses
	lv.eachUse(func(it *interval, at position) {
		if it.uses == nil {
			it.uses = free[:0:it.useCount]
			free = free[it.useCount:]
		}
		it.uses = append(it.uses, at)
	})
}
