package ssa

// RawBase is what is known of the object of one of Unsafe's accesses. Each says more than the one before.
type RawBase int64

// The bases.
const (
	MaybeNull RawBase = iota // an offset from null is an address
	InHeap                   // one from null counts from the heap's base, but a static field's offset is its address
	InObject                 // the object is neither null nor a Class, which is the base of static fields
)

// IsRaw reports whether the value is one of Unsafe's accesses.
func (v *Value) IsRaw() bool { return LoadRaw <= v.Op && v.Op <= FetchAdd }

// RawBaseOf returns what an object's type says.
func RawBaseOf(t Type) RawBase {
	switch {
	case !t.NonNull:
		return MaybeNull
	case t.Class == nil || t.Class.Registry.Known.Class.Is(t.Class):
		return InHeap
	}
	return InObject
}
