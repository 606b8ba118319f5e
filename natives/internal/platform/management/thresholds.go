package management

import (
	"maps"
	"slices"
	"sync"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// thresholds drives the sensors of the pools. The beans themselves hold the sensors and the thresholds.
type thresholds struct {
	mu    sync.Mutex
	pools map[string]*watchedPool // those that have had a threshold
}

type watchedPool struct {
	name string
	bean java.Object
	// These are the number of the pool's collections and its usage threshold, when it was last looked at.
	judged    int
	threshold int64
	exceeded  bool
}

func (m *memory) thresholdMethods() registry.Methods {
	watch := func(t *vm.Thread, pool, _ java.Object) error {
		name := nameOf(t, pool)
		bean, err := m.bean(t, name)
		if err != nil {
			return err
		}
		watched := &watchedPool{name: name, bean: bean}
		watched.newCollection(t)
		m.thresholds.add(watched)
		m.startWatching(t)
		return nil
	}
	keptByBean := func(_ *vm.Thread, _ java.Object, _, _ int64) {}
	return registry.Methods{
		"setPoolUsageSensor": watch, "setPoolCollectionSensor": watch,
		"setUsageThreshold0": keptByBean, "setCollectionThreshold0": keptByBean,
	}
}

func (th *thresholds) add(pool *watchedPool) {
	th.mu.Lock()
	defer th.mu.Unlock()
	if th.pools == nil {
		th.pools = map[string]*watchedPool{}
	}
	if th.pools[pool.name] == nil {
		th.pools[pool.name] = pool
	}
}

// check compares each pool with its thresholds. As on HotSpot, what a listener throws is lost.
func (th *thresholds) check(t *vm.Thread) {
	defer t.Release(t.Mark())
	th.mu.Lock()
	pools := slices.Collect(maps.Values(th.pools))
	th.mu.Unlock()
	for _, pool := range pools {
		if last, isNew := pool.newCollection(t); isNew {
			pool.checkPeak(t, last)
			_ = pool.checkCollectionUsage(t, usageAt(t, pool.name, last.PoolsAfter))
		}
		_ = pool.checkUsage(t, usageOf(t, pool.name))
	}
}

// newCollection returns the pool's last collection, and whether that has come since the last call.
func (w *watchedPool) newCollection(t *vm.Thread) (last heap.Collection, isNew bool) {
	p, ofHeap := heapPoolNamed(w.name)
	if !ofHeap {
		return last, false
	}
	last, count := lastCollectionOf(p, t.VM.Heap.Stats())
	isNew = count != w.judged
	w.judged = count
	return last, isNew
}

// checkPeak looks at the usage just before a collection, or a short peak would be missed. A threshold that was set
// since the last look may be younger than that peak.
func (w *watchedPool) checkPeak(t *vm.Thread, last heap.Collection) {
	if w.threshold == objects.Get(t, w.bean, "usageThreshold").Long() {
		_ = w.checkUsage(t, usageAt(t, w.name, last.PoolsBefore))
	}
}

// checkUsage triggers the sensor once for each time that the usage rises to the threshold.
func (w *watchedPool) checkUsage(t *vm.Thread, u usage) error {
	sensor := objects.GetObject(t, w.bean, "usageSensor")
	w.threshold = objects.Get(t, w.bean, "usageThreshold").Long()
	before := w.exceeded
	w.exceeded = w.threshold > 0 && u.used >= w.threshold
	switch {
	case w.exceeded && !before:
		return trigger(t, sensor, u)
	case !w.exceeded && before:
		return reset(t, sensor)
	}
	return nil
}

// report describes a pool's usage. If that is below a threshold, its sensor goes off first: the library asks both
// whether the threshold is exceeded, and the watcher may not have looked yet.
func report(t *vm.Thread, pool java.Object, u usage, sensorField, thresholdField string) (java.Object, error) {
	sensor := objects.GetObject(t, pool, sensorField)
	if objects.Get(t, sensor, "on").Bool() && u.used < objects.Get(t, pool, thresholdField).Long() {
		if err := reset(t, sensor); err != nil {
			return java.Object{}, err
		}
	}
	return u.object(t)
}

// checkCollectionUsage triggers the sensor after each collection that leaves as much as the threshold.
func (w *watchedPool) checkCollectionUsage(t *vm.Thread, left usage) error {
	sensor, threshold := objects.GetObject(t, w.bean, "gcSensor"), objects.Get(t, w.bean, "collectionThreshold").Long()
	if threshold > 0 && left.used >= threshold {
		return trigger(t, sensor, left)
	}
	return reset(t, sensor)
}

func trigger(t *vm.Thread, sensor java.Object, u usage) error {
	described, err := u.object(t)
	if err == nil {
		const descriptor = "(ILjava/lang/management/MemoryUsage;)V"
		_, err = t.CallVirtual(sensor, "trigger", descriptor, java.Int(1), described.Value())
	}
	return err
}

func reset(t *vm.Thread, sensor java.Object) error {
	_, err := t.CallVirtual(sensor, "clear", "()V")
	return err
}
