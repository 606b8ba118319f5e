package objects

import (
	"fmt"
	"runtime"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Get reads a field by name. Of several with one name it takes that of the
// topmost class, so a subclass cannot hide what the library declares. It panics if there is none.
func Get(t *vm.Thread, o java.Object, name string) java.Value {
	return GetField(t, o, fieldNamed(t, o, name))
}

// GetObject is Get for a reference.
func GetObject(t *vm.Thread, o java.Object, name string) java.Object { return Get(t, o, name).Object() }

// Set writes a field by name, as Get finds it.
func Set(t *vm.Thread, o java.Object, name string, v java.Value) {
	SetField(t, o, fieldNamed(t, o, name), v)
}

func fieldNamed(t *vm.Thread, o java.Object, name string) *classes.Field {
	found := t.ClassOf(o).InstanceField(name)
	if found == nil {
		panic(fmt.Sprintf("%s has no field %s", t.ClassOf(o), name))
	}
	return found
}

// GetField reads a field. For a static one, o is null.
func GetField(t *vm.Thread, o java.Object, f *classes.Field) java.Value {
	bits := LoadField(t.Heap, o.Ref(), f)
	if java.IsReference(f.Descriptor) {
		return t.Handle(heap.Ref(bits)).Value()
	}
	return java.Value{Bits: bits}
}

// SetField writes a field. For a static one, o is null.
func SetField(t *vm.Thread, o java.Object, f *classes.Field, v java.Value) {
	StoreField(t, o.Ref(), f, v.Slot())
}

// LoadField reads a field as a slot holds it. For a static one, r is null.
func LoadField(h heap.Memory, r heap.Ref, f *classes.Field) uint64 {
	bits := load(h, r, uintptr(f.Offset), f.Descriptor[0])
	if runtime.GOARCH != "amd64" && f.Flags.Has(classfile.Volatile) {
		heap.Fence()
	}
	return bits
}

// StoreField writes a field from a slot's bits. For a static one, r is null.
func StoreField(t *vm.Thread, r heap.Ref, f *classes.Field, bits uint64) {
	volatile := f.Flags.Has(classfile.Volatile)
	if volatile {
		t.Order()
	}
	store(t.Heap, r, uintptr(f.Offset), f.Descriptor[0], bits)
	if volatile {
		t.Fence()
	}
}

func load(h heap.Memory, r heap.Ref, offset uintptr, descriptor byte) uint64 {
	switch descriptor {
	case 'Z', 'B':
		return uint64(uint32(int8(*h.Field8(r, offset))))
	case 'S':
		return uint64(uint32(int16(*h.Field16(r, offset))))
	case 'C':
		return uint64(*h.Field16(r, offset))
	case 'J', 'D':
		return *h.Field64(r, offset)
	default:
		return uint64(*h.Field32(r, offset))
	}
}

func store(h heap.Memory, r heap.Ref, offset uintptr, descriptor byte, bits uint64) {
	switch descriptor {
	case 'Z':
		*h.Field8(r, offset) = uint8(bits) & 1
	case 'B':
		*h.Field8(r, offset) = uint8(bits)
	case 'S', 'C':
		*h.Field16(r, offset) = uint16(bits)
	case 'I', 'F':
		*h.Field32(r, offset) = uint32(bits)
	case 'J', 'D':
		*h.Field64(r, offset) = bits
	default:
		h.Store(r, offset, heap.Ref(bits))
	}
}

// InjectedWord addresses the word that ties an object to the VM's record of it.
func InjectedWord(t *vm.Thread, o java.Object) *uint64 {
	return t.Heap.Field64(o.Ref(), uintptr(t.ClassOf(o).InjectedOffset))
}

// ThreadFields returns the object that has a platform thread's group, priority, daemon, stackSize and threadStatus.
func ThreadFields(t *vm.Thread, thread java.Object) java.Object {
	return t.Handle(t.ThreadFields(thread.Ref()))
}
