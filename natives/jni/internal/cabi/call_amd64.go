package cabi

import (
	"sync/atomic"
	"unsafe"
)

// Call gathers the arguments of a C function. It must lie on the heap. Calls that nest can share one.
type Call struct {
	// Place is where the innermost function that is under way was entered.
	Place
	function Address
	words    []uint64 // by Location
	// Results and Errno are what the last function left.
	Results Results
	Errno   int32
}

// IsOn reports whether the call's Place is on a thread. Any goroutine may ask. The Place is
// written without a fence, since only the thread that it names acts on the answer.
//
//go:norace
func (c *Call) IsOn(thread Address) bool {
	return atomic.LoadUint64((*uint64)(&c.Thread)) == uint64(thread)
}

// Move sets the call's Place.
//
//go:norace
func (c *Call) Move(p Place) { c.Place = p }

// Begin starts the arguments of a function that takes some words on the stack. It returns them by Location.
func (c *Call) Begin(function Address, stacked int) []uint64 {
	c.function = function
	count := int(FirstStack) + stacked
	if count > cap(c.words) {
		c.words = make([]uint64, count)
	}
	c.words = c.words[:count]
	return c.words
}

// Run calls the function.
func (c *Call) Run() { cgocall(callThunk, unsafe.Pointer(c)) }

//go:linkname cgocall runtime.cgocall
func cgocall(function uintptr, argument unsafe.Pointer) int32

// The linker sets this.
var callThunk uintptr
