package ssa

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
)

type constantKey struct {
	k    int64
	kind Kind
}

// Const returns the constant of a kind with some bits. That of a Ref must be null.
func (f *Func) Const(kind Kind, k int64) *Value {
	if kind.Slots() == 1 {
		k = int64(int32(k))
	}
	recent := &f.recentConstants[(uint64(k)+uint64(kind))%uint64(len(f.recentConstants))]
	if v := *recent; v != nil && v.K == k && v.Kind == kind {
		return v
	}
	v := f.constants[constantKey{k, kind}]
	if v == nil {
		v = f.NewValue(Const, kind)
		v.K = k
		f.constants[constantKey{k, kind}] = v
	}
	*recent = v
	return v
}

// Int returns an int constant.
func (f *Func) Int(k int64) *Value { return f.Const(Int, k) }

// Long returns a long constant.
func (f *Func) Long(k int64) *Value { return f.Const(Long, k) }

// ClassWord returns a class's word as a constant.
func (f *Func) ClassWord(c *classes.Class) *Value {
	v := f.Int(int64(c.Word))
	v.Type.Class = c
	return v
}

// MethodConst returns a method's address as a constant.
func (f *Func) MethodConst(m *classes.Method, address uint64) *Value {
	v := f.Long(int64(address))
	v.Method = m
	return v
}

// ConstObject returns the constant behind a handle that never changes.
func (f *Func) ConstObject(handle heap.Root) *Value {
	if v := f.constants[constantKey{int64(handle), Ref}]; v != nil {
		return v
	}
	var word heap.ClassWord
	f.WithoutGC(func() { word = f.VM.Heap.Class(f.VM.Heap.Get(handle)) })
	if word == 0 {
		return f.Const(Ref, 0)
	}
	v := f.Const(Ref, int64(handle))
	v.Type = Type{f.VM.ClassAt(word), true, true}
	return v
}

func (f *Func) sameObject(a, b *Value) (same bool) {
	h := f.VM.Heap
	f.WithoutGC(func() { same = h.Get(heap.Root(a.K)) == h.Get(heap.Root(b.K)) })
	return same
}

// ProfiledClass returns the class of a word in a profile, or nil for one that has been unloaded.
func (f *Func) ProfiledClass(word heap.ClassWord) (c *classes.Class) {
	f.WithoutGC(func() { c = f.VM.ClassAt(word) })
	if c != nil {
		f.DependOn(c)
	}
	return c
}

// DependOn lets the code name a class, and whatever that keeps loaded.
func (f *Func) DependOn(c *classes.Class) {
	beside := func(other *classes.Class) bool { return other.Arena == c.Arena }
	if c.Unloadable() && !beside(f.Method.Class) && !slices.ContainsFunc(f.Unloadable, beside) {
		f.Unloadable = append(f.Unloadable, c)
	}
}

// ConstObjectOf is ConstObject for a handle that a class leads to. What is read from the object is held no
// longer than that class lives, so that the code does not keep it loaded.
func (f *Func) ConstObjectOf(holder *classes.Class, handle heap.Root) *Value {
	if holder.Unloadable() && f.holders[handle] == nil {
		f.holders[handle] = holder
	}
	return f.ConstObject(handle)
}

// MirrorOf returns a class's Class object as a constant.
func (f *Func) MirrorOf(c *classes.Class) *Value { return f.ConstObjectOf(c, c.MirrorRoot) }

func (f *Func) holderOf(object *Value) *classes.Class {
	return cmp.Or(f.holders[heap.Root(object.K)], f.Method.Class)
}

// ReadConst reads a number from a constant object, or from the heap's base if that is null.
func (f *Func) ReadConst(object *Value, offset int64, memType MemType) (n int64) {
	h := f.VM.Heap
	f.WithoutGC(func() {
		r := h.Get(heap.Root(object.K))
		at := uintptr(offset)
		switch memType.Size() {
		case 1:
			n = int64(*h.Field8(r, at))
		case 2:
			n = int64(*h.Field16(r, at))
		case 4:
			n = int64(*h.Field32(r, at))
		default:
			n = int64(*h.Field64(r, at))
		}
	})
	return memType.Narrow(n)
}

