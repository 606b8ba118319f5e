package lang

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/tosvm/tosvm/internal/vm"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// walkMode holds the mode bits of StackStreamFactory.
type walkMode int64

const (
	classesOnly walkMode = 0x2
	findCaller  walkMode = 0x4
	showHidden  walkMode = 0x20
)

// stackWalks holds the walks under way, by their anchors: the addresses of the frames that began them.
type stackWalks struct{ open sync.Map }

// stackWalk hands out the frames below its anchor in batches. Most walks end
// within the first batch, so the rest of the stack is read only for the second.
type stackWalk struct {
	anchor uintptr
	mode   walkMode
	given  int
	all    []vm.Site
}

func stackStreamFactory() registry.Methods {
	return registry.Methods{"checkStackWalkModes": always(true)}
}

func (walks *stackWalks) abstractStackWalker() registry.Methods {
	return registry.Methods{
		"callStackWalk": func(t *vm.Thread, this vm.Object, mode int64, skip, batch, start int32, buffer vm.Object) (vm.Object, error) {
			return walks.begin(t, this, walkMode(mode), skip, batch, start, buffer)
		},
		"fetchStackFrames": func(t *vm.Thread, _ vm.Object, _, anchor int64, batch, start int32, buffer vm.Object) (int32, error) {
			count, err := walks.fetch(t, anchor, batch, start, buffer)
			return start + count, err
		},
	}
}

func (walks *stackWalks) begin(t *vm.Thread, walker vm.Object, mode walkMode, skip, batch, start int32, buffer vm.Object) (vm.Object, error) {
	w := &stackWalk{mode: mode, given: int(skip)}
	for site := range t.Stack() {
		w.anchor = site.Frame.Address()
		break
	}
	var first []vm.Site
	for site := range w.sites(t) {
		if first = append(first, site); len(first) >= int(skip+batch) {
			break
		}
	}
	count, err := w.fill(t, first, batch, start, buffer)
	if err != nil {
		return vm.Object{}, err
	}
	walks.open.Store(int64(w.anchor), w)
	defer walks.open.Delete(int64(w.anchor))
	result, err := t.CallVirtual(walker, "doStackWalk", "(JIIII)Ljava/lang/Object;",
		vm.Long(int64(w.anchor)), vm.Int(skip), vm.Int(batch), vm.Int(start), vm.Int(start+count))
	return result.Object(), err
}

func (walks *stackWalks) fetch(t *vm.Thread, anchor int64, batch, start int32, buffer vm.Object) (int32, error) {
	found, ok := walks.open.Load(anchor)
	if !ok {
		return 0, vm.Errorf(internalError, "doStackWalk: corrupted buffers")
	}
	w := found.(*stackWalk)
	if w.all == nil {
		w.all = slices.Collect(w.sites(t))
	}
	return w.fill(t, w.all, batch, start, buffer)
}

// sites yields the frames that the walk shows, from the caller of the StackWalker down.
func (w *stackWalk) sites(t *vm.Thread) iter.Seq[vm.Site] {
	return func(yield func(vm.Site) bool) {
		inWalker := true
		for site := range t.Stack() {
			c := site.Method.Class
			inWalker = inWalker && (site.Frame.Address() >= w.anchor ||
				c.Name == "java/lang/StackWalker" || strings.HasPrefix(c.Name, "java/lang/StackStreamFactory"))
			hidden := site.Method.Body().Hidden && (w.mode&showHidden == 0 || w.mode&findCaller != 0)
			if !inWalker && !hidden && !yield(site) {
				return
			}
		}
	}
}

// fill describes the next batch of sites in a buffer, and returns their number.
func (w *stackWalk) fill(t *vm.Thread, sites []vm.Site, batch, start int32, buffer vm.Object) (int32, error) {
	sites = sites[min(w.given, len(sites)):]
	sites = sites[:min(len(sites), int(batch), t.Length(buffer)-int(start))]
	if w.mode&findCaller != 0 && w.given == 0 && len(sites) > 0 && sites[0].Method.HasAnnotation(callerSensitive) {
		return 0, vm.Errorf(unsupported, "StackWalker::getCallerClass called from @CallerSensitive '%s' method", sites[0].Method.Signature())
	}
	for i, site := range sites {
		if w.mode&classesOnly != 0 {
			t.SetElement(buffer, int(start)+i, site.Method.Class.Mirror())
			continue
		}
		info := t.Element(buffer, int(start)+i)
		t.Set(info, "bci", vm.Int(int32(site.PC)))
		nameMethod(t, t.GetObject(info, "memberName"), site.Method.Class, site.Method, false)
	}
	w.given += len(sites)
	return int32(len(sites)), nil
}
