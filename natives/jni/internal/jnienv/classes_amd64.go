package jnienv

import (
	"slices"
	"strings"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/monitors"
	"github.com/tosvm/tosvm/internal/runtime/nativecall"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
)

// class returns the class that a jclass stands for.
func (e *env) class(r reference) (*classes.Class, error) {
	mirror, err := e.nonNull(r)
	if err != nil {
		return nil, err
	}
	if c := e.thread.ClassOf(mirror); c.Name != "java/lang/Class" {
		return nil, java.Errorf("java/lang/IllegalArgumentException", "C gave a %s for a class", c)
	}
	return objects.ClassFor(e.thread, mirror), nil
}

// onClass makes a function whose first argument is a class.
func onClass(f func(*env, *classes.Class, arguments) (uint64, error)) function {
	return func(e *env, a arguments) (uint64, error) {
		c, err := e.class(a.Ints[1])
		if err != nil {
			return 0, err
		}
		return f(e, c, a)
	}
}

// onObject makes a function whose first argument is an object that is not null.
func onObject(f func(*env, java.Object, arguments) (uint64, error)) function {
	return func(e *env, a arguments) (uint64, error) {
		o, err := e.nonNull(a.Ints[1])
		if err != nil {
			return 0, err
		}
		return f(e, o, a)
	}
}

// withStatus makes a function return JNI_ERR when it fails.
func withStatus(f function) function {
	return func(e *env, a arguments) (uint64, error) {
		if _, err := f(e, a); err != nil {
			return failed, err
		}
		return 0, nil
	}
}

func classFunctions(define definer) {
	define("GetVersion", func(e *env, _ arguments) (uint64, error) { return uint64(e.linker.newest()), nil })
	define("GetJavaVM", func(e *env, a arguments) (uint64, error) {
		*cabi.At[cabi.Address](a.address(1)) = cabi.AddressOf(e.linker.javaVM)
		return 0, nil
	})
	define("DefineClass", defineClass)
	define("FindClass", findClass)
	define("GetSuperclass", onClass(func(e *env, c *classes.Class, _ arguments) (uint64, error) {
		if c.Super == nil || c.IsInterface() {
			return 0, nil
		}
		return e.give(c.Super.Mirror(), nil)
	}))
	define("IsAssignableFrom", onClass(func(e *env, c *classes.Class, a arguments) (uint64, error) {
		target, err := e.class(a.Ints[2])
		if err != nil {
			return 0, err
		}
		return truth(c.Is(target))
	}))
	define("GetModule", onClass(func(e *env, c *classes.Class, _ arguments) (uint64, error) {
		return e.give(objects.GetObject(e.thread, c.Mirror(), "module"), nil)
	}))
	define("AllocObject", onClass(func(e *env, c *classes.Class, _ arguments) (uint64, error) {
		return e.give(e.allocate(c))
	}))
	define("GetObjectClass", onObject(func(e *env, o java.Object, _ arguments) (uint64, error) {
		return e.give(e.thread.ClassOf(o).Mirror(), nil)
	}))
	define("IsInstanceOf", func(e *env, a arguments) (uint64, error) {
		c, err := e.class(a.Ints[2])
		if err != nil {
			return 0, err
		}
		r := e.resolve(a.Ints[1])
		return truth(r == 0 || e.thread.VM.ClassAt(e.thread.Heap.Class(r)).Is(c))
	})
	define("IsVirtualThread", func(e *env, a arguments) (uint64, error) {
		return truth(e.isInstance(e.object(a.Ints[1]), "java/lang/BaseVirtualThread"))
	})
	define("MonitorEnter", withStatus(onObject(func(e *env, o java.Object, _ arguments) (uint64, error) {
		monitors.LockUnscoped(e.thread, o)
		return 0, nil
	})))
	define("MonitorExit", withStatus(onObject(func(e *env, o java.Object, _ arguments) (uint64, error) {
		return 0, monitors.UnlockUnscoped(e.thread, o)
	})))
	define("RegisterNatives", withStatus(onClass(registerNatives)))
	define("UnregisterNatives", withStatus(onClass(unregisterNatives)))
}

