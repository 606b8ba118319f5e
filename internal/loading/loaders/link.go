package loaders

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/verify"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// LinkClass verifies a class and its supertypes, and imposes the loader constraints of overriding.
func LinkClass(t *vm.Thread, c *classes.Class) error {
	if c.Lifecycle.Linked() {
		return nil
	}
	for _, parent := range append([]*classes.Class{c.Super}, c.Interfaces...) {
		if parent != nil {
			if err := LinkClass(t, parent); err != nil {
				return err
			}
		}
	}
	if c.File != nil && !c.First().Trusted {
		if err := Verify(t, c, c.File); err != nil {
			return err
		}
		if err := c.ConstrainOverrides(); err != nil {
			return err
		}
	}
	c.Lifecycle.MarkLinked()
	return nil
}

// Verify proves the code in a file of a class safe.
func Verify(t *vm.Thread, c *classes.Class, checked *classfile.File) error {
	file := *checked
	file.Name = c.Name // a hidden class is not what its loader knows by the name in its file
	err := verify.Class(&file, hierarchy{t, c, map[string]*classes.Class{}, map[string]*classes.Class{c.Name: c}})
	if refusal, ok := errors.AsType[*verify.Error](err); ok {
		return java.Errorf(refusal.Class, "%s", refusal.Message)
	}
	return err
}

// hierarchy answers the verifier's questions about other classes.
type hierarchy struct {
	t       *vm.Thread
	subject *classes.Class
	supers  map[string]*classes.Class // of the classes looked up, by the name or the alias that was given out
	first   map[string]*classes.Class // the first class that was looked up of each name
}

func (h hierarchy) Lookup(name string) (verify.Type, error) {
	c, err := h.load(name)
	if err != nil {
		return verify.Type{}, err
	}
	found := verify.Type{Name: c.Name, Super: c.File.Super, IsInterface: c.IsInterface()}
	if first := h.first[found.Name]; first == nil {
		h.first[found.Name] = c
	} else if first != c {
		found.Name = alias(c)
	}
	if super := c.Super; super != nil {
		// The subject's loader may know no class by that name, or another. Only the JDK's can define java.*.
		if found.Super == h.subject.Name ||
			!strings.HasPrefix(found.Super, "java/") && h.subject.Loader.Loaded(found.Super) != super {
			found.Super = alias(super)
		}
		h.supers[found.Super] = super
	}
	return found, nil
}

func (h hierarchy) ProtectedElsewhere(class, name, descriptor string) (bool, error) {
	c, err := h.load(class)
	if err != nil {
		return false, err
	}
	if descriptor[0] != '(' {
		f := c.FindField(name, descriptor)
		return f != nil && f.Flags.Has(classfile.Protected) && !f.Class.SamePackage(h.subject), nil
	}
	m := c.FindMethod(name, descriptor)
	return m != nil && m.Flags.Has(classfile.Protected) && !m.Class.SamePackage(h.subject), nil
}

func (h hierarchy) load(name string) (*classes.Class, error) {
	if name == h.subject.Name {
		return h.subject, nil
	}
	if c := h.supers[name]; c != nil {
		return c, nil
	}
	return Resolve(h.t, h.subject.Loader, name)
}

// alias is a name of one class alone. No name in a class file has a dot.
func alias(c *classes.Class) string { return fmt.Sprintf("%s.%x", c.Name, c.Word) }
