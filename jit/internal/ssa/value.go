// Package ssa is the form in which methods are optimized.
//
// A [Func] is a graph of blocks, each with its values in the order in which they
// run. Constants belong to no block. A check is a Guard, which leaves optimized
// code if it fails; it and every other safepoint carry a [FrameState], from which
// plain frames can be rebuilt.
//
// A read of null's fields is harmless here, so only two things keep a value from
// moving up: its arguments, and its Dep, the guard that makes it safe. A pass
// replaces a value by forwarding it, and [Func.Resolve] then mends all its uses.
package ssa

import (
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/jit/internal/profile"
)

// Kind is the type of a value. A class word is an Int, and an address a Long.
type Kind = bytecode.Kind

// The kinds.
const (
	Void   = bytecode.Void
	Int    = bytecode.Int
	Long   = bytecode.Long
	Float  = bytecode.Float
	Double = bytecode.Double
	Ref    = bytecode.Ref
)

// Value is an operation and its result.
type Value struct {
	Op      Op
	Kind    Kind
	Cond    Cond
	MemType MemType
	// Trap is what is learnt if the value leaves optimized code.
	Trap profile.Trap
	// Volatile marks a read that orders what follows it.
	Volatile bool
	ID       int32
	// Uses is set by [Func.Sweep].
	Uses int32
	// Probability is the chance that an If goes to its first successor.
	Probability float32
	// K is a constant, an offset or the like: see each Op.
	K     int64
	Args  []*Value
	Dep   *Value
	Block *Block
	Type  Type
	// Field is the one that a Load or Store names, if any, and Selector belongs to a Lookup.
	Field    *classes.Field
	Selector *classes.Selector
	// Method is the one whose address a constant is.
	Method *classes.Method
	// Kernel belongs to a Vector.
	Kernel *Kernel
	State  *FrameState
	// Objects describes each Virtual that State leads to.
	Objects []VirtualObject
	// KnownRange narrows an int's range: that of a Phi for good, and any while a pass is where that holds.
	KnownRange *Range

	forward    *Value
	inlineArgs [3]*Value
}

// Type is what is known of a reference. A nil Class is any.
type Type struct {
	Class          *classes.Class
	Exact, NonNull bool
}

// Is reports whether every object of the type belongs to a class.
func (t Type) Is(c *classes.Class) bool {
	isObject := c.Super == nil && c.Primitive == 0
	return isObject || t.Class != nil && t.Class.Is(c)
}

// implies reports whether the type says all that another does, which has a class.
func (t Type) implies(other Type) bool {
	return t.Is(other.Class) && (t.Exact || !other.Exact) && (t.NonNull || !other.NonNull)
}

// VirtualObject is what a Virtual would hold at some place.
type VirtualObject struct {
	Of     *Value
	Fields []VirtualField
}

// VirtualField is a field or an element of a VirtualObject.
type VirtualField struct {
	Offset  int64
	MemType MemType
	Value   *Value
}

// These offsets stand for no field.
const (
	// Existing is the object that is to be taken instead of a new one, unless it is the mirror of the class.
	Existing = -1
	// BoxCache is the array of a Box, whose element is to be taken if there is one for the number.
	BoxCache = -2
)

// MemType is the type of a field or an element.
type MemType uint8

// The types. A reference is an Int32, and a float or a double counts as the integer of its size.
const (
	Int8 MemType = iota
	Uint8
	Int16
	Uint16
	Int32
	Int64
)

// Size returns the bytes that a value of the type takes.
func (c MemType) Size() int64 { return [...]int64{1, 1, 2, 2, 4, 8}[c] }

// MemTypeOf returns the type for the first letter of a descriptor.
func MemTypeOf(descriptor byte) MemType {
	switch descriptor {
	case 'Z', 'B':
		return Int8
	case 'S':
		return Int16
	case 'C':
		return Uint16
	case 'J', 'D':
		return Int64
	}
	return Int32
}

// Narrow cuts a number down to what the type holds.
func (c MemType) Narrow(n int64) int64 {
	return [...]int64{int64(int8(n)), int64(uint8(n)), int64(int16(n)), int64(uint16(n)), int64(int32(n)), n}[c]
}

// Phase says how far a frame has got with the instruction at its pc.
type Phase uint8

// The phases.
const (
	Before   Phase = iota
	During         // it is a call, whose arguments have left the operand stack
	Entering       // the method has not begun, nor taken its monitor
	Throwing       // it has thrown its one operand
	Leaving        // it has thrown, and the frame has neither a handler nor a monitor left
)

// FrameState is a plain frame, and through Caller the frames that it is inlined in. It is shared between values.
type FrameState struct {
	Method *classes.Method
	PC     int
	Phase  Phase
	// Slots are the locals and then the operands. One that is dead is nil.
	Slots []*Value
	// Locks are the Lock values of the monitors that the frame holds.
	Locks  []*Value
	Caller *FrameState

	resolved int32
}

// IsConst reports whether the value is a constant.
func (v *Value) IsConst() bool { return v.Op == Const }

// Equals reports whether the value is the constant k.
func (v *Value) Equals(k int64) bool { return v.Op == Const && v.K == k }

// Base returns the value under any Pi nodes.
func (v *Value) Base() *Value {
	v = v.Resolved()
	for v.Op == Pi {
		v = v.Args[0].Resolved()
	}
	return v
}

// Replace makes another value take this one's place.
func (v *Value) Replace(by *Value) { v.forward = by }

// Resolved returns what has replaced the value, or else the value itself.
func (v *Value) Resolved() *Value {
	for v != nil && v.forward != nil {
		v = v.forward
	}
	return v
}

// Become turns the value into another operation, which is no safepoint.
func (v *Value) Become(op Op, args ...*Value) {
	v.Op = op
	v.State = nil
	v.Objects = nil
	v.Args = append(v.inlineArgs[:0], args...)
}

// Content returns what a Store writes, and a Load itself.
func (v *Value) Content() *Value {
	if v.Op == Store {
		return v.Args[len(v.Args)-1].Resolved()
	}
	return v
}

// ResolveArgs mends the value's own arguments.
func (v *Value) ResolveArgs() {
	for i, arg := range v.Args {
		v.Args[i] = arg.Resolved()
	}
	v.Dep = v.Dep.Resolved()
}

// EachStateValue visits what the value's state and objects hold, which may repeat.
func (v *Value) EachStateValue(visit func(*Value)) {
	for s := v.State; s != nil; s = s.Caller {
		for _, held := range s.Slots {
			if held != nil {
				visit(held)
			}
		}
		for _, lock := range s.Locks {
			if lock.Op == ElidedLock {
				visit(lock.Args[0])
			}
		}
	}
	for _, o := range v.Objects {
		for _, f := range o.Fields {
			visit(f.Value)
		}
	}
}
