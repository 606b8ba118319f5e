package heap

import (
	"fmt"
	"runtime"
	"testing"
	"time"
)

// plant makes a tree that fits in eden, so that nothing moves meanwhile.
func (w *world) plant(depth int) Ref {
	r := w.make(w.node, 0)
	if depth > 0 {
		w.Store(r, right, w.plant(depth-1))
		w.Store(r, left, w.plant(depth-1))
	}
	return r
}

// BenchmarkCollections times the pauses that copy, promote and compact a forest of 6 MiB.
func BenchmarkCollections(b *testing.B) {
	for _, threads := range []int{1, 2, 4} {
		b.Run(fmt.Sprint("threads=", threads), func(b *testing.B) {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			w := newWorld(b, 1024*mib, 256)
			w.UseProcessors(threads)
			kinds := []CollectionKind{Young, Young, Full}
			shortest := []time.Duration{time.Hour, time.Hour, time.Hour}
			for b.Loop() {
				for i := range w.roots {
					w.roots[i] = w.plant(9)
				}
				for i, kind := range kinds {
					began := time.Now()
					w.collect(kind, 0)
					shortest[i] = min(shortest[i], time.Since(began))
				}
			}
			for i, unit := range []string{"copy-ms", "promote-ms", "full-ms"} {
				b.ReportMetric(shortest[i].Seconds()*1000, unit)
			}
		})
	}
}
