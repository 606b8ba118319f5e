package classes

import (
	"encoding/binary"
	"sync/atomic"
	"unsafe"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// Method is a method of a class. What a call reads comes first.
type Method struct {
	// Entry runs the method in a frame whose header the caller has written.
	Entry EntryPoint
	// MachineEntry is where compiled code calls the method.
	MachineEntry atomic.Uintptr
	// RegisterEntry is where optimized code does, with the first arguments in registers.
	RegisterEntry atomic.Uintptr
	// Span is the distance from the method's first local to its frame.
	Span frames.Slot
	// VIndex is the method's place in vtables, or -1.
	VIndex int32
	// SwitchCode locates the switch interpreter's copy of the code, if it may enter that directly.
	SwitchCode atomic.Uint32
	hierarchy  atomic.Uint32 // see [Method.Overridden]
	*classfile.Member
	Class *Class
	body  atomic.Pointer[Body]

	version     *Version
	slot        uint16
	copied      bool // from a constructor: see [Registering]
	polymorphic bool // made for one descriptor of a signature-polymorphic method
	// Stream is the offset in the heap of the instructions for an interpreter in machine code.
	Stream atomic.Uint32
	// StrategyEntry is where a strategy's loop starts the method, if it may enter that directly.
	StrategyEntry unsafe.Pointer
}

func (m *Method) setUp(v *Version, slot int, member *classfile.Member) {
	m.Member = member
	m.Class = v.Class
	m.version = v
	m.slot = uint16(slot)
	m.VIndex = -1
	m.Span = -frames.Local(0, m.maxLocals())
	m.resetEntries()
}

func (m *Method) resetEntries() {
	r := m.Class.Registry
	m.Entry = r.FirstEntry
	m.MachineEntry.Store(r.FirstMachineEntry)
	m.RegisterEntry.Store(r.FirstRegisterEntry)
}

// maxLocals does without the Body, which most methods never need.
func (m *Method) maxLocals() int {
	if code, ok := m.Attributes.Find(m.Pool(), "Code"); ok {
		return int(binary.BigEndian.Uint16(code[2:]))
	}
	if m.IsStatic() {
		return classfile.ParameterSlots(m.Descriptor)
	}
	return 1 + classfile.ParameterSlots(m.Descriptor)
}

// MethodOf returns a frame's method, or nil for a frame that marks an entry from Go.
func MethodOf(fp frames.Frame) *Method { return (*Method)(fp.Method()) }

// IsStatic reports whether the method has no receiver.
func (m *Method) IsStatic() bool { return m.Flags.Has(classfile.Static) }

// IsNative reports whether the method is native.
func (m *Method) IsNative() bool { return m.Flags.Has(classfile.Native) }

// Synchronized reports whether a call of the method takes a monitor.
func (m *Method) Synchronized() bool {
	return m.Flags.Has(classfile.Synchronized) && m.Name != "<clinit>"
}

func (m *Method) String() string { return m.Class.JavaName() + "." + m.Name + m.Descriptor }

// Signature returns the method as Java source would name it: int a.B.c(long).
func (m *Method) Signature() string { return java.Signature(m.Class.JavaName(), m.Name, m.Descriptor) }

// Local returns the slot of one of the method's locals.
func (m *Method) Local(index int) frames.Slot { return frames.Operand(index) - m.Span }

// File returns the class file that has the method's code and attributes.
func (m *Method) File() *classfile.File { return m.version.File }

// Pool returns the method's constant pool.
func (m *Method) Pool() *classfile.Pool { return &m.version.File.Pool }

// Line returns the source line of a pc: -1 if it is unknown, -2 in a native method.
func (m *Method) Line(pc int) int {
	if m.IsNative() {
		return -2
	}
	return m.File().Line(&m.Body().Code, pc)
}

// HasAnnotation reports whether a method of the JDK carries an annotation that the VM heeds.
func (m *Method) HasAnnotation(descriptor string) bool {
	return m.Class.Trusted && m.File().HasAnnotation(m.Attributes, descriptor)
}

// IgnoredByCallerWalk reports whether a method is a part of a reflective call or of a method handle, and so nobody's
// caller.
func (m *Method) IgnoredByCallerWalk() bool {
	if m.Body().Hidden {
		return m.HasAnnotation("Ljava/lang/invoke/LambdaForm$Compiled;")
	}
	if !m.Class.Trusted {
		return false
	}
	accessor := m.Class
	for accessor != nil && accessor.Name != "jdk/internal/reflect/MethodAccessorImpl" {
		accessor = accessor.Super
	}
	return accessor != nil || m.Name == "invoke" && m.Class.Name == "java/lang/reflect/Method"
}
