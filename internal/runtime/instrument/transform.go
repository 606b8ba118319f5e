package instrument

import (
	"bytes"
	"errors"
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

const transformDescriptor = "(Ljava/lang/Module;Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/lang/Class;" +
	"Ljava/security/ProtectionDomain;[BZ)[B"

// transformation is the passage of one class file through the transformers.
type transformation struct {
	vm.ClassFile
	module    *classes.Module
	redefined java.Object // the Class, or null for one that is being loaded
}

// Transform implements [vm.Agents].
func (a *Agents) Transform(t *vm.Thread, file vm.ClassFile) (vm.Transformed, error) {
	if len(a.all()) == 0 {
		return vm.Transformed{Bytes: file.Bytes, Base: file.Bytes}, nil
	}
	defer t.Release(t.Mark())
	pending := t.Handle(t.Pending) // the runtime may load a class on its way to a handler
	defer func() { t.Pending = pending.Ref() }()
	x := transformation{ClassFile: file, module: file.Loader.ModuleOf(java.PackageOf(file.Name))}
	result, err := a.applyAll(t, x)
	if err != nil || bytes.Equal(result.Bytes, file.Bytes) {
		return result, err
	}
	if file.Name == "" {
		if parsed, err := classfile.Parse(result.Bytes); err == nil {
			x.module = file.Loader.ModuleOf(java.PackageOf(parsed.Name))
		}
	}
	return result, ignoreThrown(a.letReadAgents(t, x.module))
}

// applyAll runs the transformers that cannot retransform, of one agent after another, and then those that can.
func (a *Agents) applyAll(t *vm.Thread, x transformation) (result vm.Transformed, err error) {
	result.Base, err = a.apply(t, x, false)
	if err != nil {
		return result, err
	}
	x.Bytes = result.Base
	result.Bytes, err = a.apply(t, x, true)
	return result, err
}

// apply runs the transformers of one kind.
func (a *Agents) apply(t *vm.Thread, x transformation, retransforming bool) ([]byte, error) {
	for _, agent := range a.all() {
		if !agent.Kind(retransforming).Any.Load() {
			continue
		}
		changed, err := agent.transform(t, x, retransforming)
		if err := ignoreThrown(err); err != nil {
			return nil, err
		}
		if changed != nil && !bytes.Equal(changed, x.Bytes) {
			x.Bytes = changed
		}
	}
	return x.Bytes, nil
}

// ignoreThrown drops any failure that Java could catch: a transformer's has no effect on the class.
func ignoreThrown(err error) error {
	if _, aborted := errors.AsType[java.Aborted](err); aborted {
		return err
	}
	return nil
}

// transform returns what the agent makes of a file, or nil.
func (a *Agent) transform(t *vm.Thread, x transformation, retransforming bool) ([]byte, error) {
	if _, reentered := a.transforming.LoadOrStore(t, true); reentered {
		return nil, nil
	}
	defer a.transforming.Delete(t)
	defer t.Release(t.Mark())
	given, err := alloc.NewBytes(t, x.Bytes)
	var name java.Object
	if err == nil && x.Name != "" {
		name, err = alloc.NewModifiedString(t, x.Name)
	}
	if err != nil {
		return nil, err
	}
	result, err := t.CallVirtual(a.instrumentation, "transform", transformDescriptor,
		x.module.Object().Value(), x.Loader.Object.Value(), name.Value(), x.redefined.Value(), x.Domain.Value(),
		given.Value(), java.Bool(retransforming))
	if err != nil || result.Object().IsNull() {
		return nil, err
	}
	return slices.Clone(objects.Elements[byte](t, result.Object())), nil
}

// letReadAgents makes a module read the unnamed ones of the boot and the system class loader, where agents are.
func (a *Agents) letReadAgents(t *vm.Thread, m *classes.Module) error {
	if m.Name == "" {
		return nil
	}
	// What that loads may be transformed in turn.
	if _, reentered := a.addingReads.LoadOrStore(addingReads{t, m}, true); reentered {
		return nil
	}
	defer a.addingReads.Delete(addingReads{t, m})
	_, err := loaders.CallStatic(t, modules, "transformedByAgent", "(Ljava/lang/Module;)V", m.Object().Value())
	return err
}

type addingReads struct {
	thread *vm.Thread
	module *classes.Module
}
