package tos

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/bytecode/flow"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
)

// linked plans an instruction that names a constant, and reports whether the run goes on.
func (p *Planner) linked(in bytecode.Instruction) bool {
	link, ok := linker.Linked(p.method, in)
	if !ok {
		return p.perform(in, bytecode.Unlinked)
	}
	if link.Op == in.Op {
		return p.perform(in, in.Op)
	}
	if link.Needs != nil {
		p.flush()
		p.emit(bytecode.EnsureInit).Class = link.Needs
	}
	var getter *classes.Method
	if link.Op == bytecode.CallDirect && link.Appendix == 0 && !p.Pushed && !p.method.Obsolete() {
		if field, ok := linker.Getter(link.Method); ok {
			getter = link.Method
			link = field
		}
	}
	def := link.Op.Def()
	switch {
	case def.Traits.Has(bytecode.Calls):
		return p.call(in, &link)
	case link.Op == bytecode.ObjectInit:
		p.drop(1)
		return true
	}
	var kind bytecode.Kind
	if link.Field != nil {
		kind = bytecode.KindOf(link.Field.Descriptor)
	} else if def.Out == string(bytecode.Word) || def.Out == string(bytecode.Pair) {
		_, kind = flow.Effect(p.method.Pool(), in)
	}
	if def.Traits.Has(bytecode.Pushes) {
		p.load(Operand{Place: Constant, Kind: kind, Bits: link.Value})
		return true
	}
	if link.FencedBefore() {
		p.emit(bytecode.Fence)
	}
	step := p.compute(link.Op, kind)
	step.K, step.Class = link.Value, link.Class
	step.Getter = getter
	step.To = p.point(in.Next)
	if link.Fenced() {
		p.emit(bytecode.Fence)
	}
	return true
}

// perform plans an instruction that takes its operands from their slots, and leaves its result in one.
func (p *Planner) perform(in bytecode.Instruction, op bytecode.Op) bool {
	p.flush()
	pops, pushes := flow.Effect(p.method.Pool(), in)
	step := p.emit(op)
	p.drop(pops)
	step.Arguments = frames.Operand(len(p.stack))
	p.pushAtHome(pushes.Slots())
	step.To = p.point(in.Next)
	return p.Leader != nil || op != bytecode.Unlinked
}

func (p *Planner) call(in bytecode.Instruction, link *linker.Link) bool {
	pops, pushes := flow.Effect(p.method.Pool(), in)
	if link.Appendix != 0 {
		p.compute(bytecode.LdcRoot, 0).K = uint64(link.Appendix)
		pops++
	}
	p.flush()
	step := p.emit(link.Op)
	p.drop(pops)
	step.K = link.Value
	step.Method = link.Method
	step.Selector = link.Selector
	step.Arguments = frames.Operand(len(p.stack))
	if p.Leader != nil && pushes != bytecode.Void {
		p.pushResult(pushes)
	} else {
		p.pushAtHome(pushes.Slots())
	}
	step.To = p.point(in.Next)
	step.To.Arrival = [...]Arrival{Jumping, AfterWord, AfterPair}[pushes.Slots()]
	return p.Leader != nil
}
