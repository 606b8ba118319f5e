package ssa

// RawBase is what is known of the object of one of Unsafe's accesses, as a set.
type RawBase int64

// Without InHeap, an offset from null is an address. Without NoMirror, the object may be a Class, which is the base
// of static fields, whose offsets are their addresses.
const (
	InHeap RawBase = 1 << iota
	NoMirror
	InObject = InHeap | NoMirror
)

// IsRaw reports whether the value is one of Unsafe's accesses.
func (v *Value) IsRaw() bool { return LoadRaw <= v.Op && v.Op <= FetchAdd }

// RawBaseOf returns what an object's type says.
func RawBaseOf(t Type) (base RawBase) {
	if t.NonNull {
		base |= InHeap
	}
	if t.Class != nil && !t.Class.Registry.Known.Class.Is(t.Class) {
		base |= NoMirror
	}
	return base
}

// WritesBytes reports whether a value is a StoreRaw that can change no field: one to an array of primitives, or to
// memory outside the heap.
func (v *Value) WritesBytes() bool {
	if v.Op != StoreRaw {
		return false
	}
	object := v.Args[0].Resolved()
	class := object.Type.Class
	return object.Equals(0) || class != nil && class.IsArray() && class.Component.Primitive != 0
}
