package loops

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// CanDuplicate reports whether the loop can be peeled or unswitched. Either leaves the graph to be cleaned up.
// States name a Lock itself, and a handler has one way in, so neither can be had twice.
func (p Preheader) CanDuplicate() bool {
	catches := func(b *ssa.Block) bool { return b.End.Op == ssa.Catch }
	return !p.Contains(func(v *ssa.Value) bool { return v.Op == ssa.Lock }) &&
		!slices.ContainsFunc(p.Loop.Blocks, catches)
}

// Peel runs some iterations before the loop, without their polls. It returns the loop's new preheader,
// which has no LoopEntry yet.
func (p Preheader) Peel(iterations int) Cursor {
	share := 1 / max(p.Iterations(), float64(iterations))
	values := p.Incoming(0)
	last := p.Interpose()
	p.Finish()
	end, copies := p.chain(p.Cursor, values, iterations, share)
	end.Goto(last.Block)
	p.mendUsesAfter(copies)
	p.Enter(values)
	p.scale(max(1-share*float64(iterations), share))
	return last
}

// Unroll puts a loop before this one that does several iterations at a time, and leaves it the rest.
// The new loop goes on while its first iteration's tested value has not come to a limit.
func (c *Counted) Unroll(iterations int, limit *ssa.Value) {
	const assumedRounds = 16
	header := c.Loop.Header
	frequency := header.Frequency / float64(iterations)
	rest := min(2/c.Iterations(), 1)
	head, body, between := c.NewBlock(frequency), c.NewBlock(frequency), c.Interpose()
	c.Finish()
	c.Goto(head.Block)
	for _, phi := range header.Phis {
		phi.Args[0] = head.Block.AddPhi(c.phiLike(phi, phi.Args[0]))
		phi.Args[0].KnownRange = phi.KnownRange
	}
	tested := head.Compute(ssa.Add, c.Induction.Args[0], c.Offset)
	head.Branch(Is(tested, c.Towards(), limit), 1-1.0/assumedRounds, body.Block, between.Block)
	values := c.Incoming(0)
	end, copies := c.chain(body, values, iterations, 1/float64(iterations))
	end.Goto(head.Block)
	for i, phi := range head.Block.Phis {
		phi.Args = append(phi.Args, values[i])
	}
	for _, iteration := range copies {
		test := iteration.blocks[header]
		Decide(test, test.Succs[slices.Index(header.Succs, c.Body)])
	}
	c.mendUsesAfter(copies)
	c.scale(rest)
}

func (p Preheader) scale(share float64) {
	for _, b := range p.Loop.Blocks {
		b.Frequency *= share
	}
}

// chain ends a block with copies of some iterations, without their polls, and returns the block after the last.
// Values are those of the header's Phis, before the first and then after the last.
func (p Preheader) chain(from Cursor, values []*ssa.Value, iterations int, share float64) (Cursor, []Copy) {
	header := p.Loop.Header
	var copies []Copy
	for range iterations {
		c := p.Iteration(values)
		p.duplicate(c, share)
		copies = append(copies, c)
		first := c.blocks[header]
		first.Values = slices.DeleteFunc(first.Values, func(v *ssa.Value) bool { return v.Op == ssa.Poll })
		latches := first.Preds
		first.Preds = nil
		from.Goto(first)

		from = p.NewBlock(first.Frequency)
		from.Block.Preds = latches
		for _, latch := range latches {
			latch.Succs[slices.Index(latch.Succs, first)] = from.Block
		}
		for i, phi := range header.Phis {
			values[i] = from.Block.AddPhi(p.phiLike(phi, phi.Args[1:]...))
			c.All(values[i].Args)
		}
	}
	return from, copies
}

func (p Preheader) phiLike(v *ssa.Value, args ...*ssa.Value) *ssa.Value {
	phi := p.F.NewValue(ssa.Phi, v.Kind, args...)
	phi.Type = v.Type
	return phi
}

// Unswitch tests before the loop what a branch in it would, and gives each outcome a loop of its own.
func (p Preheader) Unswitch(branch *ssa.Block) {
	header := p.Loop.Header
	test := branch.End
	probability := float64(test.Probability)
	c := newCopy(p.F)
	p.duplicate(c, 1-probability)
	p.scale(probability)
	ifSo := p.Interpose()
	ifSo.Block.Frequency *= probability
	ifNot := p.NewBlock(p.Block.Frequency * (1 - probability))
	ifNot.Goto(c.blocks[header])
	preds := c.blocks[header].Preds
	c.blocks[header].Preds = append([]*ssa.Block{ifNot.Block}, preds[:len(preds)-1]...)
	p.Finish()
	ifSo.Add(p.Entry)
	ifNot.Add(c.Value(p.Entry))
	p.Branch(Is(test.Args[0], test.Cond, test.Args[1]), probability, ifSo.Block, ifNot.Block)
	p.mendUsesAfter([]Copy{c})
	Decide(branch, branch.Succs[0])
	Decide(c.blocks[branch], c.blocks[branch].Succs[1])
}

