package jnienv

import (
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
)

// A jfieldID is the address of its classes.Field, which the class keeps alive.

func fieldFunctions(define definer) {
	define("GetFieldID", fieldID(false))
	define("GetStaticFieldID", fieldID(true))
	define("FromReflectedField", onObject(func(e *env, o java.Object, _ arguments) (uint64, error) {
		c := objects.ClassFor(e.thread, objects.GetObject(e.thread, o, "clazz"))
		slot := objects.Get(e.thread, o, "slot").Int()
		return uint64(cabi.AddressOf(&c.Fields[slot])), loaders.Initialize(e.thread, c)
	}))
	define("ToReflectedField", func(e *env, a arguments) (uint64, error) {
		f := cabi.At[classes.Field](a.address(2))
		return e.reflected(f.Class, "Field", func(slot int32) bool { return &f.Class.Fields[slot] == f })
	})
	for _, each := range fieldTypes() {
		name := each.name + "Field"
		define("Get"+name, onObject(getField))
		define("Set"+name, onObject(setField))
		define("GetStatic"+name, func(e *env, a arguments) (uint64, error) { return getField(e, java.Object{}, a) })
		define("SetStatic"+name, func(e *env, a arguments) (uint64, error) { return setField(e, java.Object{}, a) })
	}
}

func fieldID(static bool) function {
	return onClass(func(e *env, c *classes.Class, a arguments) (uint64, error) {
		if err := loaders.Initialize(e.thread, c); err != nil {
			return 0, err
		}
		f, err := c.LookupField(a.text(2), a.text(3))
		if err != nil || f.IsStatic() != static {
			return 0, java.Errorf("java/lang/NoSuchFieldError", "%s", a.text(2))
		}
		if err := loaders.Initialize(e.thread, f.Class); err != nil {
			return 0, err
		}
		return uint64(cabi.AddressOf(f)), nil
	})
}

func getField(e *env, o java.Object, a arguments) (uint64, error) {
	return e.toC(objects.GetField(e.thread, o, cabi.At[classes.Field](a.address(2))), nil)
}

func setField(e *env, o java.Object, a arguments) (uint64, error) {
	f, bits := cabi.At[classes.Field](a.address(2)), a.Ints[3]
	switch f.Descriptor[0] {
	case 'F', 'D':
		bits = a.Argument(cabi.FirstFloat)
	case 'Z':
		bits &= 1
	}
	objects.SetField(e.thread, o, f, e.value(bits, f.Descriptor[0]))
	return 0, nil
}
