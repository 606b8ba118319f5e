package vm

import (
	"errors"

	"github.com/tosvm/tosvm/internal/classfile"
	"github.com/tosvm/tosvm/internal/verify"
)

func (t *Thread) verify(c *Class) error {
	err := verify.Class(c.File, hierarchy{t, c, map[string]*Class{}})
	if refusal, ok := errors.AsType[*verify.Error](err); ok {
		return Errorf(refusal.Class, "%s", refusal.Message)
	}
	return err
}

// hierarchy answers the verifier's questions about other classes.
type hierarchy struct {
	t       *Thread
	subject *Class
	supers  map[string]*Class // of the classes looked up; only their subclasses' loaders may be able to name them
}

func (h hierarchy) load(name string) (*Class, error) {
	if name == h.subject.File.Name {
		return h.subject, nil
	}
	if c := h.supers[name]; c != nil {
		return c, nil
	}
	return h.t.Resolve(h.subject.Loader, name)
}

func (h hierarchy) Lookup(name string) (verify.Type, error) {
	c, err := h.load(name)
	if err != nil {
		return verify.Type{}, err
	}
	if c.Super != nil {
		h.supers[c.Super.Name] = c.Super
	}
	return verify.Type{Name: name, Super: c.File.Super, IsInterface: c.IsInterface()}, nil
}

func (h hierarchy) ProtectedElsewhere(class, name, descriptor string) (bool, error) {
	c, err := h.load(class)
	if err != nil {
		return false, err
	}
	if descriptor[0] != '(' {
		f := c.findField(name, descriptor)
		return f != nil && f.Flags.Has(classfile.Protected) && !f.Class.SamePackage(h.subject), nil
	}
	m := c.FindMethod(name, descriptor)
	return m != nil && m.Flags.Has(classfile.Protected) && !m.Class.SamePackage(h.subject), nil
}
