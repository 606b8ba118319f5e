package vector

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// pathSet has a bit for each way from the loop's header to its back edge.
type pathSet uint64

const maxPaths = 64

// flow knows which iterations pass through each block.
type flow struct {
	pathCount int
	paths     map[*ssa.Block]pathSet
	masks     map[*ssa.Block]*ssa.Node
}

func (b *builder) findPaths() {
	b.paths = map[*ssa.Block]pathSet{}
	b.masks = map[*ssa.Block]*ssa.Node{}
	b.walk(b.Loop.Header)
}

// walk numbers the ways on from a block, and returns them.
func (b *builder) walk(block *ssa.Block) (through pathSet) {
	if op := block.End.Op; op != ssa.Goto && op != ssa.If || b.pathCount == maxPaths {
		b.refuse()
	}
	for _, succ := range block.Succs {
		switch {
		case b.refused:
		case succ == b.Loop.Header:
			through |= 1 << b.pathCount
			b.pathCount++
		case b.Loop.Has(succ):
			through |= b.walk(succ)
		}
	}
	b.paths[block] |= through
	return through
}

func (b *builder) always(paths pathSet) bool { return paths == b.paths[b.Loop.Header] }

// forks reports whether a block ends in a branch of which both ways stay in the loop.
func (b *builder) forks(block *ssa.Block) bool {
	return len(block.Succs) == 2 && b.Loop.Has(block.Succs[0]) && b.Loop.Has(block.Succs[1])
}

// maskOf returns the lanes that pass through a block, which not all do.
func (b *builder) maskOf(block *ssa.Block) *ssa.Node {
	if b.paths[block] == b.paths[block.Idom] {
		return b.maskOf(block.Idom)
	}
	if b.masks[block] == nil {
		mask := b.edgeMask(block.Preds[0], block)
		for _, pred := range block.Preds[1:] {
			mask = b.combine(ssa.Or, mask, b.edgeMask(pred, block))
		}
		b.masks[block] = mask
	}
	return b.masks[block]
}

func (b *builder) edgeMask(from, to *ssa.Block) *ssa.Node {
	if !b.forks(from) {
		return b.maskOf(from)
	}
	return b.within(from, b.test(from.End, to == from.Succs[0]))
}

// within keeps of a mask the lanes that pass through a block.
func (b *builder) within(block *ssa.Block, mask *ssa.Node) *ssa.Node {
	if b.always(b.paths[block]) {
		return mask
	}
	return b.combine(ssa.And, b.maskOf(block), mask)
}

func (b *builder) combine(op ssa.Op, mask, other *ssa.Node) *ssa.Node {
	return b.operation(op, mask.Kind, mask, b.maskFor(mask.Kind, other))
}

// maskFor returns a mask with the lanes of a kind.
func (b *builder) maskFor(kind ssa.Kind, mask *ssa.Node) *ssa.Node {
	return b.converted(integerLike(kind), mask)
}

func integerLike(kind ssa.Kind) ssa.Kind {
	if kind.Slots() == 2 {
		return ssa.Long
	}
	return ssa.Int
}

// test returns the lanes in which a value's comparison holds, or in which it does not.
func (b *builder) test(v *ssa.Value, holds bool) *ssa.Node {
	x, y := b.node(v.Args[0]), b.node(v.Args[1])
	cond := v.Cond
	if !holds {
		cond = cond.Negated(x.Kind)
	}
	return b.shared(ssa.Node{Op: ssa.Test, Kind: integerLike(x.Kind), Cond: cond, Args: []*ssa.Node{x, y}})
}

// leave ends the Vector if a lane would leave the loop. Nothing of these iterations may have been stored yet.
func (b *builder) leave(block *ssa.Block, mask *ssa.Node) {
	if b.memory.lastStore != nil {
		b.refuse()
	}
	mask = b.within(block, mask)
	b.add(ssa.Node{Op: ssa.Guard, Kind: mask.Kind, Args: []*ssa.Node{mask}})
}

// choice is a value, or else one of two choices by a test.
type choice struct {
	value, test *ssa.Value
	ifSo, ifNot *choice
}

// choiceOf returns the tests that lie behind a value.
func (b *builder) choiceOf(v *ssa.Value) *choice {
	switch {
	case b.Invariant(v):
	case v.Op == ssa.Select:
		return &choice{test: v, ifSo: &choice{value: v.Args[2]}, ifNot: &choice{value: v.Args[3]}}
	case v.Op == ssa.Phi && v.Block != b.Loop.Header:
		return b.choiceFrom(v.Block.Idom, v)
	}
	return &choice{value: v}
}

// choiceFrom returns what a Phi is in the iterations that pass through a block, or nil if they miss it.
func (b *builder) choiceFrom(block *ssa.Block, phi *ssa.Value) *choice {
	var ways []*choice
	for _, succ := range block.Succs {
		var way *choice
		if succ == phi.Block {
			way = &choice{value: phi.Args[slices.Index(succ.Preds, block)]}
		} else if b.Loop.Has(succ) && block.Index < succ.Index && succ.Index < phi.Block.Index {
			way = b.choiceFrom(succ, phi)
		}
		if way != nil {
			ways = append(ways, way)
		}
	}
	switch {
	case len(ways) == 0:
		return nil
	case len(ways) == 1, ways[0].value != nil && ways[0].value == ways[1].value:
		return ways[0]
	}
	return &choice{test: block.End, ifSo: ways[0], ifNot: ways[1]}
}

// extreme reports whether a choice is of the lesser or the greater of the two integers that it compares.
func (c *choice) extreme() (op ssa.Op, ok bool) {
	if c.test == nil || c.test.Args[0].Kind.Floating() {
		return 0, false
	}
	x, y := c.test.Args[0], c.test.Args[1]
	cond := c.test.Cond
	if c.ifSo.value == y {
		x, y = y, x
		cond = cond.Swapped()
	}
	op, ok = map[ssa.Cond]ssa.Op{ssa.Lt: ssa.Min, ssa.Gt: ssa.Max}[cond&^ssa.Eq]
	return op, ok && c.ifSo.value == x && c.ifNot.value == y
}

func (b *builder) chosen(c *choice) *ssa.Node {
	if c.test == nil {
		return b.node(c.value)
	}
	ifSo, ifNot := b.chosen(c.ifSo), b.chosen(c.ifNot)
	var n *ssa.Node
	if op, ok := c.extreme(); ok {
		n = b.operation(op, ifSo.Kind, ifSo, ifNot)
	} else {
		n = b.selection(c.test, ifSo, ifNot)
	}
	n.Range = ssa.Range{Low: min(ifSo.Range.Low, ifNot.Range.Low), High: max(ifSo.Range.High, ifNot.Range.High)}
	return n
}

// selection picks one of two nodes by a value's comparison.
func (b *builder) selection(test *ssa.Value, ifSo, ifNot *ssa.Node) *ssa.Node {
	kind := ifSo.Kind
	switch {
	case !kind.Floating() && isZero(ifNot):
		return b.operation(ssa.And, kind, b.maskFor(kind, b.test(test, true)), ifSo)
	case !kind.Floating() && isZero(ifSo):
		return b.operation(ssa.And, kind, b.maskFor(kind, b.test(test, false)), ifNot)
	}
	return b.operation(ssa.Select, kind, b.maskFor(kind, b.test(test, true)), ifSo, ifNot)
}

func isZero(n *ssa.Node) bool { return n.Op == ssa.Const && n.K == 0 }
