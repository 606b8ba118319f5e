package hprof

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/memory/raw"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// stack is a thread with its frames, topmost first. Those of a mounted virtual thread lie above its carrier's.
type stack struct {
	*vm.Thread
	serial int // that of its trace is one more
	sites  []stacks.Site
}

// noFrame is the depth of a root that no frame holds.
const noFrame = -1

func (d *dump) describeStacks(threads []*vm.Thread) (all []stack) {
	for _, t := range threads {
		if t.Self == 0 { // it only serves a tool
			continue
		}
		sites := slices.Collect(stacks.SitesBetween(t, t.LastFrame, t.Stack.Bottom()))
		for _, site := range sites {
			d.describe(site.Method.Class)
			d.namesOf(site.Method)
		}
		all = append(all, stack{t, len(all) + 1, sites})
	}
	return all
}

func (d *dump) namesOf(m *classes.Method) (name, descriptor, source id) {
	if file := m.File().SourceFile(); file != "" {
		source = d.name(file)
	}
	return d.name(m.Name), d.name(m.Descriptor), source
}

func (d *dump) writeTraces(all []stack) {
	for _, s := range all {
		for _, site := range s.sites {
			d.writeFrame(site)
		}
	}
	var frame id
	for _, s := range slices.Concat([]stack{{serial: noTrace - 1}}, all) {
		d.record(tagTrace, 12+idSize*len(s.sites))
		d.u4(s.serial + 1)
		d.u4(s.serial)
		d.u4(len(s.sites))
		for range s.sites {
			frame++
			d.id(frame)
		}
	}
}

func (d *dump) writeFrame(site stacks.Site) {
	const nativeLine = -3
	m := site.Method
	line := m.Line(site.PC)
	if m.IsNative() {
		line = nativeLine
	}
	name, descriptor, source := d.namesOf(m)
	d.frames++
	d.record(tagFrame, 4*idSize+8)
	d.id(d.frames)
	d.id(name)
	d.id(descriptor)
	d.id(source)
	d.u4(d.byWord[m.Class.Word].serial)
	d.u4(line)
}

func (d *dump) writeThreadRoots(all []stack) {
	for _, s := range all {
		d.writeRootOf(s, tagThread, s.Self, s.serial+1)
	}
	for _, s := range all {
		depth := 0
		stacks.VisitFrames(s.Thread, s.LastFrame, s.Stack.Bottom(), func(slot *heap.Ref) {
			for depth+1 < len(s.sites) && raw.AddressOf(slot) < firstSlot(s.sites[depth]) {
				depth++
			}
			d.writeRootOf(s, tagFrameRoot, *slot, depth)
		})
		for depth, site := range s.sites {
			if c := site.Method.Class; c.Unloadable() {
				d.writeRootOf(s, tagFrameRoot, c.Mirror().Ref(), depth)
			}
		}
	}
	for _, s := range all {
		s.VisitRoots(func(root *heap.Ref) {
			if *root != s.Self {
				d.writeRootOf(s, tagLocalHandle, *root, noFrame)
			}
		})
	}
}

// firstSlot returns the lowest address of a site's frame. The frames of its callers lie below.
func firstSlot(site stacks.Site) uintptr {
	return site.Frame.Shift(-classes.MethodOf(site.Frame).Span).Address()
}

// writeRootOf writes a root that belongs to a thread. Its place is a depth, or for the thread itself its trace.
func (d *dump) writeRootOf(s stack, tag uint8, r heap.Ref, place int) {
	if r != 0 {
		d.subrecord(tag, idSize+8)
		d.id(idOf(r))
		d.u4(s.serial)
		d.u4(place)
	}
}

// staticRoots returns the roots that a class's record shows. To list them again would hide the path through the class.
func (d *dump) staticRoots() map[heap.Root]bool {
	roots := map[heap.Root]bool{}
	for _, c := range d.classes {
		for i := range c.Fields {
			if f := &c.Fields[i]; f.IsStatic() && typeOf(f.Descriptor[0]) == objectType {
				roots[heap.Root(f.Offset)] = true
			}
		}
	}
	return roots
}

func (d *dump) writeConstants() {
	shown := d.staticRoots()
	for arena, array := range d.constants {
		var held []id
		heap.EachRootOf(d.t.VM.Heap, arena, func(root heap.Root) {
			if !shown[root] {
				held = append(held, idOf(d.t.Heap.Get(root)))
			}
		})
		d.beginArray(array, d.byWord[d.t.VM.Known.ObjectArray.Word].id, objectType, len(held))
		for _, object := range held {
			d.id(object)
		}
	}
}

// writePermanentRoots writes the classes that are never unloaded, and then their constants and the global handles.
func (d *dump) writePermanentRoots() {
	shown := d.staticRoots()
	for _, c := range d.classes {
		if !c.Unloadable() {
			shown[c.MirrorRoot] = true
			d.subrecord(tagPermanentClass, idSize)
			d.id(c.id)
		}
	}
	h := d.t.VM.Heap
	heap.EachRootOf(h, h.Permanent, func(root heap.Root) {
		if !shown[root] {
			d.subrecord(tagOtherRoot, idSize)
			d.id(idOf(h.Get(root)))
		}
	})
}
