package exceptions

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/memory/raw"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// A backtrace is a long[]. Its first element is 1 if the topmost frame was
// hidden, and each of the others is a method's address above a pc. If any of
// the methods can be unloaded, it is an Object[] of that array and their classes.
const pcBits = 16

// FillInStackTrace records in a throwable the frames below its own construction.
func FillInStackTrace(t *vm.Thread, throwable java.Object) error {
	trace, unloadable := captureTrace(t, t.ClassOf(throwable), make([]int64, 1, 128), make([]*classes.Class, 0, 4))
	backtrace, err := newBacktrace(t, trace, unloadable)
	if err != nil {
		return err
	}
	objects.SetField(t, throwable, t.VM.Known.Backtrace, backtrace.Value())
	objects.SetField(t, throwable, t.VM.Known.TraceDepth, java.Int(int32(len(trace)-1)))
	return nil
}

// captureTrace appends the thread's frames to a trace, but for those in which a throwable of a class fills in its
// trace and is constructed. It also appends one class for each of their arenas that can be unloaded.
func captureTrace(
	t *vm.Thread, class *classes.Class, trace []int64, unloadable []*classes.Class,
) ([]int64, []*classes.Class) {
	skipped := "fillInStackTrace"
	for site := range stacks.Of(t) {
		if len(trace) > t.VM.MaxTraceDepth {
			break
		}
		m := site.Method
		if skipped == "fillInStackTrace" && (m.Name != skipped || !class.Is(m.Class)) {
			skipped = classfile.ConstructorName
		}
		if skipped != "" && m.Name == skipped && class.Is(m.Class) {
			continue
		}
		skipped = ""
		if m.Body().Hidden {
			if len(trace) == 1 {
				trace[0] = 1
			}
			continue
		}
		trace = append(trace, int64(raw.AddressOf(m))<<pcBits|int64(site.PC))
		sameArena := func(c *classes.Class) bool { return c.Arena == m.Class.Arena }
		if m.Class.Unloadable() && !slices.ContainsFunc(unloadable, sameArena) {
			unloadable = append(unloadable, m.Class)
		}
	}
	return trace, unloadable
}

func newBacktrace(t *vm.Thread, trace []int64, unloadable []*classes.Class) (java.Object, error) {
	words, err := alloc.NewPrimitiveArray(t, 'J', len(trace))
	if err != nil {
		return java.Object{}, err
	}
	copy(objects.Elements[int64](t, words), trace)
	if len(unloadable) == 0 {
		return words, nil
	}
	parts, err := alloc.NewArray(t, t.VM.Known.ObjectArray, 1+len(unloadable))
	if err != nil {
		return java.Object{}, err
	}
	objects.SetElement(t, parts, 0, words)
	for i, c := range unloadable {
		objects.SetElement(t, parts, 1+i, c.Mirror())
	}
	return parts, nil
}

// Backtrace returns the frames in the content of Throwable.backtrace, topmost first.
func Backtrace(t *vm.Thread, backtrace java.Object) (sites []stacks.Site) {
	words := traceWords(t, backtrace)
	sites = make([]stacks.Site, 0, len(words))
	for i, word := range words {
		if i > 0 {
			m := raw.At[classes.Method](uintptr(word) >> pcBits)
			sites = append(sites, stacks.Site{Method: m, PC: int(uint16(word))})
		}
	}
	return sites
}

// ThrownInHidden reports whether a backtrace leaves out the frame that threw.
func ThrownInHidden(t *vm.Thread, backtrace java.Object) bool {
	return !backtrace.IsNull() && traceWords(t, backtrace)[0] != 0
}

func traceWords(t *vm.Thread, backtrace java.Object) []int64 {
	if t.Heap.Block(t.Heap.Class(backtrace.Ref())).Shape == heap.ObjectArray {
		backtrace = objects.Element(t, backtrace, 0)
	}
	return objects.Elements[int64](t, backtrace)
}
