package vm

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// Engine runs bytecode.
type Engine interface {
	// Enter returns what runs a method in a new frame. It is asked at the first call.
	Enter(m *classes.Method) Op
	// Resume returns where the topmost frame goes on at pc, with depth operands in their slots.
	Resume(fp frames.Frame, pc, depth int) *Label
}

// Optimizer is a tier whose frames are not plain, and whose code rests on assumptions.
type Optimizer interface {
	// MapOf describes an optimized frame at a safepoint.
	MapOf(fp frames.Frame) *FrameMap
	// ClassesOf returns the unloadable classes that such a frame's code knows of. The frame keeps them loaded.
	ClassesOf(fp frames.Frame) []*classes.Class
	// ValuesOf reads the slots and then the monitors of each scope of such a frame, from the innermost out.
	// An object that was never allocated is null.
	ValuesOf(t *Thread, fp frames.Frame) []uint64
	// Unwind is told of the topmost frame while the thread's throwable passes through it. It returns
	// where the frame catches that; or else the topmost of the plain frames that
	// it has become; or else the frame itself, which is to end, perhaps for another error.
	Unwind(t *Thread, fp frames.Frame, throwable java.Object) (frames.Frame, *Label, error)
	// Overridden is told, at a safepoint, of a method that was assumed not to be.
	Overridden(m *classes.Method)
}

// FrameMap describes an optimized frame at one safepoint: its oop map, and its inlined frames.
type FrameMap struct {
	Scope      *Scope
	References []frames.Slot
	// Saved is where a runtime call keeps the registers, and End where the frame ends.
	Saved, End frames.Slot
}

// Scope is one of the plain frames that an optimized frame stands for.
type Scope struct {
	Method *classes.Method
	Caller *Scope
	// Slots counts its locals and operands. Of its Monitors, Taken are really held.
	Slots           uint32
	PC              uint16
	Monitors, Taken uint16
	Phase           uint8
}

// FrameEnd returns the slot past all that a frame at a safepoint holds.
func (t *Thread) FrameEnd(fp frames.Frame) frames.Slot {
	if fp.Optimized() {
		return t.VM.Optimizer.MapOf(fp).End
	}
	return frames.Operand(classes.MethodOf(fp).Body().MaxStack)
}

// Faults has a label for each of package slowpath's Throw functions, for code that cannot call. The frame's pc is
// set, and the cache carries the other arguments.
type Faults struct{ Null, Index, Divide, Store, Cast, Object, Monitor, Access Label }

// Watch lets a tool follow threads. Each function is optional, is set before the VM
// starts, and runs on the thread concerned. All lie on paths that are slow anyway.
type Watch struct {
	// Call comes before a call from Go, and what it returns comes after.
	Call func(t *Thread, m *classes.Method) (ended func())
	// Poll comes at each poll that is not skipped, with the frames in plain form.
	Poll func(t *Thread)
	// Native comes at the end of a native method during which a poll was asked for. It must not collect.
	Native func(t *Thread)
	// Unwind comes for each frame in which a throwable looks for a handler.
	Unwind func(t *Thread, fp frames.Frame, thrown java.Object)
}
