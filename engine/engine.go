// Package engine runs Java inside a Go program.
//
//	vm, err := engine.New(engine.Config{ClassPath: []string{"app.jar"}})
//	...
//	defer vm.Close()
//	n, err := engine.Call[int](ctx, vm, "java.lang.Math.max(int, int)", 3, 4)
//
// [New] starts a [VM]. [Call] runs a method or a constructor by name, and [Lookup]
// prepares one for many calls. [Get] and [VM.Set] reach fields, and [Each] ranges over
// a collection or a stream. An [Object] holds a Java object. A Java exception arrives
// as an [*Exception], and a context that ends stops the Java code. Any number of
// goroutines may use one VM. The command tosvm-bind writes typed Go packages on top of this one.
//
// A VM is no sandbox: Java code can do whatever the process can.
//
// # Values
//
//	boolean  bool          String, an enum            string
//	byte     int8, byte    Integer...                 the primitive's type
//	char     uint16        T[], List<T>, Set<T>       a slice
//	short    int16         Map<K, V>                  a map
//	int      int32, int    a record, a bean           a struct
//	long     int64, int    Instant, Date...           time.Time
//	float    float32       Duration, BigInteger       time.Duration, *big.Int
//	double   float64       InputStream, OutputStream  io.Reader, io.Writer
//	any object  *Object    an interface               a func, a value with methods
//
// All but objects, streams and implementations of interfaces are copied. As an argument,
// any Go integer in range fits any Java number, and nil is null, but a nil slice or map
// is an empty one. As a result, null is nil, and [ErrNull] for a type without a nil:
// *string takes a String that may be null. docs/embedding.md has the details.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tosvm/tosvm/engine/strategy"
	"github.com/tosvm/tosvm/internal/runtime/bridge"
	"github.com/tosvm/tosvm/internal/runtime/threads"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/startup/machine"
	"github.com/tosvm/tosvm/internal/startup/options"
	"github.com/tosvm/tosvm/natives/classlib"
)

// closePatience is how long Close waits for threads that do not answer.
const closePatience = 2 * time.Second

// Config describes a VM. The zero Config gives one that has only the JDK's classes, and no input or output.
type Config struct {
	// ClassPath lists folders, jars, and DIR/* for all the jars of a folder. Each must exist.
	ClassPath []string
	// Classes is one more folder of classes and resources, such as an embed.FS. Jars in
	// its root count too. It is copied to a temporary folder, which Close removes.
	Classes fs.FS
	// Engine is NAME[,key=value...], as for tosvm --engine. The default is the platform's fastest.
	Engine string
	// Strategies are engines of the caller's own, which Engine may name.
	Strategies []strategy.Strategy
	// MaxHeap and StackSize are in bytes, as -Xmx and -Xss. The defaults are the command's.
	MaxHeap, StackSize int64
	// Properties are system properties.
	Properties map[string]string
	// Options are the command's options for the VM, such as -ea or --add-opens=MODULE/PACKAGE=MODULES, each as one
	// word. The other fields win over them. One that ends the command, such as -XX:+ExitOnOutOfMemoryError, ends
	// only the VM, and one that acts on the process, such as -XX:OnError, is refused.
	Options []string
	// Stdin, Stdout and Stderr are Java's. Nil means no input, and discarded output.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// JNI is jni.Linker, if Java code may load shared libraries.
	JNI classlib.Linker
	// JavaHome is the JDK whose class library runs. The default is that of JAVA_HOME,
	// then that of the java on PATH, then one in the usual folders. It is also java.home, so child
	// VMs are HotSpot, unless it is a folder that tosvm --make-home made.
	JavaHome string
}

type handle = bridge.Handle

// VM is a Java virtual machine. Several can live in one process.
type VM struct {
	handle
	machine *machine.Machine
	scratch string // holds a copy of Config.Classes

	mu     sync.Mutex
	closed bool
}

// New starts a VM and its class library. It leaves the host's signals alone: see docs/embedding.md.
func New(config Config) (*VM, error) {
	v := &VM{}
	if err := v.start(config); err != nil {
		return nil, errors.Join(err, v.free())
	}
	return v, nil
}

