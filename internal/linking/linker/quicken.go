package linker

import (
	"fmt"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
)

// linkOf picks the quick form of an instruction whose operand is resolved.
func linkOf(m *classes.Method, in bytecode.Instruction, r classes.Resolution) (link Link, err error) {
	switch in.Op {
	case bytecode.Ldc, bytecode.LdcW, bytecode.Ldc2W:
		link = linkConstant(m.Version(), in, r)
	case bytecode.Getstatic, bytecode.Putstatic, bytecode.Getfield, bytecode.Putfield:
		link, err = linkField(m, in, r)
	case bytecode.Invokevirtual, bytecode.Invokespecial, bytecode.Invokestatic, bytecode.Invokeinterface:
		link, err = linkCall(m, in, r)
	case bytecode.Invokedynamic:
		link = Link{Op: bytecode.CallStatic, Method: r.Method.Current(), Appendix: r.Root}
	case bytecode.Newarray:
		c := m.Class.Registry.Known.Arrays[in.Value-4]
		link = Link{Op: bytecode.NewArray, Value: uint64(c.Word), Class: c}
	default:
		link, err = linkType(in, r.Class)
	}
	if link.Needs != nil && link.Needs.Initialized() {
		link.Needs = nil
	}
	return link, err
}

func linkConstant(c *classes.Version, in bytecode.Instruction, r classes.Resolution) Link {
	switch operandOf(c, in) {
	case noOperand:
		r.Bits = c.File.Pool.Bits(uint16(in.Index))
	case classOperand:
		r.Root = r.Class.MirrorRoot
	}
	// Each quick form has the length of the instruction that it replaces.
	switch {
	case r.Root != 0 && in.Op == bytecode.Ldc:
		return Link{Op: bytecode.LdcRoot, Value: uint64(r.Root)}
	case r.Root != 0:
		return Link{Op: bytecode.Getstatic32, Value: uint64(r.Root)}
	}
	return Link{Op: in.Op - bytecode.Ldc + bytecode.LdcWord, Value: r.Bits}
}

func linkType(in bytecode.Instruction, c *classes.Class) (Link, error) {
	link := Link{Op: in.Op, Value: uint64(c.Word), Class: c}
	switch in.Op {
	case bytecode.New:
		if c.Flags.Has(classfile.Abstract | classfile.Interface) {
			return link, java.Errorf("java/lang/InstantiationError", "%s", c)
		}
		link.Op = bytecode.NewObject
		link.Needs = c
		link.Value |= uint64(c.Size) << 32
	case bytecode.Anewarray:
		link.Op = bytecode.NewArray
	case bytecode.Checkcast, bytecode.Instanceof:
		link.Op = bytecode.CheckcastAny
		if depth, ok := c.DisplayDepth(); ok {
			link.Op = bytecode.CheckcastClass
			link.Value |= uint64(depth) << 32
		}
		if in.Op == bytecode.Instanceof {
			link.Op += bytecode.InstanceofClass - bytecode.CheckcastClass
		}
	}
	return link, nil
}

func linkField(m *classes.Method, in bytecode.Instruction, r classes.Resolution) (Link, error) {
	f := r.Field
	static := in.Op == bytecode.Getstatic || in.Op == bytecode.Putstatic
	puts := in.Op == bytecode.Putstatic || in.Op == bytecode.Putfield
	if f.IsStatic() != static {
		return Link{}, java.Errorf(java.IncompatibleClassChangeError,
			"Expected %s field %s.%s", manner(static), r.Class, f.Name)
	}
	final := f.Flags.Has(classfile.Final)
	if puts && final {
		if err := checkFinalUpdate(m, r.Class, f); err != nil {
			return Link{}, err
		}
	}
	volatile := f.Flags.Has(classfile.Volatile)
	link := Link{Op: fieldOp(f.Descriptor[0], puts), Value: uint64(f.Offset), Field: f, Volatile: volatile}
	if !static {
		return link, nil
	}
	// Before version 53 any method of the class may set its final fields.
	if !puts && final && !java.IsReference(f.Descriptor) && f.Class.Initialized() && f.Class.File.Major >= 53 {
		link = Link{Op: bytecode.LdcWWord, Value: objects.LoadField(m.Class.Heap(), 0, f), Field: f}
		if java.ShiftOf(f.Descriptor[0]) == 3 {
			link.Op = bytecode.LdcPair
		}
		return link, nil
	}
	link.Op += bytecode.GetstaticI8 - bytecode.GetfieldI8
	link.Needs = f.Class
	return link, nil
}

