package lang

import (
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// maker builds an object out of many parts. After its first failure it makes only nulls.
type maker struct {
	t   *vm.Thread
	err error
}

// field is a value for the field with a name.
type field struct {
	name  string
	value java.Value
}

func (b *maker) part(make func() (java.Object, error)) java.Value {
	if b.err != nil {
		return java.Value{}
	}
	var o java.Object
	o, b.err = make()
	return o.Value()
}

// name returns an interned String, or null for the empty text.
func (b *maker) name(text string) java.Value {
	return b.part(func() (java.Object, error) { return internOrNull(b.t, text) })
}

// typeIn returns the Class that a field descriptor names in a class.
func (b *maker) typeIn(c *classes.Class, descriptor string) java.Value {
	return b.part(func() (java.Object, error) { return typeIn(b.t, c, descriptor) })
}

func typeIn(t *vm.Thread, from *classes.Class, descriptor string) (java.Object, error) {
	c, err := loaders.ResolveType(t, from.Loader, descriptor)
	if err != nil {
		return java.Object{}, err
	}
	return c.Mirror(), loaders.CheckPackageAccess(t, from.Loader, from, c)
}

// attribute returns the bytes of an attribute, or null.
func (b *maker) attribute(c *classes.Version, list classfile.Attributes, name string) java.Value {
	return b.part(func() (java.Object, error) { return attributeBytes(b.t, c, list, name) })
}

// object makes an instance of a boot class from its fields, without a constructor.
func (b *maker) object(class string, fields ...field) (java.Object, error) {
	o := b.part(func() (java.Object, error) {
		c, err := loaders.BootClass(b.t, class)
		if err != nil {
			return java.Object{}, err
		}
		return alloc.New(b.t, c)
	}).Object()
	return o, b.fill(o, fields...)
}

func (b *maker) fill(o java.Object, fields ...field) error {
	if b.err == nil {
		for _, f := range fields {
			objects.Set(b.t, o, f.name, f.value)
		}
	}
	return b.err
}

// array makes an Object[].
func (b *maker) array(elements ...java.Value) (java.Object, error) {
	asObject := func(v java.Value) (java.Object, error) { return v.Object(), nil }
	array := b.part(func() (java.Object, error) { return reflection.ArrayFrom(b.t, objectArray, elements, asObject) })
	return array.Object(), b.err
}

func internOrNull(t *vm.Thread, text string) (java.Object, error) {
	if text == "" {
		return java.Object{}, nil
	}
	return alloc.Intern(t, text)
}

// internAll makes a String[] of interned texts.
func internAll(t *vm.Thread, texts ...string) (java.Object, error) {
	intern := func(text string) (java.Object, error) { return alloc.Intern(t, text) }
	return reflection.ArrayFrom(t, stringArray, texts, intern)
}

func attributeBytes(t *vm.Thread, c *classes.Version, list classfile.Attributes, name string) (java.Object, error) {
	body, err := c.Annotations(list, name)
	if body == nil {
		return java.Object{}, err
	}
	return alloc.NewBytes(t, body)
}

// mirror turns the result of a search for a class into its Class, or null.
func mirror(c *classes.Class, err error) (java.Object, error) {
	if c == nil || err != nil {
		return java.Object{}, err
	}
	return c.Mirror(), nil
}

func mirrors(t *vm.Thread, list []*classes.Class) (java.Object, error) {
	return reflection.ArrayFrom(t, classArray, list, func(c *classes.Class) (java.Object, error) {
		return c.Mirror(), nil
	})
}
