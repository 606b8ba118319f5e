package management

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/runtime/xlog"
	"github.com/tosvm/tosvm/natives/internal/platform/posix"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// The names of the managers of the pools.
const (
	classManager   = "Metaspace Manager"
	youngCollector = "Young"
	fullCollector  = "Full"
)

var managers = []string{classManager, youngCollector, fullCollector}

const (
	poolArray    = "[Ljava/lang/management/MemoryPoolMXBean;"
	managerArray = "[Ljava/lang/management/MemoryManagerMXBean;"
)

type memory struct {
	started time.Time
	beans   sync.Map // global handles by name
	// listening holds the names of the collectors that have listeners, and watching is set once a thread serves them.
	listening  sync.Map
	watching   atomic.Bool
	thresholds thresholds
}

// bean returns the one bean of a pool or a collector.
func (m *memory) bean(t *vm.Thread, name string) (o java.Object, err error) {
	if made, ok := m.beans.Load(name); ok {
		return made.(java.Object), nil
	}
	parts := posix.Maker{T: t}
	const pool, ofPool, ofManager = "sun/management/MemoryPoolImpl", "(Ljava/lang/String;ZJJ)V", "(Ljava/lang/String;)V"
	text, unset, unsupported := parts.String(name), java.Long(0), java.Long(-1) // the last two are thresholds
	switch _, extended := t.VM.Image.ModuleOf("com/sun/management/internal"); {
	case name == heapPools[heap.Old]:
		o, err = parts.Construct(pool, ofPool, text, java.Bool(true), unset, unset)
	case slices.Contains(heapPools, name): // as on HotSpot: a young pool fills up all the time
		o, err = parts.Construct(pool, ofPool, text, java.Bool(true), unsupported, unset)
	case name == classPool:
		o, err = parts.Construct(pool, ofPool, text, java.Bool(false), unset, unsupported)
	case name == classManager:
		o, err = parts.Construct("sun/management/MemoryManagerImpl", ofManager, text)
	case extended:
		o, err = parts.Construct("com/sun/management/internal/GarbageCollectorExtImpl", ofManager, text)
	default:
		o, err = parts.Construct("sun/management/GarbageCollectorImpl", ofManager, text)
	}
	if err == nil {
		o, err = t.Global(o)
	}
	if err != nil {
		return o, err
	}
	made, lost := m.beans.LoadOrStore(name, o)
	if lost {
		t.Free(o)
	}
	return made.(java.Object), nil
}

func (m *memory) array(t *vm.Thread, class string, names ...string) (java.Object, error) {
	return reflection.ArrayFrom(t, class, names, func(name string) (java.Object, error) { return m.bean(t, name) })
}

func nameOf(t *vm.Thread, bean java.Object) string {
	return objects.String(t, objects.GetObject(t, bean, "name"))
}

func (m *memory) memoryImpl() registry.Methods {
	return registry.Methods{
		"getMemoryPools0": func(t *vm.Thread) (java.Object, error) {
			return m.array(t, poolArray, allPools...)
		},
		"getMemoryManagers0": func(t *vm.Thread) (java.Object, error) {
			return m.array(t, managerArray, managers...)
		},
		"getMemoryUsage0": func(t *vm.Thread, _ java.Object, ofHeap bool) (java.Object, error) {
			if ofHeap {
				return heapUsage(t).object(t)
			}
			return classUsage(t).object(t)
		},
		"setVerboseGC": func(t *vm.Thread, _ java.Object, on bool) { t.VM.Log.SetVerbose(on, xlog.GC) },
	}
}
