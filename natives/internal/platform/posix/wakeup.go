package posix

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// wakeupSignal ends a blocked system call. It is SIGRTMAX-2, which the JDK reserves for that purpose.
const wakeupSignal unix.Signal = 62

// emptyHandler is the address of a signal handler that only returns. wakeup.s defines it.
var emptyHandler uintptr

// signalAction is the kernel's struct sigaction.
type signalAction struct {
	handler, flags, restorer uintptr
	mask                     uint64
}

func sigaction(signal unix.Signal, set, previous *signalAction) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), // fails only for a signal that does not exist
		uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(previous)), unsafe.Sizeof(set.mask), 0, 0)
}

// wake makes the system call that an OS thread is blocked in fail with EINTR.
//
// Go's own handlers have SA_RESTART, so the signal needs another. It is installed each time, because
// os/signal may have put Go's back, and borrows the stack and the way back of Go's handler for SIGURG.
func wake(osThread int) {
	const restart = 0x10000000
	var action signalAction
	sigaction(unix.SIGURG, nil, &action)
	action.handler = emptyHandler
	action.flags &^= restart
	sigaction(wakeupSignal, &action, nil)
	_ = unix.Tgkill(unix.Getpid(), osThread, wakeupSignal) // if the queue of signals is full, the caller tries again
}

var wakeupSet = unix.Sigset_t{Val: [16]uint64{1 << (wakeupSignal - 1)}}

// wakeupIsMasked reports whether the process was started with the signal blocked, which every thread inherits.
var wakeupIsMasked = sync.OnceValue(func() bool {
	var mask unix.Sigset_t
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, nil, &mask) // a query cannot fail
	return mask.Val[0]&wakeupSet.Val[0] != 0
})

// allowWakeup lets the signal reach the calling OS thread.
func allowWakeup() {
	if wakeupIsMasked() {
		_ = unix.PthreadSigmask(unix.SIG_UNBLOCK, &wakeupSet, nil) // fails only for a bad first argument
	}
}
