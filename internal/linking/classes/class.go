package classes

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// Class is a class, an interface, an array class or a primitive type.
type Class struct {
	// Name is as in class files: java/lang/String, [I, int. A hidden class's
	// ends in "+" and a suffix, where Class.getName shows a slash.
	Name       string
	Flags      classfile.Flags
	File       *classfile.File // that of the first [Version]; nil for arrays and primitives
	Source     string          // where the class file came from
	Primitive  byte            // a primitive type's descriptor, else 0
	Component  *Class          // of an array class
	Super      *Class
	Interfaces []*Class
	Fields     []Field
	Methods    []Method

	Registry   *Registry
	Loader     *Loader
	Module     *Module
	Hidden     bool
	Trusted    bool   // the JDK's or the VM's own, even if an agent has changed it
	Privileged bool   // exempt from access checks
	SiteHost   *Class // what a generated class means by its host's name
	// Domain is the protection domain, and Signers the signers, where the
	// library leaves them to the VM.
	Domain, Signers java.Object

	// Inherit and LayOut set these.
	Depth          int // the number of superclasses
	Word           heap.ClassWord
	Size           uint32 // of an instance
	InjectedOffset uint32 // of a word in an instance that only the VM knows of
	MirrorRoot     heap.Root
	HasFinalizer   bool
	AllInterfaces  []*Class // every superinterface
	VTable         []*Method
	fieldsEnd      uint32
	methodsByName  map[memberKey]*Method // only for classes with very many methods
	fieldsByName   map[memberKey]*Field  // likewise

	first  Version
	latest atomic.Pointer[Version] // set by a redefinition

	Lifecycle Lifecycle
	Arena     *heap.Arena
	weight    int // what it counts for in the decision to unload

	// What follows is worked out on demand.
	modifiers    atomic.Uint32 // with a bit above them, once they are known
	arrayClass   atomic.Pointer[Class]
	nestHost     atomic.Pointer[Class]
	implementor  atomic.Pointer[Class] // of an interface; the interface itself once it has several
	javaName     atomic.Pointer[string]
	box          atomic.Pointer[Class]                     // of a primitive type
	named        atomic.Pointer[[64]atomic.Pointer[Field]] // what InstanceField has found lately
	scanFinals   sync.Once
	resetsFinals bool

	mu          sync.Mutex // guards the rest
	selectors   map[Call]*Selector
	polymorphic map[memberKey]*Method
	registering []*Method // copies of constructors: see [Registering]
	added       *addedConstants
}

type memberKey struct{ name, descriptor string }

// Field is a field of a class.
type Field struct {
	*classfile.Member
	Class *Class
	// Offset counts from the object. A static's counts from null.
	Offset uint32
}

// IsStatic reports whether the field belongs to its class.
func (f *Field) IsStatic() bool { return f.Flags.Has(classfile.Static) }

// IsInterface reports whether the class is an interface.
func (c *Class) IsInterface() bool { return c.Flags.Has(classfile.Interface) }

// IsArray reports whether the class is an array class.
func (c *Class) IsArray() bool { return c.Component != nil }

// Element returns an array class's innermost component, and any other class itself.
func (c *Class) Element() *Class {
	for c.IsArray() {
		c = c.Component
	}
	return c
}

// KnownArray returns the class of arrays of this one, or nil if none has been needed.
func (c *Class) KnownArray() *Class { return c.arrayClass.Load() }

// JavaName returns the name as Class.getName gives it.
func (c *Class) JavaName() string {
	if known := c.javaName.Load(); known != nil {
		return *known
	}
	name := java.Dotted(c.Name)
	if c.Element().Hidden {
		plus := strings.LastIndexByte(name, '+')
		name = name[:plus] + "/" + name[plus+1:]
	}
	c.javaName.Store(new(name))
	return name
}

func (c *Class) String() string { return c.JavaName() }

// Descriptor returns the class's field descriptor.
func (c *Class) Descriptor() string {
	switch {
	case c.Primitive != 0:
		return string(c.Primitive)
	case c.IsArray():
		return c.Name
	}
	return "L" + c.Name + ";"
}

// BoxName returns the name of a primitive type's wrapper.
func (c *Class) BoxName() string {
	for _, p := range java.PrimitiveTypes {
		if p.Name == c.Name {
			return "java/lang/" + p.Box
		}
	}
	return ""
}

// Package returns the name of the class's package, with slashes.
func (c *Class) Package() string { return java.PackageOf(c.Element().Name) }

// SamePackage reports whether two classes are in one run-time package.
func (c *Class) SamePackage(other *Class) bool {
	return c.Loader == other.Loader && c.Package() == other.Package()
}

// KnownBox returns a primitive type's wrapper, or nil unless that is initialised.
func (c *Class) KnownBox() *Class {
	if c.box.Load() == nil {
		if box := c.Registry.Boot.Loaded(c.BoxName()); box != nil && box.Initialized() {
			c.box.Store(box)
		}
	}
	return c.box.Load()
}

// InnerEntry returns what a class's own InnerClasses attribute says of it.
func (c *Class) InnerEntry() (classfile.InnerClass, bool) {
	if c.File != nil {
		for _, entry := range c.File.InnerClasses() {
			if c.File.Pool.ClassName(entry.Inner) == c.Name {
				return entry, true
			}
		}
	}
	return classfile.InnerClass{}, false
}

// Modifiers returns the flags that the class has in its source, as Class.getModifiers gives them.
func (c *Class) Modifiers() classfile.Flags {
	if known := c.modifiers.Load(); known != 0 {
		return classfile.Flags(known)
	}
	flags := c.Flags
	if entry, ok := c.InnerEntry(); ok {
		flags = entry.Flags
	} else if c.IsArray() {
		const access = classfile.Public | classfile.Private | classfile.Protected
		flags = c.Component.Modifiers()&access | classfile.Final | classfile.Abstract
	}
	flags &^= classfile.Super | classfile.Module
	c.modifiers.Store(1<<16 | uint32(flags))
	return flags
}

// KnownNestHost returns the host of the class's nest, or nil if that has not been determined.
func (c *Class) KnownNestHost() *Class { return c.nestHost.Load() }

// JoinNest sets the host of the class's nest unless it has one, and returns the one that it has.
func (c *Class) JoinNest(host *Class) *Class {
	c.nestHost.CompareAndSwap(nil, host)
	return c.nestHost.Load()
}

// Mirror returns the class's java.lang.Class.
func (c *Class) Mirror() java.Object { return c.Registry.ObjectAt(c.MirrorRoot) }

// Heap returns the memory that the class's instances lie in.
func (c *Class) Heap() heap.Memory { return c.Registry.Heap.Memory }

// AllocatesInline reports whether zeroed memory is all that an instance needs.
func (c *Class) AllocatesInline() bool {
	concrete := c.File != nil && !c.Flags.Has(classfile.Abstract|classfile.Interface)
	return concrete && c.Initialized() && c != c.Registry.Known.Class
}

// AppendMethods appends the methods of the class in all its versions, and the copies of its constructors.
func (c *Class) AppendMethods(list []*Method) []*Method {
	for i := range c.Methods {
		list = append(list, &c.Methods[i])
	}
	for v := c.Latest(); v != c.First(); v = v.previous {
		for i := range v.methods {
			if c.Methods[i].hasCode() {
				list = append(list, &v.methods[i])
			}
		}
	}
	return append(list, c.registering...)
}