// Decide makes a branch go one way.
func Decide(branch, way *ssa.Block) {
	branch.KeepOnly(way)
	branch.End.Cond = 0
}

// duplicate copies the loop's blocks, with a share of their frequencies, and the edges that leave them.
// It copies the header's Phis unless they have their values already.
func (p Preheader) duplicate(c Copy, share float64) {
	var made []*ssa.Value
	clone := func(v *ssa.Value) *ssa.Value {
		copied := p.F.Copy(v)
		c.values[v] = copied
		made = append(made, copied)
		return copied
	}
	for _, b := range p.Loop.Blocks {
		twin := p.F.NewBlock(b.Frequency * share)
		c.blocks[b] = twin
		for _, phi := range b.Phis {
			if c.values[phi] == nil {
				twin.AddPhi(clone(phi))
			}
		}
		for _, v := range b.Values {
			twin.Append(clone(v))
		}
		twin.Finish(clone(b.End))
		twin.Cases = b.Cases
	}
	for _, v := range made {
		c.mend(v)
	}
	for _, b := range p.Loop.Blocks {
		p.copyEdges(c, b)
	}
}

func (p Preheader) copyEdges(c Copy, b *ssa.Block) {
	twin := c.blocks[b]
	for _, pred := range b.Preds {
		if c.blocks[pred] != nil {
			twin.Preds = append(twin.Preds, c.blocks[pred])
		}
	}
	for _, succ := range b.Succs {
		if c.blocks[succ] != nil {
			twin.Succs = append(twin.Succs, c.blocks[succ])
			continue
		}
		twin.Succs = append(twin.Succs, succ)
		edge := slices.Index(succ.Preds, b)
		succ.Preds = append(succ.Preds, twin)
		for _, phi := range succ.Phis {
			phi.Args = append(phi.Args, c.Of(phi.Args[edge]))
		}
	}
}

// merger finds which copy of a loop's value reaches a block after the loop, and adds Phis where several do.
type merger struct {
	Preheader
	copyAt map[*ssa.Block]Copy
	merged map[valueAt]*ssa.Value
}

type valueAt struct {
	value *ssa.Value
	block *ssa.Block
}

// mendUsesAfter makes what follows the loop use the values of the copy from which control has come.
func (p Preheader) mendUsesAfter(copies []Copy) {
	m := merger{p, map[*ssa.Block]Copy{}, map[valueAt]*ssa.Value{}}
	for _, c := range copies {
		for _, b := range c.blocks {
			m.copyAt[b] = c
		}
	}
	for _, b := range p.F.Blocks {
		isOld := b.Idom != nil
		if isOld && !p.Loop.Has(b) {
			m.mendBlock(b)
		}
	}
}

func (m merger) mendBlock(b *ssa.Block) {
	for _, phi := range b.Phis {
		for i, arg := range phi.Args {
			phi.Args[i] = m.reaching(arg, b.Preds[i])
		}
	}
	here := newCopy(m.F)
	var anchor *ssa.Value
	for _, v := range append(slices.Clip(b.Values), b.End) {
		for i, arg := range v.Args {
			v.Args[i] = m.reaching(arg, b)
		}
		if v.Op != ssa.Unlock && !m.Invariant(v.Dep) {
			if anchor == nil {
				anchor = m.F.NewValue(ssa.Nop, ssa.Void)
			}
			v.Dep = anchor
		}
		holdsAny := false
		v.EachStateValue(func(held *ssa.Value) {
			if other := m.reaching(held, b); other != held {
				here.values[held] = other
				holdsAny = true
			}
		})
		if holdsAny {
			here.mendState(v)
		}
	}
	if anchor != nil {
		anchor.Block = b
		b.Values = slices.Insert(b.Values, afterLandingPad(b), anchor)
	}
}

// afterLandingPad returns the first place in a block at which a value can be added.
func afterLandingPad(b *ssa.Block) int {
	if len(b.Values) > 0 && b.Values[0].Op == ssa.ExceptionObject {
		return 1
	}
	return 0
}

// reaching returns what stands for a value at the end of a block.
func (m merger) reaching(v *ssa.Value, b *ssa.Block) *ssa.Value {
	if m.Invariant(v) || v.Op == ssa.Virtual {
		return v
	}
	for !m.Loop.Has(b) {
		if c, copied := m.copyAt[b]; copied {
			return c.Of(v)
		}
		if m.Loop.Has(b.Idom) {
			return m.merge(v, b)
		}
		b = b.Idom
	}
	return v
}

func (m merger) merge(v *ssa.Value, b *ssa.Block) *ssa.Value {
	phi := m.merged[valueAt{v, b}]
	if phi == nil {
		phi = b.AddPhi(m.phiLike(v))
		m.merged[valueAt{v, b}] = phi
		for _, pred := range b.Preds {
			phi.Args = append(phi.Args, m.reaching(v, pred))
		}
	}
	return phi
}
