package classes

import (
	"iter"
	"slices"

	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// makeVTable lists the methods of classes that a receiver can override. Methods
// of interfaces, defaults too, are selected through lookup tables instead.
func makeVTable(c *Class) error {
	if c.IsInterface() {
		return nil
	}
	var inherited []*Method
	if c.Super != nil {
		inherited = c.Super.VTable
		c.HasFinalizer = c.Super.HasFinalizer
	}
	c.VTable = slices.Clone(inherited)
	for index, old := range inherited {
		m := c.Method(old.Name, old.Descriptor)
		if m == nil || m.Flags.Has(classfile.Static|classfile.Private) || !canOverride(c, index) {
			continue
		}
		if old.Flags.Has(classfile.Final) {
			return java.Errorf(java.IncompatibleClassChangeError, "class %s overrides final method %s", c, old)
		}
		c.VTable[index] = m
		// Callers in other packages need an entry that all of them can override.
		if isOpen(old) || !isOpen(m) && c.SamePackage(old.Class) {
			m.VIndex = int32(index)
		}
	}
	for i := range c.Methods {
		m := &c.Methods[i]
		if m.Flags.Has(classfile.Static|classfile.Private) || m.Name[0] == '<' {
			continue
		}
		if m.VIndex < 0 {
			m.VIndex = int32(len(c.VTable))
			c.VTable = append(c.VTable, m)
		}
		if m.Name == "finalize" && m.Descriptor == "()V" {
			c.HasFinalizer = c.Registry.Finalizes && (m.IsNative() || len(m.Body().Bytes) > 1)
		}
	}
	return nil
}

func isOpen(m *Method) bool { return m.Flags.Has(classfile.Public | classfile.Protected) }

// canOverride reports whether a method of c with the right name and descriptor
// overrides any method that has stood at an index of its superclasses' vtables (JVMS 5.4.5).
func canOverride(c *Class, index int) bool {
	for super := c.Super; super != nil && index < len(super.VTable); super = super.Super {
		if old := super.VTable[index]; isOpen(old) || c.SamePackage(old.Class) {
			return true
		}
	}
	return false
}

// Overrides yields each inherited method that the class overrides, with the method that takes its place.
func (c *Class) Overrides() iter.Seq2[*Method, *Method] {
	return func(yield func(old, own *Method) bool) {
		if c.Super == nil || c.IsInterface() {
			return
		}
		for i, old := range c.Super.VTable {
			if old, own := old.Current(), c.VTable[i].Current(); own != old && !yield(old, own) {
				return
			}
		}
	}
}

// What class hierarchy analysis knows of a method.
const (
	overridden   = 1 << iota
	assumedFinal // optimized code depends on its having no override
	obsolete     // see [Method.Obsolete]
)

// Overridden reports whether a loaded class overrides the method.
func (m *Method) Overridden() bool { return m.hierarchy.Load()&overridden != 0 }

// AddDependency asks that the optimizer hear of the first override. It fails if there is one.
func (m *Method) AddDependency() bool { return m.hierarchy.Or(assumedFinal)&overridden == 0 }

// MarkOverridden records an override, and reports whether code depends on there being none.
// That stays so for every thread until DropDependencies.
func (m *Method) MarkOverridden() bool { return m.hierarchy.Or(overridden)&assumedFinal != 0 }

// DropDependencies follows once the optimizer has heard of an override.
func (m *Method) DropDependencies() { m.hierarchy.And(^uint32(assumedFinal)) }
