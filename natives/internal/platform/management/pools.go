package management

import (
	"maps"
	"slices"

	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/serviceability/diagnostics"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

const classPool = "Metaspace"

// The pools in the order of their beans, which is that of the usages in a GcInfo too.
var (
	heapPools = diagnostics.PoolNames[:]
	allPools  = slices.Concat(heapPools, []string{classPool})
)

// heapPoolNamed fails for the pool of the classes.
func heapPoolNamed(name string) (p heap.Pool, ok bool) {
	i := slices.Index(heapPools, name)
	return heap.Pool(i), i >= 0
}

// usage is a MemoryUsage, in bytes.
type usage struct{ used, committed, limit int64 }

// undefined is the limit of the young pools. As under HotSpot's G1, the old one may take the whole heap.
const undefined = -1

func (u usage) object(t *vm.Thread) (java.Object, error) {
	u.committed = max(u.used, u.committed)
	if u.limit != undefined {
		u.used, u.committed = min(u.used, u.limit), min(u.committed, u.limit)
	}
	return loaders.Construct(t, "java/lang/management/MemoryUsage", "(JJJJ)V",
		java.Long(0), java.Long(u.used), java.Long(u.committed), java.Long(u.limit))
}

func heapUsage(t *vm.Thread) usage {
	used, committed := t.VM.Heap.Usage()
	return usage{int64(used), int64(committed), int64(t.VM.Heap.Limit())}
}

func classUsage(t *vm.Thread) usage {
	if t.VM.MaxMetaspace != vm.Unlimited {
		return usage{used: t.VM.MetaspaceUsed(), limit: t.VM.MaxMetaspace}
	}
	used, limit := t.VM.Heap.MetadataUsage()
	return usage{used: int64(used), limit: int64(limit)}
}

func usageOf(t *vm.Thread, name string) usage {
	p, ofHeap := heapPoolNamed(name)
	if !ofHeap {
		return classUsage(t)
	}
	used, committed := heap.PoolUsage(t.VM.Heap)
	u := usage{int64(used[p]), int64(committed[p]), undefined}
	if p == heap.Old {
		u.limit = int64(t.VM.Heap.Limit())
	}
	return u
}

// usageAt describes a pool as it was when the heap's pools had some sizes.
func usageAt(t *vm.Thread, name string, sizes heap.PoolSizes) usage {
	u := usageOf(t, name)
	if p, ofHeap := heapPoolNamed(name); ofHeap {
		u.used = int64(sizes[p])
	}
	return u
}

// lastCollectionOf returns the last collection of one of the heap's pools, and how many it has had.
func lastCollectionOf(p heap.Pool, stats heap.Stats) (last heap.Collection, count int) {
	switch {
	case p == heap.Old:
		return stats.LastFull, stats.Full
	case stats.LastYoung.Ended.After(stats.LastFull.Ended):
		return stats.LastYoung, stats.Young + stats.Full
	}
	return stats.LastFull, stats.Young + stats.Full
}

// poolsOf names the pools of a manager.
func poolsOf(manager string) []string {
	switch manager {
	case classManager:
		return []string{classPool}
	case youngCollector:
		return heapPools[:heap.Old]
	}
	return heapPools
}

func (m *memory) memoryPool() registry.Methods {
	methods := registry.Methods{
		"getUsage0": func(t *vm.Thread, this java.Object) (java.Object, error) {
			return report(t, this, usageOf(t, nameOf(t, this)), "usageSensor", "usageThreshold")
		},
		"getPeakUsage0": func(t *vm.Thread, this java.Object) (java.Object, error) {
			name := nameOf(t, this)
			peak := usageOf(t, name)
			peak.used = max(peak.used, usageAt(t, name, t.VM.Heap.Stats().Peaks).used)
			return peak.object(t)
		},
		"resetPeakUsage0": func(t *vm.Thread, this java.Object) {
			if p, ofHeap := heapPoolNamed(nameOf(t, this)); ofHeap {
				heap.ResetPeak(t.VM.Heap, p)
			}
		},
		"getCollectionUsage0": func(t *vm.Thread, this java.Object) (java.Object, error) {
			name := nameOf(t, this)
			p, ofHeap := heapPoolNamed(name)
			if !ofHeap {
				return java.Object{}, nil
			}
			last, _ := lastCollectionOf(p, t.VM.Heap.Stats())
			return report(t, this, usageAt(t, name, last.PoolsAfter), "gcSensor", "collectionThreshold")
		},
		"getMemoryManagers0": func(t *vm.Thread, this java.Object) (java.Object, error) {
			name := nameOf(t, this)
			isOther := func(manager string) bool { return !slices.Contains(poolsOf(manager), name) }
			return m.array(t, managerArray, slices.DeleteFunc(slices.Clone(managers), isOther)...)
		},
	}
	maps.Copy(methods, m.thresholdMethods())
	return methods
}
