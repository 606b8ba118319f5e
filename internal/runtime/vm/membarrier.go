package vm

import (
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/memory/raw"
)

// A thread that changes its state then reads whether a safepoint is wanted, and the thread that wants one does the
// reverse. Both need a fence in between, which is most of the cost of a call out of Java. With membarrier(2) the
// second thread can make every other one pass a fence, so that they need none of their own.

const (
	membarrierPrivateExpedited         = 1 << 3
	membarrierRegisterPrivateExpedited = 1 << 4
)

func membarrier(command uintptr) bool {
	_, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, command, 0, 0)
	return errno == 0
}

// hasMembarrier takes some milliseconds the first time.
var hasMembarrier = sync.OnceValue(func() bool { return membarrier(membarrierRegisterPrivateExpedited) })

// UseMembarrier makes ToBlocked and ToRunning cheaper and each safepoint dearer, where the system allows.
func (vm *VM) UseMembarrier() {
	// Elsewhere a plain store would not publish the stores before it.
	if runtime.GOARCH == "amd64" && !raw.RaceEnabled {
		go func() {
			if hasMembarrier() {
				vm.world.fencesOthers.Store(true)
			}
		}()
	}
}

// fenceOthers comes between asking for a safepoint and reading the threads' states.
func (w *world) fenceOthers() {
	if w.fencesOthers.Load() && !membarrier(membarrierPrivateExpedited) {
		panic("membarrier failed after it was registered")
	}
}

// Gate lets assembly that C has called do the work of ToRunning and ToBlocked, while Unfenced is set. It stores
// [GateOpen] or [GateShut] in State, and must then go through Go's own functions if Wanted is set.
type Gate struct {
	State            *atomic.Uint32
	Wanted, Unfenced *atomic.Bool
}

// The values of a gate's State.
const (
	GateOpen = running
	GateShut = blocked
)

// Gate returns the thread's gate.
func (t *Thread) Gate() Gate {
	return Gate{State: &t.state, Wanted: &t.VM.world.synchronizing, Unfenced: &t.VM.world.fencesOthers}
}
