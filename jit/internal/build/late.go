package build

import (
	"cmp"
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// site is a real call, as the builder needs it in order to build it again. Its arguments are those of its value.
type site struct {
	call
	at  position
	way way
}

// way is how a real call finds its method.
type way uint8

const (
	direct     way = iota
	dispatched     // by its receiver's class
	forwarded      // by a method handle
)

// remember keeps a call for inlineMore. One with a way to a handler stays as it is.
func (c call) remember(v *ssa.Value, how way) {
	if c.b.block == v.Block {
		c.b.sites[v] = site{c, c.b.position, how}
	}
}

// lateInliner is inlining on the graph.
type lateInliner struct{ b *Builder }

// inlineMore builds again, the commonest first, the calls that the passes have given a known target,
// and those that had to wait for more common ones.
func (l lateInliner) inlineMore() (changed bool) {
	b := l.b
	var calls []*ssa.Value
	live := 0
	b.f.Each(func(v *ssa.Value) {
		live++
		if _, known := b.sites[v]; known {
			calls = append(calls, v)
		}
	})
	b.gone = b.f.Size() - live
	b.late = true
	slices.SortStableFunc(calls, func(x, y *ssa.Value) int { return cmp.Compare(y.Block.Frequency, x.Block.Frequency) })
	for _, v := range calls {
		if build := l.resume(v).betterWay(); build != nil {
			l.rebuild(v, build)
			changed = true
		}
	}
	return changed
}

// resume puts the builder back at a call, with the values as they are now.
func (l lateInliner) resume(v *ssa.Value) site {
	b := l.b
	s := b.sites[v]
	b.position = s.at
	b.path = path{block: v.Block, slots: b.newSlots(0), locks: v.State.Locks}
	for _, held := range v.State.Slots {
		b.slots = append(b.slots, held.Resolved())
	}
	v.ResolveArgs()
	s.args = slices.Clone(v.Args[1:])
	if s.way == forwarded && s.method.Name != "invokeBasic" {
		s.members[0] = memberOf(v.Args[0])
	}
	during := b.copySlots()
	for _, operand := range s.operands() {
		b.push(operand)
	}
	b.before = b.slots
	b.slots = during
	b.state = nil
	return s
}

// betterWay returns what builds the call in a better way, or nil.
func (s site) betterWay() func() {
	switch s.way {
	case forwarded:
		return s.constantForward()
	case dispatched:
		if only := s.devirtualize(); only != nil {
			return s.to(only).knownUnlessNull
		}
	case direct:
		if s.shouldInline(s.method) {
			return s.inline
		}
	}
	return nil
}

// rebuild puts other code in the place of a call.
func (l lateInliner) rebuild(v *ssa.Value, build func()) {
	b := l.b
	delete(b.sites, v)
	rest := b.f.SplitAround(v)
	first := b.block
	made := len(first.Values)
	blocks := len(b.f.Blocks)
	build()
	if b.block != nil {
		if v.Kind != ssa.Void {
			v.Replace(b.pop(v.Kind))
		}
		b.jump(rest)
	}
	// No callee can reach the objects that are virtual at the call.
	describe := func(added *ssa.Value) {
		if added.State != nil {
			added.Objects = v.Objects
		}
	}
	for _, added := range append(slices.Clip(first.Values[made:]), first.End) {
		describe(added)
	}
	for _, block := range b.f.Blocks[blocks:] {
		block.Each(describe)
	}
}
