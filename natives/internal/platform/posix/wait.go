package posix

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/runtime/osthread"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Forever is the timeout that never passes. So is any other negative one.
const Forever time.Duration = -1

// ThreadID names a thread to [System.Signal]. It is never 0 or -1.
type ThreadID = int64

// IDOf returns a thread's id.
func IDOf(t *vm.Thread) ThreadID { return ThreadID(uintptr(unsafe.Pointer(t))) }

// waiters are the threads that are in [Wait].
type waiters struct {
	mu      sync.Mutex
	waiting map[ThreadID]*waiter
}

type waiter struct {
	osThread  int
	signalled atomic.Bool
}

func (w *waiters) add(t *vm.Thread) *waiter {
	allowWakeup()
	it := &waiter{osThread: t.OSThread()}
	if it.osThread == 0 { // it is a goroutine of the host's
		it.osThread = unix.Gettid()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting[IDOf(t)] = it
	return it
}

func (w *waiters) remove(id ThreadID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.waiting, id)
}

// keepWaking repeats the signal until the wait has ended, since one that comes just before the system call is lost.
func (w *waiters) keepWaking(id ThreadID, it *waiter, pause time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiting[id] == it {
		wake(it.osThread)
		time.AfterFunc(pause, func() { w.keepWaking(id, it, min(2*pause, time.Second)) })
	}
}

// Signal makes a thread's Wait, if it is in one, fail with EINTR.
func (s *System) Signal(id ThreadID) {
	w := &s.waiters
	w.mu.Lock()
	it := w.waiting[id]
	w.mu.Unlock()
	if it != nil && it.signalled.CompareAndSwap(false, true) {
		w.keepWaking(id, it, time.Millisecond)
	}
}

// Wait makes a system call that may block without end, and must touch no Java object. It ends early with
// EINTR if the thread is signalled, and with a [java.Aborted] if it is to unwind. After any other EINTR it
// repeats the call. The result of a call that has succeeded is never dropped.
func Wait[T any](s *System, t *vm.Thread, call func() (T, error)) (result T, err error) {
	runtime.LockOSThread() // a goroutine that calls Java from Go may not be locked yet
	defer runtime.UnlockOSThread()
	id := IDOf(t)
	it := s.waiters.add(t)
	err = unix.EINTR
	aborted := t.BlockOrAbort(func() {
		for err == unix.EINTR && !it.signalled.Load() {
			result, err = call()
		}
	}, func() { s.Signal(id) })
	s.waiters.remove(id)
	if err == unix.EINTR {
		return result, cmp.Or(aborted, err)
	}
	return result, err
}

// Poll is poll(2) on the system's descriptors. It ends early as Wait does.
func (s *System) Poll(t *vm.Thread, fds []unix.PollFd, timeout time.Duration) error {
	var left *unix.Timespec
	if timeout >= 0 {
		left = new(unix.NsecToTimespec(int64(timeout)))
	}
	// Linux counts left down, so a repeated call does not start the timeout again.
	_, err := Wait(s, t, func() (int, error) { return unix.Ppoll(fds, left, nil) })
	return err
}

// CountReady returns how many descriptors have events.
func CountReady(fds []unix.PollFd) (ready int32) {
	for _, fd := range fds {
		if fd.Revents != 0 {
			ready++
		}
	}
	return ready
}

// Await is Poll for one descriptor. It returns the events that it has, which are none after the timeout.
func (s *System) Await(t *vm.Thread, fd Descriptor, events int16, timeout time.Duration) (int16, error) {
	fds := []unix.PollFd{{Fd: int32(s.Native(fd)), Events: events}}
	if fds[0].Fd < 0 {
		return 0, unix.EBADF
	}
	err := s.Poll(t, fds, timeout)
	return fds[0].Revents, err
}

// Milliseconds converts a timeout of Java's, without overflow.
func Milliseconds(n int64) time.Duration {
	return time.Duration(max(-1, min(n, math.MaxInt64/int64(time.Millisecond)))) * time.Millisecond
}

// Retry repeats a system call that one of Go's signals has interrupted.
func Retry[T any](call func() (T, error)) (T, error) {
	for {
		if result, err := call(); err != unix.EINTR {
			return result, err
		}
	}
}

// Call makes a system call that may take a while, but ends by itself. It must touch no Java object.
func Call[T any](t *vm.Thread, call func() (T, error)) (T, error) {
	t.ToBlocked()
	defer t.ToRunning()
	return Retry(call)
}

// Do is Call without a result.
func Do(t *vm.Thread, call func() error) error {
	_, err := Call(t, func() (struct{}, error) { return struct{}{}, call() })
	return err
}

// InBackground runs what no signal can end on another goroutine, which the thread abandons if it is to unwind.
// At the system's limit of threads, the thread makes the call itself.
func InBackground[T any](t *vm.Thread, call func(context.Context) (T, error)) (T, error) {
	t.ToBlocked()
	osThread, reserved := osthread.Reserve()
	t.ToRunning()
	if !reserved {
		return Call(t, func() (T, error) { return call(context.Background()) })
	}
	ctx, cancel := context.WithCancel(context.Background())
	var result, none T
	var err error
	osThread.Go(func() {
		defer cancel()
		result, err = call(ctx)
	})
	if aborted := t.BlockOrAbort(func() { <-ctx.Done() }, cancel); aborted != nil {
		cancel()
		return none, aborted
	}
	return result, err
}
