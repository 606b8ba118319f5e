package jshell

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/runtime/exceptions"
	"github.com/tosvm/tosvm/internal/runtime/instrument"
	"github.com/tosvm/tosvm/internal/runtime/threads"
)

// command is the number of a set of commands, and then of one in that set.
type command uint16

const (
	version            command = 1<<8 | 1
	classesBySignature command = 1<<8 | 2
	allThreads         command = 1<<8 | 4
	dispose            command = 1<<8 | 6
	idSizes            command = 1<<8 | 7
	suspend            command = 1<<8 | 8
	resume             command = 1<<8 | 9
	disposeObjects     command = 1<<8 | 14
	capabilities       command = 1<<8 | 17
	redefineClasses    command = 1<<8 | 18
	interfaces         command = 2<<8 | 10
	signature          command = 2<<8 | 13
	fields             command = 2<<8 | 14
	methods            command = 2<<8 | 15
	superclass         command = 3<<8 | 1
	classOfObject      command = 9<<8 | 1
	getValues          command = 9<<8 | 2
	setValues          command = 9<<8 | 3
	frames             command = 11<<8 | 6
	stop               command = 11<<8 | 10
	requestEvents      command = 15<<8 | 1
	thisObject         command = 16<<8 | 3
)

func (l *link) answer(r *request, out *reply) errorCode {
	switch r.command {
	case version:
		l.describeVM(out)
	case idSizes:
		for range 5 {
			out.count(idSize)
		}
	case capabilities:
		const all, canRedefineClasses = 32, 7
		for i := range all {
			out.boolean(i == canRedefineClasses)
		}
	case requestEvents: // JDI asks of itself to hear of classes, to keep lists that JShell does not use
		out.count(int(r.number))
	case disposeObjects: // there are three at most
	case classesBySignature:
		l.findClasses(string(r.bytes()), out)
	case redefineClasses:
		return l.redefine(r)
	case signature, superclass, interfaces, fields, methods:
		return l.describeClass(r, out)
	case classOfObject, getValues, setValues:
		return l.access(r, out)
	case allThreads:
		out.count(1)
		out.id(l.objectID(l.main))
	case dispose:
		if main := threads.ThreadFor(l.t, l.main); main != nil {
			threads.Resume(main)
		}
	case suspend, resume, frames, thisObject, stop:
		return l.control(r, out)
	default:
		return notImplemented
	}
	return none
}

func (l *link) describeVM(out *reply) {
	out.text("tosvm's link to JShell")
	out.count(l.t.VM.JDK.Feature)
	out.count(0)
	out.text(l.t.VM.JDK.Version)
	out.text("tosvm")
}

func (l *link) classID(c *classes.Class) id {
	if c == nil {
		return 0
	}
	if !slices.Contains(l.classes, c) {
		l.classes = append(l.classes, c)
	}
	return id(slices.Index(l.classes, c) + 1)
}

func (l *link) class(number id) (*classes.Class, bool) {
	c, known := lookUp(l.classes, number)
	return c, known && !c.Unloaded()
}

func lookUp[T any](list []T, number id) (found T, known bool) {
	if number == 0 || number > id(len(list)) {
		return found, false
	}
	return list[number-1], true
}

func (l *link) writeClass(c *classes.Class, out *reply) {
	const classTag, interfaceTag = 1, 2
	if c.IsInterface() {
		out.tag(interfaceTag)
	} else {
		out.tag(classTag)
	}
	out.id(l.classID(c))
}

func (l *link) findClasses(descriptor string, out *reply) {
	const verifiedAndPrepared, initialized = 1 | 2, 4
	var found []*classes.Class
	for _, c := range l.t.VM.Classes() {
		if !c.IsArray() && c.Descriptor() == descriptor {
			found = append(found, c)
		}
	}
	out.count(len(found))
	for _, c := range found {
		l.writeClass(c, out)
		if c.Initialized() {
			out.count(verifiedAndPrepared | initialized)
		} else {
			out.count(verifiedAndPrepared)
		}
	}
}

func (l *link) describeClass(r *request, out *reply) errorCode {
	c, known := l.class(r.id())
	if !known {
		return invalidClass
	}
	switch r.command {
	case signature:
		out.text(c.Descriptor())
		out.text("") // no generic one
	case superclass:
		out.id(l.classID(c.Super))
	case interfaces:
		out.count(len(c.Interfaces))
		for _, implemented := range c.Interfaces {
			out.id(l.classID(implemented))
		}
	case fields:
		out.count(len(c.Fields))
		for i := range c.Fields {
			writeMember(i, c.Fields[i].Member, out)
		}
	default:
		out.count(len(c.Methods))
		for i := range c.Methods {
			writeMember(i, c.Methods[i].Member, out)
		}
	}
	return none
}

func writeMember(index int, m *classfile.Member, out *reply) {
	out.id(id(index + 1))
	out.text(m.Name)
	out.text(m.Descriptor)
	out.text("")
	out.count(int(m.Flags))
}

// redefine gives one code for every refusal, since the shell answers them all by making new classes.
func (l *link) redefine(r *request) errorCode {
	var list []*classes.Class
	var files [][]byte
	for range r.count() {
		c, known := l.class(r.id())
		if !known {
			return invalidClass
		}
		list = append(list, c)
		files = append(files, r.bytes())
	}
	if err := instrument.Of(l.t.VM).Redefine(l.t, list, files); err != nil {
		_ = exceptions.Detach(l.t, err)
		return schemaChange
	}
	return none
}
