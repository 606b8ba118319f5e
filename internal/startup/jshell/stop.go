package jshell

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/threads"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// To stop a snippet, the shell suspends the VM, finds the frame of its agent in the child, and reads and sets
// that object's fields. Then it resumes the VM, and has the thread throw what one of the fields holds.

func (l *link) control(r *request, out *reply) errorCode {
	main := threads.ThreadFor(l.t, l.main)
	if main == nil {
		return invalidThread
	}
	var err error
	switch r.command {
	case suspend:
		err = threads.Suspend(l.t, main)
	case resume:
		threads.Resume(main)
	case frames:
		l.listFrames(main, out)
	case thisObject:
		r.id() // the thread
		method, known := lookUp(l.frames, r.id())
		if !known {
			return invalidFrame
		}
		l.writeObject(l.instanceHeld(main, method.Class), out)
	default:
		r.id()
		throwable, known := lookUp(l.objects, r.id())
		if !known || !l.t.ClassOf(throwable).Extends("java/lang/Throwable") {
			return invalidObject
		}
		err = threads.AsyncThrow(l.t, main, throwable)
	}
	if err != nil {
		return internal
	}
	return none
}

func (l *link) listFrames(main *vm.Thread, out *reply) {
	var sites []stacks.Site
	l.t.StopTheWorld(func([]*vm.Thread) { sites = slices.Collect(stacks.Of(main)) })
	l.frames = nil
	out.count(len(sites))
	for _, site := range sites {
		l.frames = append(l.frames, site.Method)
		out.id(id(len(l.frames)))
		l.writeClass(site.Method.Class, out)
		out.id(methodID(site.Method))
		out.id(id(site.PC))
	}
}

func methodID(m *classes.Method) id {
	for i := range m.Class.Methods {
		if declared := &m.Class.Methods[i]; declared.Name == m.Name && declared.Descriptor == m.Descriptor {
			return id(i + 1)
		}
	}
	return 0
}

// instanceHeld looks in all of a thread's frames, since no engine keeps a this that its method has done with.
// The agent's class has one instance.
func (l *link) instanceHeld(main *vm.Thread, class *classes.Class) (found java.Object) {
	l.t.StopTheWorld(func([]*vm.Thread) {
		stacks.VisitFrames(main, main.LastFrame, main.Stack.Bottom(), func(root *heap.Ref) {
			if *root != 0 && l.t.ClassOf(java.HandleAt(root)).Is(class) {
				found = l.t.Handle(*root)
			}
		})
	})
	return found
}

// objectID gives null if there is no room to remember the object.
func (l *link) objectID(o java.Object) id {
	if o.IsNull() {
		return 0
	}
	if i := slices.IndexFunc(l.objects, o.Same); i >= 0 {
		return id(i + 1)
	}
	kept, err := l.t.Global(o)
	if err != nil {
		return 0
	}
	l.objects = append(l.objects, kept)
	return id(len(l.objects))
}

func (l *link) writeObject(o java.Object, out *reply) {
	out.tag('L')
	out.id(l.objectID(o))
}

// access reads booleans and objects, and writes booleans, of those fields that an object's own class declares.
func (l *link) access(r *request, out *reply) errorCode {
	o, known := lookUp(l.objects, r.id())
	if !known {
		return invalidObject
	}
	class := l.t.ClassOf(o)
	if r.command == classOfObject {
		l.writeClass(class, out)
		return none
	}
	if r.count() != 1 {
		return notImplemented
	}
	field, known := lookUp(class.Fields, r.id())
	switch {
	case !known || field.IsStatic():
		return invalidField
	case field.Descriptor == "Z" && r.command == setValues:
		objects.SetField(l.t, o, &field, java.Bool(r.boolean()))
	case field.Descriptor == "Z":
		out.count(1)
		out.tag('Z')
		out.boolean(objects.GetField(l.t, o, &field).Bool())
	case field.Descriptor[0] == 'L' && r.command == getValues:
		out.count(1)
		l.writeObject(objects.GetField(l.t, o, &field).Object(), out)
	default:
		return notImplemented
	}
	return none
}
