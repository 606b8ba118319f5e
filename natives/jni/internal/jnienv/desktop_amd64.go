package jnienv

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
)

// The natives of java.desktop are the JDK's own C. They keep classes and objects in C variables, so the first
// VM that loads one of their libraries has them all, for good. Any other has only the natives in Go.

func desktopLibraries() []string {
	return []string{
		"libawt.so", "libawt_headless.so", "libawt_xawt.so", "libfontmanager.so", "libfreetype.so",
		"libjavajpeg.so", "libjawt.so", "libjsound.so", "liblcms.so", "libmlib_image.so",
	}
}

func isDesktop(c *classes.Class) bool {
	return c.Trusted && c.Module != nil && c.Module.Name == "java.desktop"
}

// desktopState is what a VM has of the desktop libraries. Once it has asked, it owns them or has been refused.
type desktopState struct {
	asking  sync.Mutex // held by a thread that may collect
	owns    atomic.Bool
	refusal atomic.Pointer[error]
}

// desktopClaimed belongs to the process, as the libraries do.
var desktopClaimed atomic.Bool

// claimDesktop reports whether the VM may load the desktop libraries, and readies the process for them.
func (l *Linker) claimDesktop(t *vm.Thread) (bool, error) {
	d := &l.desktop
	t.Block(d.asking.Lock)
	defer d.asking.Unlock()
	if d.owns.Load() || d.refusal.Load() != nil {
		return d.owns.Load(), nil
	}
	initialize, refusal := loadLibjava(t)
	if refusal == nil && desktopClaimed.Swap(true) {
		refusal = errors.New("they serve one VM in a process, and another has loaded them")
	}
	if refusal != nil {
		d.refusal.Store(&refusal)
		return false, nil
	}
	d.owns.Store(true)
	return true, l.tellEncoding(t, initialize)
}

// loadLibjava loads libjava.so, for the helpers that it has for the other libraries. They work through JNI
// alone, once the function that is returned has been told the platform's encoding.
func loadLibjava(t *vm.Thread) (initialize cabi.Address, err error) {
	t.Block(func() { err = standIn(t.VM.JDK) })
	if err != nil {
		return 0, fmt.Errorf("nothing can stand in for libjvm.so: %w", err)
	}
	path := filepath.Join(t.VM.JDK.Home, "lib", "libjava.so")
	libjava, err := openLibrary(t, path)
	if err != nil {
		return 0, err
	}
	initialize = symbol(t, libjava, "InitializeEncoding")
	if initialize == 0 {
		return 0, fmt.Errorf("%s has no InitializeEncoding", path)
	}
	return initialize, nil
}

func (l *Linker) tellEncoding(t *vm.Thread, initialize cabi.Address) error {
	encoding, err := platformEncoding(t)
	if err != nil {
		return err
	}
	text, err := l.allocate(len(encoding) + 1)
	if err != nil {
		return err
	}
	defer func() { _ = l.free(text) }() // it fails only for memory that is not mapped
	putText(text, encoding)
	e := l.envOf(t)
	_, err = e.callC(initialize, t.VM.Boot, cabi.AddressOf(e), text)
	return err
}

func platformEncoding(t *vm.Thread) (string, error) {
	key, err := alloc.NewString(t, "sun.jnu.encoding")
	if err != nil {
		return "", err
	}
	encoding, err := loaders.CallStatic(t, "jdk/internal/misc/VM", "getSavedProperty",
		"(Ljava/lang/String;)Ljava/lang/String;", key.Value())
	if err != nil {
		return "", err
	}
	return objects.String(t, encoding.Object()), nil
}
