package emit

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// step is the distance between the positions of two values.
// What a state holds is used in between, and so outlasts the instruction.
const step = 2

type blockInfo struct {
	label      x.Label
	cold       bool
	start, end int32
	// in holds the values that are live on entry, without the Phis, and out those at the end, with the
	// successors' Phis' arguments.
	in, out, defined ssa.Bitset
	// incoming wait until the block is begun, which fixes its locations.
	incoming []incomingEdge
	entry    *locations
}

type valueInfo struct {
	bit      int
	uses     []int32 // the positions at which it is wanted in a register
	useCount int32
	// last is its last use in the block of a visit.
	last, visit int32
	register    x.Operand
	// slot counts from 1. It is where the value was last, and is now if the locations say so.
	slot int32
	// hint is the register that it should have. The arguments of a Phi share the Phi's.
	hint x.Operand
	phi  *ssa.Value
}

// loopInfo has the positions of a loop, without the cold blocks of a warm one.
type loopInfo struct{ start, end int32 }

// liveness is what is worked out about a Func before any code: the order of its blocks, and where each value is
// live and used. The allocator keeps its own notes on blocks and values in the same tables.
type liveness struct {
	f      *ssa.Func
	order  []*ssa.Block
	blocks []blockInfo // by Index
	values []valueInfo // by ID
	loops  map[*ssa.Loop]*loopInfo
	sets   []uint64 // the memory of the blocks' bitsets
	uses   []int32  // the memory of the values' uses
}

func (lv *liveness) analyze(f *ssa.Func) {
	lv.f = f
	lv.layOut()
	lv.findLive()
	lv.findUses()
}

func (lv *liveness) info(v *ssa.Value) *valueInfo { return &lv.values[v.ID] }

// needsLocation reports whether a value needs a location for as long as it is live.
func needsLocation(v *ssa.Value) bool { return v.Op != ssa.Const && v.Op != ssa.Virtual }

func (lv *liveness) findLive() {
	lv.values = append(lv.values[:0], make([]valueInfo, lv.f.Size())...)
	count := 0
	lv.f.Each(func(v *ssa.Value) {
		if v.Kind != ssa.Void {
			lv.info(v).bit = count
			count = count + 1
		}
	})
	words := count/64 + 1
	lv.sets = append(lv.sets[:0], make([]uint64, 3*words*len(lv.blocks))...)
	for i := range lv.blocks {
		sets := lv.sets[3*words*i:]
		info := &lv.blocks[i]
		info.in, info.out, info.defined = sets[:words], sets[words:2*words], sets[2*words:3*words]
	}
	for _, b := range lv.f.Blocks {
		lv.findOwnUses(b)
	}
	for changed := true; changed; {
		changed = false
		for i, b := range slices.Backward(lv.f.Blocks) {
			info := &lv.blocks[i]
			for _, succ := range b.Succs {
				for w, word := range lv.blocks[succ.Index].in {
					info.out[w] |= word
				}
			}
			for w, word := range info.out {
				word &^= info.defined[w] | info.in[w]
				if word != 0 {
					info.in[w] |= word
					changed = len(lv.f.Loops) > 0
				}
			}
		}
	}
}

func (lv *liveness) findOwnUses(b *ssa.Block) {
	info := &lv.blocks[b.Index]
	use := func(v *ssa.Value) {
		if needsLocation(v) && v.Block != b {
			info.in.Add(lv.info(v).bit)
		}
	}
	b.Each(func(v *ssa.Value) {
		if v.Kind != ssa.Void {
			info.defined.Add(lv.info(v).bit)
		}
		for i, arg := range v.Args {
			if v.Op != ssa.Phi {
				use(arg)
			} else if needsLocation(arg) {
				lv.blocks[b.Preds[i].Index].out.Add(lv.info(arg).bit)
			}
		}
		if v.State != nil {
			v.EachStateValue(use)
		}
	})
}

// eachUse visits in order the uses that want a register.
func (lv *liveness) eachUse(visit func(v *ssa.Value, position int32)) {
	for _, b := range lv.order {
		position := lv.blocks[b.Index].start
		args := func(v *ssa.Value) {
			position += step
			for _, arg := range v.Args {
				if !arg.IsConst() || !immediate(arg) && !v.Op.Calls() {
					visit(arg, position)
				}
			}
		}
		for _, v := range b.Values {
			args(v)
		}
		args(b.End)
		for _, succ := range b.Succs {
			for _, phi := range succ.Phis {
				if arg := phi.Args[slices.Index(succ.Preds, b)]; !arg.IsConst() {
					visit(arg, position)
				}
			}
		}
	}
}

func (lv *liveness) findUses() {
	lv.loops = map[*ssa.Loop]*loopInfo{}
	position := int32(0)
	for _, b := range lv.order {
		info := &lv.blocks[b.Index]
		info.start = position
		info.end = position + step*int32(len(b.Values)+1)
		position = info.end + step
		if b.IsHeader() {
			lv.loops[b.Loop] = &loopInfo{start: info.start}
		}
		for l := b.Loop; l != nil; l = l.Outer {
			if info.cold == lv.blocks[l.Header.Index].cold {
				lv.loops[l].end = info.end
			}
		}
		b.Each(lv.giveHints)
	}
	total := int32(0)
	lv.eachUse(func(v *ssa.Value, _ int32) { lv.info(v).useCount, total = lv.info(v).useCount+1, total+1 })
	lv.uses = slices.Grow(lv.uses[:0], int(total))[:total]
	free := lv.uses
	lv.eachUse(func(v *ssa.Value, position int32) {
		info := lv.info(v)
		if info.uses == nil {
			info.uses, free = free[:0:info.useCount], free[info.useCount:]
		}
		info.uses = append(info.uses, position)
	})
}

func (lv *liveness) giveHints(v *ssa.Value) {
	slot := 0
	for i, arg := range v.Args {
		switch info := lv.info(arg); {
		case v.Op == ssa.Phi && info.phi == nil && !arg.IsConst():
			info.phi = v
		case v.Op == ssa.Call && i > 0:
			if slot < len(abi.ArgumentRegisters) && !arg.Kind.Floating() && info.hint == x.None {
				info.hint = abi.ArgumentRegisters[slot]
			}
			slot += arg.Kind.Slots()
		case (v.Op == ssa.Routine || v.Op == ssa.PureRoutine) && info.hint == x.None:
			info.hint = routines.ID(v.K).Descriptor().Arguments[i]
		}
	}
}
