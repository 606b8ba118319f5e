package build

import (
	"strings"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// classNamed returns the class that a descriptor means in a class's code, or nil if its loader has not met it.
func classNamed(from *classes.Class, descriptor string) *classes.Class {
	switch descriptor[0] {
	case 'L':
		return from.Loader.Loaded(strings.TrimSuffix(descriptor[1:], ";"))
	case '[':
		if component := classNamed(from, descriptor[1:]); component != nil {
			return component.KnownArray()
		}
		return nil
	}
	return from.Registry.PrimitiveClass(descriptor[0])
}

// typeOf returns what holds of a variable of a class. The verifier lets any object pass for an interface.
func typeOf(class *classes.Class) ssa.Type {
	if class == nil || class.Primitive != 0 || class.Element().IsInterface() || class.Super == nil {
		return ssa.Type{}
	}
	return ssa.Type{Class: class, Exact: hasNoSubtypes(class)}
}

// declaredType returns what holds of a variable with a descriptor in a class's code.
func declaredType(from *classes.Class, descriptor string) ssa.Type {
	if descriptor[0] != 'L' && descriptor[0] != '[' || descriptor == "Ljava/lang/Object;" {
		return ssa.Type{}
	}
	return typeOf(classNamed(from, descriptor))
}