func (v *VM) start(config Config) error {
	settings, err := v.settings(config)
	if err != nil {
		return err
	}
	if config.Stderr != nil {
		for _, note := range settings.Notes {
			fmt.Fprintln(config.Stderr, note)
		}
	}
	v.machine, err = machine.New(machine.Config{
		Host: classlib.Host{
			VM: settings, Stdin: config.Stdin, Stdout: config.Stdout, Stderr: config.Stderr, UTF8: true,
		},
		Strategies: config.Strategies, JavaHome: config.JavaHome, Linker: config.JNI,
	})
	if err != nil {
		return err
	}
	started := make(chan error, 1)
	v.machine.Start(func(t *vm.Thread) {
		var err error
		v.handle, err = bridge.New(t, v)
		threads.End(t, nil)
		started <- err
	})
	select {
	case err := <-started:
		return err
	case <-v.machine.VM.Halted():
		return v.machine.Wait()
	}
}

// settings reads the options, and lets the other fields override them.
func (v *VM) settings(config Config) (options.VM, error) {
	if err := options.CheckSizes(config.MaxHeap, config.StackSize); err != nil {
		return options.VM{}, err
	}
	settings, err := options.ParseEmbedded(config.Options)
	if err != nil {
		return options.VM{}, fmt.Errorf("Config.Options: %w", err)
	}
	settings.Engine = cmp.Or(config.Engine, settings.Engine)
	settings.MaxHeap = cmp.Or(config.MaxHeap, settings.MaxHeap)
	settings.StackSize = cmp.Or(config.StackSize, settings.StackSize)
	classPath, err := v.classPath(config)
	if err != nil {
		return options.VM{}, err
	}
	settings.Properties = append(settings.Properties, options.Property{Key: "java.class.path", Value: classPath})
	for _, key := range slices.Sorted(maps.Keys(config.Properties)) {
		settings.Properties = append(settings.Properties, options.Property{Key: key, Value: config.Properties[key]})
	}
	return settings, nil
}

func (v *VM) classPath(config Config) (path string, err error) {
	entries := slices.Clone(config.ClassPath)
	for _, entry := range entries {
		if strings.ContainsRune(entry, os.PathListSeparator) {
			return "", fmt.Errorf("class path: %q has a colon; give each folder or jar as an element of its own",
				entry)
		}
		if _, err := os.Stat(filepath.Clean(strings.TrimSuffix(entry, "*"))); err != nil {
			return "", fmt.Errorf("class path: %w", err)
		}
	}
	if config.Classes != nil {
		v.scratch, err = os.MkdirTemp("", "tosvm-classes")
		if err == nil {
			err = os.CopyFS(v.scratch, config.Classes)
		}
		if err != nil {
			return "", fmt.Errorf("copying Config.Classes: %w", err)
		}
		entries = append(entries, v.scratch, filepath.Join(v.scratch, "*"))
	}
	if len(entries) == 0 {
		return os.DevNull, nil // the library would take an empty path for the working folder
	}
	return options.ExpandWildcards(strings.Join(entries, string(os.PathListSeparator))), nil
}

// Close stops every Java thread, without running shutdown hooks, and returns the VM's
// threads, files and memory. Calls under way fail with [ErrClosed]. If a thread stays
// in C or in a Go native for two seconds, Close reports it and keeps the memory, and
// may be called again later.
func (v *VM) Close() error {
	if v == nil || v.machine == nil {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.closed {
		return nil
	}
	bridge.Of(v).Halt()
	err := v.free()
	v.closed = !errors.Is(err, vm.ErrThreadsRemain)
	return err
}

func (v *VM) free() (err error) {
	if v.machine != nil {
		err = v.machine.Close(closePatience)
	}
	return errors.Join(err, os.RemoveAll(v.scratch))
}

// Attach makes a Java thread with a name, for a caller whose calls must share
// thread-local values or locks. Calls made with the returned context run on it, until
// detach. While it is busy they borrow another thread, as calls with any other context do.
func (v *VM) Attach(ctx context.Context, name string) (attached context.Context, detach func(), err error) {
	return bridge.Of(v).Attach(ctx, name)
}
