package linker

import (
	"slices"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/exceptions"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// resolveSite resolves an invokedynamic to a static method.
func resolveSite(t *vm.Thread, m *classes.Method, in bytecode.Instruction) (*classes.Resolution, error) {
	index := uint16(in.Index)
	return once(t, m.Class, m.CallSite(in.PC), func() (classes.Resolution, error) {
		if target, err := spinSite(t, m.Version(), index); target != nil || err != nil {
			return classes.Resolution{Method: target}, bootstrapFailure(t, err)
		}
		args, err := bootstrapArguments(t, m.Version(), index)
		if err != nil {
			return classes.Resolution{}, bootstrapFailure(t, err)
		}
		return linkWithAppendix(t, m.Class, "linkCallSite", args...)
	})
}

// bootstrapArguments returns what the library needs to link a Dynamic or an InvokeDynamic constant.
func bootstrapArguments(t *vm.Thread, c *classes.Version, index uint16) ([]java.Value, error) {
	// A constant that needs itself recurses in Go, so it is charged like a call.
	if err := t.Entries.Descend(); err != nil {
		return nil, err
	}
	defer t.Entries.Ascend()
	bootstrap, name, descriptor := c.File.Pool.Dynamic(index)
	handle, constants := c.File.Bootstrap(bootstrap)
	method, err := Constant(t, c, handle)
	if err != nil {
		return nil, err
	}
	javaName, err := alloc.Intern(t, name)
	if err != nil {
		return nil, err
	}
	siteType, err := typeOf(t, c.Class, descriptor)
	if err != nil {
		return nil, err
	}
	constantAt := func(i uint16) (java.Object, error) { return Constant(t, c, i) }
	static, err := reflection.ArrayFrom(t, "[Ljava/lang/Object;", constants, constantAt)
	args := []java.Value{c.Mirror().Value(), method.Value(), javaName.Value(), siteType.Value(), static.Value()}
	if t.VM.Release.LinksByIndex {
		args = slices.Insert(args, 1, java.Int(int32(index)))
	}
	return args, err
}

// bootstrapFailure wraps an exception, such as a class loader's, that came before the bootstrap method was called.
func bootstrapFailure(t *vm.Thread, err error) error {
	if !exceptions.Threw(t, err, "java/lang/Throwable") || exceptions.Threw(t, err, "java/lang/Error") {
		return err
	}
	return exceptions.Wrap(t, "java/lang/BootstrapMethodError", "bootstrap method initialization error", err)
}

// linkInvoker links a call of MethodHandle.invoke or invokeExact, or of a VarHandle's access method.
func linkInvoker(t *vm.Thread, from, via *classes.Class, name, descriptor string) (classes.Resolution, error) {
	siteType, err := MethodType(t, from, descriptor)
	if err != nil {
		return classes.Resolution{}, err
	}
	javaName, err := alloc.Intern(t, name)
	if err != nil {
		return classes.Resolution{}, err
	}
	return linkWithAppendix(t, from, "linkMethod", from.Mirror().Value(),
		java.Int(int32(classfile.RefInvokeVirtual)), via.Mirror().Value(), javaName.Value(), siteType.Value())
}

// linkWithAppendix makes an upcall that returns an invoker and leaves its last argument in an array.
func linkWithAppendix(
	t *vm.Thread, from *classes.Class, upcall string, args ...java.Value,
) (r classes.Resolution, err error) {
	box, err := reflection.NewArrayNamed(t, "[Ljava/lang/Object;", 1)
	if err != nil {
		return r, err
	}
	invoker, err := callHandleNatives(t, upcall, append(args, box.Value())...)
	if err != nil {
		return r, err
	}
	r.Method = reflection.MemberMethod(t, invoker)
	from.Retain(r.Method.Class)
	if err := loaders.Initialize(t, r.Method.Class); err != nil {
		return r, err
	}
	if appendix := objects.Element(t, box, 0); !appendix.IsNull() {
		r.Root, err = from.NewRoot(appendix.Ref())
	}
	return r, err
}
