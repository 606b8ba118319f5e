package jnienv

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/ebitengine/purego"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
)

// library is one whose functions are native methods.
type library struct {
	path   string
	handle handle
	loader *classes.Loader
	ofJDK  bool
}

// handle is what dlopen returns.
type handle int64

// builtIn is the handle of a library of the JDK whose natives are written in Go.
const builtIn handle = -1

// systemLookup has no code. The symbols of its dependencies are those of Linker.defaultLookup.
const systemLookup = "libsyslookup.so"

// ofLibraries returns the native behind a method that loads or searches libraries, or nil. Own is the VM's version.
func (l *Linker) ofLibraries(m *classes.Method, own vm.Func) vm.Func {
	switch m.Class.Name {
	case "jdk/internal/loader/NativeLibraries":
		switch m.Name {
		case "findBuiltinLib":
			return unlessLoadable(own.(func(*vm.Thread, java.Object) (java.Object, error)))
		case "load":
			return l.loader(own.(vm.Raw))
		case "unload":
			return vm.Raw(l.unload)
		}
	case "jdk/internal/loader/NativeLibrary":
		if m.Name == "findEntry0" {
			return findEntry
		}
	case "jdk/internal/loader/RawNativeLibraries":
		switch m.Name {
		case "load0":
			return l.loadRaw
		case "unload0":
			return func(t *vm.Thread, _ java.Object, h int64) { closeLibrary(t, handle(h)) }
		}
	}
	return nil
}

// openLibrary may wait for the dynamic linker's lock, as may the two functions after it.
func openLibrary(t *vm.Thread, path string) (h handle, err error) {
	t.Block(func() {
		runtime.LockOSThread() // the error's text belongs to the thread
		defer runtime.UnlockOSThread()
		var opened uintptr
		opened, err = purego.Dlopen(path, purego.RTLD_LAZY)
		h = handle(opened)
	})
	if err != nil {
		return 0, java.Errorf(unsatisfiedLink, "%s: %v", path, err)
	}
	return h, nil
}

func closeLibrary(t *vm.Thread, h handle) {
	t.Block(func() { _ = purego.Dlclose(uintptr(h)) }) // it fails only for a handle that is not open
}

// symbol returns 0 if the library has none of the name.
func symbol(t *vm.Thread, h handle, name string) (address cabi.Address) {
	t.Block(func() {
		found, _ := purego.Dlsym(uintptr(h), name)
		address = cabi.Address(found)
	})
	return address
}

func findEntry(t *vm.Thread, h int64, name java.Object) int64 {
	if handle(h) == builtIn {
		return 0
	}
	return int64(symbol(t, handle(h), objects.ModifiedString(t, name)))
}

// loadRaw opens a library for java.lang.foreign, which runs no JNI_OnLoad.
func (l *Linker) loadRaw(t *vm.Thread, record, name java.Object) bool {
	l.start(t)
	h, err := openLibrary(t, objects.String(t, name))
	objects.Set(t, record, "handle", java.Long(int64(h)))
	return err == nil
}

// unlessLoadable returns NativeLibraries.findBuiltinLib without the JDK's libraries that are really loaded.
func unlessLoadable(find func(*vm.Thread, java.Object) (java.Object, error)) vm.Func {
	return func(t *vm.Thread, name java.Object) (java.Object, error) {
		if file := objects.String(t, name); file == systemLookup || slices.Contains(desktopLibraries(), file) {
			return java.Object{}, nil
		}
		return find(t, name)
	}
}

// inJDK reports whether a path leads to one of the JDK's libraries.
func inJDK(t *vm.Thread, path string) bool {
	given, err := os.Stat(path)
	if err != nil {
		return false
	}
	own, err := os.Stat(filepath.Join(t.VM.JDK.Home, "lib", filepath.Base(path)))
	return err == nil && os.SameFile(given, own)
}

// loader returns NativeLibraries.load, which leaves the built-in libraries to the VM's own version.
func (l *Linker) loader(own vm.Raw) vm.Raw {
	return func(t *vm.Thread, m *classes.Method, args []java.Value) (java.Value, error) {
		if args[2].Bool() {
			return own(t, m, args)
		}
		l.start(t)
		record := args[0].Object()
		lib := library{path: objects.String(t, args[1].Object()), loader: t.VM.Boot}
		if caller := objects.GetObject(t, record, "fromClass"); !caller.IsNull() { // it is null for a call from Go or C
			lib.loader = objects.ClassFor(t, caller).Loader
		}
		lib.ofJDK = inJDK(t, lib.path)
		if lib.ofJDK && filepath.Base(lib.path) != systemLookup {
			owns, err := l.claimDesktop(t)
			if err != nil {
				return java.Value{}, err
			}
			if !owns {
				objects.Set(t, record, "handle", java.Long(int64(builtIn)))
				return java.Bool(true), nil
			}
		}
		version, err := l.open(t, &lib)
		if err != nil {
			return java.Value{}, err
		}
		objects.Set(t, record, "handle", java.Long(int64(lib.handle)))
		objects.Set(t, record, "jniVersion", java.Int(version))
		l.mu.Lock()
		defer l.mu.Unlock()
		l.libraries = append(l.libraries, lib)
		return java.Bool(true), nil
	}
}

// open loads a library, and returns the version of JNI that it asks for.
func (l *Linker) open(t *vm.Thread, lib *library) (version int32, err error) {
	lib.handle, err = openLibrary(t, lib.path)
	if err != nil {
		return 0, err
	}
	version = version1
	if onLoad := symbol(t, lib.handle, "JNI_OnLoad"); onLoad != 0 {
		version, err = l.envOf(t).callC(onLoad, lib.loader, cabi.AddressOf(l.javaVM), 0)
	}
	if err == nil && !l.supports(version) {
		err = java.Errorf(unsatisfiedLink, "unsupported JNI version 0x%08X required by %s", uint32(version), lib.path)
	}
	return version, err
}

// unload is NativeLibraries.unload, for a library whose loader has been collected.
func (l *Linker) unload(t *vm.Thread, _ *classes.Method, args []java.Value) (_ java.Value, err error) {
	h := handle(args[len(args)-1].Long())
	l.mu.Lock()
	i := slices.IndexFunc(l.libraries, func(lib library) bool { return lib.handle == h })
	if i < 0 {
		l.mu.Unlock()
		return java.Value{}, nil
	}
	l.libraries = slices.Delete(l.libraries, i, i+1)
	l.mu.Unlock()
	if onUnload := symbol(t, h, "JNI_OnUnload"); onUnload != 0 {
		_, err = l.envOf(t).callC(onUnload, t.VM.Boot, cabi.AddressOf(l.javaVM), 0)
	}
	closeLibrary(t, h)
	return java.Value{}, err
}
