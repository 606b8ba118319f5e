// Package cabi crosses between Go and C in the System V amd64 convention, without cgo.
//
// A [Call] goes out to any C function. C comes back through an [Entry] or a [Stub],
// which hand its registers to a Go function as a [Callback]. Both use the runtime's
// own transitions, which importing purego sets up: its calls take three times as
// long, and its callbacks can neither return floats nor take variadic arguments.
package cabi

import (
	"unsafe"

	_ "github.com/ebitengine/purego" // makes the runtime ready for C
)

// The convention passes this many arguments in registers.
const (
	intRegisters   = 6
	floatRegisters = 8
)

// Address is a pointer as C holds it.
type Address uint64

// At views the memory at an address.
func At[T any](a Address) *T { return *(**T)(unsafe.Pointer(&a)) }

// Slice views an array at an address.
func Slice[T any](a Address, length int) []T {
	if length == 0 {
		return nil
	}
	return unsafe.Slice(At[T](a), length)
}

// AddressOf gives C a pointer to something that is on no goroutine's stack, and that the caller keeps alive.
func AddressOf[T any](p *T) Address { return Address(uintptr(unsafe.Pointer(p))) }

// String copies a text that ends in a zero byte. Null gives the empty one.
func (a Address) String() string {
	length := 0
	for a != 0 && *At[byte](a + Address(length)) != 0 {
		length++
	}
	return string(Slice[byte](a, length))
}

// Place is an OS thread, and a depth in its stack.
type Place struct {
	Thread Address // as pthread_self gives it
	Stack  Address
}

// Location is where an argument travels. It counts the integer registers, then the
// floating-point ones, and then the words of the stack.
type Location int

// The first location of each kind.
const (
	FirstInt   Location = 0
	FirstFloat          = FirstInt + intRegisters
	FirstStack          = FirstFloat + floatRegisters
)

// Assigner gives the arguments of a function their locations, from left to right.
type Assigner struct {
	ints, floats Location
	// Stacked is how many words of the stack they take.
	Stacked int
}

// Int places an integer or a pointer.
func (a *Assigner) Int() Location { return a.next(&a.ints, FirstInt, FirstFloat) }

// Float places a float or a double.
func (a *Assigner) Float() Location { return a.next(&a.floats, FirstFloat, FirstStack) }

func (a *Assigner) next(used *Location, first, end Location) Location {
	if first+*used < end {
		*used++
		return first + *used - 1
	}
	a.Stacked++
	return FirstStack + Location(a.Stacked-1)
}

// Results are the registers in which a function returns: RAX, RDX, XMM0 and XMM1.
type Results [4]uint64

// The indexes in [Results] of the first register of each kind.
const (
	IntResult   = 0
	FloatResult = 2
)
