package stacks

import (
	"math"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// VisitFrames visits the references in the frames from top down to, but not including, floor.
func VisitFrames(t *vm.Thread, top, floor frames.Frame, visit func(*heap.Ref)) {
	var end uintptr = math.MaxUint
	for fp := top; fp != floor; fp = fp.Caller() {
		m := classes.MethodOf(fp)
		if m == nil {
			end = math.MaxUint
			continue
		}
		if fp.Abandoned() {
			end = fp.Address()
		}
		if fp.Optimized() {
			visitOptimized(t, fp, visit)
		} else {
			m.VisitFrame(fp, end, visit)
		}
		// The caller's topmost operands have become this frame's locals.
		end = fp.Shift(-m.Span).Address()
	}
}

func visitOptimized(t *vm.Thread, fp frames.Frame, visit func(*heap.Ref)) {
	for _, slot := range t.VM.Optimizer.MapOf(fp).References {
		visit((*heap.Ref)(fp.Half(slot)))
	}
}

// UnloadableClasses returns classes whose mirrors keep the methods of a run of frames from being unloaded.
func UnloadableClasses(t *vm.Thread, top, floor frames.Frame) (found []*classes.Class) {
	for fp := top; fp != floor; fp = fp.Caller() {
		if fp.Optimized() {
			found = append(found, t.VM.Optimizer.ClassesOf(fp)...)
		}
		m := classes.MethodOf(fp)
		if m == nil || !m.Class.Unloadable() {
			continue
		}
		if len(found) == 0 || found[len(found)-1].Arena != m.Class.Arena {
			found = append(found, m.Class)
		}
	}
	return found
}
