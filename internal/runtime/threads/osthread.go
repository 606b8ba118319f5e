package threads

import (
	"os"
	"runtime"
	"runtime/metrics"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/memory/raw"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// normalPriority is Thread.NORM_PRIORITY.
const normalPriority = 5

// SetPriority passes a priority on to the OS thread of a java.lang.Thread, if it has one.
func SetPriority(t *vm.Thread, thread java.Object, priority int32) {
	if other := ThreadFor(t, thread); other != nil {
		applyPriority(other, priority)
	}
}

func applyPriority(t *vm.Thread, priority int32) {
	if id := t.OSThread(); id != 0 {
		// Only a privileged process may lower a niceness, and Java lets a priority go unheeded.
		_ = unix.Setpriority(unix.PRIO_PROCESS, id, t.VM.Niceness+normalPriority-int(priority))
	}
}

// NameOSThread gives the thread's own OS thread a name, which ps and top show.
func NameOSThread(t *vm.Thread, name string) {
	if id := t.OSThread(); id == 0 || id == os.Getpid() { // the first thread's name is the process's
		return
	}
	text := append([]byte(name), 0)
	var pinner runtime.Pinner
	pinner.Pin(&text[0])
	defer pinner.Unpin()
	_ = unix.Prctl(unix.PR_SET_NAME, raw.AddressOf(&text[0]), 0, 0, 0) // a name is only a courtesy
}

// Yield is Thread.yield. Go's scheduler decides which threads may run at all, but a pass through it takes two
// switches of context, so only some calls make one, and only if a goroutine waits for its turn.
func Yield(t *vm.Thread) {
	t.ToBlocked()
	_, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0)
	t.Yields++
	if t.Yields%16 == 0 && goroutinesWait() {
		runtime.Gosched()
	}
	t.ToRunning()
}

func goroutinesWait() bool {
	runnable := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(runnable)
	return runnable[0].Value.Uint64() > 0
}
