package linker

import (
	"errors"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/runtime/exceptions"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// once returns the resolution in a slot of a class, after making it if there is none.
// A LinkageError is kept too, and every later attempt repeats it (JVMS 5.4.3).
func once(
	t *vm.Thread, c *classes.Class, slot *classes.ResolutionSlot, resolve func() (classes.Resolution, error),
) (*classes.Resolution, error) {
	if slot.Load() == nil {
		r, err := resolve()
		if err != nil {
			if !exceptions.Threw(t, err, java.LinkageError) {
				return nil, err
			}
			r = classes.Resolution{Err: remember(t, c, err)}
		}
		first := slot.Offer(r)
		if first && err != nil {
			return nil, err
		}
	}
	r := slot.Load()
	return r, r.Err
}

// remember returns an error that can be thrown again, on any thread, while a class is loaded.
func remember(t *vm.Thread, c *classes.Class, err error) error {
	if !errors.Is(err, java.ErrThrown) {
		return err
	}
	global, err := c.Keep(java.HandleAt(&t.Pending))
	if err != nil {
		return err
	}
	return java.Rethrown{Object: global}
}

// ResolveClass resolves a Class constant of c.
func ResolveClass(t *vm.Thread, c *classes.Version, index uint16) (*classes.Class, error) {
	r, err := once(t, c.Class, c.Constant(index), func() (classes.Resolution, error) {
		if own := ownClass(c, index); own != nil {
			return classes.Resolution{Class: own}, nil
		}
		target, err := loaders.ResolveFor(t, c.Class, c.File.Pool.ClassName(index))
		if err != nil {
			return classes.Resolution{}, err
		}
		return classes.Resolution{Class: target}, CheckClassAccess(t, c.Class, target)
	})
	if err != nil {
		return nil, err
	}
	return r.Class, nil
}

// ownClass returns the class that a constant names if no loader is to be asked, or nil.
// That is the class itself, or the host of one that the VM made.
func ownClass(c *classes.Version, index uint16) *classes.Class {
	name := c.File.Pool.ClassName(index)
	switch {
	case index == c.File.ThisIndex, c.Hidden && c.Trusted && name == c.File.Name:
		return c.Class
	case c.SiteHost != nil && name == c.SiteHost.File.Name:
		return c.SiteHost
	}
	return nil
}

func resolveMember(t *vm.Thread, c *classes.Version, index uint16) (*classes.Resolution, error) {
	return once(t, c.Class, c.Constant(index), func() (r classes.Resolution, err error) {
		pool := &c.File.Pool
		classIndex, name, descriptor := pool.Member(index)
		r.Class, err = ResolveClass(t, c, classIndex)
		if err != nil {
			return r, err
		}
		if pool.Tag(index) == classfile.TagFieldref {
			r.Field, err = resolveField(t, c.Class, r.Class, name, descriptor)
			return r, err
		}
		asInterface := pool.Tag(index) == classfile.TagInterfaceMethodref
		r.Method, err = resolveMethod(t, c.Class, r.Class, name, descriptor, asInterface)
		if err == nil && r.Method.NeedsAppendix() {
			return linkInvoker(t, c.Class, r.Class, name, descriptor)
		}
		return r, err
	})
}

// resolveField finds a field through a class for the code of another, checks access and imposes loader constraints.
func resolveField(t *vm.Thread, from, via *classes.Class, name, descriptor string) (*classes.Field, error) {
	f, err := via.LookupField(name, descriptor)
	if err != nil {
		return nil, err
	}
	return f, admit(t, from, via, f.Class, f.Member)
}

// resolveMethod is resolveField for a method.
func resolveMethod(
	t *vm.Thread, from, via *classes.Class, name, descriptor string, asInterface bool,
) (*classes.Method, error) {
	m, err := via.LookupMethod(name, descriptor, asInterface)
	if err != nil || m.IsPolymorphicInstance() {
		return m, err
	}
	return m, admit(t, from, via, m.Class, m.Member)
}

func admit(t *vm.Thread, from, via, holder *classes.Class, member *classfile.Member) error {
	if err := CheckAccess(t, from, via, holder, member); err != nil {
		return err
	}
	return from.Registry.Constrain(from, holder, member)
}
