package interp

import (
	"sync/atomic"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// coldCalls is about the number of runs here that cost as much as decoding a method for the engine above.
const coldCalls = 16

// backEdge stands in a cold text for a jump backwards.
const backEdge = bytecode.LockMethod

// Cold spares another engine the methods that hardly run, which are most of a
// program's. It interprets a method until that has been called a few times,
// reaches a back edge or catches an exception. By then its instructions are linked too.
type Cold struct {
	own   *Engine
	above vm.Engine
}

// NewCold returns an engine that hands methods and their frames over to another.
func NewCold(machine *vm.VM, above vm.Engine) *Cold {
	c := &Cold{NewSwitch(machine), above}
	c.own.cold = c
	return c
}

// coldness is a part of a method's record.
type coldness struct {
	calls atomic.Int32
	cold  atomic.Bool // the engine above has not been given the method
}

// Enter implements [vm.Engine].
func (c *Cold) Enter(m *classes.Method) vm.Op {
	if m.Body().Subroutines {
		return c.above.Enter(m)
	}
	interpret := c.own.Enter(m)
	r := classes.Record[record](m, classes.SwitchTier)
	if r == nil { // there was no memory, which interpret throws
		return interpret
	}
	r.cold.Store(true)
	return func(fp frames.Frame, cache vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
		if r.calls.Add(1) <= coldCalls {
			return interpret(fp, cache, t)
		}
		c.handOver(m, r)
		return fp, cache, vm.EntryLabel(m)
	}
}

func (c *Cold) handOver(m *classes.Method, r *record) {
	entry := c.above.Enter(m)
	if !m.Obsolete() {
		vm.EntryLabel(m).Set(entry)
	}
	r.cold.Store(false)
}

// Resume implements [vm.Engine].
func (c *Cold) Resume(fp frames.Frame, pc, depth int) *vm.Label {
	m := classes.MethodOf(fp)
	if r := classes.Record[record](m, classes.SwitchTier); r != nil && r.cold.Load() {
		c.handOver(m, r)
	}
	return c.above.Resume(fp, pc, depth)
}

func jumpsBack(in bytecode.Instruction, code []byte) bool {
	for target := range in.Targets(code) {
		if target <= in.PC {
			return true
		}
	}
	return false
}
