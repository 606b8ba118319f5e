// Package vector is the loop vectorizer. It puts a Vector before a counted loop, which does most of the iterations
// several at a time, and leaves the rest to the loop.
//
// A builder translates the loop's body into an [ssa.Kernel]. Branches become masks, and an exit or a guard ends the
// Vector before the iterations in which it would act (flow.go). Values become nodes (nodes.go), array accesses
// become streams, whose overlaps are tested at run time (streams.go), and a Phi that gathers integers becomes a
// reduction (reductions.go). Ints then get the narrowest lanes that give the same results (narrow.go).
//
// No operation is reordered, except within a reduction whose order cannot matter, so floats keep their bits.
package vector

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/loops"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

const (
	vectorBytes = 32
	maxLoopSize = 200
	// More invariants than fit beside maxIntegerArguments are passed as the floats of the same bits.
	maxIntegerArguments = 8
	// enoughGain is the share of the loop's instructions that the kernel must stay below.
	enoughGain = 0.75
)

// builder builds a kernel. It leaves the graph as it is until that is known to be of use.
type builder struct {
	*loops.Counted
	flow
	kernel *ssa.Kernel
	// setup has the values that the Vector needs, in a block that is not yet in the graph.
	setup   loops.Cursor
	args    []*ssa.Value
	nodes   map[*ssa.Value]*ssa.Node
	memory  memory
	reduced []*ssa.Value // the Phi of each reduction
	// leavesLast says that the loop must do the last iteration, which makes up for what the kernel skips.
	leavesLast bool
	// bounded lists the values that have been lent a KnownRange.
	bounded []*ssa.Value
	refused bool
}

// Vectorize vectorizes an innermost loop without a poll, whose induction variable does not wrap, if it can and
// that pays. The graph is then to be cleaned up.
func Vectorize(c *loops.Counted) bool {
	if !c.Stride.IsConst() || len(c.Loop.Header.Preds) != 2 || c.Size() > maxLoopSize {
		return false
	}
	b := builder{
		Counted: c,
		kernel:  new(ssa.Kernel),
		setup:   loops.Cursor{F: c.F, Block: new(ssa.Block)},
		args:    []*ssa.Value{c.Long(0)},
		nodes:   map[*ssa.Value]*ssa.Node{},
	}
	b.translate()
	for _, v := range b.bounded {
		v.KnownRange = nil
	}
	if b.refused {
		return false
	}
	b.passAsFloats()
	for _, size := range []int64{1, 2, 4} {
		k, ok := narrowed(b.kernel, size)
		if !ok {
			continue
		}
		k.Hazards, ok = b.hazards(k)
		if ok && b.pays(k) {
			b.insert(k)
			return true
		}
	}
	return false
}

// refuse gives up on the loop, and returns a node with which the builder can run to its end.
func (b *builder) refuse() *ssa.Node {
	b.refused = true
	return &ssa.Node{Kind: ssa.Int}
}

func (b *builder) translate() {
	b.findPaths()
	for _, block := range b.Loop.Blocks {
		if !b.refused {
			b.block(block)
		}
	}
	for _, phi := range b.Loop.Header.Phis {
		if _, steps := b.Step(phi); !steps && !b.refused {
			b.reduce(phi)
		}
	}
	if b.leavesLast { // what only the last iteration needs must not read a cell either
		b.loadPending()
	}
	b.separateCells()
	b.removeDeadNodes()
	b.refused = b.refused || len(b.kernel.Nodes) == 0 || b.leavesLast && leavesEarly(b.kernel)
}

func (b *builder) block(block *ssa.Block) {
	for _, v := range block.Values {
		switch {
		case b.refused:
			return
		case v.Op == ssa.Load && !v.Volatile:
			b.noteLoad(v)
		case v.Op == ssa.Store:
			b.store(v)
		case v.Op == ssa.Guard && len(v.Args) == 2:
			b.leave(block, b.test(v, false))
		case v.HasEffect():
			b.refuse()
		}
	}
	if block.End.Op == ssa.If && block != b.Loop.Header {
		for i, succ := range block.Succs {
			if !b.Loop.Has(succ) {
				b.leave(block, b.test(block.End, i == 0))
			}
		}
	}
}