// ReadConstObject returns as a constant what a constant object refers to now. Without a handle for it, it returns nil.
func (f *Func) ReadConstObject(object *Value, offset int64) *Value {
	holder := f.holderOf(object)
	h := f.VM.Heap
	var handle heap.Root
	var err error
	f.WithoutGC(func() {
		r := h.Load(h.Get(heap.Root(object.K)), uintptr(offset))
		for _, known := range f.handles {
			if h.Get(known) == r {
				handle = known
			}
		}
		if r != 0 && handle == 0 {
			handle, err = holder.NewRoot(r)
			if err == nil {
				f.handles = append(f.handles, handle)
			}
		}
	})
	if err != nil {
		return nil
	}
	return f.ConstObjectOf(holder, handle)
}

// TrustedFinal reports whether a field keeps the value that its constructor gave it.
// Reflection can change other final fields.
func TrustedFinal(field *classes.Field) bool {
	if field == nil || field.IsStatic() || !field.Flags.Has(classfile.Final) || IsCallSiteTarget(field) {
		return false
	}
	c := field.Class
	if c.Hidden || c.Super != nil && c.Super.Name == "java/lang/Record" {
		return c.File.Major >= 53
	}
	inPrefix := func(prefix string) bool { return strings.HasPrefix(c.Name, prefix) }
	return c.Trusted && (slices.ContainsFunc(steadyClasses, inPrefix) || c.Name == "java/lang/String" ||
		c.Package() == "java/lang" && c.Super.Name == "java/lang/Number")
}

// steadyClasses begin the names of the JDK's classes whose final fields only their constructors set. No deserializer
// sets them, as they are not Serializable or are written as proxies.
var steadyClasses = []string{
	"java/lang/invoke/", "java/util/stream/", "java/util/Optional", "java/util/Spliterators",
	"java/util/ImmutableCollections", "jdk/internal/reflect/",
	"java/util/concurrent/atomic/AtomicIntegerFieldUpdater", "java/util/concurrent/atomic/AtomicLongFieldUpdater",
	"java/util/concurrent/atomic/AtomicReferenceFieldUpdater",
}

// IsCallSiteTarget reports whether a field is a call site's target, which the runtime sets although it is final.
func IsCallSiteTarget(field *classes.Field) bool {
	return field.Name == "target" && field.Class.Name == "java/lang/invoke/CallSite"
}

// stable reports whether the JDK promises that a field keeps its first value other than zero, as do the
// elements of an array in it.
func stable(field *classes.Field) bool {
	const annotation = "Ljdk/internal/vm/annotation/Stable;"
	return field != nil && field.Class.Trusted && field.Class.File.HasAnnotation(field.Attributes, annotation)
}

// constantLoad returns what a Load always gives, or nil.
func (f *Func) constantLoad(v *Value) *Value {
	object := f.Const(Ref, 0)
	if len(v.Args) > 0 {
		object = v.Args[0]
		if !object.IsConst() || object.K == 0 || len(v.Args) > 1 {
			return nil
		}
	}
	// A constant that is a stable array remembers the field that it came from.
	trusted := TrustedFinal(v.Field)
	source := v.Field
	if source == nil && len(v.Args) > 0 && object.Type.Class.IsArray() {
		source = object.Field
		index := uint64(v.K-heap.ArrayData) / uint64(v.MemType.Size())
		length := uint64(f.ReadConst(object, heap.ArrayLength, Int32))
		if index >= length || v.MemType != MemTypeOf(object.Type.Class.Name[1]) {
			return nil
		}
	}
	if !trusted && !stable(source) {
		return nil
	}
	var found *Value
	switch {
	case v.Kind == Ref && len(v.Args) == 0 && v.Field.Class.Unloadable():
		return nil
	case v.Kind == Ref:
		found = f.ReadConstObject(object, v.K)
	default:
		found = f.Const(v.Kind, f.ReadConst(object, v.K, v.MemType))
	}
	if found == nil || found.K == 0 && !trusted {
		return nil
	}
	if v.Field != nil {
		MarkStable(found, v.Field)
	}
	return found
}

// MarkStable notes that a constant came from a field, if that makes its elements stable.
func MarkStable(constant *Value, from *classes.Field) {
	if from.Descriptor[0] == '[' && constant.K != 0 && stable(from) {
		constant.Field = from
	}
}
