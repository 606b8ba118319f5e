package interp

import (
	"sync/atomic"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// coldRuns is about the number of calls and back edges that lose as much here as decoding a method for the engine
// above costs.
const coldRuns = 100

// bootRuns stands for coldRuns until the first method from outside the boot loader is called. What is hot while the
// class library boots says little of the program, and booting is over before compiled code would pay.
const bootRuns = 2000

// backEdge stands in a cold text for a jump backwards.
const backEdge = bytecode.LockMethod

// Cold spares another engine the methods that hardly run, which are most of a
// program's. It interprets a method until that has been called or has jumped back a number of times,
// or catches an exception. By then its instructions are linked too.
type Cold struct {
	own   *Engine
	above vm.Engine
	limit atomic.Int32 // bootRuns or coldRuns
}

// NewCold returns an engine that hands methods and their frames over to another.
func NewCold(machine *vm.VM, above vm.Engine) *Cold {
	c := &Cold{own: NewSwitch(machine), above: above}
	c.limit.Store(bootRuns)
	c.own.cold = c
	return c
}

// coldness is a part of a method's record.
type coldness struct {
	runs atomic.Int32
	cold atomic.Bool // the engine above has not been given the method
}

// Enter implements [vm.Engine].
func (c *Cold) Enter(m *classes.Method) vm.Op {
	if m.Class.Loader != c.own.machine.Boot {
		c.limit.Store(coldRuns)
	}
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
		if r.runs.Add(1) <= c.limit.Load() {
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

// jumpBack is the slow path of a backEdge, which is a jump's own while the method stays cold.
func (c *Cold) jumpBack(fp, sp frames.Frame, pc int, t *vm.Thread) (frames.Frame, int, *vm.Label) {
	m := classes.MethodOf(fp)
	jump := handlers[m.Body().Bytes[pc]] // a goto_w has none
	if jump != nil && classes.Record[record](m, classes.SwitchTier).runs.Add(1) <= c.limit.Load() {
		if _, after, _, _, next, ran := jump(fp, sp, localsOf(fp), textOf(fp, t), pc, t, nil); ran {
			return after, next, nil
		}
	}
	return fp, elsewhere, c.Resume(fp, pc, int(fp.SlotOf(sp)/frames.SlotSize))
}

func jumpsBack(in bytecode.Instruction, code []byte) bool {
	for target := range in.Targets(code) {
		if target <= in.PC {
			return true
		}
	}
	return false
}
