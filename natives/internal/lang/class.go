package lang

import (
	"strings"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

func (env environment) class() registry.Methods {
	return registry.Methods{
		"registerNatives":   nothingToSetUp,
		"forName0":          forName,
		"getPrimitiveClass": primitiveClass,
		"isInstance": func(t *vm.Thread, this, o java.Object) bool {
			return !o.IsNull() && objects.IsInstance(t, o.Ref(), objects.ClassFor(t, this).Word)
		},
		"isAssignableFrom": func(t *vm.Thread, this, other java.Object) (bool, error) {
			if other.IsNull() {
				return false, java.ErrNull
			}
			return objects.ClassFor(t, other).Is(objects.ClassFor(t, this)), nil
		},
		"isInterface": func(t *vm.Thread, this java.Object) bool { return objects.ClassFor(t, this).IsInterface() },
		"isArray":     func(t *vm.Thread, this java.Object) bool { return objects.ClassFor(t, this).IsArray() },
		"isPrimitive": func(t *vm.Thread, this java.Object) bool { return objects.ClassFor(t, this).Primitive != 0 },
		"isHidden":    func(t *vm.Thread, this java.Object) bool { return objects.ClassFor(t, this).Hidden },
		"isRecord0":   func(t *vm.Thread, this java.Object) bool { return isRecord(objects.ClassFor(t, this)) },
		"getModifiers": func(t *vm.Thread, this java.Object) int32 {
			return int32(objects.ClassFor(t, this).Modifiers())
		},
		"initClassName": className,
		"getSuperclass": func(t *vm.Thread, this java.Object) java.Object {
			if c := objects.ClassFor(t, this); c.Super != nil && !c.IsInterface() {
				return c.Super.Mirror()
			}
			return java.Object{}
		},
		"getInterfaces0": func(t *vm.Thread, this java.Object) (java.Object, error) {
			return mirrors(t, objects.ClassFor(t, this).Interfaces)
		},
		"getProtectionDomain0": protectionDomain,
		"getSigners":           signers,
		"setSigners":           setSigners,
		"desiredAssertionStatus0": func(t *vm.Thread, class java.Object) bool {
			c := objects.ClassFor(t, class)
			return c.File != nil && env.Assertions.Enabled(c.Name, c.Loader == t.VM.Boot)
		},
		"getGenericSignature0": fromFile(func(t *vm.Thread, c *classes.Class) (java.Object, error) {
			file := c.Latest().File
			return internOrNull(t, file.Signature(file.Attributes))
		}),
		"getRawAnnotations":       classAttribute(annotations),
		"getRawTypeAnnotations":   classAttribute(typeAnnotations),
		"getConstantPool":         fromFile(newConstantPool),
		"getEnclosingMethod0":     fromFile(enclosingMethod),
		"getDeclaringClass0":      fromFile(declaringClass),
		"getSimpleBinaryName0":    fromFile(simpleName),
		"getPermittedSubclasses0": fromFile(permittedSubclasses),
		"getRecordComponents0":    fromFile(recordComponents),
		"getDeclaredClasses0":     declaredClasses,
		"getNestHost0": func(t *vm.Thread, this java.Object) (java.Object, error) {
			return mirror(linker.NestHost(t, objects.ClassFor(t, this)))
		},
		"getNestMembers0":          nestMembers,
		"getDeclaredFields0":       declaredFields,
		"getDeclaredMethods0":      declaredMethods,
		"getDeclaredConstructors0": declaredConstructors,
	}
}

// fromFile makes a native that answers null for arrays and primitive types, which have no class file.
func fromFile(read func(*vm.Thread, *classes.Class) (java.Object, error)) vm.Func {
	return func(t *vm.Thread, this java.Object) (java.Object, error) {
		if c := objects.ClassFor(t, this); c.File != nil {
			return read(t, c)
		}
		return java.Object{}, nil
	}
}

func classAttribute(name string) vm.Func {
	return fromFile(func(t *vm.Thread, c *classes.Class) (java.Object, error) {
		v := c.Latest()
		return attributeBytes(t, v, v.File.Attributes, name)
	})
}

func slashed(name string) string { return strings.ReplaceAll(name, ".", "/") }

func forName(t *vm.Thread, javaName java.Object, initialize bool, loader, caller java.Object) (java.Object, error) {
	if javaName.IsNull() {
		return java.Object{}, java.ErrNull
	}
	name := objects.ModifiedString(t, javaName)
	if strings.Contains(name, "/") {
		return java.Object{}, java.Errorf(classNotFound, "%s", name)
	}
	name = slashed(name)
	l, err := loaders.LoaderFor(t, loader)
	var c *classes.Class
	if err == nil && isClassName(name) {
		c, err = loaders.Load(t, l, name)
	}
	if c != nil && !caller.IsNull() {
		err = loaders.CheckPackageAccess(t, l, objects.ClassFor(t, caller), c)
	}
	switch {
	case err != nil:
	case c == nil:
		err = &java.Exception{Class: classNotFound, Message: name}
	case initialize:
		err = loaders.Initialize(t, c)
	}
	return mirror(c, err)
}

// isClassName rules out the names that a loader is not even asked for.
func isClassName(name string) bool {
	if element := strings.TrimLeft(name, "["); element != name && len(element) > len("L;") {
		name = element[1 : len(element)-1]
	} else if element != name {
		return true
	}
	return name != "" && name[0] != '/' && !strings.Contains(name, "//") && !strings.ContainsAny(name, ";[")
}

func primitiveClass(t *vm.Thread, javaName java.Object) (java.Object, error) {
	name := objects.String(t, javaName)
	for _, descriptor := range []byte("ZBCSIJFDV") {
		if c := t.VM.PrimitiveClass(descriptor); c.Name == name {
			return c.Mirror(), nil
		}
	}
	return java.Object{}, java.Errorf(classNotFound, "%s", name)
}

// className returns what Class.getName does, and keeps it in the Class.
func className(t *vm.Thread, class java.Object) (name java.Object, err error) {
	name = objects.GetObject(t, class, "name")
	if name.IsNull() {
		name, err = alloc.Intern(t, objects.ClassFor(t, class).JavaName())
		objects.Set(t, class, "name", name.Value())
	}
	return name, err
}

func isRecord(c *classes.Class) bool {
	if c.File == nil || c.Super == nil || c.Super.Name != "java/lang/Record" || !c.Flags.Has(classfile.Final) {
		return false
	}
	_, ok := c.File.RecordComponents()
	return ok
}

func protectionDomain(t *vm.Thread, class java.Object) java.Object {
	return objects.ClassFor(t, class).Domain
}

func signers(t *vm.Thread, this java.Object) (java.Object, error) {
	if signers := objects.ClassFor(t, this).Element().Signers; !signers.IsNull() {
		return reflection.Clone(t, signers)
	}
	return java.Object{}, nil
}

func setSigners(t *vm.Thread, this, signers java.Object) (err error) {
	if c := objects.ClassFor(t, this); c.File != nil {
		c.Signers, err = c.Keep(signers)
	}
	return err
}

func objectStreamClass() registry.Methods {
	return registry.Methods{
		"initNative": nothingToSetUp,
		"hasStaticInitializer": func(t *vm.Thread, class java.Object) (bool, error) {
			c := objects.ClassFor(t, class)
			return c.Method(classfile.InitializerName, "()V") != nil, loaders.Initialize(t, c)
		},
	}
}
