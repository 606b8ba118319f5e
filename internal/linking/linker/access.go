package linker

import (
	"fmt"
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/runtime/exceptions"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// CheckClassAccess returns an IllegalAccessError unless code in from may name a class.
func CheckClassAccess(t *vm.Thread, from, target *classes.Class) error {
	target = target.Element()
	switch {
	case from.CanAccess(target):
		return nil
	case !target.Flags.Has(classfile.Public):
		return java.Errorf(java.IllegalAccessError,
			"failed to access class %s from class %s (%s)", target, from, loaders.WhereAre(t, target, from))
	}
	here, there := loaders.DescribeModule(t, from.Module), loaders.DescribeModule(t, target.Module)
	reason := fmt.Sprintf("%s does not export %s to %s", there, java.Dotted(target.Package()), here)
	if reads, _ := from.Module.Visibility(target); !reads {
		reason = fmt.Sprintf("%s does not read %s", here, there)
	}
	return java.Errorf(java.IllegalAccessError,
		"class %s (in %s) cannot access class %s (in %s) because %s", from, here, target, there, reason)
}

// CheckAccess returns an IllegalAccessError unless code in from may use a member
// of holder, which it names through the class via.
func CheckAccess(t *vm.Thread, from, via, holder *classes.Class, member *classfile.Member) error {
	if mayAccess(from, via, holder, member) {
		return nil
	}
	level := ""
	switch {
	case member.Flags.Has(classfile.Private):
		if mates, err := AreNestmates(t, from, holder); mates || err != nil {
			return err
		}
		level = "private "
	case member.Flags.Has(classfile.Protected):
		level = "protected "
	}
	what := "field " + holder.JavaName() + "." + member.Name
	if member.Descriptor[0] == '(' {
		what = "method '" + java.Signature(holder.JavaName(), member.Name, member.Descriptor) + "'"
	}
	return java.Errorf(java.IllegalAccessError,
		"class %s tried to access %s%s (%s)", from, level, what, loaders.WhereAre(t, from, holder))
}

// mayAccess reports whether code in from may use a member of holder, which it names through the class via,
// whatever their nests are.
func mayAccess(from, via, holder *classes.Class, member *classfile.Member) bool {
	flags := member.Flags
	switch {
	case from.Privileged || from == holder || flags.Has(classfile.Public), via.IsArray() && member.Name == "clone":
		return true
	case flags.Has(classfile.Private):
		return false
	case from.SamePackage(holder):
		return true
	case !flags.Has(classfile.Protected) || from.IsInterface() || !from.Is(holder):
		return false
	}
	return flags.Has(classfile.Static) || via.Is(from) || from.Is(via)
}

// AreNestmates reports whether two classes have one nest host.
func AreNestmates(t *vm.Thread, a, b *classes.Class) (bool, error) {
	hostA, err := NestHost(t, a)
	if err != nil {
		return false, err
	}
	hostB, err := NestHost(t, b)
	return hostA == hostB, err
}

// NestHost returns the host of a class's nest. A class whose claim to a nest does not hold is its own host.
func NestHost(t *vm.Thread, c *classes.Class) (*classes.Class, error) {
	if host := c.KnownNestHost(); host != nil {
		return host, nil
	}
	host := c
	if c.File != nil && !c.Hidden && c.File.NestHost() != 0 {
		claimed, err := ResolveClass(t, c.First(), c.File.NestHost())
		switch {
		case err != nil && !exceptions.Threw(t, err, java.LinkageError):
			return nil, err
		case err == nil && listsAsMember(claimed, c):
			host = claimed
		}
	}
	return c.JoinNest(host), nil
}

func listsAsMember(host, c *classes.Class) bool {
	names := func(index uint16) bool { return host.File.Pool.ClassName(index) == c.Name }
	return host.File != nil && host.SamePackage(c) && slices.ContainsFunc(host.File.NestMembers(), names)
}
