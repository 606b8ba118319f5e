package ssa

import (
	"errors"
	"fmt"
	"slices"
)

// Check returns what is wrong with a Func that is sorted and resolved.
func (f *Func) Check() error {
	c := checker{place: make([]int, f.values)}
	for _, b := range f.Blocks {
		n := 0
		b.Each(func(v *Value) {
			n++
			c.require(v.Block == b && c.place[v.ID] == 0, v, "lies in another block too")
			c.place[v.ID] = n
		})
	}
	for _, b := range f.Blocks {
		c.edges(b)
		b.Each(c.value)
	}
	return errors.Join(c.faults...)
}

type checker struct {
	place  []int // in its block, from 1
	faults []error
}

func (c *checker) require(ok bool, v *Value, otherwise string) {
	if !ok {
		c.faults = append(c.faults, fmt.Errorf("%v: %s: %s", v.Block, v.Line(), otherwise))
	}
}

func (c *checker) edges(b *Block) {
	want := [...]int{Goto: 1, If: 2, Switch: len(b.Succs), Catch: 2, Unreachable: 0}[b.End.Op]
	c.require(b.End.Op >= Goto && want == len(b.Succs), b.End, "does not fit its successors")
	for i, succ := range b.Succs {
		sound := slices.Contains(succ.Preds, b) && slices.Index(b.Succs, succ) == i
		c.require(sound, b.End, "has an edge that is doubled or not mutual")
	}
	for i, pred := range b.Preds {
		c.require(slices.Contains(pred.Succs, b), b.End, "ends a block with a false predecessor")
		back := pred.Index >= b.Index
		proper := back == (b.IsHeader() && i > 0) && (!back || b.Dominates(pred))
		c.require(proper, b.End, "ends a block that is not a proper loop's header")
	}
	if b.End.Op == Catch {
		afterCall := len(b.Values) > 0 && b.Values[len(b.Values)-1].Op.Calls()
		c.require(afterCall && len(b.Succs[1].Preds) == 1, b.End, "follows no call")
	}
}

func (c *checker) value(v *Value) {
	if v.Op == Phi {
		c.require(len(v.Args) == len(v.Block.Preds), v, "does not fit its predecessors")
		for i, arg := range v.Args[:min(len(v.Args), len(v.Block.Preds))] {
			c.require(arg.Kind == v.Kind && arg.Op != Virtual, v, "mixes kinds")
			c.available(arg, v.Block.Preds[i].End, v)
		}
		return
	}
	for _, arg := range v.Args {
		c.require(arg.Kind != Void && arg.Op != Virtual, v, "uses what has no result")
		c.available(arg, v, v)
	}
	if v.Dep != nil && v.Op != Unlock {
		c.available(v.Dep, v, v)
	}
	v.EachStateValue(func(held *Value) {
		if held.Op == Virtual {
			described := slices.ContainsFunc(v.Objects, func(o VirtualObject) bool { return o.Of == held })
			c.require(described, v, "does not describe an object")
		} else {
			c.available(held, v, v)
		}
	})
	if v.Cond != 0 || Add <= v.Op && v.Op <= Xor && v.Op != Neg {
		c.require(v.Args[0].Kind == v.Args[1].Kind, v, "mixes kinds")
	}
	safepoint := v.Op == Deopt || Checkpoint <= v.Op && v.Op <= Throw && v.Op != Unlock
	c.require(safepoint == (v.State != nil), v, "must have a frame state if it is a safepoint, and only then")
}

func (c *checker) available(arg, at, user *Value) {
	if !arg.IsConst() && (arg.forward != nil || c.place[arg.ID] == 0 || !arg.Block.Dominates(at.Block) ||
		arg.Block == at.Block && c.place[arg.ID] >= c.place[at.ID]) {
		c.require(false, user, "uses "+arg.String()+", which does not dominate it")
	}
}
