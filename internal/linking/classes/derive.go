package classes

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// Origin is a class file, and the circumstances in which it is defined.
type Origin struct {
	Loader *Loader
	Arena  *heap.Arena
	Name   string // what the file must call itself; empty for any
	Bytes  []byte // kept, and never changed
	Source string
	Hidden bool
	Host   *Class // set for a class that the VM generated for a call site in host
	// Base is the file from which a retransformation starts.
	Base []byte
	// Changed says that the file stands for another: an agent has transformed it, or it patches a module.
	Changed bool
	// Appended says that the boot loader found the file outside its modules.
	Appended bool
}

// Derive makes a class from a class file (JVMS 5.3.5). The class has no supertypes and no layout yet.
func Derive(o Origin, limits classfile.Limits) (*Class, error) {
	l := o.Loader
	r := l.Registry
	trusted := l == r.Boot && !o.Appended || l.reflective || o.Host != nil || fromImage(o)
	unchecked := trusted && !o.Changed || l.reflective
	privileged := unchecked && (l == r.Boot && !o.Hidden || l.reflective || o.Host != nil)
	file, err := parse(o.Bytes, unchecked, limits)
	if err != nil {
		return nil, err
	}
	if o.Name != "" && o.Name != file.Name && !o.Hidden {
		return nil, java.Errorf(java.NoClassDefFoundError, "%s (wrong name: %s)", o.Name, file.Name)
	}
	if strings.HasPrefix(file.Name, "java/") && !trusted && !l.platform && l != r.Boot {
		prohibited := java.Dotted(java.PackageOf(file.Name))
		return nil, java.Errorf("java/lang/SecurityException", "Prohibited package name: %s", prohibited)
	}
	name := file.Name
	if o.Hidden {
		name = fmt.Sprintf("%s+0x%016x", cmp.Or(o.Name, name), r.hiddenClasses.Add(1))
	}
	c := &Class{
		Name: name, Flags: file.Flags, File: file, Source: o.Source,
		Registry: r, Loader: l, Module: l.ModuleOf(java.PackageOf(name)),
		Hidden: o.Hidden, Trusted: trusted, Privileged: privileged, SiteHost: o.Host,
		Arena: o.Arena, weight: weightOf(o.Bytes),
	}
	c.first = Version{
		Class: c, File: file, Trusted: unchecked, base: o.Base, resolutions: make([]ResolutionSlot, file.Pool.Len()),
	}
	return c, nil
}

// fromImage reports whether a class file comes from one of the JDK's own modules.
func fromImage(o Origin) bool {
	return strings.HasPrefix(o.Source, "jrt:") && o.Source == o.Loader.ModuleOf(java.PackageOf(o.Name)).Location
}

func parse(data []byte, trusted bool, limits classfile.Limits) (file *classfile.File, err error) {
	if trusted {
		file, err = classfile.Parse(data)
	} else {
		file, err = classfile.ParseChecked(data, limits)
	}
	if malformed, ok := errors.AsType[*classfile.Error](err); ok {
		return nil, java.Errorf(malformed.Class, "%s", malformed.Message)
	}
	return file, err
}

// maxSupertypes bounds a class's superclasses, and its superinterfaces. Each
// class has tables of what it inherits, so a chain takes the square of its length.
const maxSupertypes = 10_000

// Inherit gives a new class its direct supertypes.
func (c *Class) Inherit(super *Class, interfaces []*Class) error {
	c.Super = super
	c.Interfaces = interfaces
	c.Depth = super.Depth + 1
	c.AllInterfaces = withSuperinterfaces(super.AllInterfaces, interfaces)
	if max(c.Depth, len(c.AllInterfaces)) > maxSupertypes {
		return java.Errorf(java.LinkageError,
			"class %s has more than %d superclasses or superinterfaces", c, maxSupertypes)
	}
	return nil
}

// withSuperinterfaces returns the inherited interfaces, then the direct ones and theirs, each once.
func withSuperinterfaces(inherited, direct []*Class) []*Class {
	switch {
	case len(direct) == 0:
		return inherited
	case len(direct) == 1 && len(inherited) == 0:
		return slices.Concat(direct, direct[0].AllInterfaces)
	}
	all := slices.Clip(inherited)
	listed := map[*Class]bool{}
	for _, iface := range inherited {
		listed[iface] = true
	}
	add := func(iface *Class) {
		if !listed[iface] {
			listed[iface] = true
			all = append(all, iface)
		}
	}
	for _, iface := range direct {
		add(iface)
		for _, above := range iface.AllInterfaces {
			add(above)
		}
	}
	return all
}

// NewArrayClass makes a class of arrays of a component (JVMS 5.3.3). It has no mirror yet, and is not listed.
func NewArrayClass(component *Class) (*Class, error) {
	known := &component.Registry.Known
	c := &Class{
		Name: "[" + component.Descriptor(), Component: component,
		Flags:    component.Flags&classfile.Public | classfile.Final | classfile.Abstract,
		Registry: component.Registry, Loader: component.Loader, Module: component.Module,
		Trusted: true, Arena: component.Arena, VTable: known.Object.VTable,
	}
	c.Lifecycle.state.Store(initialized)
	if err := c.Inherit(known.Object, []*Class{known.Cloneable, known.Serializable}); err != nil {
		return nil, err
	}
	b, err := newBlock(c, nil)
	if err != nil {
		return nil, err
	}
	b.Shift = java.ShiftOf(c.Name[1])
	b.Shape = heap.PrimitiveArray
	b.ByteMask = 0xff
	switch component.Primitive {
	case 'Z':
		b.ByteMask = 1
	case 0:
		b.Shape = heap.ObjectArray
		if component != known.Object {
			b.Element = component.Word
		}
	}
	return c, nil
}

// NewPrimitiveClass is [NewArrayClass] for the primitive type, or void, with a descriptor.
func (r *Registry) NewPrimitiveClass(descriptor byte) (*Class, error) {
	c := &Class{
		Name: java.TypeName(string(descriptor)), Primitive: descriptor,
		Flags:    classfile.Public | classfile.Final | classfile.Abstract,
		Registry: r, Loader: r.Boot, Module: r.JavaBase,
		Trusted: true, Arena: r.Boot.Arena,
	}
	c.Lifecycle.state.Store(initialized)
	_, err := newBlock(c, nil)
	return c, err
}
