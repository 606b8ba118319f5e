package vm

import (
	"unsafe"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/locks"
)

// Offsets in a Thread, for machine code. The lock stack is a Go slice of 8-byte
// entries: the object, and above it the low half of the frame's address, with
// bit 0 set if the thread held the lock already.
const (
	ThreadEntry           = unsafe.Offsetof(Thread{}.MachineEntry)
	ThreadWatched         = unsafe.Offsetof(Thread{}.Watched)
	ThreadLimit           = unsafe.Offsetof(Thread{}.Limit)
	ThreadHeap            = unsafe.Offsetof(Thread{}.Heap)
	ThreadTLABTop         = unsafe.Offsetof(Thread{}.TLAB) + unsafe.Offsetof(heap.TLAB{}.Top)
	ThreadTLABEnd         = unsafe.Offsetof(Thread{}.TLAB) + unsafe.Offsetof(heap.TLAB{}.End)
	ThreadStressCountdown = unsafe.Offsetof(Thread{}.StressCountdown)
	ThreadCurrent         = unsafe.Offsetof(Thread{}.Current)
	ThreadThinLock        = unsafe.Offsetof(Thread{}.ThinLock)
	ThreadLocks           = unsafe.Offsetof(Thread{}.Locks)
	ThreadVM              = unsafe.Offsetof(Thread{}.VM)
)

// Offsets that lead from a VM to the state of an inflated monitor.
const (
	MonitorItems = unsafe.Offsetof(VM{}.Monitors) + unsafe.Offsetof(locks.Table{}.ByNumber) + heap.IDTableItems
	MonitorState = unsafe.Offsetof(locks.Monitor{}.State)
)

// machineStack is the index in [Thread.Machine] of the machine stack's pointer.
const machineStack = 2

// Address is how machine code and classes know the thread.
func (t *Thread) Address() uintptr { return uintptr(unsafe.Pointer(t)) }

// Touch is SaveFrame for an instruction that is about to access an address. It needs no write barrier of Go's.
func (t *Thread) Touch(fp frames.Frame, pc uint32) {
	fp.SetPC(pc)
	*(*uintptr)(unsafe.Pointer(&t.LastFrame)) = fp.Address()
}

// SkippedAccess notes that the thread's machine code has stepped over an access. A signal handler calls it.
//
//go:nosplit
//go:norace
func SkippedAccess(t *Thread) {
	t.skippedAccess = true
	*(*uintptr)(unsafe.Pointer(&t.Limit)) = 0 // the race detector's atomics need Go's stack
}

// setState needs no fence of its own once [VM.UseMembarrier] has taken effect.
func (t *Thread) setState(state uint32) {
	if t.VM.world.fencesOthers.Load() {
		*(*uint32)(unsafe.Pointer(&t.state)) = state
	} else {
		t.state.Store(state)
	}
}
