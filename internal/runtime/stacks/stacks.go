package stacks

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Site is a place in a method. Frame is set, and valid, only while the thread stays where it was.
type Site struct {
	Method *classes.Method
	PC     int
	Frame  frames.Frame
	Scope  *vm.Scope // set if the frame is optimized, and so may be that of other sites too
}

func (s Site) String() string {
	m := s.Method
	where := cmp.Or(m.File().SourceFile(), "Unknown Source")
	if m.IsNative() {
		where = "Native Method"
	} else if line := m.Line(s.PC); line >= 0 {
		where += fmt.Sprint(":", line)
	}
	return fmt.Sprintf("%s.%s(%s)", m.Class, m.Name, where)
}

// Of yields the frames of the thread, or of the virtual thread that it carries: topmost first, hidden ones too.
// Another thread may use it at a safepoint.
func Of(t *vm.Thread) iter.Seq[Site] { return SitesBetween(t, t.LastFrame, floor(t)) }

// OfCarrier is Of without the frames of a virtual thread.
func OfCarrier(t *vm.Thread) iter.Seq[Site] {
	top := floor(t)
	if top == t.Stack.Bottom() {
		top = t.LastFrame
	}
	return SitesBetween(t, top, t.Stack.Bottom())
}

// IsCarrier reports whether the thread's topmost frames are those of a virtual thread.
func IsCarrier(t *vm.Thread) bool { return floor(t) != t.Stack.Bottom() }

// floor returns the frame below those of the current Java thread.
func floor(t *vm.Thread) frames.Frame {
	for m := t.Mount; m != nil; m = m.Outer {
		if m.Virtual && m.Entry.Address() <= t.LastFrame.Address() {
			return m.Entry
		}
	}
	return t.Stack.Bottom()
}

// SitesBetween yields the sites of the frames from top down to, but not including, floor.
func SitesBetween(t *vm.Thread, top, floor frames.Frame) iter.Seq[Site] {
	return func(yield func(Site) bool) {
		for fp := top; fp != floor; fp = fp.Caller() {
			if !fp.Optimized() {
				m := classes.MethodOf(fp)
				if m != nil && !yield(Site{Method: m, PC: fp.PC() % frames.EntryPC, Frame: fp}) {
					return
				}
				continue
			}
			for scope := t.VM.Optimizer.MapOf(fp).Scope; scope != nil; scope = scope.Caller {
				if !yield(Site{scope.Method, int(scope.PC), fp, scope}) {
					return
				}
			}
		}
	}
}

// LocalObject reads a local of one of the thread's own frames, which must hold a live reference.
func LocalObject(t *vm.Thread, site Site, index int) java.Object {
	return t.Handle(heap.Ref(*site.Frame.Half(site.Method.Local(index))))
}
