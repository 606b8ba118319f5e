package regalloc

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// Check returns what is wrong with an allocation. It runs each block on names in place of numbers, from the
// locations that the block claims at its entry, and then holds each edge to the claim of its target.
// A collection counts as destroying every reference that is not among its safepoint's roots.
func Check(f *lir.Func) error {
	c := checker{f: f}
	for _, b := range f.Blocks {
		c.holds = map[lir.Location]*ssa.Value{}
		for _, p := range b.Entry {
			c.holds[p.At] = p.Value
		}
		for _, in := range b.Instructions {
			c.place = func() string { return fmt.Sprintf("%v: %s", b.Block, f.Line(in)) }
			c.instruction(in)
		}
		atEnd := c.holds
		for i, succ := range b.Succs {
			c.place = func() string { return fmt.Sprintf("%v to %v", b.Block, succ) }
			c.holds = maps.Clone(atEnd)
			c.edge(b.Edges[i], slices.Index(succ.Preds, b.Block), f.Of(succ))
		}
	}
	return errors.Join(c.faults...)
}

type checker struct {
	f      *lir.Func
	holds  map[lir.Location]*ssa.Value
	place  func() string
	faults []error
}

func (c *checker) require(ok bool, at lir.Location, otherwise string) {
	if !ok {
		c.faults = append(c.faults, fmt.Errorf("%s: %s %s", c.place(), c.f.NameOf(at), otherwise))
	}
}

func (c *checker) read(at lir.Location, v *ssa.Value) {
	if c.holds[at] != v {
		c.require(false, at, fmt.Sprintf("holds %v, not %v", c.holds[at], v))
	}
}

func (c *checker) moves(moves []lir.Move) {
	for _, m := range moves {
		if m.From != lir.Nowhere || !m.Value.IsConst() {
			c.read(m.From, m.Value)
		}
		c.holds[m.To] = m.Value
	}
	delete(c.holds, c.f.Registers.Scratch)
}

func (c *checker) edge(moves []lir.Move, pred int, to *lir.Block) {
	c.moves(moves)
	for _, p := range to.Entry {
		v := p.Value
		if v.Op == ssa.Phi && v.Block == to.Block {
			v = v.Args[pred]
		}
		c.read(p.At, v)
	}
}

func (c *checker) inRegister(o *lir.Operand) {
	c.require(c.f.Registers.SetFor(o.Kind).Has(o.At), o.At, "is no register for its operand")
}

func (c *checker) instruction(in *lir.Instruction) {
	c.moves(in.Moves)
	var used lir.RegisterSet
	for _, input := range in.Inputs {
		c.read(input.At, input.Value)
		if input.Policy == lir.InRegister || input.Policy == lir.Anywhere && !input.At.IsSlot() {
			c.inRegister(input)
		}
		c.require(input.Policy != lir.Fixed || in.Clobbers.Has(input.At), input.At, "is fixed, and not clobbered")
		used |= input.At.Set()
	}
	changed := in.Clobbers
	for _, temporary := range in.Temporaries {
		c.inRegister(temporary)
		c.require(!(used | changed).Has(temporary.At), temporary.At, "is a temporary, and in use")
		changed |= temporary.At.Set()
	}
	if in.Result != nil {
		c.result(in, used, changed&^in.Clobbers)
		changed |= in.Result.At.Set()
	}
	for r := range changed.All() {
		delete(c.holds, r)
	}
	if in.Safepoint != nil {
		c.safepoint(in)
	}
	if in.Result != nil {
		// What the last iteration has left of the value is stale.
		maps.DeleteFunc(c.holds, func(_ lir.Location, v *ssa.Value) bool { return v == in.Result.Value })
		c.holds[in.Result.At] = in.Result.Value
	}
}

func (c *checker) result(in *lir.Instruction, inputs, temporaries lir.RegisterSet) {
	at := in.Result.At
	c.inRegister(in.Result)
	c.require(!temporaries.Has(at), at, "is the result and a temporary")
	if in.Overlap >= lir.Tied {
		c.require(at == in.Inputs[0].At, at, "is not tied to the first input")
	} else if in.Overlap == lir.Apart && in.Clobbers == 0 {
		c.require(!inputs.Has(at), at, "is the result and an input")
	}
}

func (c *checker) safepoint(in *lir.Instruction) {
	s := in.Safepoint
	for _, root := range s.Roots {
		c.read(root.At, root.Value)
	}
	collects := !lir.Deoptimizes(in.Source) || len(in.Source.Objects) > 0
	before := maps.Clone(c.holds)
	maps.DeleteFunc(c.holds, func(at lir.Location, v *ssa.Value) bool {
		moves := lir.IsRoot(v) && !slices.Contains(s.Roots, lir.Placed{Value: v, At: at}) || v.Op == ssa.AddressOf
		return at >= lir.FirstSlot+lir.Location(s.Slots) || collects && moves
	})
	for _, held := range s.Held {
		c.read(held.At, held.Value)
	}
	if lir.Deoptimizes(in.Source) { // the code goes on only if it has not called the runtime
		c.holds = before
	}
}
