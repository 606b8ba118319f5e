package continuations

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/memory/raw"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/locks"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Frozen frames are ordinary objects, so the collector needs to know nothing of them, and a continuation that
// nobody can resume is garbage. Its StackChunk holds an Object[], the content: a long[], the references in the
// frames, the locked objects, and the mirrors of those of the frames' classes that could be unloaded.
// The long[] has a frozenHeader, the place of each reference and lock, and the frames.

// frozenHeader counts places in bytes from the continuation's entry.
type frozenHeader struct {
	why               Suspension
	top               frames.Slot
	references, locks int32
	redefinitions     uint64 // the VM's count
}

// frozen views frozen frames, until the next collection.
type frozen struct {
	*frozenHeader
	objects []heap.Ref
	places  []uint32
	frames  []byte
}

// frozenPrefix returns the bytes before the frames, which stay aligned.
func frozenPrefix(places int) int { return raw.SizeOf[frozenHeader]() + (places+1)&^1*4 }

func viewFrozen(t *vm.Thread, content java.Object) frozen {
	refs := heap.Elements[heap.Ref](t.Heap, content.Ref())
	data := raw.View[byte](heap.Elements[uint64](t.Heap, refs[0]))
	places := len(refs) - 1
	return frozen{
		frozenHeader: raw.Record[frozenHeader](data),
		objects:      refs[1:],
		places:       raw.View[uint32](data[frozenPrefix(0):])[:places],
		frames:       data[frozenPrefix(places):],
	}
}

func framesAbove(entry frames.Frame, size int) []byte {
	return raw.Slice(raw.As[byte](entry.Word(0)), size)
}

// freeze copies the innermost continuation's frames, which are at a safepoint, to the heap. Their monitors go too.
func freeze(t *vm.Thread, why Suspension) error {
	defer t.Release(t.Mark())
	entry, top := t.Mount.Entry, t.LastFrame
	roots := t.ScratchRoots[:0]
	stacks.VisitFrames(t, top, entry, func(root *heap.Ref) {
		if *root != 0 {
			roots = append(roots, root)
		}
	})
	t.ScratchRoots = roots
	unloadable := stacks.UnloadableClasses(t, top, entry)
	count := len(roots) + len(t.Locks) - t.Mount.Locks + len(unloadable)
	size := int(entry.SlotOf(top) + t.FrameEnd(top))
	chunk, err := ensureChunk(t)
	if err != nil {
		return err
	}
	content, err := newContent(t, count, frozenPrefix(count)+size)
	if err != nil {
		return err
	}

	held := t.Locks[t.Mount.Locks:]
	f := viewFrozen(t, content)
	*f.frozenHeader = frozenHeader{why, entry.SlotOf(top), int32(len(roots)), int32(len(held)), t.VM.Redefinitions}
	copy(f.frames, framesAbove(entry, size))
	for i, root := range roots {
		f.objects[i] = *root
		f.places[i] = uint32(raw.AddressOf(root) - entry.Address())
	}
	for i, lock := range held {
		f.objects[len(roots)+i] = lock.Object
		f.places[len(roots)+i] = lock.PlaceAbove(entry)
	}
	for i, c := range unloadable {
		f.objects[len(roots)+len(held)+i] = t.Heap.Get(c.MirrorRoot)
	}
	t.Heap.MarkCards(content.Ref(), heap.ArrayData, 4*uintptr(count+1))
	passMonitors(t, held, t.ID, locks.UnmountedOwner, why, top)
	t.Locks = t.Locks[:t.Mount.Locks]
	fillChunk(t, chunk, content)
	return nil
}

// thaw is the reverse of freeze. It is no safepoint.
func thaw(t *vm.Thread) (top frames.Frame, why Suspension, err error) {
	defer t.Release(t.Mark())
	entry := t.Mount.Entry
	chunk, content := chunkOf(t, t.Mount.Continuation)
	f := viewFrozen(t, content)
	top, err = copyAbove(t, entry, f)
	if err != nil {
		return top, why, err
	}
	if f.redefinitions != t.VM.Redefinitions {
		t.VM.Relinker.LeaveStaleCode(top, entry)
	}
	for i := f.references; i < f.references+f.locks; i++ {
		t.Locks = append(t.Locks, locks.HeldAbove(entry, f.places[i], f.objects[i]))
	}
	passMonitors(t, t.Locks[t.Mount.Locks:], locks.UnmountedOwner, t.ID, f.why, top)
	fillChunk(t, chunk, java.Object{})
	return top, f.why, nil
}

// copyAbove puts frozen frames back above an entry, and returns the topmost.
func copyAbove(t *vm.Thread, entry frames.Frame, f frozen) (frames.Frame, error) {
	raw.RaceObserve()
	if entry.Address()+uintptr(f.top) > t.Stack.Limit() {
		return entry, java.ErrOverflow
	}
	copy(framesAbove(entry, len(f.frames)), f.frames)
	for i, place := range f.places[:f.references] {
		*entry.Word(frames.Slot(place)) = uint64(f.objects[i])
	}
	return entry.Shift(f.top), nil
}
