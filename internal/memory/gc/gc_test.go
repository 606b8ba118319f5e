package gc_test

import (
	"slices"
	"testing"

	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/memory/gc"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/testkit/jasm"
	"github.com/tosvm/tosvm/internal/testkit/machinetest"
)

func TestCollect(t *testing.T) {
	machinetest.RunChecks(t, map[string]machinetest.Check{
		"interned strings are weak":            internedAreWeak,
		"a class lives while an instance does": classFollowsInstance,
		"a full heap is an error":              fullHeap,
	})
}

func internedAreWeak(t *testing.T, thread *vm.Thread) error {
	kept, err := alloc.Intern(thread, "is kept")
	if err != nil {
		return err
	}
	mark := thread.Mark()
	_, err = alloc.Intern(thread, "is dropped")
	thread.Release(mark)
	gc.Collect(thread)
	if thread.VM.Strings.Find("is kept") != kept.Ref() || thread.VM.Strings.Find("is dropped") != 0 {
		t.Error("the table does not follow the collection")
	}
	if _, full := gc.LastCauses(thread.VM); full != "System.gc()" {
		t.Errorf("the cause is %q", full)
	}
	return err
}

func classFollowsInstance(t *testing.T, thread *vm.Thread) error {
	files, err := jasm.Assemble("class Brief 61 maxs")
	if err != nil {
		return err
	}
	mark := thread.Mark()
	c, err := loaders.Define(thread, loaders.Definition{Loader: thread.VM.Boot, Bytes: files[0].Bytes, Hidden: true})
	if err != nil {
		return err
	}
	instance, err := alloc.Instance(thread, c.Word)
	thread.Release(mark)
	thread.Handle(instance)
	found := 0
	gc.Inspect(thread, true, func([]*vm.Thread) {
		heap.EachObject(thread.VM.Heap, func(r heap.Ref) {
			if thread.Heap.Class(r) == c.Word {
				found++
			}
		})
	})
	if found != 1 || c.Unloaded() {
		t.Errorf("%d instances were found, and unloaded is %v", found, c.Unloaded())
	}
	thread.Release(mark)
	gc.Collect(thread)
	if !c.Unloaded() || slices.Contains(thread.VM.Classes(), c) {
		t.Error("the class outlived its last instance")
	}
	return err
}

func fullHeap(t *testing.T, thread *vm.Thread) error {
	_, err := alloc.NewPrimitiveArray(thread, 'B', int(thread.VM.Heap.Limit()))
	machinetest.ExpectThrown(t, thread, err, "java.lang.OutOfMemoryError: Java heap space")
	_, err = alloc.NewPrimitiveArray(thread, 'B', 1<<20)
	return err
}
