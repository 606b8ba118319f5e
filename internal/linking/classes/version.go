package classes

import (
	"slices"

	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/memory/raw"
)

// A class has one Version, until an agent redefines it. All versions declare the same members, so the class's own
// File, Fields and Methods stay those of the first, and stand for the others wherever a member is only named.
// A method with code has a Method in each version. All but the latest are obsolete: their activations go on,
// and a call of one is passed on to [Method.Current].

// Version is one class file of a class, with what its constants have resolved to.
type Version struct {
	*Class
	// File has its methods in the order of the class's.
	File *classfile.File
	// Trusted says that the file is the JDK's or the VM's own, as it was written, and so is not verified.
	Trusted bool

	resolutions []ResolutionSlot // by constant pool index
	methods     []Method
	base        []byte   // see [Version.Base]
	previous    *Version // frames, backtraces and method handles may still point into it
}

// First returns the version with which the class was defined.
func (c *Class) First() *Version { return &c.first }

// Latest returns the version that new calls run, and that reflection shows.
func (c *Class) Latest() *Version {
	if v := c.latest.Load(); v != nil {
		return v
	}
	return &c.first
}

// Base returns the class file from which a retransformation starts.
func (v *Version) Base() []byte { return v.base }

// Constant returns the slot of an entry of the constant pool.
func (v *Version) Constant(index uint16) *ResolutionSlot { return &v.resolutions[index] }

// Version returns the version of its class that has the method's code.
func (m *Method) Version() *Version { return m.version }

// Slot returns the method's index among those of its class. An instance of a signature-polymorphic method has none.
func (m *Method) Slot() int { return int(m.slot) }

// Obsolete reports whether a redefinition has replaced the method.
func (m *Method) Obsolete() bool { return m.hierarchy.Load()&obsolete != 0 }

// Current returns what a new call of the method runs: itself, unless it is obsolete.
func (m *Method) Current() *Method {
	if !m.Obsolete() {
		return m
	}
	latest := &m.Class.Latest().methods[m.slot]
	if m.copied {
		return Registering(latest)
	}
	return latest
}

// MayBeIntrinsic reports whether the method does what the JDK's of that name does.
func (m *Method) MayBeIntrinsic() bool {
	return m.Class.Loader == m.Class.Registry.Boot && (m.version.Trusted || m.IsNative() && m.Class.Trusted)
}

// Redefine makes a checked and verified file the class's latest version, and returns the methods that this makes
// obsolete. It runs at a safepoint, while no compiler does, and [Registry.ReplaceObsolete] follows.
func (c *Class) Redefine(file *classfile.File, base []byte) (replaced []*Method) {
	old := c.Latest()
	v := &Version{
		Class: c, File: file, base: base, previous: old,
		resolutions: make([]ResolutionSlot, file.Pool.Len()), methods: make([]Method, len(c.Methods)),
	}
	for slot := range c.Methods {
		if declared := &c.Methods[slot]; declared.hasCode() {
			m := &v.methods[slot]
			m.setUp(v, slot, &file.Methods[slot])
			m.VIndex = declared.VIndex
			m.hierarchy.Store(old.methods[slot].hierarchy.Load() & overridden)
			replaced = append(replaced, &old.methods[slot])
		}
	}
	for _, twin := range c.registering {
		if twin.version == old && twin.hasCode() {
			replaced = append(replaced, twin)
		}
	}
	for _, m := range replaced {
		m.makeObsolete()
	}
	c.Privileged = c.Loader.reflective
	c.latest.Store(v)
	return replaced
}

func (m *Method) hasCode() bool { return !m.Flags.Has(classfile.Native | classfile.Abstract) }

// makeObsolete sends every call of the method to the runtime, as if it were the first.
func (m *Method) makeObsolete() {
	m.hierarchy.Store(obsolete | overridden) // class hierarchy analysis follows only the current method
	m.resetEntries()
	m.SwitchCode.Store(0)
	m.StrategyEntry = nil
}

// ReplaceObsolete puts the current methods in the vtables and lookup tables, where they had some that are obsolete.
func (r *Registry) ReplaceObsolete(replaced []*Method) {
	current := make(map[uintptr]uintptr, len(replaced))
	for _, m := range replaced {
		current[raw.AddressOf(m)] = raw.AddressOf(m.Current())
	}
	classes := r.Classes()
	// Array classes share Object's slice, so all are chosen before any is changed.
	stale := slices.DeleteFunc(slices.Clone(classes), func(c *Class) bool {
		return !slices.ContainsFunc(c.VTable, (*Method).Obsolete)
	})
	for _, c := range stale {
		for i, m := range c.VTable {
			c.VTable[i] = m.Current()
		}
		c.writeVTable()
	}
	r.Heap.ReplaceLookups(current)
}

// writeVTable copies the vtable to the class's block.
func (c *Class) writeVTable() {
	for i, m := range c.VTable {
		entry := c.Heap().Field64(0, uintptr(c.Word)+heap.BlockVTable+uintptr(i)*8)
		raw.PointerIn[Method](entry).Store(m)
	}
}
