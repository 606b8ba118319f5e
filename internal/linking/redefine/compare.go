package redefine

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// compare fails unless a file declares just what a class does. It puts the file's methods in the class's order.
func compare(c *classes.Class, file *classfile.File) error {
	old := c.File
	sameField := func(a, b classfile.Member) bool {
		return a.Name == b.Name && a.Descriptor == b.Descriptor && a.Flags == b.Flags
	}
	switch {
	case old.Super != file.Super || !slices.Equal(old.Interfaces, file.Interfaces):
		return refuse("change superclass or interfaces")
	case old.Flags != file.Flags:
		return refuse("change the class modifiers")
	case !sameNest(old, file) || !sameComponents(old, file) || !samePermitted(old, file):
		return refuse("change the class NestHost, NestMembers, Record, or PermittedSubclasses attribute")
	case !slices.EqualFunc(old.Fields, file.Fields, sameField):
		return refuse("change the schema (add/remove fields)")
	}
	return orderMethods(c, file)
}

func refuse(attempt string) error {
	return java.Errorf("java/lang/UnsupportedOperationException", "class redefinition failed: attempted to %s", attempt)
}

func orderMethods(c *classes.Class, file *classfile.File) error {
	ordered := make([]classfile.Member, len(c.Methods))
	for _, member := range file.Methods {
		m := c.Method(member.Name, member.Descriptor)
		switch {
		case m == nil:
			return refuse("add a method")
		case c.File.Methods[m.Slot()].Flags != member.Flags:
			return refuse("change method modifiers")
		}
		ordered[m.Slot()] = member
	}
	if len(file.Methods) < len(ordered) { // a checked file has no method twice
		return refuse("delete a method")
	}
	file.Methods = ordered
	return nil
}

func sameNest(a, b *classfile.File) bool {
	return a.Pool.ClassName(a.NestHost()) == b.Pool.ClassName(b.NestHost()) &&
		slices.Equal(sortedNames(a, a.NestMembers()), sortedNames(b, b.NestMembers()))
}

func samePermitted(a, b *classfile.File) bool {
	byA, aIsSealed := a.PermittedSubclasses()
	byB, bIsSealed := b.PermittedSubclasses()
	return aIsSealed == bIsSealed && slices.Equal(sortedNames(a, byA), sortedNames(b, byB))
}

func sameComponents(a, b *classfile.File) bool {
	ofA, aIsRecord := a.RecordComponents()
	ofB, bIsRecord := b.RecordComponents()
	return aIsRecord == bIsRecord && slices.EqualFunc(ofA, ofB, func(x, y classfile.Member) bool {
		return x.Name == y.Name && x.Descriptor == y.Descriptor &&
			a.Signature(x.Attributes) == b.Signature(y.Attributes)
	})
}

func sortedNames(file *classfile.File, constants []uint16) (names []string) {
	for _, index := range constants {
		names = append(names, file.Pool.ClassName(index))
	}
	slices.Sort(names)
	return names
}
