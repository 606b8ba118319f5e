package lang

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/runtime/exceptions"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

func enclosingMethod(t *vm.Thread, c *classes.Class) (java.Object, error) {
	index, name, descriptor := c.File.EnclosingMethod()
	if index == 0 {
		return java.Object{}, nil
	}
	outer, err := mirror(linker.ResolveClass(t, c.First(), index))
	b := maker{t, err}
	return b.array(outer.Value(), b.name(name), b.name(descriptor))
}

func declaringClass(t *vm.Thread, c *classes.Class) (java.Object, error) {
	entry, ok := c.InnerEntry()
	if !ok || entry.Outer == 0 {
		return java.Object{}, nil
	}
	outer, err := linker.ResolveClass(t, c.First(), entry.Outer)
	if err != nil {
		return java.Object{}, err
	}
	return outer.Mirror(), checkMembership(outer, c)
}

// checkMembership fails unless two classes agree that one is a member of the other.
func checkMembership(outer, inner *classes.Class) error {
	if outer.File != nil && slices.ContainsFunc(outer.File.InnerClasses(), func(entry classfile.InnerClass) bool {
		return outer.File.Pool.ClassName(entry.Inner) == inner.Name &&
			outer.File.Pool.ClassName(entry.Outer) == outer.Name
	}) {
		return nil
	}
	return java.Errorf("java/lang/IncompatibleClassChangeError", "%s and %s disagree on InnerClasses attribute", outer,
		inner)
}

func simpleName(t *vm.Thread, c *classes.Class) (java.Object, error) {
	entry, _ := c.InnerEntry()
	return internOrNull(t, c.File.Pool.Utf8(entry.Name))
}

func declaredClasses(t *vm.Thread, this java.Object) (java.Object, error) {
	c := objects.ClassFor(t, this)
	var members []uint16
	if c.File != nil {
		for _, entry := range c.File.InnerClasses() {
			if c.File.Pool.ClassName(entry.Outer) == c.Name {
				members = append(members, entry.Inner)
			}
		}
	}
	return resolveAll(t, c.First(), members)
}

// resolveAll makes a Class[] of some of a class's constants.
func resolveAll(t *vm.Thread, c *classes.Version, constants []uint16) (java.Object, error) {
	return reflection.ArrayFrom(t, classArray, constants, func(index uint16) (java.Object, error) {
		return mirror(linker.ResolveClass(t, c, index))
	})
}

// resolvable resolves some of a class's constants, and leaves out those that fail.
func resolvable(t *vm.Thread, c *classes.Class, constants []uint16) (classes []*classes.Class, err error) {
	for _, index := range constants {
		class, err := linker.ResolveClass(t, c.First(), index)
		switch {
		case err == nil:
			classes = append(classes, class)
		case !exceptions.Threw(t, err, "java/lang/Throwable"),
			exceptions.Threw(t, err, "java/lang/VirtualMachineError"):
			return nil, err
		}
	}
	return classes, nil
}

func permittedSubclasses(t *vm.Thread, c *classes.Class) (java.Object, error) {
	constants, sealed := c.File.PermittedSubclasses()
	classes, err := resolvable(t, c, constants)
	if !sealed || err != nil {
		return java.Object{}, err
	}
	return mirrors(t, classes)
}

func nestMembers(t *vm.Thread, this java.Object) (java.Object, error) {
	host, err := linker.NestHost(t, objects.ClassFor(t, this))
	if err != nil {
		return java.Object{}, err
	}
	claimed, err := resolvable(t, host, host.File.NestMembers())
	if err != nil {
		return java.Object{}, err
	}
	members := []*classes.Class{host}
	for _, c := range claimed {
		if mates, err := linker.AreNestmates(t, c, host); err != nil {
			return java.Object{}, err
		} else if mates {
			members = append(members, c)
		}
	}
	return mirrors(t, members)
}
