package lang

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/startup/options"
	"github.com/tosvm/tosvm/natives/internal/platform/posix"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

func (env environment) classLoader() registry.Methods {
	return registry.Methods{
		"registerNatives":    nothingToSetUp,
		"defineClass0":       defineForLookup,
		"defineClass1":       defineFromArray,
		"defineClass2":       defineFromBuffer,
		"retrieveDirectives": env.assertionDirectives,
		"findBootstrapClass": func(t *vm.Thread, javaName java.Object) (java.Object, error) {
			if name := slashed(objects.ModifiedString(t, javaName)); isClassName(name) {
				return mirror(loaders.Load(t, t.VM.Boot, name))
			}
			return java.Object{}, nil
		},
		"findLoadedClass0": func(t *vm.Thread, this, name java.Object) (java.Object, error) {
			l, err := loaders.LoaderFor(t, this)
			if err != nil {
				return java.Object{}, err
			}
			return mirror(l.Loaded(slashed(objects.ModifiedString(t, name))), nil)
		},
	}
}

// define completes a definition with what every caller has, and carries it out.
func define(t *vm.Thread, d loaders.Definition, loader, name java.Object) (c *classes.Class, err error) {
	d.Loader, err = loaders.LoaderFor(t, loader)
	if err != nil {
		return nil, err
	}
	d.Name = slashed(objects.ModifiedString(t, name))
	if d.Name == "" && !name.IsNull() && !d.Hidden { // to Define it would mean any name
		return nil, java.Errorf("java/lang/NoClassDefFoundError", "a class's name cannot be empty")
	}
	return loaders.Define(t, d)
}

func copyBytes(t *vm.Thread, array java.Object, offset, length int32) ([]byte, error) {
	if array.IsNull() {
		return nil, java.ErrNull
	}
	if offset < 0 || length < 0 || int(offset)+int(length) > objects.Length(t, array) {
		return nil, java.Errorf(outOfBounds, "Array region %d..%d out of bounds for length %d",
			offset, int(offset)+int(length), objects.Length(t, array))
	}
	return slices.Clone(objects.Elements[byte](t, array)[offset:][:length]), nil
}

func defineFromArray(t *vm.Thread, loader, name, array java.Object, offset, length int32, domain, source java.Object,
) (java.Object, error) {
	data, err := copyBytes(t, array, offset, length)
	if err != nil {
		return java.Object{}, err
	}
	d := loaders.Definition{Bytes: data, Domain: domain, Source: objects.String(t, source)}
	return mirror(define(t, d, loader, name))
}

func defineFromBuffer(t *vm.Thread, loader, name, buffer java.Object, offset, length int32, domain, source java.Object,
) (java.Object, error) {
	address := objects.Get(t, buffer, "address").Long() + int64(offset)
	data := posix.Memory[byte](address, length)
	// The image never changes, and outlives its classes.
	image := t.VM.Image.Bytes()
	if inImage := address - posix.AddressOf(image); inImage < 0 || inImage >= int64(len(image)) {
		data = slices.Clone(data)
	}
	d := loaders.Definition{Bytes: data, Domain: domain, Source: objects.String(t, source)}
	return mirror(define(t, d, loader, name))
}

func defineForLookup(t *vm.Thread, loader, lookup, name, array java.Object, offset, length int32, domain java.Object,
	initialize bool, flags int32, classData java.Object,
) (_ java.Object, err error) {
	const nestmate, hidden, strong = 1, 2, 4
	host := objects.ClassFor(t, lookup)
	d := loaders.Definition{
		Domain: domain, Source: host.JavaName(), Data: classData,
		Hidden: flags&hidden != 0, Strong: flags&strong != 0,
	}
	d.Bytes, err = copyBytes(t, array, offset, length)
	if err == nil && flags&nestmate != 0 {
		d.NestHost, err = linker.NestHost(t, host)
	}
	if err != nil {
		return java.Object{}, err
	}
	c, err := define(t, d, loader, name)
	switch {
	case err != nil:
		return java.Object{}, err
	case initialize:
		return c.Mirror(), loaders.Initialize(t, c)
	}
	return c.Mirror(), loaders.LinkClass(t, c)
}

func (env environment) assertionDirectives(t *vm.Thread) (java.Object, error) {
	b := maker{t: t}
	names := func(list []options.Directive) java.Value {
		return b.part(func() (java.Object, error) {
			return reflection.ArrayFrom(t, stringArray, list, func(d options.Directive) (java.Object, error) {
				return alloc.NewString(t, d.Name)
			})
		})
	}
	switches := func(list []options.Directive) java.Value {
		array := b.part(func() (java.Object, error) { return reflection.NewArrayNamed(t, "[Z", len(list)) })
		for i := range objects.Length(t, array.Object()) {
			objects.Elements[bool](t, array.Object())[i] = list[i].Enabled
		}
		return array
	}
	a := env.Assertions
	return b.object("java/lang/AssertionStatusDirectives", field{"deflt", java.Bool(a.User)},
		field{"classes", names(a.Classes)}, field{"classEnabled", switches(a.Classes)},
		field{"packages", names(a.Packages)}, field{"packageEnabled", switches(a.Packages)})
}

func bootLoader() registry.Methods {
	return registry.Methods{
		"setBootLoaderUnnamedModule0": func(t *vm.Thread, module java.Object) error {
			return loaders.BindModule(t, t.VM.Boot.Unnamed, module)
		},
		"getSystemPackageNames": func(t *vm.Thread) (java.Object, error) {
			return reflection.NewStrings(t, slices.Sorted(maps.Keys(t.VM.BootPackages())))
		},
		"getSystemPackageLocation": func(t *vm.Thread, name java.Object) (java.Object, error) {
			return internOrNull(t, t.VM.BootPackages()[objects.ModifiedString(t, name)])
		},
	}
}

// nativeLibraries treats the JDK's own libraries as built in, since their natives are written in Go.
func nativeLibraries() registry.Methods {
	return registry.Methods{
		"findBuiltinLib": func(t *vm.Thread, javaName java.Object) (java.Object, error) {
			file := objects.String(t, javaName)
			if _, err := os.Stat(filepath.Join(t.VM.JDK.Home, "lib", file)); err != nil {
				return java.Object{}, nil
			}
			return alloc.NewString(t, strings.TrimSuffix(strings.TrimPrefix(file, "lib"), ".so"))
		},
		"load": vm.Raw(func(t *vm.Thread, _ *classes.Method, args []java.Value) (java.Value, error) {
			library, name, builtIn := args[0].Object(), args[1].Object(), args[2].Bool()
			if !builtIn {
				const why = "this VM loads no native libraries, which take linux/amd64 and engine.Config.JNI"
				return java.Value{}, java.Errorf("java/lang/UnsatisfiedLinkError",
					"%s: %s", objects.String(t, name), why)
			}
			objects.Set(t, library, "handle", java.Long(-1))
			return java.Bool(true), nil
		}),
	}
}
