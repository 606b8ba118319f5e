package jit

import (
	"fmt"
	"math"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/memory/raw"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/monitors"
	"github.com/tosvm/tosvm/internal/runtime/nativecall"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/slowpath"
	"github.com/tosvm/tosvm/internal/runtime/strictmath"
	"github.com/tosvm/tosvm/internal/runtime/unwind"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/amd64"
)

// callRuntime serves machine code; the trampoline calls it. Its check of Go's stack
// is also where the goroutine yields to Go's collector.
func callRuntime(t *vm.Thread, fp frames.Frame, site *abi.Site, a, b, call uint64) (result uint64, detour bool) {
	raw.RaceObserve()
	var err error
	top, redefinitions := fp, t.VM.Redefinitions
	switch abi.RuntimeCall(call) {
	case abi.IsInstance:
		return java.Bool(objects.IsInstance(t, heap.Ref(a), heap.ClassWord(b))).Bits, false
	case abi.Unlock:
		return java.Bool(monitors.Unlock(t, fp, heap.Ref(a))).Bits, false
	case abi.UnlockFrame:
		return java.Bool(monitors.UnlockFrame(t, fp)).Bits, false
	case abi.Remainder:
		return math.Float64bits(strictmath.Mod(math.Float64frombits(a), math.Float64frombits(b))), false
	case abi.MathCall:
		function := strictmath.Functions[call>>abi.MathShift].Of
		return math.Float64bits(function(math.Float64frombits(a), math.Float64frombits(b))), false
	case abi.Select:
		// A call that fails is made again in a plain frame.
		if a != 0 {
			result, _ = addressOf(objects.Dispatch(t, heap.Ref(a), amd64.ValueAt[classes.Selector](amd64.Address(b))))
		}
	case abi.TraceJump:
		if t.Watched {
			t.VM.Engine.(*Interpreter).observer.Jumped(t, uintptr(a), uintptr(b))
		}
	case abi.AtSafepoint:
		return serveOptimized(t, fp)
	case abi.CounterOverflow:
		if o := recordOf(classes.MethodOf(fp)).budgetSpent(t, fp, site.At); o != nil {
			t.Detour.Frame = fp
			t.Detour.Label = &o.entry
			return 0, true
		}
	case abi.StackCheck:
		err = slowpath.CheckEntry(t, fp)
		fp = fp.Caller()
	case abi.LockMethod:
		fp.SetPC(uint32(frames.CompiledPC(0)))
		err = slowpath.LockMethod(t, fp)
	default:
		t.SaveFrame(fp, uint32(frames.CompiledPC(int(site.At.PC))))
		if site.Unit != nil && countUnlinked(t, fp, site) {
			return 0, true
		}
		result, err = serve(t, fp, site, a)
	}
	if err != nil {
		t.Detour.Frame, _, t.Detour.Label = unwind.Raise(t, fp, err)
	} else if t.VM.Redefinitions != redefinitions {
		t.Detour.Frame, t.Detour.Label = leaveStaleCode(t, top, site, result)
		return 0, true
	}
	return result, err != nil
}

// callNative is callRuntime for abi.Native, which is the most frequent.
func callNative(t *vm.Thread, fp frames.Frame) (result uint64, detour bool) {
	raw.RaceObserve()
	var err error
	if t.NeedsPoll(fp) {
		err = slowpath.CheckEntry(t, fp)
	}
	if err == nil {
		result, err = nativecall.Run(t, fp)
	}
	if err != nil {
		t.Detour.Frame, _, t.Detour.Label = unwind.Raise(t, fp.Caller(), err)
	}
	return result, err != nil
}

func addressOf(m *classes.Method, err error) (uint64, error) {
	return abi.MethodAddress(m), err
}

// serve does the work of a site at which the frame is at a safepoint.
func serve(t *vm.Thread, fp frames.Frame, site *abi.Site, a uint64) (uint64, error) {
	switch site.Call {
	case abi.Poll:
		return 0, t.Poll()
	case abi.Allocate:
		if site.Class.IsArray() {
			r, err := alloc.Array(t, site.Class.Word, int32(a))
			return uint64(r), err
		}
		r, err := alloc.Instance(t, site.Class.Word)
		return uint64(r), err
	case abi.Initialize:
		return 0, loaders.Initialize(t, site.Class)
	case abi.Lock:
		return 0, slowpath.LockOperand(t, fp, int(site.At.Depth))
	case abi.Dispatch:
		receiver := heap.Ref(*fp.Half(site.Arguments))
		if receiver == 0 {
			return 0, java.ErrNull
		}
		return addressOf(objects.Dispatch(t, receiver, site.Selector))
	case abi.Forward:
		return addressOf(slowpath.HandleTarget(t, vm.PushFrame(fp, site.Arguments, site.Method, nil)))
	case abi.Execute:
		return addressOf(slowpath.Execute(t, fp, int(site.At.Depth)))
	}
	panic(fmt.Sprint("machine code called out for ", site.Call))
}

// missesPerByte is how many performed instructions cost as much as compiling a byte of bytecode.
const missesPerByte = 1

// countUnlinked counts an instruction that was not linked when its code was made. If
// there is newer code, the frame takes a detour through the threaded engine,
// which hands it over at the next back edge.
func countUnlinked(t *vm.Thread, fp frames.Frame, site *abi.Site) bool {
	if m := interpretedOf(classes.MethodOf(fp)); m != nil {
		t.Detour.Frame = fp
		t.Detour.Label = m.countUnlinked(site)
		if restarted := m.engine.observer.Restarted; restarted != nil && t.Watched && t.Detour.Label != nil {
			restarted(m.Method, int(site.At.PC))
		}
		return t.Detour.Label != nil
	}
	m := recordOf(classes.MethodOf(fp))
	if m.newest.Load().Unit != site.Unit {
		m.engine.toInterpreter(fp)
		t.Detour.Frame = fp
		t.Detour.Label = m.engine.threaded.LabelAt(m.Method, site.At)
		return true
	}
	code := m.Body().Bytes
	if m.misses.Add(1) > int64(missesPerByte*len(code)) {
		if _, linked := linker.Linked(m.Method, bytecode.Decode(code, int(site.At.PC))); linked {
			m.engine.request(m)
		}
	}
	return false
}
