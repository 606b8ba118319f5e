package lang

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/continuations"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// walkMode holds the mode bits of StackStreamFactory.
type walkMode int32

const (
	classesOnly walkMode = 0x2
	findCaller  walkMode = 0x4
	showHidden  walkMode = 0x20
	liveFrames  walkMode = 0x100
)

// stackWalks holds the walks under way, by their anchors: the addresses of the frames that began them.
type stackWalks struct{ open sync.Map }

// stackWalk hands out the frames below its anchor in batches. Most walks end
// within the first batch, so the rest of the stack is read only for the second.
type stackWalk struct {
	anchor uintptr
	mode   walkMode
	stack  iter.Seq[stacks.Site]
	given  int
	all    []stacks.Site
}

// batch is a part of a walker's buffer. Every release ends its natives' arguments with one.
type batch struct {
	buffer      java.Object
	start, room int
}

func batchIn(t *vm.Thread, args []java.Value) batch {
	args = args[len(args)-3:]
	b := batch{args[2].Object(), int(args[1].Int()), int(args[0].Int())}
	if t.VM.Release.CountsFrames {
		b.room -= b.start
	}
	b.room = min(b.room, objects.Length(t, b.buffer)-b.start)
	return b
}

func stackStreamFactory() registry.Methods {
	return registry.Methods{"checkStackWalkModes": always(true)}
}

func (walks *stackWalks) abstractStackWalker() registry.Methods {
	return registry.Methods{"callStackWalk": vm.Raw(walks.begin), "fetchStackFrames": vm.Raw(walks.fetch)}
}

// begin takes the walker, the mode, the frames to skip, since JDK 19 a scope and a continuation, and a batch.
func (walks *stackWalks) begin(t *vm.Thread, _ *classes.Method, args []java.Value) (java.Value, error) {
	walker, skip, b := args[0].Object(), args[2], batchIn(t, args)
	w := &stackWalk{mode: walkMode(args[1].Int()), stack: stacks.Of(t), given: int(skip.Int())}
	for site := range w.stack {
		w.anchor = site.Frame.Address()
		break
	}
	if len(args) > 6 && !args[4].Object().IsNull() {
		frozen, _, err := continuations.FrozenState(t, args[4].Object())
		if err != nil {
			return java.Value{}, err
		}
		w.stack = slices.Values(frozen)
	}
	first := make([]stacks.Site, 0, max(b.room, 0))
	for site := range w.sites {
		first = append(first, site)
		if len(first) >= w.given+b.room {
			break
		}
	}
	count, err := w.fill(t, first, b)
	if err != nil {
		return java.Value{}, err
	}
	walks.open.Store(int64(w.anchor), w)
	defer walks.open.Delete(int64(w.anchor))
	size := b.room
	if t.VM.Release.CountsFrames {
		size = count
	}
	start, end := java.Int(int32(b.start)), java.Int(int32(b.start+count))
	return t.CallVirtual(walker, "doStackWalk", "(JIIII)Ljava/lang/Object;",
		java.Long(int64(w.anchor)), skip, java.Int(int32(size)), start, end)
}

// fetch takes the walker, the mode, the anchor and a batch.
func (walks *stackWalks) fetch(t *vm.Thread, _ *classes.Method, args []java.Value) (java.Value, error) {
	found, ok := walks.open.Load(args[2].Long())
	if !ok {
		return java.Value{}, java.Errorf(internalError, "doStackWalk: corrupted buffers")
	}
	w, b := found.(*stackWalk), batchIn(t, args)
	if w.all == nil {
		const usualDepth = 32
		w.all = slices.AppendSeq(make([]stacks.Site, 0, usualDepth), w.sites)
	}
	count, err := w.fill(t, w.all, b)
	if !t.VM.Release.CountsFrames {
		count += b.start
	}
	return java.Int(int32(count)), err
}

// sites yields the frames that the walk shows, from the caller of the StackWalker down.
func (w *stackWalk) sites(yield func(stacks.Site) bool) {
	inWalker := true
	for site := range w.stack {
		c := site.Method.Class
		inWalker = inWalker && (c.Name == "java/lang/StackWalker" ||
			strings.HasPrefix(c.Name, "java/lang/StackStreamFactory"))
		hidden := site.Method.Body().Hidden && (w.mode&showHidden == 0 || w.mode&findCaller != 0)
		if !inWalker && !hidden && !yield(site) {
			return
		}
	}
}

// fill describes the next sites in a batch, and returns their number.
func (w *stackWalk) fill(t *vm.Thread, sites []stacks.Site, b batch) (int, error) {
	sites = sites[min(w.given, len(sites)):]
	sites = sites[:min(len(sites), b.room)]
	if w.mode&findCaller != 0 && w.given == 0 && len(sites) > 0 && sites[0].Method.HasAnnotation(callerSensitive) {
		return 0, java.Errorf(unsupported, "StackWalker::getCallerClass called from @CallerSensitive '%s' method",
			sites[0].Method.Signature())
	}
	for i, site := range sites {
		info := objects.Element(t, b.buffer, b.start+i)
		if w.mode&liveFrames != 0 {
			if err := describeLive(t, info, site); err != nil {
				return 0, err
			}
		}
		switch {
		case t.VM.Release.CountsFrames:
			if err := w.describe(t, info, site); err != nil {
				return 0, err
			}
		case w.mode&classesOnly != 0:
			objects.SetElement(t, b.buffer, b.start+i, site.Method.Class.Mirror())
		default:
			objects.Set(t, info, "bci", java.Int(int32(site.PC)))
			nameMethod(t, objects.GetObject(t, info, "memberName"), site.Method.Class, site.Method, false)
		}
	}
	w.given += len(sites)
	return len(sites), nil
}

// describe fills in a ClassFrameInfo or a StackFrameInfo of JDK 22 and later.
func (w *stackWalk) describe(t *vm.Thread, info java.Object, site stacks.Site) error {
	m := site.Method
	flags := objects.Get(t, info, "flags").Int() | int32(m.Flags)
	if m.HasAnnotation(callerSensitive) {
		flags |= isCallerSensitive
	}
	if m.Body().Hidden {
		flags |= isHidden
	}
	objects.Set(t, info, "flags", java.Int(flags))
	objects.Set(t, info, "classOrMemberName", m.Class.Mirror().Value())
	if w.mode&classesOnly != 0 {
		return nil
	}
	b := maker{t: t}
	resolved, err := b.object("java/lang/invoke/ResolvedMethodName", field{"vmholder", m.Class.Mirror().Value()})
	if err == nil {
		reflection.SetMemberMethod(t, resolved, m)
	}
	return b.fill(info, field{"classOrMemberName", resolved.Value()}, field{"bci", java.Int(int32(site.PC))})
}

// frameMethod returns the method of a StackFrameInfo.
func frameMethod(t *vm.Thread, info java.Object) *classes.Method {
	if t.VM.Release.CountsFrames {
		return reflection.MemberMethod(t, objects.GetObject(t, info, "classOrMemberName"))
	}
	return reflection.MemberMethod(t, objects.GetObject(t, info, "memberName"))
}

func stackFrameInfo() registry.Methods {
	return registry.Methods{
		"expandStackFrameInfo": func(t *vm.Thread, this java.Object) error {
			m, b := frameMethod(t, this), maker{t: t}
			descriptor := objects.Get(t, this, "type")
			if descriptor.Object().IsNull() {
				descriptor = b.name(m.Descriptor)
			}
			return b.fill(this, field{"name", b.name(m.Name)}, field{"type", descriptor})
		},
	}
}
