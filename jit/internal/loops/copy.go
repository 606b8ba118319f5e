package loops

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// Copy knows what stands for each value of a loop in a copy of it.
type Copy struct {
	f      *ssa.Func
	values map[*ssa.Value]*ssa.Value
	states map[*ssa.FrameState]*ssa.FrameState
	blocks map[*ssa.Block]*ssa.Block
}

func newCopy(f *ssa.Func) Copy {
	return Copy{f, map[*ssa.Value]*ssa.Value{}, map[*ssa.FrameState]*ssa.FrameState{}, map[*ssa.Block]*ssa.Block{}}
}

// Iteration starts a copy of one iteration, given the values of the header's Phis.
func (p Preheader) Iteration(phis []*ssa.Value) Copy {
	c := newCopy(p.F)
	for i, phi := range p.Loop.Header.Phis {
		c.values[phi] = phis[i]
	}
	return c
}

// Incoming returns what the header's Phis get from one of its predecessors.
func (p Preheader) Incoming(pred int) []*ssa.Value {
	values := make([]*ssa.Value, len(p.Loop.Header.Phis))
	for i, phi := range p.Loop.Header.Phis {
		values[i] = phi.Args[pred]
	}
	return values
}

// Enter makes some values the first of the header's Phis.
func (p Preheader) Enter(values []*ssa.Value) {
	for i, phi := range p.Loop.Header.Phis {
		phi.Args[0] = values[i]
	}
}

// Reenter ends a new preheader with a LoopEntry, for a loop that has its poll and has been given other first values.
func (p Preheader) Reenter(at Cursor) Preheader {
	poll, _ := p.Poll()
	entry := p.Iteration(p.Incoming(0)).Value(poll)
	entry.Op = ssa.LoopEntry
	entry.K = p.Entry.K
	return Preheader{at, p.Loop, at.Add(entry)}
}

// Of returns what stands for a value.
func (c Copy) Of(v *ssa.Value) *ssa.Value {
	if copied := c.values[v]; copied != nil {
		return copied
	}
	return v
}

// All replaces each of some values by what stands for it.
func (c Copy) All(values []*ssa.Value) []*ssa.Value {
	for i, v := range values {
		values[i] = c.Of(v)
	}
	return values
}

// Value copies a value, after those that it uses. The copy is in no block yet.
func (c Copy) Value(original *ssa.Value) *ssa.Value {
	v := c.f.Copy(original)
	c.values[original] = v
	c.mend(v)
	return v
}

// mend makes a value use the copies.
func (c Copy) mend(v *ssa.Value) {
	v.Args = c.All(v.Args)
	v.Dep = c.Of(v.Dep)
	c.mendState(v)
}

func (c Copy) mendState(v *ssa.Value) {
	v.State = c.state(v.State)
	v.Objects = slices.Clone(v.Objects)
	for i, o := range v.Objects {
		v.Objects[i].Fields = slices.Clone(o.Fields)
		for j, field := range o.Fields {
			v.Objects[i].Fields[j].Value = c.Of(field.Value)
		}
	}
}

func (c Copy) state(s *ssa.FrameState) *ssa.FrameState {
	if s != nil && c.states[s] == nil {
		copied := *s
		copied.Slots = c.All(c.f.Slots(s.Slots))
		copied.Caller = c.state(s.Caller)
		c.states[s] = &copied
	}
	return c.states[s]
}
