package diagnostics

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/gc"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// PoolNames are those of HotSpot's serial collector, by which monitoring libraries tell the generations.
var PoolNames = [...]string{heap.Eden: "Eden Space", heap.Survivor: "Survivor Space", heap.Old: "Tenured Gen"}

func (c call) heapInfo() error {
	h := c.jvm.Heap
	total, room := h.Usage()
	fmt.Fprintf(c.out, "tosvm heap total %dK, used %dK, max %dK\n", room>>10, total>>10, h.Limit()>>10)
	used, committed := heap.PoolUsage(h)
	for pool, name := range PoolNames {
		fmt.Fprintf(c.out, " %-14s total %dK, used %dK\n", name, committed[pool]>>10, used[pool]>>10)
	}
	return nil
}

func (c call) histogram() error {
	printHistogram(c.t, c.out, !c.args.on("-all"))
	return nil
}

// census counts the objects of a class.
type census struct {
	class            *classes.Class
	instances, bytes uintptr
}

func printHistogram(t *vm.Thread, out io.Writer, onlyLive bool) {
	byClass := map[heap.ClassWord]*census{}
	gc.Inspect(t, onlyLive, func([]*vm.Thread) {
		heap.EachObject(t.VM.Heap, func(r heap.Ref) {
			word := t.Heap.Class(r)
			count := byClass[word]
			if count == nil {
				count = &census{class: t.VM.ClassAt(word)}
				byClass[word] = count
			}
			count.instances++
			count.bytes += t.Heap.Size(r)
		})
	})
	largestFirst := func(a, b *census) int {
		return cmp.Or(cmp.Compare(b.bytes, a.bytes), cmp.Compare(a.class.Name, b.class.Name))
	}
	fmt.Fprintln(out, " num     #instances         #bytes  class name (module)")
	fmt.Fprintln(out, strings.Repeat("-", 55))
	var total census
	for i, row := range slices.SortedFunc(maps.Values(byClass), largestFirst) {
		fmt.Fprintf(out, "%4d: %13d %14d  %s", i+1, row.instances, row.bytes, row.class)
		if module := moduleOf(row.class); module != "" {
			fmt.Fprintf(out, " (%s)", module)
		}
		fmt.Fprintln(out)
		total.instances += row.instances
		total.bytes += row.bytes
	}
	fmt.Fprintf(out, "Total %13d %14d\n", total.instances, total.bytes)
}

// moduleOf returns the name and the version of a class's module, or nothing if it is unnamed.
func moduleOf(c *classes.Class) string {
	module := c.Element().Module
	if module.Version == "" {
		return module.Name
	}
	return module.Name + "@" + module.Version
}

func (c call) finalize() error {
	_, err := callJava(c.t, "java/lang/System", "runFinalization", "()V")
	return err
}

func (c call) finalizerInfo() error {
	const class = "java/lang/ref/FinalizerHistogram"
	entries, err := callJava(c.t, class, "getFinalizerHistogram", "()[L"+class+"$Entry;")
	if err != nil {
		return err
	}
	count := objects.Length(c.t, entries)
	if count == 0 {
		fmt.Fprintln(c.out, "No instances waiting for finalization found")
		return nil
	}
	fmt.Fprintf(c.out, "Unreachable instances waiting for finalization\n#instances  class name\n%s\n",
		strings.Repeat("-", 23))
	for i := range count {
		entry := objects.Element(c.t, entries, i)
		name := objects.String(c.t, objects.GetObject(c.t, entry, "className"))
		fmt.Fprintf(c.out, "%10d  %s\n", objects.Get(c.t, entry, "instanceCount").Int(), name)
	}
	return nil
}
