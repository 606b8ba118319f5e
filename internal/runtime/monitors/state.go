package monitors

import (
	"cmp"
	"iter"

	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/locks"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// State is what a thread has to do with monitors.
type State struct {
	Held []HeldMonitor
	// Wanted is the object that the thread queues for, or waits on if Waits is set, and Owner holds its monitor.
	Wanted java.Object
	Waits  bool
	Owner  *vm.Thread
}

// HeldMonitor is a monitor that a thread holds, and the depth of the frame that took it among those that [stacks.Of]
// yields.
type HeldMonitor struct {
	Object java.Object
	Depth  int
}

// NoFrame is the Depth of a monitor that C has taken. Such monitors come last.
const NoFrame = -1

// StateOf describes the thread itself, or another at a safepoint.
func StateOf(t, other *vm.Thread) State {
	state := State{Held: HeldIn(t, other.Locks, stacks.Of(other)), Waits: other.WaitingOn != nil}
	if m := cmp.Or(other.WaitingOn, other.BlockedOn); m != nil {
		state.Wanted = t.Handle(m.Object)
		if id := m.Owner(); id != 0 && id != locks.UnmountedOwner {
			state.Owner = t.VM.ThreadAt(id)
		}
	}
	return state
}

// HeldIn deals a lock stack out to its sites, of which several may share an optimized frame.
func HeldIn(t *vm.Thread, all locks.Stack, sites iter.Seq[stacks.Site]) (held []HeldMonitor) {
	rest := all
	depth := 0
	for site := range sites {
		count := len(rest.Of(site.Frame))
		if site.Scope != nil {
			count = min(count, int(site.Scope.Taken))
		}
		for range count {
			held = append(held, HeldMonitor{t.Handle(rest[len(rest)-1].Object), depth})
			rest = rest[:len(rest)-1]
		}
		depth++
	}
	for _, entry := range all {
		if entry.Unscoped() {
			held = append(held, HeldMonitor{t.Handle(entry.Object), NoFrame})
		}
	}
	return held
}
