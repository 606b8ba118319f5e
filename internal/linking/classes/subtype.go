package classes

import (
	"slices"

	"github.com/tosvm/tosvm/internal/memory/heap"
)

// Is reports whether a value of this class can be assigned to the target.
func (c *Class) Is(target *Class) bool {
	switch {
	case c == target:
		return true
	case target.IsInterface():
		return slices.Contains(c.AllInterfaces, target)
	case target.IsArray():
		return c.IsArray() && c.Component.Primitive == 0 && c.Component.Is(target.Component)
	}
	for c != nil && c.Depth > target.Depth {
		c = c.Super
	}
	return c == target
}

// Extends reports whether the class is the boot class with a name, or a subclass of it.
func (c *Class) Extends(bootClass string) bool {
	for ; c != nil; c = c.Super {
		if c.Name == bootClass && c.Loader == c.Registry.Boot {
			return true
		}
	}
	return false
}

// DisplayDepth returns where the class stands in the display of each of its
// subtypes, if one comparison there decides a subtype test.
func (c *Class) DisplayDepth() (int, bool) {
	if c.IsArray() {
		return 1, c.Component.Primitive != 0
	}
	return c.Depth, c.Depth < heap.DisplaySize && !c.IsInterface()
}

// OnlyImplementor returns the class from which all that implement the interface so far descend, or nil.
func (c *Class) OnlyImplementor() *Class {
	if only := c.implementor.Load(); only != c {
		return only
	}
	return nil
}

// noteImplementor tells a new class's interfaces of it. None learns of a class that it would outlive.
func (c *Class) noteImplementor() {
	if c.IsInterface() || c.Super == nil || len(c.Interfaces) == 0 {
		return
	}
	for _, iface := range c.AllInterfaces {
		switch known := iface.implementor.Load(); {
		case known == nil && (c.Arena == iface.Arena || !c.Unloadable()):
			iface.implementor.Store(c)
		case known != iface && (known == nil || !c.Is(known)):
			iface.implementor.Store(iface)
		}
	}
}
