package linker

import (
	"runtime"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Link is what an instruction that names a constant stands for.
type Link struct {
	// Op is a quick form or an intrinsic, and Value is its k. An instruction
	// without a quick form keeps its own Op, and only slowpath.Execute runs it.
	Op    bytecode.Op
	Value uint64
	// Volatile marks a field access that takes part in the memory model.
	Volatile bool
	// Appendix, if set, holds one more argument of a call.
	Appendix heap.Root
	Class    *classes.Class
	Field    *classes.Field
	Method   *classes.Method
	Selector *classes.Selector
	// Needs, if set, must be initialised before each execution.
	Needs *classes.Class
}

// Fenced reports whether the access needs a fence beside it. On amd64 only a volatile store does.
func (l *Link) Fenced() bool {
	return l.Volatile && (l.Op.Def().Out == "" || runtime.GOARCH != "amd64")
}

// FencedBefore reports whether the access also needs a fence before it.
func (l *Link) FencedBefore() bool {
	return l.Volatile && l.Op.Def().Out == "" && runtime.GOARCH != "amd64"
}

// Resolve resolves an instruction of the topmost frame, which is at a safepoint there, and initialises
// the class that it needs. Needs stays set only while this thread is that class's initialiser.
func Resolve(t *vm.Thread, m *classes.Method, in bytecode.Instruction) (Link, error) {
	defer t.Release(t.Mark())
	r, err := resolveOperand(t, m, in)
	if err != nil {
		return Link{}, err
	}
	link, err := linkOf(m, in, r)
	if err != nil || link.Needs == nil || t.Initializes(link.Needs) {
		return link, err
	}
	if err := loaders.Initialize(t, link.Needs); err != nil {
		return link, err
	}
	return linkOf(m, in, r)
}

// operand is the sort of thing that an instruction needs resolved.
type operand uint8

const (
	noOperand operand = iota
	classOperand
	arrayOperand // the class of arrays of the one that is named
	memberOperand
	siteOperand
	constantOperand // a loadable constant other than a number or a class
)

func operandOf(c *classes.Version, in bytecode.Instruction) operand {
	switch in.Op {
	case bytecode.Ldc, bytecode.LdcW, bytecode.Ldc2W:
		switch c.File.Pool.Tag(uint16(in.Index)) {
		case classfile.TagInteger, classfile.TagFloat, classfile.TagLong, classfile.TagDouble:
			return noOperand
		case classfile.TagClass:
			return classOperand
		}
		return constantOperand
	case bytecode.Getstatic, bytecode.Putstatic, bytecode.Getfield, bytecode.Putfield,
		bytecode.Invokevirtual, bytecode.Invokespecial, bytecode.Invokestatic, bytecode.Invokeinterface:
		return memberOperand
	case bytecode.Invokedynamic:
		return siteOperand
	case bytecode.Newarray:
		return noOperand
	case bytecode.Anewarray:
		return arrayOperand
	}
	return classOperand
}

// resolveOperand resolves what an instruction names.
func resolveOperand(t *vm.Thread, m *classes.Method, in bytecode.Instruction) (classes.Resolution, error) {
	index := uint16(in.Index)
	var r *classes.Resolution
	var err error
	switch sort := operandOf(m.Version(), in); sort {
	case noOperand:
		return classes.Resolution{}, nil
	case classOperand, arrayOperand:
		class, err := ResolveClass(t, m.Version(), index)
		if err == nil && sort == arrayOperand {
			class, err = loaders.ArrayOf(t, class)
		}
		return classes.Resolution{Class: class}, err
	case memberOperand:
		r, err = resolveMember(t, m.Version(), index)
	case siteOperand:
		r, err = resolveSite(t, m, in)
	case constantOperand:
		r, err = resolveConstant(t, m.Version(), index)
	}
	if err != nil {
		return classes.Resolution{}, err
	}
	return *r, nil
}
