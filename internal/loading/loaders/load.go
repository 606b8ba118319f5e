package loaders

import (
	"errors"
	"strings"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/monitors"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Load returns the class or array class with a name, as a loader sees it. It
// returns nil and no error if the boot loader has none, or a loader answers with
// null or with another class.
func Load(t *vm.Thread, l *classes.Loader, name string) (*classes.Class, error) {
	if strings.HasPrefix(name, "[") {
		return loadArray(t, l, name)
	}
	if c := l.Loaded(name); c != nil {
		return c, nil
	}
	if l == t.VM.Boot {
		return loadBootClass(t, name)
	}
	defer t.Release(t.Mark())
	javaName, err := alloc.NewModifiedString(t, java.Dotted(name))
	if err != nil {
		return nil, err
	}
	if objects.GetObject(t, l.Object, "parallelLockMap").IsNull() {
		if err := monitors.Lock(t, l.Object); err != nil {
			return nil, err
		}
		defer monitors.UnlockLast(t)
	}
	mirror, err := t.CallVirtual(l.Object, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", javaName.Value())
	if err != nil || mirror.Object().IsNull() {
		return nil, err
	}
	c := objects.ClassFor(t, mirror.Object())
	if c.Name != name {
		return nil, nil
	}
	return l.Initiate(c)
}

func loadBootClass(t *vm.Thread, name string) (*classes.Class, error) {
	module := t.VM.Boot.ModuleOf(java.PackageOf(name)).Name
	d := Definition{Loader: t.VM.Boot, Name: name}
	var ok bool
	d.Bytes, d.Source, ok = t.VM.BootPath.Find(module, name)
	switch {
	case module == "":
		d.found = inAppendedPath
	case ok:
		d.found = inPatch
	default:
		d.found = inImage
		d.Source = "jrt:/" + module
		d.Bytes, ok = t.VM.Image.Find(module, name+".class")
	}
	if !ok {
		return nil, nil
	}
	return Define(t, d)
}

func loadArray(t *vm.Thread, l *classes.Loader, name string) (component *classes.Class, err error) {
	switch rest := name[1:]; {
	case len(rest) == 1 && rest != "V":
		component = l.Registry.PrimitiveClass(rest[0])
	case len(rest) > 2 && rest[0] == 'L' && rest[1] != '[' && rest[len(rest)-1] == ';':
		component, err = Load(t, l, rest[1:len(rest)-1])
	case strings.HasPrefix(rest, "[") && len(name)-len(strings.TrimLeft(name, "[")) <= 255:
		component, err = loadArray(t, l, rest)
	}
	if component == nil {
		return nil, err
	}
	return ArrayOf(t, component)
}

// Resolve is Load for a symbolic reference: a missing class is a NoClassDefFoundError.
func Resolve(t *vm.Thread, l *classes.Loader, name string) (*classes.Class, error) {
	c, err := Load(t, l, name)
	switch {
	case c != nil:
		return c, nil
	case err == nil:
		return nil, java.Errorf(java.NoClassDefFoundError, "%s", name)
	case holdsInstanceOf(t, err, "java/lang/ClassNotFoundException"):
		return nil, notFound(t, name)
	}
	return nil, err
}

// ResolveFor is [Resolve] for a name in a class's own code or declarations.
func ResolveFor(t *vm.Thread, from *classes.Class, name string) (*classes.Class, error) {
	c, err := Resolve(t, from.Loader, name)
	if err != nil {
		return nil, err
	}
	return c, CheckPackageAccess(t, from.Loader, from, c)
}

// ResolveType returns the type that a field descriptor, or V, names.
func ResolveType(t *vm.Thread, l *classes.Loader, descriptor string) (*classes.Class, error) {
	switch descriptor[0] {
	case 'L':
		return Resolve(t, l, descriptor[1:len(descriptor)-1])
	case '[':
		return Resolve(t, l, descriptor)
	}
	return t.VM.PrimitiveClass(descriptor[0]), nil
}

// notFound throws a NoClassDefFoundError, caused by the pending throwable.
func notFound(t *vm.Thread, name string) error {
	defer t.Release(t.Mark())
	cause := t.Handle(t.Pending)
	message, err := alloc.NewModifiedString(t, name)
	if err != nil {
		return err
	}
	outer, err := Construct(t, java.NoClassDefFoundError, "(Ljava/lang/String;)V", message.Value())
	if err != nil {
		return err
	}
	objects.Set(t, outer, "cause", cause.Value())
	return t.Throw(outer)
}

// holdsInstanceOf reports whether an error stands for the thread's pending throwable, and that is of a boot class.
func holdsInstanceOf(t *vm.Thread, err error, class string) bool {
	return errors.Is(err, java.ErrThrown) && t.ClassOf(java.HandleAt(&t.Pending)).Extends(class)
}
