package lang

import (
	"slices"
	"strings"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/spin"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// The slot of a Field, a Method or a Constructor is its index in its class.

// The attributes that reflection parses by itself.
const (
	annotations          = "RuntimeVisibleAnnotations"
	typeAnnotations      = "RuntimeVisibleTypeAnnotations"
	parameterAnnotations = "RuntimeVisibleParameterAnnotations"
)

func fieldFor(t *vm.Thread, reflected java.Object) *classes.Field {
	declaring := objects.ClassFor(t, objects.GetObject(t, reflected, "clazz"))
	return &declaring.Fields[objects.Get(t, reflected, "slot").Int()]
}

func methodFor(t *vm.Thread, reflected java.Object) *classes.Method {
	declaring := objects.ClassFor(t, objects.GetObject(t, reflected, "clazz"))
	return &declaring.Methods[objects.Get(t, reflected, "slot").Int()]
}

// declared links a class, and makes an array of the members, out of count, that are wanted.
func declared(t *vm.Thread, c *classes.Class, array string, count int, wanted func(slot int) bool,
	reflect func(*vm.Thread, *classes.Class, int) (java.Object, error),
) (java.Object, error) {
	if err := loaders.LinkClass(t, c); err != nil {
		return java.Object{}, err
	}
	var slots []int
	for slot := range count {
		if wanted(slot) {
			slots = append(slots, slot)
		}
	}
	return reflection.ArrayFrom(t, array, slots, func(slot int) (java.Object, error) { return reflect(t, c, slot) })
}

// isShown leaves out what only the VM's own lambda classes have, since libraries look for a lambda's one method.
func isShown(c *classes.Class, member *classfile.Member, publicOnly bool) bool {
	if c.Hidden && spin.IsEntry(member) {
		return false
	}
	return !publicOnly || member.Flags.Has(classfile.Public)
}

func declaredFields(t *vm.Thread, this java.Object, publicOnly bool) (java.Object, error) {
	c := objects.ClassFor(t, this)
	return declared(t, c, "[Ljava/lang/reflect/Field;", len(c.Fields), func(slot int) bool {
		return isShown(c, c.Fields[slot].Member, publicOnly)
	}, newField)
}

func declaredMethods(t *vm.Thread, this java.Object, publicOnly bool) (java.Object, error) {
	c := objects.ClassFor(t, this)
	return declared(t, c, "[Ljava/lang/reflect/Method;", len(c.Methods), func(slot int) bool {
		m := &c.Methods[slot]
		return !strings.HasPrefix(m.Name, "<") && isShown(c, m.Member, publicOnly)
	}, newExecutable)
}

func declaredConstructors(t *vm.Thread, this java.Object, publicOnly bool) (java.Object, error) {
	c := objects.ClassFor(t, this)
	return declared(t, c, "[Ljava/lang/reflect/Constructor;", len(c.Methods), func(slot int) bool {
		m := &c.Methods[slot]
		return m.Name == classfile.ConstructorName && isShown(c, m.Member, publicOnly)
	}, newExecutable)
}

// isTrustedFinal reports whether not even reflection may change a field.
func isTrustedFinal(f *classes.Field) bool {
	return f.Flags.Has(classfile.Final) && (f.IsStatic() || f.Class.Hidden || isRecord(f.Class))
}

func newField(t *vm.Thread, c *classes.Class, slot int) (java.Object, error) {
	f, b := &c.Fields[slot], maker{t: t}
	v := c.Latest()
	attributes := v.File.Fields[slot].Attributes
	return b.object("java/lang/reflect/Field",
		field{"clazz", c.Mirror().Value()},
		field{"slot", java.Int(int32(slot))},
		field{"name", b.name(f.Name)},
		field{"type", b.typeIn(c, f.Descriptor)},
		field{"modifiers", java.Int(int32(f.Flags))},
		field{"trustedFinal", java.Bool(isTrustedFinal(f))},
		field{"signature", b.name(v.File.Signature(attributes))},
		field{"annotations", b.attribute(v, attributes, annotations)})
}

// newExecutable makes a Method or a Constructor.
func newExecutable(t *vm.Thread, c *classes.Class, slot int) (java.Object, error) {
	m, b := &c.Methods[slot], maker{t: t}
	v := c.Latest()
	member := &v.File.Methods[slot]
	parameters := b.part(func() (java.Object, error) {
		return reflection.ArrayFrom(t, classArray, slices.Collect(classfile.Parameters(m.Descriptor)),
			func(descriptor string) (java.Object, error) { return typeIn(t, c, descriptor) })
	})
	fields := []field{
		{"clazz", c.Mirror().Value()},
		{"slot", java.Int(int32(slot))},
		{"parameterTypes", parameters},
		{"exceptionTypes", b.part(func() (java.Object, error) {
			return resolveAll(t, v, v.File.Exceptions(member))
		})},
		{"modifiers", java.Int(int32(m.Flags))},
		{"signature", b.name(v.File.Signature(member.Attributes))},
		{"annotations", b.attribute(v, member.Attributes, annotations)},
		{"parameterAnnotations", b.attribute(v, member.Attributes, parameterAnnotations)},
	}
	if m.Name == classfile.ConstructorName {
		return b.object("java/lang/reflect/Constructor", fields...)
	}
	return b.object("java/lang/reflect/Method", append(fields,
		field{"name", b.name(m.Name)},
		field{"returnType", b.typeIn(c, classfile.Result(m.Descriptor))},
		field{"annotationDefault", b.attribute(v, member.Attributes, "AnnotationDefault")})...)
}

// reflectMethod is newExecutable for a method, even one that was made for one call of a method handle.
func reflectMethod(t *vm.Thread, m *classes.Method) (java.Object, error) {
	if m.IsPolymorphicInstance() {
		return java.Object{}, nil
	}
	return newExecutable(t, m.Class, m.Slot())
}

func recordComponents(t *vm.Thread, c *classes.Class) (java.Object, error) {
	v := c.Latest()
	components, ok := v.File.RecordComponents()
	if !ok {
		return java.Object{}, nil
	}
	return reflection.ArrayFrom(t, "[Ljava/lang/reflect/RecordComponent;", components,
		func(part classfile.Member) (java.Object, error) {
			b := maker{t: t}
			var accessor java.Value
			if m := c.Method(part.Name, "()"+part.Descriptor); m != nil {
				accessor = b.part(func() (java.Object, error) { return reflectMethod(t, m) })
			}
			return b.object("java/lang/reflect/RecordComponent",
				field{"clazz", c.Mirror().Value()},
				field{"name", b.name(part.Name)},
				field{"type", b.typeIn(c, part.Descriptor)},
				field{"accessor", accessor},
				field{"signature", b.name(v.File.Signature(part.Attributes))},
				field{"annotations", b.attribute(v, part.Attributes, annotations)},
				field{"typeAnnotations", b.attribute(v, part.Attributes, typeAnnotations)})
		})
}

func reflectField() registry.Methods {
	return registry.Methods{
		"getTypeAnnotationBytes0": func(t *vm.Thread, this java.Object) (java.Object, error) {
			v := fieldFor(t, this).Class.Latest()
			return attributeBytes(t, v, v.File.Fields[objects.Get(t, this, "slot").Int()].Attributes, typeAnnotations)
		},
	}
}

func executable() registry.Methods {
	return registry.Methods{
		"getParameters0": parameters,
		"getTypeAnnotationBytes0": func(t *vm.Thread, this java.Object) (java.Object, error) {
			m := methodFor(t, this)
			v := m.Class.Latest()
			return attributeBytes(t, v, v.File.Methods[m.Slot()].Attributes, typeAnnotations)
		},
	}
}

func parameters(t *vm.Thread, this java.Object) (java.Object, error) {
	m := methodFor(t, this)
	file := m.Class.Latest().File
	pool := &file.Pool
	list, recorded := file.MethodParameters(&file.Methods[m.Slot()])
	if !recorded {
		return java.Object{}, nil
	}
	index := int32(-1)
	return reflection.ArrayFrom(t, "[Ljava/lang/reflect/Parameter;", list,
		func(p classfile.MethodParameter) (java.Object, error) {
			index++
			b := maker{t: t}
			var name java.Value
			if p.Name != 0 {
				b.err = checkConstant(pool, int32(p.Name), classfile.TagUtf8)
				name = b.part(func() (java.Object, error) { return alloc.Intern(t, pool.Utf8(p.Name)) })
			}
			return b.object("java/lang/reflect/Parameter",
				field{"name", name}, field{"modifiers", java.Int(int32(p.Flags))},
				field{"executable", this.Value()}, field{"index", java.Int(index)})
		})
}
