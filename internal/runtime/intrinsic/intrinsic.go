// Package intrinsic is the one table of the JDK's methods that an engine may replace by something quicker.
//
// A [Row] names a method and up to two replacements. An Instruction is a row of package bytecode, which stands for
// the call in every engine. An [ID] names code that only the optimizing compiler has. Either must do exactly what the
// method does: TestEveryIntrinsicActsAsItsMethod, in package jit, runs each row against the method's own body.
// A row whose method a release of the JDK lacks is never found there. See docs/recipes/intrinsic.md.
package intrinsic

import (
	"sync"

	"github.com/tosvm/tosvm/internal/bytecode"
)

// Row is a method of the boot class loader, and what may replace it.
type Row struct {
	Class, Name, Descriptor string
	// Instruction is Nop if there is none.
	Instruction bytecode.Op
	ID          ID
}

// ID names one of the optimizing compiler's intrinsics, each of which may serve several methods.
type ID uint8

// The IDs.
const (
	None ID = iota

	AbsInteger
	AbsFloat
	MinFloat
	MaxFloat
	MultiplyHigh
	MultiplyExact
	Rint
	Floor
	Ceil
	Fma
	MathCall
	ReverseBytes
	GatherBits
	ScatterBits

	Box
	IdentityHash
	RefersTo
	ReachabilityFence
	CallerClass
	IsCompileConstant
	ProfileBoolean
	CheckIndex

	IsInstance
	IsAssignableFrom
	IsArray
	IsInterface
	IsPrimitive
	IsHidden
	Modifiers
	Superclass
	ArrayLength
	NewArray
	AllocateInstance

	ArrayCopy
	Clone
	Fill
	ArrayEquals
	Mismatch
	HashArray
	CopyMemory
	CopySwapped
	SetMemory
	SortRange

	CompareStrings
	HashString
	IndexOfChar
	FindString
	Encode
	DecodeASCII
	DecodeUTF8
	Latin1ToUTF8
	UTF16ToUTF8
	DecimalSize
	WriteDecimal
	CharsToBytes
	BytesToChars
	Inflate
	Compress
	GetChar
	PutChar
	HasNegatives
	CountPositives

	EncodeBase64
	DecodeBase64
	CRC32
	CRC32OfByte
	CRC32C
	Adler32
	Adler32OfByte

	EncryptBlock
	DecryptBlock
	EncryptECB
	DecryptECB
	EncryptCBC
	DecryptCBC
	CryptCTR
	GHASH
	ChaCha20
	DigestBlock
	DigestBlocks
	KeccakAbsorb
	KeccakPermute

	MultiplyInts
	SquareInts
	Montgomery
	MultiplyAdd
	MultiplySubtract
	ShiftIntsLeft
	ShiftIntsRight

	RawLoad
	VolatileLoad
	RawStore
	VolatileStore
	CompareAndSet
	CompareAndExchange
	GetAndAdd
	CompilerFence
	FullFence

	// Count is more than every ID.
	Count
)

func (r Row) String() string { return r.Class + "." + r.Name + r.Descriptor }

// Rows returns the table, which must not be changed.
var Rows = sync.OnceValue(list)

type member struct{ name, descriptor string }

// byClass has two levels, so that the lookup of most methods ends with their class.
var byClass = sync.OnceValue(func() map[string]map[member]*Row {
	classes := map[string]map[member]*Row{}
	rows := Rows()
	for i, r := range rows {
		if classes[r.Class] == nil {
			classes[r.Class] = map[member]*Row{}
		}
		classes[r.Class][member{r.Name, r.Descriptor}] = &rows[i]
	}
	return classes
})

// Find returns the row of a method of the boot class loader, or the zero Row.
func Find(class, name, descriptor string) Row {
	if r := byClass()[class][member{name, descriptor}]; r != nil {
		return *r
	}
	return Row{}
}
