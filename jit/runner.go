package jit

import (
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sys/cpu"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/memory/raw"
	"github.com/tosvm/tosvm/internal/runtime/crash"
	"github.com/tosvm/tosvm/internal/runtime/nativecall"
	"github.com/tosvm/tosvm/internal/runtime/slowpath"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/amd64"
)

// runner is what the compilers and the interpreters in machine code share: their memory, and the way into it.
type runner struct {
	memory  *amd64.Memory
	guarded *crash.Region
	stubs   *abi.Stubs // set before any code is
	// afterCall is where a callee that Go runs returns to a caller in machine code.
	afterCall vm.Label
	// afterStaleCalls keeps the labels of [runner.afterStaleCall] alive.
	afterStaleCalls sync.Map
}

var errProcessor = errors.New("machine code needs an amd64 processor with POPCNT")

// open reserves the memory for a VM's machine code, or says why this system cannot run any.
func (r *runner) open(machine *vm.VM) (err error) {
	if !Supported || !cpu.X86.HasPOPCNT {
		return errProcessor
	}
	if low, high, guard := goroutineStack(); guard != abi.Preempt && (guard <= low || guard >= high) {
		return errors.New("this release of Go keeps a goroutine's stack guard where machine code cannot find it")
	}
	r.memory, err = amd64.NewMemory(codeLimit)
	if err != nil {
		return err
	}
	r.guarded = crash.Guard(r.memory.Start(), codeLimit)
	machine.FirstMachineEntry, machine.FirstRegisterEntry = abi.FirstEntries(r.memory)
	return nil
}

// Close frees the machine code, which no thread may be running.
func (r *runner) Close() error {
	r.guarded.Release()
	return r.memory.Close()
}

// run enters machine code, and returns where to go on once that has left.
func (r *runner) run(t *vm.Thread, code uintptr, fp frames.Frame, result uint64) (frames.Frame, vm.Cache, *vm.Label) {
	exit, fp, a, b, callee := enter(t, code, fp, result, t.Heap.Base())
	raw.RaceObserve()
	switch abi.Exit(exit) {
	case abi.Returned:
		return vm.Return(fp, -classes.MethodOf(fp).Span, a)
	case abi.Interpret:
		if nativecall.Bound(callee) {
			callee.MachineEntry.Store(r.stubs.Native)
		}
		fp = vm.PushFrame(fp, frames.Slot(a), callee, &r.afterCall)
		return fp, vm.Cache{}, t.EntryOf(fp, callee)
	case abi.Detour:
		return t.Detour.Frame, vm.Cache{}, t.Detour.Label
	case abi.Invalid:
		s := optimizedFrameAt(t, fp)
		t.SetLastFrame(fp)
		return s.deoptimize(a)
	}
	pc := uint32(frames.CompiledPC(int(uint16(exit >> 8))))
	if exit&abi.PCIsSet != 0 {
		pc = frames.OptimizedPC(fp.Safepoint())
	}
	return throw(t, fp, abi.Exit(exit), pc, heap.Ref(a), uint32(b))
}

func throw(
	t *vm.Thread, fp frames.Frame, exit abi.Exit, pc uint32, a heap.Ref, b uint32,
) (frames.Frame, vm.Cache, *vm.Label) {
	switch exit {
	case abi.ThrowNull:
		return slowpath.ThrowNull(t, fp, pc)
	case abi.ThrowIndex:
		return slowpath.ThrowIndex(t, fp, pc, a, int32(b))
	case abi.ThrowDivide:
		return slowpath.ThrowDivide(t, fp, pc)
	case abi.ThrowStore:
		return slowpath.ThrowStore(t, fp, pc, a)
	case abi.ThrowCast:
		return slowpath.ThrowCast(t, fp, pc, a, heap.ClassWord(b))
	case abi.ThrowObject:
		return slowpath.ThrowObject(t, fp, pc, a)
	case abi.ThrowMonitor:
		return slowpath.ThrowMonitor(t, fp, pc)
	}
	panic(fmt.Sprint("machine code left with the exit ", exit))
}
