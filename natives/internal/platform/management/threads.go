package management

import (
	"slices"
	"sync/atomic"

	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/serviceability/diagnostics"
	"github.com/tosvm/tosvm/natives/internal/platform/posix"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

const threadArray = "[Ljava/lang/Thread;"

// threadNatives holds the switches of ThreadMXBean. The library heeds them; the measures cost nothing.
type threadNatives struct{ noTimes, noBytes atomic.Bool }

func (ts *threadNatives) methods() registry.Methods {
	methods := registry.Methods{
		"setThreadCpuTimeEnabled0":         func(_ *vm.Thread, on bool) { ts.noTimes.Store(!on) },
		"setThreadAllocatedMemoryEnabled0": func(_ *vm.Thread, on bool) { ts.noBytes.Store(!on) },
		"resetPeakThreadCount0":            func(t *vm.Thread) { t.VM.ThreadCounts(true) },
		"findMonitorDeadlockedThreads0": func(t *vm.Thread) (java.Object, error) {
			return deadlocked(t, false)
		},
		"findDeadlockedThreads0":                func(t *vm.Thread) (java.Object, error) { return deadlocked(t, true) },
		"getThreadInfo1":                        threadInfos,
		"dumpThreads0":                          dumpThreads,
		"getTotalThreadAllocatedMemory":         totalAllocated,
		"setThreadContentionMonitoringEnabled0": func(t *vm.Thread, on bool) { t.VM.TimesStatuses.Store(on) },
		"resetContentionTimes0":                 resetContentionTimes,
		"getThreads": func(t *vm.Thread) (java.Object, error) {
			m := posix.Maker{T: t}
			var all []java.Object
			for _, other := range diagnostics.JavaThreads(t.VM) {
				all = append(all, t.Handle(other.Object().Ref()))
			}
			return m.Array(threadArray, all...).Object(), m.Err
		},
	}
	for name, measure := range map[string]func(*vm.Thread) int64{
		"getThreadTotalCpuTime":    timeOn(diagnostics.AllTime),
		"getThreadUserCpuTime":     timeOn(diagnostics.UserTime),
		"getThreadAllocatedMemory": (*vm.Thread).Allocated,
	} {
		methods[name+"0"] = func(t *vm.Thread, id int64) int64 { return measureAll(t, []int64{id}, measure)[0] }
		methods[name+"1"] = func(t *vm.Thread, ids, into java.Object) {
			values := measureAll(t, slices.Clone(objects.Elements[int64](t, ids)), measure)
			copy(objects.Elements[int64](t, into), values)
		}
	}
	return methods
}

func timeOn(clock diagnostics.Clock) func(*vm.Thread) int64 {
	return func(other *vm.Thread) int64 { return diagnostics.ProcessorTime(other, clock) }
}

func totalAllocated(t *vm.Thread) (total int64) {
	t.StopTheWorld(func(threads []*vm.Thread) {
		total = t.VM.AllocatedByEnded.Load()
		for _, other := range threads {
			total += other.Allocated()
		}
	})
	return total
}

// resetContentionTimes takes the id 0 for every thread. The library calls it just before it asks for times.
func resetContentionTimes(t *vm.Thread, id int64) {
	t.StopTheWorld(func([]*vm.Thread) {
		t.VM.TimesStatuses.Store(true) // from here on, so that no change of a status is missed
		for _, other := range diagnostics.JavaThreads(t.VM) {
			if id == 0 || id == objects.Get(t, other.Object(), "tid").Long() {
				other.Times.Reset(t.StatusOf(other))
			}
		}
	})
}

// withIDs returns the thread for each id, or nil.
func withIDs(t *vm.Thread, ids []int64) []*vm.Thread {
	byID := map[int64]*vm.Thread{}
	for _, other := range diagnostics.JavaThreads(t.VM) {
		byID[objects.Get(t, other.Object(), "tid").Long()] = other
	}
	found := make([]*vm.Thread, len(ids))
	for i, id := range ids {
		found[i] = byID[id]
	}
	return found
}

// measureAll gives -1 for a thread that is not alive. A lone id of 0 is the calling thread.
func measureAll(t *vm.Thread, ids []int64, measure func(*vm.Thread) int64) []int64 {
	if slices.Equal(ids, []int64{0}) {
		return []int64{measure(t)}
	}
	values := slices.Repeat([]int64{-1}, len(ids))
	t.StopTheWorld(func([]*vm.Thread) {
		for i, other := range withIDs(t, ids) {
			if other != nil {
				values[i] = measure(other)
			}
		}
	})
	return values
}

func deadlocked(t *vm.Thread, withSynchronizers bool) (java.Object, error) {
	var stuck []java.Object
	t.StopTheWorld(func([]*vm.Thread) {
		for _, other := range slices.Concat(diagnostics.Deadlocks(t, withSynchronizers)...) {
			stuck = append(stuck, t.Handle(other.Self))
		}
	})
	if len(stuck) == 0 {
		return java.Object{}, nil
	}
	return posix.ArrayOf(t, threadArray, stuck)
}
