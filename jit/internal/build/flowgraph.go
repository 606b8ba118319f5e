package build

import (
	"slices"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// The limits of a method that is optimized.
const (
	maxBytes    = 12 << 10
	maxLocals   = 512
	maxHandlers = 256
)

// basicBlock is a run of instructions that is entered at its start, and under the same handlers throughout.
type basicBlock struct {
	instructions    []bytecode.Instruction
	succs, handlers []*basicBlock
	stores          ssa.Bitset
}

func (s *basicBlock) pc() int { return s.instructions[0].PC }

// flowGraph is the control flow of a method's bytecode.
type flowGraph struct {
	// bailout is the limit that keeps the method from being optimized or inlined.
	bailout string
	blocks  []*basicBlock
	words   int
	live    []uint64 // a bitset for each pc
	// whole is the order from the method's start.
	whole []*node
}

// liveAt returns the locals that may be read from a pc on.
func (o *flowGraph) liveAt(pc int) ssa.Bitset { return o.live[pc*o.words:][:o.words] }

func newFlowGraph(m *classes.Method) *flowGraph {
	body := m.Body()
	switch {
	case len(body.Bytes) == 0 || body.Subroutines:
		return &flowGraph{bailout: "it has no bytecode, or uses jsr"}
	case len(body.Bytes) > maxBytes || body.MaxLocals > maxLocals || len(body.Handlers) > maxHandlers:
		return &flowGraph{bailout: "it is too large"}
	}
	o := &flowGraph{words: body.MaxLocals/64 + 1}
	count := 0
	for range bytecode.All(body.Bytes) {
		count++
	}
	instructions := slices.AppendSeq(make([]bytecode.Instruction, 0, count), bytecode.All(body.Bytes))
	exposes := func(in bytecode.Instruction) bool { return exposesLocals(m, in) }
	if m.Class.Trusted && slices.ContainsFunc(instructions, exposes) {
		return &flowGraph{bailout: "the runtime reads its locals"}
	}
	o.split(body, instructions)
	o.findLive(len(body.Bytes))
	o.whole = o.orderFrom(0)
	if o.whole == nil {
		o.bailout = irreducible
	}
	return o
}

// exposesLocals recognises the call by which the JDK asks that a frame stay as it is.
func exposesLocals(m *classes.Method, in bytecode.Instruction) bool {
	if in.Op != bytecode.Invokestatic {
		return false
	}
	_, name, _ := m.Pool().Member(uint16(in.Index))
	return name == "ensureMaterializedForStackWalk"
}

func (o *flowGraph) split(body *classes.Body, instructions []bytecode.Instruction) {
	starts := make([]*basicBlock, len(body.Bytes)+1)
	at := func(pc int) *basicBlock {
		if starts[pc] == nil {
			starts[pc] = &basicBlock{stores: make(ssa.Bitset, o.words)}
		}
		return starts[pc]
	}
	at(0)
	for _, in := range instructions {
		for target := range in.Targets(body.Bytes) {
			at(target)
		}
		if in.Op.Def().Traits.Has(bytecode.Branches | bytecode.Ends) {
			at(in.Next)
		}
	}
	for _, h := range body.Handlers {
		at(int(h.Start))
		at(int(h.End))
		at(int(h.Target))
	}
	first := 0
	for i, in := range instructions {
		s := at(instructions[first].PC)
		if in.Op.Def().Traits.Has(bytecode.Stores) || in.Op == bytecode.Iinc {
			s.stores.Add(in.Index)
		}
		if starts[in.Next] == nil && in.Next < len(body.Bytes) {
			continue
		}
		s.instructions = instructions[first : i+1]
		first = i + 1
		o.blocks = append(o.blocks, s)
		if !in.Op.Def().Traits.Has(bytecode.Ends) && in.Next < len(body.Bytes) {
			s.succs = append(s.succs, at(in.Next))
		}
		for target := range in.Targets(body.Bytes) {
			s.succs = append(s.succs, at(target))
		}
		for _, h := range body.Handlers {
			if h.Covers(in.PC) {
				s.handlers = append(s.handlers, at(int(h.Target)))
			}
		}
	}
}

func (o *flowGraph) findLive(size int) {
	o.live = make([]uint64, size*o.words)
	now, caught := make(ssa.Bitset, o.words), make(ssa.Bitset, o.words)
	for changed := true; changed; {
		changed = false
		for _, s := range slices.Backward(o.blocks) {
			clear(now)
			clear(caught)
			for _, succ := range s.succs {
				now.AddAll(o.liveAt(succ.pc()))
			}
			for _, h := range s.handlers {
				caught.AddAll(o.liveAt(h.pc()))
			}
			for _, in := range slices.Backward(s.instructions) {
				if traits := in.Op.Def().Traits; traits.Has(bytecode.Stores) {
					now.Remove(in.Index)
				} else if traits.Has(bytecode.Loads) || in.Op == bytecode.Iinc {
					now.Add(in.Index)
				}
				now.AddAll(caught)
				changed = o.liveAt(in.PC).AddAll(now) || changed
			}
		}
	}
}
