package jnienv

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/ebitengine/purego"

	"github.com/tosvm/tosvm/internal/loading/jdk"
	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
	"github.com/tosvm/tosvm/natives/jni/internal/libjvm"
)

// standingIn is the outcome of loading the process's one libjvm.so.
var standingIn struct {
	once sync.Once
	err  error
}

// standIn loads a libjvm.so of our own, if that has not been done.
func standIn(library jdk.JDK) error {
	standingIn.once.Do(func() { standingIn.err = loadStandIn(library) })
	return standingIn.err
}

func loadStandIn(library jdk.JDK) error {
	// The natives of libjava.so are never bound, but it cannot be loaded without all that they call.
	unused, err := libjvm.Imports(filepath.Join(library.Home, "lib", "libjava.so"))
	if err != nil {
		return err
	}
	functions := servedFunctions()
	for _, name := range unused {
		if functions[name] == nil {
			functions[name] = func(c *cabi.Callback) { refuse(name, c) }
		}
	}
	addresses := map[string]cabi.Address{}
	for name, function := range functions {
		stub, err := cabi.NewStub(function)
		if err != nil {
			return err
		}
		addresses[name] = stub.Address()
	}
	return libjvm.Load(addresses)
}

// servedFunctions are those of libjvm.so that libraries really call.
func servedFunctions() map[string]func(*cabi.Callback) {
	returning := func(result int32) func(*cabi.Callback) {
		return func(c *cabi.Callback) { c.Return(uint64(result)) }
	}
	return map[string]func(*cabi.Callback){
		"JNI_CreateJavaVM":             returning(statusExists),
		"JNI_GetDefaultJavaVMInitArgs": returning(statusOK),
		"JNI_GetCreatedJavaVMs":        getCreatedVMs,
		"JVM_IsStaticallyLinked":       returning(0),
		"jio_vfprintf":                 func(c *cabi.Callback) { c.Return(uint64(forward("vfprintf", c))) },
		"jio_vsnprintf":                formatBounded,
	}
}

// forward calls a function of libc with the first arguments of a callback.
func forward(name string, c *cabi.Callback) int32 {
	var function func(a, b, c, d uint64) int32
	purego.RegisterLibFunc(&function, purego.RTLD_DEFAULT, name)
	return function(c.Ints[0], c.Ints[1], c.Ints[2], c.Ints[3])
}

// formatBounded is vsnprintf, but fails if the text does not fit.
func formatBounded(c *cabi.Callback) {
	c.Return(failed)
	if room := int64(c.Ints[1]); room > 0 {
		if length := int64(forward("vsnprintf", c)); length < room {
			c.Return(uint64(length))
		}
	}
}

// refuse ends the VM of a thread that has called a function of HotSpot's, or else the process.
func refuse(name string, c *cabi.Callback) {
	cause := fmt.Sprintf("a native library called %s, which only HotSpot has", name)
	for _, j := range createdVMs() {
		if l := j.linker.Load(); l != nil && l.envOn(c.Thread) != nil {
			l.envOn(c.Thread).serve(func(e *env, _ arguments) (uint64, error) {
				e.abort(cause)
				return 0, nil
			}, c)
		}
	}
	fmt.Fprintln(os.Stderr, "tosvm:", cause)
	os.Exit(abortStatus)
}