func (e *env) isInstance(o java.Object, bootClass string) bool {
	c := e.thread.VM.Boot.Loaded(bootClass)
	return c != nil && !o.IsNull() && e.thread.ClassOf(o).Is(c)
}

func defineClass(e *env, a arguments) (uint64, error) {
	loader, err := loaders.LoaderFor(e.thread, e.object(a.Ints[2]))
	if err != nil {
		return 0, err
	}
	c, err := loaders.Define(e.thread, loaders.Definition{Loader: loader, Name: a.text(1),
		Bytes: slices.Clone(cabi.Slice[byte](a.address(3), max(a.int(4), 0))), Source: "JNI"})
	if err != nil {
		return 0, err
	}
	return e.give(c.Mirror(), nil)
}

func findClass(e *env, a arguments) (uint64, error) {
	loader, name := e.loader, a.text(1)
	if loader == nil {
		system, err := loaders.CallStatic(e.thread, "java/lang/ClassLoader",
			"getSystemClassLoader", "()Ljava/lang/ClassLoader;")
		if err == nil {
			loader, err = loaders.LoaderFor(e.thread, system.Object())
		}
		if err != nil {
			return 0, err
		}
	}
	// HotSpot takes a descriptor for a name too, and libraries rely on it.
	if len(name) > 2 && name[0] == 'L' && name[len(name)-1] == ';' {
		name = name[1 : len(name)-1]
	}
	if name == "" || strings.Contains(name, ".") {
		return 0, java.Errorf("java/lang/NoClassDefFoundError", "%s", name)
	}
	c, err := loaders.Resolve(e.thread, loader, name)
	if err != nil {
		return 0, err
	}
	if native := classes.MethodOf(e.thread.LastFrame); native != nil && native.Class.Loader == loader {
		if err := loaders.CheckPackageAccess(e.thread, loader, native.Class, c); err != nil {
			return 0, err
		}
	}
	return e.give(c.Mirror(), loaders.Initialize(e.thread, c))
}

// allocate makes an instance without a constructor.
func (e *env) allocate(c *classes.Class) (java.Object, error) {
	switch {
	case c.File == nil || c.Flags.Has(classfile.Abstract|classfile.Interface):
		return java.Object{}, java.Errorf("java/lang/InstantiationException", "%s", c)
	case c.Name == "java/lang/Class":
		return java.Object{}, java.Errorf("java/lang/IllegalAccessException", "%s", c)
	}
	if err := loaders.Initialize(e.thread, c); err != nil {
		return java.Object{}, err
	}
	return alloc.New(e.thread, c)
}

// nativeMethod is JNINativeMethod.
type nativeMethod struct{ name, descriptor, function cabi.Address }

func registerNatives(e *env, c *classes.Class, a arguments) (uint64, error) {
	for _, n := range cabi.Slice[nativeMethod](a.address(2), max(a.int(3), 0)) {
		m := c.FindMethod(n.name.String(), n.descriptor.String())
		if m != nil {
			m = nativecall.Unwrap(e.thread.VM, m)
		}
		var body vm.Func
		switch {
		case m == nil:
			return 0, java.Errorf("java/lang/NoSuchMethodError", "Method %s.%s%s name or signature does not match", c,
				n.name, n.descriptor)
		case !m.IsNative():
			return 0, java.Errorf("java/lang/NoSuchMethodError", "Method '%s' is not declared as native", m.Signature())
		case n.function != 0:
			body = e.linker.bind(m, n.function)
		}
		if err := nativecall.Bind(m, body); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

func unregisterNatives(_ *env, c *classes.Class, _ arguments) (_ uint64, err error) {
	for i := 0; i < len(c.Methods) && err == nil; i++ {
		if m := &c.Methods[i]; m.IsNative() {
			nativecall.Unbind(m)
		}
	}
	return 0, err
}
