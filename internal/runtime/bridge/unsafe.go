package bridge

import (
	"context"
	"reflect"
	"unsafe"
)

// fromBits reads a primitive of R's size from the low end of a slot.
func fromBits[R any](bits uint64) R { return *(*R)(unsafe.Pointer(&bits)) }

// memoryOf views a slice of primitives as bytes.
func memoryOf(slice reflect.Value) []byte {
	return unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(slice.Type().Elem().Size()))
}

// objectIn returns the *Object in a value of [handleForm].
func objectIn(v reflect.Value) *Object { return (*Object)(v.UnsafePointer()) }

// closure is a function of any type.
type closure struct{ pointer unsafe.Pointer }

// closureOf takes a function out of an interface value, whose second word it is.
func closureOf(function any) closure {
	return closure{(*[2]unsafe.Pointer)(unsafe.Pointer(&function))[1]}
}

// callAs calls a function that a [registerCall] describes, with a result that travels as an R does.
func callAs[R any](c *registerCall, function closure, r *registers) (R, error) {
	type (
		u = uint64
		d = float64
	)
	at := unsafe.Pointer(&function.pointer)
	i, f := &r.ints, &r.floats
	switch {
	case c.receives && c.contextual && c.fails:
		call := *(*func(u, context.Context, u, u, u, u, u, u, d, d, d, d) (R, error))(at)
		return call(i[0], r.ctx, i[1], i[2], i[3], i[4], i[5], i[6], f[0], f[1], f[2], f[3])
	case c.receives && c.contextual:
		call := *(*func(u, context.Context, u, u, u, u, u, u, d, d, d, d) R)(at)
		return call(i[0], r.ctx, i[1], i[2], i[3], i[4], i[5], i[6], f[0], f[1], f[2], f[3]), nil
	case c.contextual && c.fails:
		call := *(*func(context.Context, u, u, u, u, u, u, u, d, d, d, d) (R, error))(at)
		return call(r.ctx, i[0], i[1], i[2], i[3], i[4], i[5], i[6], f[0], f[1], f[2], f[3])
	case c.contextual:
		call := *(*func(context.Context, u, u, u, u, u, u, u, d, d, d, d) R)(at)
		return call(r.ctx, i[0], i[1], i[2], i[3], i[4], i[5], i[6], f[0], f[1], f[2], f[3]), nil
	case c.fails:
		call := *(*func(u, u, u, u, u, u, u, d, d, d, d) (R, error))(at)
		return call(i[0], i[1], i[2], i[3], i[4], i[5], i[6], f[0], f[1], f[2], f[3])
	}
	call := *(*func(u, u, u, u, u, u, u, d, d, d, d) R)(at)
	return call(i[0], i[1], i[2], i[3], i[4], i[5], i[6], f[0], f[1], f[2], f[3]), nil
}

// plainFunction gives a function that a [plainCall] describes a type with all the registers that it may use.
func plainFunction[A, B any](function *closure) func(a, b, c, d uint64, x, y float64) (A, B) {
	return *(*func(a, b, c, d uint64, x, y float64) (A, B))(unsafe.Pointer(&function.pointer))
}
