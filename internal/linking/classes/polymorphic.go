package classes

import (
	"strings"

	"github.com/tosvm/tosvm/internal/loading/classfile"
)

func isHandleClass(c *Class) bool {
	return c.Loader == c.Registry.Boot &&
		(c.Name == "java/lang/invoke/MethodHandle" || c.Name == "java/lang/invoke/VarHandle")
}

// SignaturePolymorphic reports whether a method is declared to take whatever a call gives it.
func (m *Method) SignaturePolymorphic() bool {
	return m.IsNative() && m.Flags.Has(classfile.Varargs) && isHandleClass(m.Class)
}

// PolymorphicMethod returns the instance of a signature-polymorphic method for a descriptor, or nil.
func (c *Class) PolymorphicMethod(name, descriptor string) *Method {
	if !isHandleClass(c) {
		return nil
	}
	for i := range c.Methods {
		if generic := &c.Methods[i]; generic.Name == name && generic.SignaturePolymorphic() {
			return generic.instanceFor(descriptor)
		}
	}
	return nil
}

func (m *Method) instanceFor(descriptor string) *Method {
	c := m.Class
	c.mu.Lock()
	defer c.mu.Unlock()
	key := memberKey{m.Name, descriptor}
	if known := c.polymorphic[key]; known != nil {
		return known
	}
	flags := m.Flags&^classfile.Varargs | classfile.Synthetic
	instance := &Method{polymorphic: true}
	instance.setUp(m.version, m.Slot(), &classfile.Member{Flags: flags, Name: m.Name, Descriptor: descriptor})
	instance.Body().Hidden = true
	if c.polymorphic == nil {
		c.polymorphic = map[memberKey]*Method{}
	}
	c.polymorphic[key] = instance
	return instance
}

// IsPolymorphicInstance reports whether the method was made for one descriptor of a signature-polymorphic one.
func (m *Method) IsPolymorphicInstance() bool { return m.polymorphic }

// IsHandleIntrinsic reports whether the method is an instance of invokeBasic or of a linkTo method that has a target
// in Java. An instance of linkToNative is an ordinary native.
func (m *Method) IsHandleIntrinsic() bool { return m.isBasic() && m.Name != "linkToNative" }

// NeedsAppendix reports whether the library links a call of the method to an invoker, with one more argument.
func (m *Method) NeedsAppendix() bool { return m.polymorphic && !m.isBasic() }

func (m *Method) isBasic() bool {
	return m.polymorphic && (m.Name == "invokeBasic" || strings.HasPrefix(m.Name, "linkTo"))
}

// handleOffsets leads from a MethodHandle to its LambdaForm, on to that one's MemberName, and on to its method.
type handleOffsets struct{ form, entry, target uintptr }

// HandleOffsets returns the offsets of MethodHandle.form, of LambdaForm.vmentry, and of the address of a
// MemberName's method. They are known once invokeBasic or a linkTo method has run.
func (r *Registry) HandleOffsets() (form, entry, target uintptr, ok bool) {
	o := r.handles.Load()
	if o == nil {
		handle := r.Boot.Loaded("java/lang/invoke/MethodHandle")
		lambdaForm := r.Boot.Loaded("java/lang/invoke/LambdaForm")
		member := r.Boot.Loaded("java/lang/invoke/MemberName")
		if handle == nil || lambdaForm == nil || member == nil {
			return 0, 0, 0, false
		}
		o = &handleOffsets{
			form:   uintptr(handle.Field("form").Offset),
			entry:  uintptr(lambdaForm.Field("vmentry").Offset),
			target: uintptr(member.InjectedOffset),
		}
		r.handles.Store(o)
	}
	return o.form, o.entry, o.target, true
}
