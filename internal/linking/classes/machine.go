package classes

import (
	"unsafe"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/memory/raw"
)

// For machine code: a class is initialised if its 32 bits at ClassState equal
// ClassInitialized, and ClassInitializer holds the thread that is at it.
const (
	ClassState       = unsafe.Offsetof(Class{}.Lifecycle) + unsafe.Offsetof(Lifecycle{}.state)
	ClassInitializer = unsafe.Offsetof(Class{}.Lifecycle) + unsafe.Offsetof(Lifecycle{}.initializer)
	ClassInitialized = initialized
)

// Offsets in a Class, for machine code. ClassModifiers is 0 until they have been asked for.
const (
	ClassFlags     = unsafe.Offsetof(Class{}.Flags)
	ClassPrimitive = unsafe.Offsetof(Class{}.Primitive)
	ClassComponent = unsafe.Offsetof(Class{}.Component)
	ClassSuper     = unsafe.Offsetof(Class{}.Super)
	ClassHidden    = unsafe.Offsetof(Class{}.Hidden)
	ClassDepth     = unsafe.Offsetof(Class{}.Depth)
	ClassWord      = unsafe.Offsetof(Class{}.Word)
	ClassModifiers = unsafe.Offsetof(Class{}.modifiers)
	ClassArray     = unsafe.Offsetof(Class{}.arrayClass)
	ClassFinalizer = unsafe.Offsetof(Class{}.HasFinalizer)
)

// Offsets in a Method, for machine code.
const (
	MethodMachineEntry  = unsafe.Offsetof(Method{}.MachineEntry)
	MethodRegisterEntry = unsafe.Offsetof(Method{}.RegisterEntry)
	MethodSpan          = unsafe.Offsetof(Method{}.Span)
	MethodVIndex        = unsafe.Offsetof(Method{}.VIndex)
	MethodStream        = unsafe.Offsetof(Method{}.Stream)
)

// SelectorKey is the offset of a Selector's Key, for machine code.
const SelectorKey = unsafe.Offsetof(Selector{}.Key)

// EntryPoint holds what runs a method. Package vm knows it as a Label.
type EntryPoint struct{ Target unsafe.Pointer }

// ClassAt returns the class that a class word stands for. A raw.Pointer would cost its callers their inlining.
func (r *Registry) ClassAt(word heap.ClassWord) *Class {
	if raw.RaceEnabled {
		raw.RaceObserve()
	}
	return *(**Class)(unsafe.Pointer(&r.Heap.Block(word).Owner))
}
