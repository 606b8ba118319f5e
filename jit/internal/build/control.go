package build

import (
	"slices"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// conditions are those of ifeq to ifle, in the order of their opcodes.
var conditions = [...]ssa.Cond{ssa.Eq, ssa.Ne, ssa.Lt, ssa.Ge, ssa.Gt, ssa.Le}

func (b *Builder) branch(in bytecode.Instruction, args []*ssa.Value) {
	c := is(args[0], conditions[int(in.Op-bytecode.Ifeq)%len(conditions)], args[len(args)-1])
	if in.Op >= bytecode.Ifnull {
		c.cond = conditions[in.Op-bytecode.Ifnull]
	}
	if len(args) == 1 {
		c.b = b.f.Const(c.a.Kind, 0)
	}
	var ran, fell float64
	if p := b.profile; p != nil {
		ranAt, fellAt := p.Branch(b.pc)
		fell = p.Count(fellAt)
		ran = max(p.Count(ranAt), fell)
	}
	// A loop's own test stays a branch, by which it is known to be counted.
	_, _, known := b.comparison(ssa.If, c)
	b.gone++
	if !known && ran >= b.MinBranchCount && (fell == 0 || fell == ran) &&
		b.node.changed == nil && b.maySpeculate(profile.Unreached) {
		if fell == 0 {
			b.guard(c, profile.Unreached).K = int64(ssa.PrunedFallThrough)
			b.goTo(in.Value)
		} else {
			b.guard(c.negated(), profile.Unreached).K = int64(ssa.PrunedJump)
		}
		return
	}
	taken, other := b.split(c, (ran-fell+0.5)/(ran+1))
	b.within(taken, func() { b.goTo(in.Value) })
	b.path = other
}

func (b *Builder) switchOn(key *ssa.Value) {
	table := bytecode.SwitchAt(b.body.Bytes, b.pc)
	targets := []int{table.Default()}
	places := map[int]int{table.Default(): 0}
	var cases []ssa.Case
	for i := range table.Len() {
		k, target := table.Case(i)
		if key.Equals(int64(k)) {
			b.goTo(target)
			return
		}
		if _, known := places[target]; !known {
			places[target] = len(targets)
			targets = append(targets, target)
		}
		if places[target] != 0 {
			cases = append(cases, ssa.Case{Key: k, Succ: int32(places[target])})
		}
	}
	if key.IsConst() || len(cases) == 0 {
		b.goTo(table.Default())
		return
	}
	total := 0.0
	for _, target := range targets {
		total += max(b.blockCount(target), 0)
	}
	from := b.path
	state := b.stateBefore()
	var succs []*ssa.Block
	for _, target := range targets {
		count := max(b.blockCount(target), 0) + 1/float64(len(targets))
		succs = append(succs, b.f.NewBlock(from.block.Frequency*count/(total+1)))
	}
	from.block.Finish(b.f.NewValue(ssa.Switch, ssa.Void, key), succs...)
	from.block.Cases = cases
	prunes := total >= b.MinBranchCount && b.maySpeculate(profile.Unreached)
	for i, target := range targets {
		b.path = from
		b.path = b.fork(succs[i])
		if prunes && b.blockCount(target) == 0 {
			b.deoptimize(state, profile.Unreached)
		} else {
			b.goTo(target)
		}
	}
}

// buildReturn builds a return, with its result if it has one.
func (b *Builder) buildReturn(result []*ssa.Value) {
	if len(b.locks) != b.ownLocks() {
		panic(unstructured)
	}
	if b.method.Synchronized() {
		b.unlock()
	}
	if narrows := b.body.Narrows; narrows != 0 {
		result[0] = b.memory.narrow(result[0], narrows)
	}
	if b.caller == nil {
		b.block.Finish(b.f.NewValue(ssa.Return, ssa.Void, result...))
	} else {
		b.returns = append(b.returns, path{block: b.block, slots: slices.Clip(result)})
	}
	b.block = nil
}
