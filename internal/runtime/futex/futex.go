package futex

import (
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Forever is the timeout that never passes.
const Forever time.Duration = -1

// The operations of futex(2), within one process.
const (
	futexWaitPrivate = 128
	futexWakePrivate = 129
)

// Wait sleeps while a word has a value. It may return early.
func Wait(word *atomic.Uint32, value uint32, timeout time.Duration) {
	var limit *unix.Timespec
	if timeout != Forever {
		limit = new(unix.NsecToTimespec(int64(timeout)))
	}
	blockOnFutex(word, value, limit)
}

// Wake wakes up to a number of the threads that sleep on a word.
func Wake(word *atomic.Uint32, threads int) {
	_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWakePrivate, uintptr(threads))
}

// blockOnFutex gives up the goroutine's P at once. In an ordinary system call it
// would keep that for a while, and a dozen sleeping threads would hold up the one that is woken.
//
//go:nosplit
//go:norace
func blockOnFutex(word *atomic.Uint32, value uint32, limit *unix.Timespec) {
	entersyscallblock()
	_, _, _ = syscall.RawSyscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWaitPrivate,
		uintptr(value), uintptr(unsafe.Pointer(limit)), 0, 0)
	exitsyscall()
}

// Go's runtime promises to keep these two: see go.dev/issue/67401.

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()
