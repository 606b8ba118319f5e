package lang

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/redefine"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/instrument"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

func instrumentation() registry.Methods {
	agentAt := func(t *vm.Thread, number int64) *instrument.Agent { return instrument.Of(t.VM).At(number) }
	return registry.Methods{
		"loadAgent0": func(t *vm.Thread, jar java.Object) error {
			return instrument.Of(t.VM).StartInMainJar(t, objects.String(t, jar))
		},
		"jarFile": func(t *vm.Thread, _ java.Object, agent int64) (java.Object, error) {
			return alloc.NewString(t, agentAt(t, agent).Path)
		},
		"isRetransformClassesSupported0": func(t *vm.Thread, _ java.Object, agent int64) bool {
			return agentAt(t, agent).CanRetransform
		},
		"setHasTransformers": func(t *vm.Thread, _ java.Object, agent int64, has bool) {
			agentAt(t, agent).Plain.Any.Store(has)
		},
		"setHasRetransformableTransformers": func(t *vm.Thread, _ java.Object, agent int64, has bool) {
			agentAt(t, agent).Retransforming.Any.Store(has)
		},
		"setNativeMethodPrefixes": func(t *vm.Thread, _ java.Object, agent int64, all java.Object, retransforms bool) {
			prefixes := make([]string, objects.Length(t, all))
			for i := range prefixes {
				prefixes[i] = objects.ModifiedString(t, objects.Element(t, all, i))
			}
			agentAt(t, agent).Kind(retransforms).Prefixes.Store(&prefixes)
		},
		"isModifiableClass0": func(t *vm.Thread, _ java.Object, _ int64, class java.Object) bool {
			return redefine.Modifiable(objects.ClassFor(t, class))
		},
		"getObjectSize0": func(t *vm.Thread, _ java.Object, _ int64, o java.Object) int64 {
			return int64(t.Heap.Size(o.Ref()))
		},
		"redefineClasses0":           redefineClasses,
		"retransformClasses0":        retransformClasses,
		"getAllLoadedClasses0":       allLoadedClasses,
		"getInitiatedClasses0":       initiatedClasses,
		"appendToClassLoaderSearch0": appendToSearch,
	}
}

func redefineClasses(t *vm.Thread, _ java.Object, _ int64, definitions java.Object) error {
	list := make([]*classes.Class, objects.Length(t, definitions))
	files := make([][]byte, len(list))
	for i := range list {
		definition := objects.Element(t, definitions, i)
		if definition.IsNull() {
			return java.ErrNull
		}
		list[i] = objects.ClassFor(t, objects.GetObject(t, definition, "mClass"))
		files[i] = slices.Clone(objects.Elements[byte](t, objects.GetObject(t, definition, "mClassFile")))
	}
	return instrument.Of(t.VM).Redefine(t, list, files)
}

func retransformClasses(t *vm.Thread, _ java.Object, _ int64, array java.Object) error {
	list := make([]*classes.Class, objects.Length(t, array))
	for i := range list {
		class := objects.Element(t, array, i)
		if class.IsNull() {
			return java.ErrNull
		}
		list[i] = objects.ClassFor(t, class)
	}
	return instrument.Of(t.VM).Retransform(t, list)
}

// allLoadedClasses leaves out the primitive types, and any class that lost a race for its name.
func allLoadedClasses(t *vm.Thread, _ java.Object, _ int64) (java.Object, error) {
	var list []*classes.Class
	for _, c := range t.VM.Classes() {
		if c.Hidden || c.IsArray() && c.Component.KnownArray() == c || c.Loader.Loaded(c.Name) == c {
			t.Handle(c.Mirror().Ref()) // it must outlive the array's allocation
			list = append(list, c)
		}
	}
	return mirrors(t, list)
}

// initiatedClasses includes the arrays of those classes, and of the primitive types.
func initiatedClasses(t *vm.Thread, _ java.Object, _ int64, loader java.Object) (java.Object, error) {
	l, err := loaders.LoaderFor(t, loader)
	if err != nil {
		return java.Object{}, err
	}
	var list []*classes.Class
	for _, c := range append(l.Classes(), t.VM.Known.Arrays[:]...) {
		for ; c != nil; c = c.KnownArray() {
			list = append(list, c)
		}
	}
	return mirrors(t, list)
}

func appendToSearch(t *vm.Thread, _ java.Object, _ int64, jar java.Object, boot bool) error {
	path := objects.String(t, jar)
	if !boot {
		return instrument.AppendToClassPath(t, path)
	}
	if err := t.VM.BootPath.Add("", path); err != nil {
		return java.Errorf(illegalArgument, "%s: %v", path, err)
	}
	return nil
}
