package gc

import (
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// collect makes a collection at a safepoint. Its results are those of [heap.Heap.Collect].
func collect(
	t *vm.Thread, threads []*vm.Thread, kind heap.CollectionKind, size uintptr, why cause,
) (fits bool, made heap.CollectionKind) {
	jvm := t.VM
	ageSoftReferences(t)
	busy := jvm.Monitors.Deflate()
	for _, other := range threads {
		other.TLAB.Retire()
		other.InlineEnd = 0
	}
	roots := func(visit func(*heap.Ref)) {
		for _, other := range threads {
			visitRoots(other, visit)
		}
		for _, m := range busy {
			visit(&m.Object)
		}
	}
	fits, made = jvm.Heap.Collect(roots, kind, size)
	if made == heap.Young {
		jvm.Collector.YoungCause = string(why)
	} else {
		jvm.Collector.FullCause = string(why)
		jvm.Strings.Prune()
		reportUnloaded(jvm, jvm.ForgetUnloaded())
	}
	announcePendingReferences(t)
	logCollection(jvm, made, why)
	return fits, made
}

// visitRoots visits all that a thread keeps alive, the classes of its running methods too.
func visitRoots(t *vm.Thread, visit func(*heap.Ref)) {
	t.VisitRoots(visit)
	stacks.VisitFrames(t, t.LastFrame, t.Stack.Bottom(), visit)
	for _, c := range stacks.UnloadableClasses(t, t.LastFrame, t.Stack.Bottom()) {
		visit(new(t.Heap.Get(c.MirrorRoot)))
	}
}

// reportUnloaded tells the log and the engine of the classes that a collection has found dead.
func reportUnloaded(jvm *vm.VM, dead []*classes.Class) {
	var methods []*classes.Method
	for _, c := range dead {
		logUnloading(jvm, c)
		methods = c.AppendMethods(methods)
	}
	if jvm.Unloaded != nil && len(methods) > 0 {
		jvm.Unloaded(methods)
	}
}
