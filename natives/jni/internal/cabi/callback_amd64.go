package cabi

// Callback is a call from C. It lies on C's stack.
type Callback struct {
	// These two are the register save area of a va_list.
	Ints   [intRegisters]uint64
	floats [floatRegisters][2]uint64

	stacked Address
	Entry   int // its number, or the address of a Stub
	Place
	Results Results
	// Buffer is room that stays in its place for as long as the call lasts.
	Buffer [4]uint64
}

// Return puts a result into the first register of both kinds.
func (c *Callback) Return(bits uint64) {
	c.Results[IntResult] = bits
	c.Results[FloatResult] = bits
}

// Argument returns the word at a location.
func (c *Callback) Argument(at Location) uint64 {
	switch {
	case at < FirstFloat:
		return c.Ints[at]
	case at < FirstStack:
		return c.floats[at-FirstFloat][0]
	}
	return *At[uint64](c.stacked + 8*Address(at-FirstStack))
}

// Entries is how many entries there are.
const Entries = 256

// Entry returns a C function that calls the handler with a number.
func Entry(number int) Address {
	const size = 10
	return Address(firstEntry) + Address(number*size)
}

// The linker sets these: the first entry, and where every entry and stub goes on.
var firstEntry, enterThunk uintptr

var handler func(*Callback) //nolint:unused // serve calls it

// Handle sets the function behind every entry, before C can know of any. It must not panic.
func Handle(function func(*Callback)) {
	handler = function
	makeEndingKey()
	findErrno()
}

// serve is a variable, since only a closure shows assembly where a function's Go entry is.
//
//nolint:unused // assembly reads it
var serve = func(c *Callback) {
	if c.Entry < Entries {
		handler(c)
	} else {
		(*At[Stub](Address(c.Entry)).function.Load())(c)
	}
}

// VaList reads variable arguments. It has the layout of C's va_list.
type VaList struct {
	intOffset, floatOffset uint32
	stacked, registers     Address
}

// Variadic returns the arguments that follow some integer ones.
func (c *Callback) Variadic(fixed int) VaList {
	return VaList{uint32(8 * fixed), 8 * intRegisters, c.stacked, AddressOf(c)}
}

// Int takes an integer or a pointer.
func (v *VaList) Int() uint64 { return v.next(&v.intOffset, 8, 8*intRegisters) }

// Double takes a double, which is also what a float was promoted to.
func (v *VaList) Double() uint64 { return v.next(&v.floatOffset, 16, 8*intRegisters+16*floatRegisters) }

func (v *VaList) next(offset *uint32, step, end uint32) uint64 {
	if *offset < end {
		*offset += step
		return *At[uint64](v.registers + Address(*offset-step))
	}
	v.stacked += 8
	return *At[uint64](v.stacked - 8)
}
