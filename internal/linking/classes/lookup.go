package classes

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// Field returns the field that the class itself declares under a name, or nil.
func (c *Class) Field(name string) *Field {
	for i := range c.Fields {
		if c.Fields[i].Name == name {
			return &c.Fields[i]
		}
	}
	return nil
}

// InstanceField returns the field with a name that the topmost class declares among the superclasses, or nil.
func (c *Class) InstanceField(name string) (found *Field) {
	if c.named.Load() == nil {
		c.named.Store(new([64]atomic.Pointer[Field]))
	}
	cache := c.named.Load()
	entry := &cache[(7*len(name)+3*int(name[0])+int(name[len(name)-1]))%len(cache)]
	if known := entry.Load(); known != nil && known.Name == name {
		return known
	}
	for class := c; class != nil; class = class.Super {
		if f := class.Field(name); f != nil && !f.IsStatic() {
			found = f
		}
	}
	entry.Store(found)
	return found
}

func (c *Class) declaredField(name, descriptor string) *Field {
	if c.fieldsByName != nil {
		return c.fieldsByName[memberKey{name, descriptor}]
	}
	for i := range c.Fields {
		if f := &c.Fields[i]; f.Name == name && f.Descriptor == descriptor {
			return f
		}
	}
	return nil
}

// FindField returns the field that a name and a descriptor resolve to in a class, or nil. It does not recurse, since
// there can be exponentially many paths to an interface.
func (c *Class) FindField(name, descriptor string) *Field {
	for ; c != nil; c = c.Super {
		if f := c.declaredField(name, descriptor); f != nil {
			return f
		}
		for _, iface := range c.Interfaces {
			f := iface.declaredField(name, descriptor)
			for i := 0; f == nil && i < len(iface.AllInterfaces); i++ {
				f = iface.AllInterfaces[i].declaredField(name, descriptor)
			}
			if f != nil {
				return f
			}
		}
	}
	return nil
}

// LookupField finds a field through the class, as JVMS 5.4.3.2 has it. It does not check access.
func (c *Class) LookupField(name, descriptor string) (*Field, error) {
	if f := c.FindField(name, descriptor); f != nil {
		return f, nil
	}
	if c.Registry.Release.DescribesFields {
		name = fmt.Sprintf("Class %s does not have member field '%s %s'", c, java.TypeName(descriptor), name)
	}
	return nil, java.Errorf("java/lang/NoSuchFieldError", "%s", name)
}

// Method returns the method that the class itself declares, or nil.
func (c *Class) Method(name, descriptor string) *Method {
	if c.methodsByName != nil {
		return c.methodsByName[memberKey{name, descriptor}]
	}
	for i := range c.Methods {
		if m := &c.Methods[i]; m.Name == name && m.Descriptor == descriptor {
			return m
		}
	}
	return nil
}

// FindMethod returns the method that a name and a descriptor resolve to in a class, or nil.
func (c *Class) FindMethod(name, descriptor string) *Method {
	for class := c; class != nil; class = class.Super {
		m := class.Method(name, descriptor)
		if m != nil && (class == c || !c.IsInterface() || m.Flags.Has(classfile.Public) && !m.IsStatic()) {
			return m
		}
	}
	concrete, abstract := c.mostSpecific(name, descriptor)
	if len(concrete) > 0 {
		return concrete[0]
	}
	return abstract
}

// mostSpecific returns the maximally specific methods of c's superinterfaces:
// those that have code, and one of those that do not.
func (c *Class) mostSpecific(name, descriptor string) (concrete []*Method, abstract *Method) {
	var candidates []*Method
	for _, iface := range c.AllInterfaces {
		if m := iface.Method(name, descriptor); m != nil && !m.Flags.Has(classfile.Private|classfile.Static) {
			candidates = append(candidates, m)
		}
	}
	for _, m := range candidates {
		moreSpecific := func(other *Method) bool { return other != m && other.Class.Is(m.Class) }
		switch {
		case slices.ContainsFunc(candidates, moreSpecific):
		case m.Flags.Has(classfile.Abstract):
			abstract = m
		default:
			concrete = append(concrete, m)
		}
	}
	return concrete, abstract
}

// LookupMethod finds a method through the class or interface, as JVMS 5.4.3.3 and 5.4.3.4 have it. It does
// not check access. For a signature-polymorphic method it returns one made for the descriptor.
func (c *Class) LookupMethod(name, descriptor string, asInterface bool) (*Method, error) {
	if c.IsInterface() != asInterface {
		found, wanted := "class", "interface"
		if c.IsInterface() {
			found, wanted = wanted, found
		}
		return nil, java.Errorf(java.IncompatibleClassChangeError, "Found %s %s, but %s was expected", found, c, wanted)
	}
	if m := c.PolymorphicMethod(name, descriptor); m != nil {
		return m, nil
	}
	m := c.FindMethod(name, descriptor)
	if m == nil || name == classfile.ConstructorName && m.Class != c {
		return nil, NoSuchMethod(c, name, descriptor)
	}
	return m, nil
}

// NoSuchMethod returns the NoSuchMethodError for a method of a class.
func NoSuchMethod(c *Class, name, descriptor string) error {
	return java.Errorf("java/lang/NoSuchMethodError", "'%s'", java.Signature(c.JavaName(), name, descriptor))
}
