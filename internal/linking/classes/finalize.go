package classes

import "github.com/tosvm/tosvm/internal/loading/classfile"

// An object becomes finalizable when Object's constructor runs on it (JLS 12.6.1). So that other objects pay
// nothing for that, the constructors of a class with a finalizer call copies of the constructors that they
// would call. The copies call copies in turn, and that of Object's constructor registers the object.

// ConstructorFor returns what to run for a constructor of a class, or of one of its superclasses, on an
// instance of that class. Any other method is returned as it is.
func ConstructorFor(class *Class, m *Method) *Method {
	if !class.HasFinalizer {
		return m
	}
	return Registering(m)
}

// Registering returns the form of a constructor that is right for an instance of any subclass.
// Any other method is returned as it is.
func Registering(m *Method) *Method {
	m = m.Current()
	c := m.Class
	if m.Name != classfile.ConstructorName || c.HasFinalizer || m.copied {
		return m
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, known := range c.registering {
		if known.Declared() == m {
			return known
		}
	}
	twin := &Method{copied: true}
	if c.Super != nil {
		twin.setUp(m.version, m.Slot(), m.Member)
	} else {
		native := &classfile.Member{Flags: m.Flags | classfile.Native, Name: m.Name, Descriptor: m.Descriptor}
		twin.setUp(m.version, m.Slot(), native)
	}
	c.registering = append(c.registering, twin)
	return twin
}

// Declared returns the method that its class declares, of which m may be a copy.
func (m *Method) Declared() *Method {
	if m.copied {
		return &m.version.methods[m.slot]
	}
	return m
}

// CalledConstructor returns what an invokespecial in a method runs for its target.
func CalledConstructor(caller, target *Method) *Method {
	c := caller.Class
	chained := caller.Name == classfile.ConstructorName && (target.Class == c || target.Class == c.Super)
	// Deserialization's accessors make an instance of one class with the constructor of a superclass.
	deserializes := c.Loader.reflective &&
		c.Super.Name == "jdk/internal/reflect/SerializationConstructorAccessorImpl"
	if chained && (c.HasFinalizer || caller.copied) || deserializes {
		return Registering(target)
	}
	return target
}
