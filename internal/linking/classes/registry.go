package classes

import (
	"sync"
	"sync/atomic"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/memory/raw"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// Registry holds the classes, loaders and modules of one VM.
type Registry struct {
	Heap     *heap.Heap
	Release  java.Release
	Boot     *Loader
	JavaBase *Module
	Known    Known
	// Finalizes says that objects with a finalizer are registered for it.
	Finalizes bool
	// These are the first entries of every method, set before any class is defined.
	// The last two are where compiled code calls a method that has no code of its own.
	FirstEntry                            EntryPoint
	FirstMachineEntry, FirstRegisterEntry uintptr

	primitives    map[byte]*Class // filled while the VM has one thread
	handles       atomic.Pointer[handleOffsets]
	loaders       heap.IDTable[Loader]
	modules       heap.IDTable[Module]
	modulesReady  atomic.Bool
	hiddenClasses atomic.Uint64
	lambdas       atomic.Uint32

	mu          sync.Mutex // guards what follows, and the maps of loaders and modules
	classes     []*Class
	constraints map[string][]*constraint
	unloading   unloading
}

// Known holds the classes, and the offsets of the fields, that the VM itself uses.
type Known struct {
	Object, Class, String, Thread, Throwable, StackOverflow *Class
	Cloneable, Serializable, ObjectArray                    *Class
	Arrays                                                  [8]*Class // as newarray numbers them

	ClassLoader, ClassModule, ClassData, ClassComponent uintptr
	StringValue, StringCoder                            uintptr
	ThreadStatus, ThreadInterrupted, ThreadHolder       uintptr
	ClassModifiers, ClassDomain, ClassPrimitive         uintptr // only in rich mirrors
	SecurityManager                                     uintptr // of the static field, where there is one
	Backtrace, TraceDepth                               *Field
}

// SetUp gives an empty registry its boot loader and the module java.base.
func (r *Registry) SetUp(h *heap.Heap, release java.Release) {
	r.Heap = h
	r.Release = release
	r.primitives = map[byte]*Class{}
	r.constraints = map[string][]*constraint{}
	r.Boot = r.newLoader(h.Permanent)
	r.JavaBase = &Module{Name: "java.base", Loader: r.Boot}
}

// Add lists a new class, and returns the one that counts under its name: another, if that was first.
func (r *Registry) Add(c *Class) (*Class, error) {
	raw.RacePublish()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.classes = append(r.classes, c)
	c.noteImplementor()
	r.unloading.metaspace += metaspaceOf(c)
	if c.Unloadable() {
		r.unloading.weight += c.weight
	}
	switch {
	case c.IsArray():
		c.Component.arrayClass.CompareAndSwap(nil, c)
		return c.Component.arrayClass.Load(), nil
	case c.Primitive != 0:
		r.primitives[c.Primitive] = c
		return c, nil
	case c.Hidden:
		return c, nil
	}
	return c.Loader.record(c)
}

// Classes returns every class that is defined and not unloaded.
func (r *Registry) Classes() []*Class {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.classes[:len(r.classes):len(r.classes)]
}

// PrimitiveClass returns the primitive type, or void, with a descriptor.
func (r *Registry) PrimitiveClass(descriptor byte) *Class { return r.primitives[descriptor] }

// ObjectAt returns a handle on a root.
func (r *Registry) ObjectAt(root heap.Root) java.Object {
	return java.HandleAt((*heap.Ref)(r.Heap.At(uintptr(root))))
}

// NextLambdaNumber returns the serial number for the name of a lambda's class.
func (r *Registry) NextLambdaNumber() int { return int(r.lambdas.Add(1)) }
