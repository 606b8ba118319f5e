package interp

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Runner is given a frame in plain form, whose operands end at sp. It may run instructions as far as a safepoint,
// and returns where it got to. If that is in another frame, it makes that the thread's LastFrame.
// It may use the private word of its frames.
type Runner func(t *vm.Thread, fp, sp frames.Frame, pc int) (frames.Frame, int)

// Stepping returns an interpreter that asks a runner before every instruction
// that it runs itself. It asks once, however often the instruction is retried.
func Stepping(machine *vm.VM, runner Runner) *Engine {
	e := NewSwitch(machine)
	e.runner = runner
	return e
}

// Runner returns the interpreter's own loop, for the frames of one that is [Stepping].
func (e *Engine) Runner() Runner {
	return func(t *vm.Thread, fp, sp frames.Frame, pc int) (frames.Frame, int) {
		// No frame resumes at e.returned and no method has a SwitchCode, so the loop stays in its frame.
		_, sp, pc = e.loop(fp, sp, localsOf(fp), textOf(fp, t), pc, t, &e.returned)
		return sp, pc
	}
}

// Continue goes on in a frame of an interpreter that is [Stepping], after a call that its runner made.
func (e *Engine) Continue(fp frames.Frame, pc, depth int, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
	reclaim(fp)
	return e.runStepping(fp, fp.Shift(frames.Operand(depth)), pc, t)
}

// reclaim takes a frame's private word back from a runner.
func reclaim(fp frames.Frame) {
	*fp.ReturnAddress() = classes.Record[record](classes.MethodOf(fp), classes.SwitchTier).private
}

// runStepping is run for an interpreter with a runner. Its own calls and returns go through the driver.
func (e *Engine) runStepping(fp, sp frames.Frame, pc int, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
	for {
		t.LastFrame = fp
		sp, pc = e.runner(t, fp, sp, pc)
		fp = t.LastFrame
		reclaim(fp)
		code, locals := textOf(fp, t), localsOf(fp)
		if returns(code.u8(pc)) {
			return leave(fp, sp, pc, t)
		}
		for at, ran := pc, false; !ran; {
			opcode := code.u8(pc)
			if handlers[opcode] != nil && !calls(opcode) {
				_, sp, _, _, pc, ran = handlers[opcode](fp, sp, locals, code, pc, t, nil)
				if ran {
					break
				}
			}
			var next *vm.Label
			sp, pc, next = e.slowly(fp, sp, pc, t)
			if pc == elsewhere {
				return sp, vm.Cache{}, next
			}
			ran = pc != at
		}
	}
}

func calls(opcode uint8) bool {
	op := bytecode.Op(opcode)
	return op == callWithAppendix || op.Def().Traits.Has(bytecode.Calls)
}