// checkFinalUpdate fails unless a method may write a final field, which it names through a class.
func checkFinalUpdate(m *classes.Method, via *classes.Class, f *classes.Field) error {
	setter := classfile.ConstructorName
	if f.IsStatic() {
		setter = "<clinit>"
	}
	var from string
	switch {
	case m.Class.Privileged:
		return nil
	case f.Class != m.Class:
		from = fmt.Sprintf("class (%s) than the field's declaring class", m.Class)
	case m.Name != setter && m.File().Major >= 53:
		from = fmt.Sprintf("method (%s) than the initializer method %s ", m.Name, setter)
	default:
		return nil
	}
	return java.Errorf(java.IllegalAccessError,
		"Update to %s final field %s.%s attempted from a different %s", manner(f.IsStatic()), via, f.Name, from)
}

func manner(static bool) string {
	if static {
		return "static"
	}
	return "non-static"
}

func fieldOp(descriptor byte, puts bool) bytecode.Op {
	get, put := bytecode.Getfield32, bytecode.PutfieldRef
	switch descriptor {
	case 'Z':
		get, put = bytecode.GetfieldI8, bytecode.PutfieldBit
	case 'B':
		get, put = bytecode.GetfieldI8, bytecode.Putfield8
	case 'S':
		get, put = bytecode.GetfieldI16, bytecode.Putfield16
	case 'C':
		get, put = bytecode.GetfieldU16, bytecode.Putfield16
	case 'I', 'F':
		put = bytecode.Putfield32
	case 'J', 'D':
		get, put = bytecode.Getfield64, bytecode.Putfield64
	}
	if puts {
		return put
	}
	return get
}

func linkCall(caller *classes.Method, in bytecode.Instruction, r classes.Resolution) (_ Link, err error) {
	from := caller.Class
	m := r.Method.Current()
	link := Link{Op: bytecode.CallDirect, Method: m}
	if r.Class == nil { // the invoker of a method handle or a variable handle
		link.Appendix = r.Root
		return link, nil
	}
	if m.IsStatic() != (in.Op == bytecode.Invokestatic) {
		return link, wrongManner(m)
	}
	switch {
	case in.Op == bytecode.Invokestatic:
		link.Op = bytecode.CallStatic
		link.Needs = m.Class
	case in.Op == bytecode.Invokespecial:
		link.Method, err = classes.SelectSpecial(from, r.Class, m)
		if err != nil {
			return link, err
		}
		link.Method = classes.CalledConstructor(caller, link.Method.Current())
		// The verifier lets any object pass for an interface, so the receiver is checked.
		if from.IsInterface() && !caller.Version().Trusted && m.Name != classfile.ConstructorName {
			link.Op = bytecode.CallInterface
			link.Selector = from.SelectorFor(classes.Call{Method: link.Method, Special: true})
			return link, nil
		}
	case in.Op == bytecode.Invokeinterface || m.Class.IsInterface():
		link.Op = bytecode.CallInterface
		link.Selector = r.Class.Selector(m)
		return link, nil
	case m.VIndex >= 0 && !m.Flags.Has(classfile.Final) && !r.Class.Flags.Has(classfile.Final):
		link.Op = bytecode.CallVirtual
		link.Value = uint64(m.VIndex)
		return link, nil
	}
	// An obsolete caller is not linked again, so it inlines nothing that may be redefined.
	if op := link.Method.Body().Intrinsic; op != bytecode.Nop && !caller.Obsolete() {
		link.Op = op
	}
	return link, nil
}

// wrongManner is the error for calling a static method on a receiver, or another one without.
func wrongManner(m *classes.Method) error {
	if m.IsStatic() {
		return java.Errorf(java.IncompatibleClassChangeError, "Expecting non-static method '%s'", m.Signature())
	}
	return java.Errorf(java.IncompatibleClassChangeError, "Expected static method '%s'", m.Signature())
}
