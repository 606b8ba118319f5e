package vm

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tosvm/tosvm/internal/runtime/java"
)

// ExitStatus is why a VM halts when the program ends it.
type ExitStatus int

func (s ExitStatus) Error() string { return fmt.Sprintf("the VM has exited with status %d", int(s)) }

// Fault is a failure of the VM itself.
type Fault struct {
	Cause  string
	Thread string // its id and its topmost Java frames
	Go     []byte // Go's stack, for whoever debugs the VM
	// Foreign says that C has crashed, and not the VM.
	Foreign bool
}

func (f *Fault) Error() string {
	if f.Foreign {
		return "crash: " + f.Cause + f.Thread
	}
	return "internal fault: " + f.Cause + f.Thread
}

// halting is whether a VM has halted, and why.
type halting struct {
	once   sync.Once
	done   atomic.Bool // quicker to read than signal
	signal chan struct{}
	reason error
}

// Halt ends the VM for a reason, of which the first counts: every thread
// unwinds at its next poll. It returns the error that does so. Any goroutine may call it.
func (vm *VM) Halt(reason error) error {
	vm.halting.once.Do(func() {
		vm.halting.reason = reason
		vm.halting.done.Store(true)
		close(vm.halting.signal)
	})
	for _, t := range vm.Threads() {
		t.Abort(vm.halting.reason)
	}
	vm.world.mu.Lock()
	vm.world.changed.Broadcast()
	vm.world.mu.Unlock()
	return java.Aborted{Reason: vm.halting.reason}
}

// Halted is closed when the VM halts.
func (vm *VM) Halted() <-chan struct{} { return vm.halting.signal }

// Exit returns why the VM halted, or nil if it has not.
func (vm *VM) Exit() error {
	if vm.halting.done.Load() {
		return vm.halting.reason
	}
	return nil
}

// ErrThreadsRemain is why a VM's memory could not be freed yet.
var ErrThreadsRemain = errors.New("some Java threads did not end")

// Close halts the VM, and frees its memory once its threads have ended. If some
// are still in a system call after the patience is over, the memory stays.
func (vm *VM) Close(patience time.Duration) error {
	_ = vm.Halt(errors.New("the VM is closed"))
	for deadline := time.Now().Add(patience); len(vm.Threads()) > 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("%w: %d in C, in a Go native or in a deadlock", ErrThreadsRemain, len(vm.Threads()))
		}
	}
	return errors.Join(vm.Heap.Close(), vm.Image.Close(), vm.BootPath.Close())
}
