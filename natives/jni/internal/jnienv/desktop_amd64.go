package jnienv

import (
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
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

// desktopState is what a VM has of the desktop libraries.
type desktopState struct {
	claim   sync.Once
	holding atomic.Uint32
	// preparing is held, by a thread that may collect, while libjava.so is made ready.
	preparing sync.Mutex
	prepared  bool
}

// What a VM that has asked for the libraries holds.
const (
	ownDesktop = 1 + iota
	takenDesktop
)

const whyTaken = "the JDK's desktop libraries serve one VM in a process, and another has loaded them"

// desktopClaimed belongs to the process, as the libraries do.
var desktopClaimed atomic.Bool

func (l *Linker) desktopIs(holding uint32) bool { return l.desktop.holding.Load() == holding }

// claimDesktop reports whether the VM may load the desktop libraries, and readies the process for them.
func (l *Linker) claimDesktop(t *vm.Thread) (owns bool, err error) {
	d := &l.desktop
	d.claim.Do(func() {
		if desktopClaimed.Swap(true) {
			d.holding.Store(takenDesktop)
		} else {
			d.holding.Store(ownDesktop)
		}
	})
	if !l.desktopIs(ownDesktop) {
		return false, nil
	}
	t.Block(d.preparing.Lock)
	defer d.preparing.Unlock()
	if !d.prepared {
		err = l.prepareLibjava(t)
		d.prepared = err == nil
	}
	return true, err
}

// prepareLibjava loads libjava.so, for the helpers that it has for the other libraries.
// They work through JNI alone, once they have been told the platform's encoding.
func (l *Linker) prepareLibjava(t *vm.Thread) (err error) {
	t.Block(func() { err = standIn(t.VM.JDK) })
	if err != nil {
		return java.Errorf(unsatisfiedLink, "the JDK's desktop libraries need a libjvm.so: %v", err)
	}
	path := filepath.Join(t.VM.JDK.Home, "lib", "libjava.so")
	libjava, err := openLibrary(t, path)
	if err != nil {
		return err
	}
	initialize := symbol(t, libjava, "InitializeEncoding")
	if initialize == 0 {
		return java.Errorf(unsatisfiedLink, "%s has no InitializeEncoding", path)
	}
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
