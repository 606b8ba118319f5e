package linker

import (
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Constant returns a loadable constant of a class as an object; a number is boxed.
func Constant(t *vm.Thread, c *classes.Version, index uint16) (java.Object, error) {
	pool := &c.File.Pool
	if tag := pool.Tag(index); classfile.TagInteger <= tag && tag <= classfile.TagDouble {
		return reflection.Box(t, "IFJD"[tag-classfile.TagInteger], java.Value{Bits: pool.Bits(index)})
	}
	r, err := resolveConstant(t, c, index)
	if err != nil {
		return java.Object{}, err
	}
	if r.Root == 0 {
		_, _, descriptor := pool.Dynamic(index)
		return reflection.Box(t, descriptor[0], java.Value{Bits: r.Bits})
	}
	return t.VM.ObjectAt(r.Root), nil
}

// resolveConstant resolves a loadable constant other than a number.
func resolveConstant(t *vm.Thread, c *classes.Version, index uint16) (*classes.Resolution, error) {
	pool := &c.File.Pool
	if pool.Tag(index) == classfile.TagClass {
		class, err := ResolveClass(t, c, index)
		if err != nil {
			return nil, err
		}
		return &classes.Resolution{Root: class.MirrorRoot}, nil
	}
	return once(t, c.Class, c.Constant(index), func() (r classes.Resolution, err error) {
		defer t.Release(t.Mark())
		var o java.Object
		switch pool.Tag(index) {
		case classfile.TagString:
			o, err = alloc.Intern(t, pool.StringValue(index))
		case classfile.TagMethodType:
			o, err = MethodType(t, c.Class, pool.MethodType(index))
		case classfile.TagMethodHandle:
			o, err = handleConstant(t, c, index)
		default:
			o, err = dynamicConstant(t, c, index)
			if _, _, descriptor := pool.Dynamic(index); err == nil && !java.IsReference(descriptor) {
				return classes.Resolution{Bits: objects.Get(t, o, "value").Bits}, nil
			}
		}
		if err == nil {
			r.Root, err = c.NewRoot(o.Ref())
		}
		return r, err
	})
}

func handleConstant(t *vm.Thread, c *classes.Version, index uint16) (java.Object, error) {
	pool := &c.File.Pool
	kind, member := pool.MethodHandle(index)
	classIndex, name, descriptor := pool.Member(member)
	holder, err := ResolveClass(t, c, classIndex)
	if err != nil {
		return java.Object{}, err
	}
	tag := pool.Tag(member)
	if tag != classfile.TagFieldref && holder.IsInterface() != (tag == classfile.TagInterfaceMethodref) {
		return java.Object{}, java.Errorf(java.IncompatibleClassChangeError,
			"Inconsistent constant pool data in classfile for class %s. "+
				"Method '%s' at index %d is of the wrong kind for its class",
			holder, java.Signature("", name, descriptor), index)
	}
	javaName, err := alloc.Intern(t, name)
	if err != nil {
		return java.Object{}, err
	}
	memberType, err := typeOf(t, c.Class, descriptor)
	if err != nil {
		return java.Object{}, err
	}
	// The library would turn what resolution throws into errors of other classes, or with other messages.
	if tag == classfile.TagFieldref {
		_, err = holder.LookupField(name, descriptor)
	} else if holder.PolymorphicMethod(name, descriptor) == nil {
		_, err = ResolveCall(t, c.Class, holder, name, descriptor, kind)
	}
	if err != nil {
		return java.Object{}, err
	}
	return callHandleNatives(t, "linkMethodHandleConstant",
		c.Mirror().Value(), java.Int(int32(kind)), holder.Mirror().Value(), javaName.Value(), memberType.Value())
}

func dynamicConstant(t *vm.Thread, c *classes.Version, index uint16) (java.Object, error) {
	args, err := bootstrapArguments(t, c, index)
	if err != nil {
		return java.Object{}, bootstrapFailure(t, err)
	}
	return callHandleNatives(t, "linkDynamicConstant", args...)
}
