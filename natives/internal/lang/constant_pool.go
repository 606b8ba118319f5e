package lang

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// newConstantPool makes a ConstantPool, which passes the Class back to each of its natives.
func newConstantPool(t *vm.Thread, c *classes.Class) (java.Object, error) {
	b := maker{t: t}
	return b.object("jdk/internal/reflect/ConstantPool", field{"constantPoolOop", c.Mirror().Value()})
}

func constantPool() registry.Methods {
	members := []classfile.Tag{classfile.TagFieldref, classfile.TagMethodref, classfile.TagInterfaceMethodref}
	return registry.Methods{
		"getSize0": func(t *vm.Thread, _, class java.Object) int32 {
			return int32(objects.ClassFor(t, class).File.Pool.Len())
		},
		"getIntAt0":    numberAt(classfile.TagInteger, java.Value.Int),
		"getLongAt0":   numberAt(classfile.TagLong, java.Value.Long),
		"getFloatAt0":  numberAt(classfile.TagFloat, java.Value.Float),
		"getDoubleAt0": numberAt(classfile.TagDouble, java.Value.Double),
		"getStringAt0": constantAt(linker.Constant, classfile.TagString),
		"getClassAt0":  constantAt(linker.Constant, classfile.TagClass),
		"getTagAt0": constantAt(func(_ *vm.Thread, c *classes.Version, i uint16) (int8, error) {
			return int8(c.File.Pool.Tag(i)), nil
		}),
		"getUTF8At0": constantAt(func(t *vm.Thread, c *classes.Version, i uint16) (java.Object, error) {
			return alloc.NewModifiedString(t, c.File.Pool.Utf8(i))
		}, classfile.TagUtf8),
		"getClassAtIfLoaded0": constantAt(func(_ *vm.Thread, c *classes.Version, i uint16) (java.Object, error) {
			return mirror(c.Loader.Loaded(c.File.Pool.ClassName(i)), nil)
		}, classfile.TagClass),
		"getClassRefIndexAt0": constantAt(func(_ *vm.Thread, c *classes.Version, i uint16) (int32, error) {
			class, _, _ := c.File.Pool.Member(i)
			return int32(class), nil
		}, members...),
		"getMemberRefInfoAt0": constantAt(func(t *vm.Thread, c *classes.Version, i uint16) (java.Object, error) {
			class, name, descriptor := c.File.Pool.Member(i)
			return internAll(t, c.File.Pool.ClassName(class), name, descriptor)
		}, members...),
		"getNameAndTypeRefInfoAt0": constantAt(func(t *vm.Thread, c *classes.Version, i uint16) (java.Object, error) {
			name, descriptor := c.File.Pool.NameAndType(i)
			return internAll(t, name, descriptor)
		}, classfile.TagNameAndType),
		"getFieldAt0":  constantAt(memberAt, members[0]),
		"getMethodAt0": constantAt(memberAt, members[1:]...),
	}
}

// checkConstant fails unless an index is in a pool and, if tags are given, has one of them.
func checkConstant(pool *classfile.Pool, index int32, tags ...classfile.Tag) error {
	if index <= 0 || int(index) >= pool.Len() {
		return java.Errorf(illegalArgument, "Constant pool index out of bounds")
	}
	if len(tags) > 0 && !slices.Contains(tags, pool.Tag(uint16(index))) {
		return java.Errorf(illegalArgument, "Wrong type at constant pool index")
	}
	return nil
}

func constantAt[T any](read func(*vm.Thread, *classes.Version, uint16) (T, error), tags ...classfile.Tag) vm.Func {
	return func(t *vm.Thread, _, class java.Object, index int32) (none T, _ error) {
		c, index := objects.ClassFor(t, class).ReflectedConstant(index)
		if err := checkConstant(&c.File.Pool, index, tags...); err != nil {
			return none, err
		}
		return read(t, c, uint16(index))
	}
}

func numberAt[T any](tag classfile.Tag, as func(java.Value) T) vm.Func {
	return constantAt(func(_ *vm.Thread, c *classes.Version, i uint16) (T, error) {
		return as(java.Value{Bits: c.File.Pool.Bits(i)}), nil
	}, tag)
}

func memberAt(t *vm.Thread, c *classes.Version, index uint16) (java.Object, error) {
	class, name, descriptor := c.File.Pool.Member(index)
	via, err := linker.ResolveClass(t, c, class)
	if err != nil {
		return java.Object{}, err
	}
	if descriptor[0] == '(' {
		m, err := via.LookupMethod(name, descriptor, via.IsInterface())
		if err != nil {
			return java.Object{}, err
		}
		return reflectMethod(t, m)
	}
	f, err := via.LookupField(name, descriptor)
	if err != nil {
		return java.Object{}, err
	}
	return newField(t, f.Class, slices.IndexFunc(f.Class.Fields, func(other classes.Field) bool {
		return other.Member == f.Member
	}))
}
