package management

import (
	"cmp"
	"time"

	"github.com/tosvm/tosvm/internal/memory/gc"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/monitors"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/threads"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/platform/posix"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// history is the part of the heap's statistics that belongs to one collector.
type history struct {
	count int
	time  time.Duration
	last  heap.Collection
}

func historyOf(t *vm.Thread, collector string) history {
	stats := t.VM.Heap.Stats()
	if collector == youngCollector {
		return history{stats.Young, stats.YoungTime, stats.LastYoung}
	}
	return history{stats.Full, stats.FullTime, stats.LastFull}
}

func (m *memory) collector() registry.Methods {
	return registry.Methods{
		"getMemoryPools0": func(t *vm.Thread, this java.Object) (java.Object, error) {
			return m.array(t, poolArray, poolsOf(nameOf(t, this))...)
		},
		"getCollectionCount": func(t *vm.Thread, this java.Object) int64 {
			return int64(historyOf(t, nameOf(t, this)).count)
		},
		"getCollectionTime": func(t *vm.Thread, this java.Object) int64 {
			return historyOf(t, nameOf(t, this)).time.Milliseconds()
		},
		"setNotificationEnabled": m.setNotifications,
	}
}

// inspectionAge tells RMI how long ago every object was last looked at.
func (m *memory) inspectionAge() registry.Methods {
	return registry.Methods{"maxObjectInspectionAge": func(t *vm.Thread) int64 {
		return time.Since(cmp.Or(t.VM.Heap.Stats().LastFull.Ended, m.started)).Milliseconds()
	}}
}

func (m *memory) gcInfoBuilder() registry.Methods {
	return registry.Methods{
		"getNumGcExtAttributes": func(*vm.Thread, java.Object, java.Object) int32 { return 1 },
		"fillGcAttributeInfo":   describeThreadCount,
		"getLastGcInfo0":        m.lastCollection,
	}
}

// describeThreadCount declares the one item that HotSpot's collectors add to the open type of a GcInfo.
func describeThreadCount(t *vm.Thread, _, _ java.Object, _ int32, names, types, descriptions java.Object) error {
	parts := posix.Maker{T: t}
	objects.SetElement(t, names, 0, parts.String("GcThreadCount").Object())
	objects.SetElement(t, descriptions, 0, parts.String("Number of GC threads").Object())
	objects.Elements[uint16](t, types)[0] = 'I'
	return parts.Err
}

func (m *memory) lastCollection(t *vm.Thread, builder, collector java.Object, _ int32,
	extras, _, before, after java.Object,
) (java.Object, error) {
	h := historyOf(t, nameOf(t, collector))
	if h.count == 0 {
		return java.Object{}, nil
	}
	parts := posix.Maker{T: t}
	fill := func(usages java.Object, sizes heap.PoolSizes) java.Value {
		for i, name := range allPools {
			described := parts.Part(func() (java.Object, error) { return usageAt(t, name, sizes).object(t) })
			objects.SetElement(t, usages, i, described.Object())
		}
		return usages.Value()
	}
	// The thread that asks for a collection makes it, alone.
	threads := parts.Part(func() (java.Object, error) { return reflection.Box(t, 'I', java.Int(1)) })
	objects.SetElement(t, extras, 0, threads.Object())
	uptime := func(at time.Time) java.Value { return java.Long(at.Sub(m.started).Milliseconds()) }
	const usages = "[Ljava/lang/management/MemoryUsage;"
	return parts.Construct("com/sun/management/GcInfo",
		"(Lcom/sun/management/internal/GcInfoBuilder;JJJ"+usages+usages+"[Ljava/lang/Object;)V",
		builder.Value(), java.Long(int64(h.count)), uptime(h.last.Began), uptime(h.last.Ended),
		fill(before, h.last.PoolsBefore), fill(after, h.last.PoolsAfter), extras.Value())
}

func (m *memory) setNotifications(t *vm.Thread, _, collector java.Object, on bool) {
	name := nameOf(t, collector)
	if !on {
		m.listening.Delete(name)
		return
	}
	m.listening.Store(name, new(historyOf(t, name).count))
	m.startWatching(t)
}

func (m *memory) startWatching(t *vm.Thread) {
	if !m.watching.Swap(true) {
		go m.watch(t.VM)
	}
}

// watch looks at the collectors and the pools now and then, so that a collection pays nothing.
// Of several in between it reports the last.
func (m *memory) watch(machine *vm.VM) {
	const interval = 20 * time.Millisecond
	t, err := threads.Attach(machine, "Notification Thread", true)
	if err != nil {
		m.watching.Store(false)
		return
	}
	t.ToBlocked()
	threads.Run(t, func() {
		for t.Aborting() == nil {
			_ = monitors.Sleep(t, interval) // an interrupt only makes it look sooner
			m.thresholds.check(t)
			for name, reported := range m.listening.Range {
				if count := historyOf(t, name.(string)).count; count != *reported.(*int) {
					*reported.(*int) = count
					_ = m.notify(t, name.(string)) // as on HotSpot, what a listener throws is lost
				}
			}
		}
		threads.End(t, nil)
	})
}

func (m *memory) notify(t *vm.Thread, name string) error {
	defer t.Release(t.Mark())
	bean, err := m.bean(t, name)
	parts := posix.Maker{T: t, Err: err}
	info := parts.Part(func() (java.Object, error) {
		info, err := t.CallVirtual(bean, "getLastGcInfo", "()Lcom/sun/management/GcInfo;")
		return info.Object(), err
	})
	youngCause, cause := gc.LastCauses(t.VM)
	action := "end of major GC"
	if name == youngCollector {
		action, cause = "end of minor GC", youngCause
	}
	now := java.Long(time.Now().UnixMilli())
	args := []java.Value{now, parts.String(name), parts.String(action), parts.String(cause), info}
	if parts.Err != nil {
		return parts.Err
	}
	const descriptor = "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V"
	_, err = t.CallVirtual(bean, "createGCNotification", descriptor, args...)
	return err
}
