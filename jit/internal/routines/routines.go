// Package routines is the machine code that optimized methods share, and call in place of the JDK's methods.
//
// Each routine has an [ID] and a [Descriptor], which is all that a back end knows of it. A [Library] assembles a
// routine when it is first asked for. A routine is a leaf and no safepoint. It checks nothing: package build has
// guarded its arguments, and bounds its time where the method would poll.
//
// Each family has a file.
package routines

import (
	"slices"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// ID names a routine.
type ID uint8

// The routines for arrays. But for the first they take an address, a second argument and a count.
const (
	CopyArray      ID = iota // System.arraycopy where that is plain; 0 if it has done nothing
	Fill                     // bytes with a pattern of eight
	Mismatch                 // the offset of the first byte that differs from another address's, or -1
	IndexOf                  // the offset of a byte, or the count
	CountPositives           // the offset of the first negative byte, or the count
	Hash                     // String.hashCode of Latin-1 bytes
	Inflate                  // bytes to chars at another address
	Compress                 // chars to bytes at another address, and how many fit
	count
)

// Descriptor is how a routine is called. An int, as an argument or a result, has its register's upper half clear.
type Descriptor struct {
	// Arguments are general or SSE registers, in order. A call may pass fewer.
	Arguments []x.Operand
	// Changes has every register that a call may change: the Arguments, the Result, and always AX, X0 and X1.
	// The flags change too, and so may the upper halves of all AVX registers.
	Changes []x.Operand
	Result  x.Operand
	// Pure reports that the result follows from the arguments alone, soon, and that the heap is not touched.
	Pure bool

	emit func(*x.Assembler)
}

// Descriptor returns that of a routine. It must not be changed.
func (id ID) Descriptor() *Descriptor { return &descriptors[id] }

var descriptors = [count]Descriptor{
	CopyArray:      light(emitCopyArray),
	Fill:           light(emitFill),
	Mismatch:       light(emitMismatch),
	IndexOf:        light(emitIndexOf),
	CountPositives: light(emitCountPositives),
	Hash:           light(emitHash),
	Inflate:        light(emitInflate),
	Compress:       light(emitCompress),
}

var (
	lightArguments = []x.Operand{x.SI, x.DI, x.CX, x.DX, x.R8}
	lightChanges   = slices.Concat(lightArguments, []x.Operand{x.AX, x.X0, x.X1})
)

// light describes a routine that leaves most registers alone.
func light(emit func(*x.Assembler)) Descriptor {
	return Descriptor{Arguments: lightArguments, Changes: lightChanges, Result: x.AX, emit: emit}
}