func (b *builder) removeDeadNodes() {
	live := map[*ssa.Node]bool{}
	for _, r := range b.kernel.Reductions {
		live[r.Of] = true
	}
	for _, n := range slices.Backward(b.kernel.Nodes) {
		live[n] = live[n] || n.Op == ssa.Store || n.Op == ssa.Guard
		for _, arg := range n.Args {
			live[arg] = live[arg] || live[n]
		}
	}
	b.kernel.Nodes = slices.DeleteFunc(b.kernel.Nodes, func(n *ssa.Node) bool { return !live[n] })
}

// argument returns the place of a value among the Vector's arguments.
func (b *builder) argument(v *ssa.Value) int {
	if i := slices.Index(b.args[1:], v); i >= 0 {
		return i + 1
	}
	b.args = append(b.args, v)
	return len(b.args) - 1
}

func (b *builder) passAsFloats() {
	integers := 1 + len(b.memory.streams)
	for i, arg := range b.args {
		if i > 0 && arg.Op != ssa.AddressOf && !arg.Kind.Floating() {
			integers++
			if integers > maxIntegerArguments {
				kind := map[ssa.Kind]ssa.Kind{ssa.Int: ssa.Float, ssa.Long: ssa.Double}[arg.Kind]
				b.args[i] = b.setup.Add(b.F.NewValue(ssa.Bitcast, kind, arg))
			}
		}
		b.kernel.Arguments = append(b.kernel.Arguments, b.args[i].Kind)
	}
}

func leavesEarly(k *ssa.Kernel) bool {
	return slices.ContainsFunc(k.Nodes, func(n *ssa.Node) bool { return n.Op == ssa.Guard })
}

// fewest returns the iterations below which a kernel is not worth starting.
func fewest(k *ssa.Kernel) int {
	const some, many = 8, 16
	if len(k.Reductions) > 0 || leavesEarly(k) {
		return many
	}
	return some
}

func (b *builder) pays(k *ssa.Kernel) bool {
	scalar := 0.0
	for _, block := range b.Loop.Blocks {
		scalar += float64(loops.Size(block)) * min(block.Frequency/b.Loop.Header.Frequency, 1)
	}
	instructions, ok := b.F.KernelSize(k)
	return ok && b.Usually(fewest(k)) && float64(instructions) < enoughGain*scalar*float64(k.Lanes)
}

// insert puts the Vector before the loop, behind a test for enough iterations.
func (b *builder) insert(k *ssa.Kernel) {
	const usually = 0.9
	trips := b.Trips()
	if b.leavesLast {
		trips = b.Plus(trips, -1)
	}
	for _, pair := range b.memory.apart {
		trips = b.Choose(loops.Is(pair[0], ssa.Eq, pair[1]), b.Long(0), trips)
	}
	b.Finish()
	at, join := b.NewBlock(usually*b.Block.Frequency), b.Interpose()
	b.Branch(loops.Is(trips, ssa.Ge, b.Long(int64(fewest(k)))), usually, at.Block, join.Block)
	for _, v := range b.setup.Block.Values {
		at.Add(v)
	}
	b.args[0] = trips
	if k.Descends {
		b.args[0] = at.Compute(ssa.Neg, trips)
	}
	done := at.Add(b.F.NewValue(ssa.Vector, ssa.Int, b.args...))
	done.Kernel = k
	b.F.Vectorized++
	after := map[*ssa.Value]*ssa.Value{}
	for i, phi := range b.reduced {
		after[phi] = at.Add(b.F.NewValue(ssa.VectorResult, phi.Kind, done))
		after[phi].K = int64(i)
	}
	for _, phi := range b.Loop.Header.Phis {
		switch step, steps := b.Step(phi); {
		case steps:
			after[phi] = at.Compute(ssa.Add, phi.Args[0], at.Compute(ssa.Mul, at.Converted(phi.Kind, done), step))
		case after[phi] == nil:
			continue
		case truncates(phi):
			cut := b.F.Copy(phi.Args[1])
			cut.Args[0] = after[phi]
			after[phi] = at.Add(cut)
		}
		phi.Args[0] = join.Block.AddPhi(b.F.NewValue(ssa.Phi, phi.Kind, phi.Args[0], after[phi]))
	}
	at.Goto(join.Block)
	left := min(float64(k.Lanes)/2/b.Iterations(), 1)
	for _, block := range b.Loop.Blocks {
		block.Frequency *= left
	}
}
