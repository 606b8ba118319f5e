package diagnostics

import (
	"slices"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/monitors"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// All that is in this file runs at a safepoint.

const ownable = "java/util/concurrent/locks/AbstractOwnableSynchronizer"

// Wait is what a thread waits for, if anything, and the java.lang.Thread that holds that, if any.
type Wait struct {
	Lock, Owner java.Object
	IsMonitor   bool
}

// WaitOf describes another thread.
func WaitOf(t, other *vm.Thread) (w Wait) {
	if state := monitors.StateOf(t, other); !state.Wanted.IsNull() {
		w = Wait{Lock: state.Wanted, IsMonitor: true}
		if state.Owner != nil {
			w.Owner = t.Handle(state.Owner.Self)
		}
		return w
	}
	if status := t.StatusOf(other); status == vm.Parked || status == vm.TimedParked {
		w.Lock = objects.GetObject(t, other.Object(), "parkBlocker")
	}
	if synchronizer := t.VM.Boot.Loaded(ownable); synchronizer != nil && !w.Lock.IsNull() {
		if t.ClassOf(w.Lock).Is(synchronizer) {
			w.Owner = objects.GetObject(t, w.Lock, "exclusiveOwnerThread")
		}
	}
	return w
}

// Synchronizers returns the locks of java.util.concurrent that are held, by the java.lang.Thread that holds them.
func Synchronizers(t *vm.Thread) map[heap.Ref][]java.Object {
	held := map[heap.Ref][]java.Object{}
	synchronizer := t.VM.Boot.Loaded(ownable)
	if synchronizer == nil {
		return held
	}
	field := synchronizer.Field("exclusiveOwnerThread")
	heap.EachObject(t.VM.Heap, func(r heap.Ref) {
		if !t.VM.ClassAt(t.Heap.Class(r)).Is(synchronizer) {
			return
		}
		if owner := heap.Ref(objects.LoadField(t.Heap, r, field)); owner != 0 {
			held[owner] = append(held[owner], t.Handle(r))
		}
	})
	return held
}

// JavaThreads returns the threads that have a java.lang.Thread. It needs no safepoint.
func JavaThreads(jvm *vm.VM) []*vm.Thread {
	return slices.DeleteFunc(slices.Clone(jvm.Threads()), func(t *vm.Thread) bool { return t.Object().IsNull() })
}

// Deadlocks returns each cycle of threads, of which every one waits for a monitor that the next holds.
func Deadlocks(t *vm.Thread, withSynchronizers bool) (cycles [][]*vm.Thread) {
	threads := JavaThreads(t.VM)
	byObject := map[heap.Ref]*vm.Thread{}
	for _, other := range threads {
		byObject[other.Self] = other
	}
	next := map[*vm.Thread]*vm.Thread{}
	for _, other := range threads {
		w := WaitOf(t, other)
		if w.IsMonitor && t.StatusOf(other) == vm.Contending || !w.IsMonitor && withSynchronizers {
			next[other] = byObject[w.Owner.Ref()]
		}
	}
	seen := map[*vm.Thread]bool{}
	for _, at := range threads {
		var path []*vm.Thread
		for ; at != nil && !seen[at]; at = next[at] {
			seen[at] = true
			path = append(path, at)
		}
		if start := slices.Index(path, at); start >= 0 {
			cycles = append(cycles, path[start:])
		}
	}
	return cycles
}
