package probe

import (
	"fmt"
	"strings"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
)

// constantUse is what is resolved once: an entry of a constant pool, or one invokedynamic.
type constantUse struct {
	class *classes.Class
	index int
	// caller and pc are set for an invokedynamic.
	caller *classes.Method
	pc     int
}

// use reports whether an instruction is the first to use a constant that needs resolving.
func (r *recorder) use(m *classes.Method, in bytecode.Instruction) (first bool) {
	if !in.Op.Def().Traits.Has(bytecode.Links) || in.Op == bytecode.Newarray {
		return false
	}
	if tag := m.Pool().Tag(uint16(in.Index)); classfile.TagInteger <= tag && tag <= classfile.TagDouble {
		return false
	}
	use := constantUse{class: m.Class, index: in.Index}
	if in.Op == bytecode.Invokedynamic {
		use.caller = m
		use.pc = in.PC
	}
	first = !r.used[use]
	r.used[use] = true
	return first
}

// resolutionOf returns what an instruction's constant has been resolved to so far, or nil. It resolves nothing.
func resolutionOf(m *classes.Method, in bytecode.Instruction) *classes.Resolution {
	if in.Op != bytecode.Invokedynamic {
		return m.Version().Constant(uint16(in.Index)).Load()
	}
	return m.CallSite(in.PC).Load()
}

// namedClass returns the class that a constant names, or names a member of, if the method's loader knows it.
func namedClass(m *classes.Method, index uint16) *classes.Class {
	switch m.Pool().Tag(index) {
	case classfile.TagFieldref, classfile.TagMethodref, classfile.TagInterfaceMethodref:
		index, _, _ = m.Pool().Member(index)
	case classfile.TagClass:
	default:
		return nil
	}
	return m.Class.Loader.Loaded(m.Pool().ClassName(index))
}

// resolutionNotes compares a constant before and after its first use.
func resolutionNotes(m *classes.Method, in bytecode.Instruction) func() []Note {
	early := resolutionOf(m, in) != nil
	known := namedClass(m, uint16(in.Index))
	ready := known != nil && known.Initialized()
	return func() []Note {
		text := fmt.Sprintf("This is the first use of constant #%d. ", in.Index)
		switch resolved := resolutionOf(m, in); {
		case resolved == nil:
			text += "It stays unresolved."
		case resolved.Err != nil:
			text += "Resolving it fails, and every later use throws the same error."
		case early:
			text += "The VM has resolved it ahead of need, to " + describeResolution(m, in, resolved) + "."
		default:
			text += "The VM resolves it now, to " + describeResolution(m, in, resolved) + "."
		}
		var effects []string
		class := namedClass(m, uint16(in.Index))
		// Another loader's class may have been there all along.
		if own := class != nil && class.Loader == m.Class.Loader; own && known == nil {
			effects = append(effects, "loads")
		}
		if class != nil && !ready && class.Initialized() && (known != nil || effects != nil) {
			effects = append(effects, "initialises")
		}
		if effects != nil {
			text += fmt.Sprintf(" The instruction %s %s.", strings.Join(effects, " and "), printable(class.JavaName()))
		}
		return []Note{{Topic: "resolution", Text: text}}
	}
}

func describeResolution(m *classes.Method, in bytecode.Instruction, r *classes.Resolution) string {
	switch {
	case r.Field != nil && r.Field.IsStatic():
		return printable(fmt.Sprintf("the static field %s.%s", r.Field.Class, r.Field.Name))
	case r.Field != nil:
		return printable(fmt.Sprintf("the field %s.%s, at offset %d", r.Field.Class, r.Field.Name, r.Field.Offset))
	case r.Method != nil:
		return "the method " + nameOf(r.Method)
	case r.Class != nil:
		return "the class " + printable(r.Class.JavaName())
	}
	switch m.Pool().Tag(uint16(in.Index)) {
	case classfile.TagString:
		return "an interned string"
	case classfile.TagMethodType:
		return "a MethodType"
	case classfile.TagMethodHandle:
		return "a MethodHandle"
	}
	return "what its bootstrap method returns"
}
