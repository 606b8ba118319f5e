// Package jnienv calls C for Java. For JNI it loads shared libraries (library_amd64.go, and desktop_amd64.go
// for the JDK's own), binds their functions to native methods, and serves the JNIEnv and JavaVM
// tables. For java.lang.foreign it makes the downcalls and upcalls that the class library has
// planned (foreign_amd64.go).
//
// A [Linker] belongs to one VM, and an env to one Java thread. The thread is blocked
// while it is in C, and runs only inside a function of the table or its shortcut. So C holds no
// address in the Java heap: references are numbers (see reference), and the contents
// of strings and arrays are copies, except for those of a large critical array.
// A critical downcall is the other exception: its thread counts as running.
package jnienv

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"modernc.org/memory"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/registry"
	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
)

const unsatisfiedLink = "java/lang/UnsatisfiedLinkError"

// Linker finds a native method in C, if the VM has none of its own.
type Linker struct {
	own    registry.Natives
	vm     *vm.VM
	javaVM *javaVM // made, and vm set, when the first library is loaded

	mu        sync.Mutex
	libraries []library
	desktop   desktopState
	foreign   foreignCalls
	envs      atomic.Pointer[[]*env] // never changed in place
	copies    memory.Allocator       // the contents of strings and arrays
}

// New returns the linker of one VM.
func New(own registry.Natives) *Linker {
	l := &Linker{own: own}
	l.envs.Store(new([]*env))
	return l
}

// Close cuts C off from the VM. The libraries stay loaded, since their threads may still run.
func (l *Linker) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.javaVM != nil {
		l.javaVM.close()
		l.foreign.close()
	}
	return errors.Join(l.copies.Close(), l.own.Close())
}

func (l *Linker) hasRunC() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.javaVM != nil
}

// OSThreadEnds implements [vm.ForeignNatives].
func (l *Linker) OSThreadEnds() {
	if l.hasRunC() {
		cabi.ThreadEnds()
	}
}

// Exit implements [vm.ForeignNatives].
func (l *Linker) Exit(status int) {
	if l.hasRunC() {
		cabi.Exit(status)
	}
}

// start readies the VM for C, before its first library is loaded.
func (l *Linker) start(t *vm.Thread) {
	l.mu.Lock()
	if l.javaVM == nil {
		l.vm = t.VM
		l.javaVM = newJavaVM(l)
		t.VM.UseMembarrier()
	}
	l.mu.Unlock()
	t.Block(func() { _ = standIn(t.VM.JDK) }) // few libraries need it, and those that do fail by its name
}

// Find implements [vm.Natives].
func (l *Linker) Find(t *vm.Thread, m *classes.Method) (vm.Func, error) {
	if isDesktop(m.Class) && l.desktop.owns.Load() {
		return l.findSymbol(t, m)
	}
	own, err := l.own.Find(t, m)
	if m.Class.Trusted {
		if f := l.ofLibraries(m, own); f != nil {
			return f, nil
		}
		if f := l.ofForeign(m); f != nil {
			return f, nil
		}
	}
	if own != nil || err != nil {
		return own, err
	}
	if refusal := l.desktop.refusal.Load(); refusal != nil && isDesktop(m.Class) {
		return nil, java.Errorf(unsatisfiedLink, "'%s' needs the JDK's desktop libraries: %v", m.Signature(), *refusal)
	}
	return l.findSymbol(t, m)
}

func (l *Linker) findSymbol(t *vm.Thread, m *classes.Method) (vm.Func, error) {
	l.mu.Lock()
	libraries := slices.DeleteFunc(slices.Clone(l.libraries), func(lib library) bool {
		// A search of a desktop library goes on into libjava.so, whose natives would call HotSpot.
		return lib.loader != m.Class.Loader || lib.ofJDK && !isDesktop(m.Class)
	})
	l.mu.Unlock()
	if len(libraries) == 0 {
		return nil, nil
	}
	short := "Java_" + mangle(m.Class.Name) + "_" + mangle(m.Name)
	long := short + "__" + mangle(strings.Join(slices.Collect(classfile.Parameters(m.Descriptor)), ""))
	for _, name := range []string{short, long} {
		for _, lib := range libraries {
			if function := symbol(t, lib.handle, name); function != 0 {
				return l.bind(m, function), nil
			}
		}
	}
	var paths []string
	for _, lib := range libraries {
		paths = append(paths, lib.path)
	}
	return nil, java.Errorf(unsatisfiedLink, "'%s': neither %s nor %s is in %s", m.Signature(), short, long,
		strings.Join(paths, ", "))
}

// mangle escapes a name for a C symbol.
func mangle(name string) string {
	var symbol strings.Builder
	for _, c := range classfile.DecodeUTF16(name) {
		switch {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9':
			symbol.WriteByte(byte(c))
		case c == '/':
			symbol.WriteByte('_')
		case c == '_', c == ';', c == '[':
			fmt.Fprintf(&symbol, "_%d", 1+strings.IndexByte("_;[", byte(c)))
		default:
			fmt.Fprintf(&symbol, "_0%04x", c)
		}
	}
	return symbol.String()
}

// version1 is what a library without JNI_OnLoad asks for.
const version1 = 0x00010001

// newest returns the version of JNI that goes with the class library.
func (l *Linker) newest() int32 {
	switch feature := l.vm.JDK.Feature; {
	case feature >= 24:
		return 24 << 16
	case feature >= 19:
		return int32(min(feature, 21)) << 16
	}
	return 10 << 16
}

func (l *Linker) supports(version int32) bool {
	return version <= l.newest() && slices.Contains([]int32{
		version1, 0x00010002, 0x00010004, 0x00010006, 0x00010008, 9 << 16, 10 << 16, 19 << 16, 20 << 16, 21 << 16,
		24 << 16,
	}, version)
}

// allocate returns memory that C can hold, until free.
func (l *Linker) allocate(size int) (cabi.Address, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	address, err := l.copies.UintptrMalloc(max(size, 1))
	if err != nil {
		return 0, java.Errorf("java/lang/OutOfMemoryError", "cannot copy %d bytes for C: %v", size, err)
	}
	return cabi.Address(address), nil
}

func (l *Linker) free(address cabi.Address) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.copies.UintptrFree(uintptr(address))
}
