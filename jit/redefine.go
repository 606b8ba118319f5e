package jit

import (
	"errors"
	"slices"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/bytecode/flow"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/slowpath"
	"github.com/tosvm/tosvm/internal/runtime/unwind"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/abi"
)

// This file is machine code's part in the redefinition of a class: see [vm.Relinker]. Optimized code may have inlined
// any method, so all of it is discarded. Other code inlines only getters and intrinsics. It is made again, and its
// frames, which are plain, move over when their call of a method or of the runtime returns.

// Pause waits until no compiler runs in the background. None does before resume is called.
func (e *Engine) Pause() (resume func()) {
	e.queues.serving.Lock()
	return e.queues.serving.Unlock
}

// DiscardOptimizedCode invalidates it all, at a safepoint. That is held against no method.
func (e *Engine) DiscardOptimizedCode() {
	var methods []*classes.Method
	for _, c := range e.machine.Classes() {
		methods = c.AppendMethods(methods[:0])
		for _, m := range methods {
			if m.Used() && recordOf(m) != nil {
				recordOf(m).discardOptimizedCode()
			}
		}
	}
}

func (m *method) discardOptimizedCode() {
	valid := slices.DeleteFunc(slices.Clone(m.allVersions()), func(o *optimized) bool { return o.invalid.Load() })
	if len(valid) == 0 {
		return
	}
	e := m.engine
	failures := m.failures.Load()
	e.installing.Lock()
	defer e.installing.Unlock()
	for _, o := range valid {
		o.invalidate()
	}
	ended := m.failures.Swap(failures) - failures
	m.discarded.Store(min(m.discarded.Load()+ended, abi.MaxVersions-maxVersions))
	m.profile.Load().SetBudget(m.warmUp())
}

// Relink gives a method new traces, and new baseline code if it has any, at a safepoint.
func (e *Engine) Relink(m *classes.Method) error {
	e.threaded.Relink(m)
	record := recordOf(m)
	if record == nil || record.newest.Load() == nil {
		return nil
	}
	old := record.newest.Load()
	e.compile(record)
	if record.newest.Load() == old {
		return errors.New(*record.declined.Load())
	}
	return nil
}

// Relink gives a method a new translation if it has one, at a safepoint.
func (e *Interpreter) Relink(m *classes.Method) error {
	if runs, _ := Interprets(m); !runs {
		return nil
	}
	e.translating.Lock()
	defer e.translating.Unlock()
	return interpretedOf(m).translate()
}

// LeaveStaleCode makes each call from a plain frame in machine code, between top and floor, return through Go.
func (r *runner) LeaveStaleCode(top, floor frames.Frame) {
	for callee := top; callee != floor; callee = callee.Caller() {
		m, caller := classes.MethodOf(callee), callee.Caller()
		if m == nil || classes.MethodOf(caller) == nil || !caller.Compiled() || caller.Optimized() {
			continue
		}
		// An interpreter keeps something else in that word. A frame that has not begun may be of either kind.
		mayBeCompiled := callee.Compiled() || vm.Entering(callee) || m.IsNative()
		if mayBeCompiled && uintptr(*callee.ReturnAddress())-r.memory.Start() < codeLimit {
			*callee.ReturnAddress() = uint64(r.stubs.Return)
		}
		vm.SetResume(callee, r.afterStaleCall(int((caller.SlotOf(callee)-m.Span)/frames.SlotSize)))
	}
}

// afterStaleCall returns where a frame goes on after a call that has some operands below its arguments.
func (r *runner) afterStaleCall(below int) *vm.Label {
	label := new(vm.Label)
	label.Set(func(fp frames.Frame, _ vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
		in, _, pushes := instructionOf(fp)
		return fp, vm.Cache{}, t.VM.Engine.Resume(fp, in.Next, below+pushes)
	})
	kept, _ := r.afterStaleCalls.LoadOrStore(below, label)
	return kept.(*vm.Label)
}

// instructionOf returns the instruction at a frame's pc, and its effect on the stack.
func instructionOf(fp frames.Frame) (in bytecode.Instruction, pops, pushes int) {
	m := classes.MethodOf(fp)
	in = bytecode.Decode(m.Body().Bytes, fp.PC())
	pops, result := flow.Effect(m.Pool(), in)
	return in, pops, result.Slots()
}

// leaveStaleCode returns where a frame goes on whose call of the runtime has outlasted a redefinition.
func leaveStaleCode(t *vm.Thread, fp frames.Frame, site *abi.Site, result uint64) (frames.Frame, *vm.Label) {
	pc, depth := int(site.At.PC), int(site.At.Depth)
	switch site.Call {
	case abi.StackCheck, abi.LockMethod:
		fp.SetPC(uint32(frames.CompiledPC(0)))
		if site.Call == abi.StackCheck && classes.MethodOf(fp).Synchronized() {
			if err := slowpath.LockMethod(t, fp); err != nil {
				top, _, handler := unwind.Raise(t, fp, err)
				return top, handler
			}
		}
		pc, depth = 0, 0
	case abi.Allocate, abi.Lock, abi.Execute:
		in, pops, pushes := instructionOf(fp)
		if in.Op.Def().Traits.Has(bytecode.Calls) { // it is only linked so far
			break
		}
		if site.Call == abi.Allocate {
			*fp.Word(frames.Operand(depth - pops)) = result
		}
		pc = in.Next
		depth += pushes - pops
	}
	fp.SetPC(uint32(frames.CompiledPC(pc)))
	return fp, t.VM.Engine.Resume(fp, pc, depth)
}
