package gc

import (
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

const diagnosticCommand cause = "Diagnostic Command"

// CollectForTool is Collect for jcmd's GC.run.
func CollectForTool(t *vm.Thread) {
	if foreign := t.VM.ForeignRoots; foreign != nil {
		foreign.Reclaim(t)
	}
	t.StopTheWorld(func(threads []*vm.Thread) { collect(t, threads, heap.Full, 0, diagnosticCommand) })
}

// Inspect runs a function at a safepoint. With onlyLive, a full collection comes first, at the same safepoint.
func Inspect(t *vm.Thread, onlyLive bool, look func(threads []*vm.Thread)) {
	t.StopTheWorld(func(threads []*vm.Thread) {
		if onlyLive {
			collect(t, threads, heap.Full, 0, heapInspection)
		}
		look(threads)
	})
}
