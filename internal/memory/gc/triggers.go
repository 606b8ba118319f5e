package gc

import (
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// cause is why a collection runs, in the words of HotSpot's log.
type cause string

const (
	allocationFailure cause = "Allocation Failure"
	explicit          cause = "System.gc()"
	heapInspection    cause = "Heap Inspection Initiated GC"
	metadataThreshold cause = "Metadata GC Threshold"
	stressTest        cause = "Stress"
)

// LastCauses says why the last young and the last full collection ran. Any running thread may ask.
func LastCauses(jvm *vm.VM) (young, full string) {
	return jvm.Collector.YoungCause, jvm.Collector.FullCause
}

// Collect is System.gc.
func Collect(t *vm.Thread) {
	if foreign := t.VM.ForeignRoots; foreign != nil {
		foreign.Reclaim(t)
	}
	t.StopTheWorld(func(threads []*vm.Thread) { collect(t, threads, heap.Full, 0, explicit) })
}

// CollectFor collects harder and harder until size bytes can be had, and returns them or null.
func CollectFor(t *vm.Thread, size uintptr) heap.Ref {
	foreign := t.VM.ForeignRoots
	if foreign == nil {
		return escalate(t, size)
	}
	foreign.Trim(t)
	r := escalate(t, size)
	for reclaimed := true; r == 0 && reclaimed; {
		reclaimed = foreign.Reclaim(t)
		r = escalate(t, size) // even if it found none, since another thread may have
	}
	return r
}

// escalate is CollectFor without regard to the foreign roots.
func escalate(t *vm.Thread, size uintptr) (r heap.Ref) {
	h := t.VM.Heap
	t.StopTheWorld(func(threads []*vm.Thread) {
		r = h.Allocate(&t.TLAB, size) // another thread may have collected first
		for kind := heap.Young; r == 0 && kind <= heap.LastDitch; {
			fits, made := collect(t, threads, kind, size, allocationFailure)
			if fits {
				r = h.Allocate(&t.TLAB, size)
			}
			kind = made + 1
		}
	})
	return r
}

// CollectForClasses makes a full collection once enough classes have been defined
// that may be garbage. They take too little of the heap for that to fill.
func CollectForClasses(t *vm.Thread) {
	jvm := t.VM
	used, _ := jvm.Heap.Usage()
	if jvm.UnloadingDue(used) {
		t.StopTheWorld(func(threads []*vm.Thread) {
			if jvm.UnloadingDue(used) { // another thread may have been first
				collect(t, threads, heap.Full, 0, metadataThreshold)
			}
		})
	}
}

// CollectForMetaspace collects harder and harder until size more bytes fit within MaxMetaspace.
// It reports whether they do.
func CollectForMetaspace(t *vm.Thread, size int64) bool {
	fits := func() bool { return t.VM.MetaspaceUsed()+size <= t.VM.MaxMetaspace }
	room := fits()
	for kind := heap.Full; !room && kind <= heap.LastDitch; kind++ {
		t.StopTheWorld(func(threads []*vm.Thread) {
			if !fits() { // another thread may have collected first
				collect(t, threads, kind, 0, metadataThreshold)
			}
			room = fits()
		})
	}
	return room
}

// StartStress makes GCStress take effect.
func StartStress(t *vm.Thread) {
	if t.VM.GCStress > 0 {
		t.StopTheWorld(func([]*vm.Thread) { t.VM.Heap.Stressed = true })
		t.VM.Collector.Stressing.Store(true)
	}
}

// Stress counts an allocation under GCStress. When the count runs out it collects, young and full by turns.
func Stress(t *vm.Thread) {
	t.StressCountdown--
	if t.StressCountdown > 0 {
		return
	}
	t.StressCountdown = int64(t.VM.GCStress)
	if state := &t.VM.Collector; state.Stressing.Load() {
		t.StopTheWorld(func(threads []*vm.Thread) {
			state.StressRounds++
			collect(t, threads, heap.CollectionKind(state.StressRounds%2), 0, stressTest)
		})
	}
}
