// Package routines is the machine code that optimized methods share, and call in place of the JDK's methods.
//
// Each routine has an [ID] and a [Descriptor], which is all that a back end knows of it. A [Library] assembles a
// routine when it is first asked for, for the processor at hand (features.go). A routine is a leaf and no safepoint.
// It checks no range: package build has done that, and has bounded the input of whatever is slower than a copy.
//
// Each family has a file, and assembler.go has what they share. Those for ciphers, digests and Montgomery products
// take no branch and read no table by a secret.
package routines

import (
	"slices"
	"sync"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// ID names a routine.
type ID uint8

// The routines, with their arguments. An array's elements are passed as their address, and a size is in bytes.
const (
	CopyArray   ID = iota // System.arraycopy's; 0 if that is not plain, and nothing was done
	CheckedCopy           // the same, for references that have to be checked
	Move                  // source, target, size
	Fill                  // target, a pattern of eight bytes, size

	// These give null if the TLAB has no room, and for one of java.lang.ref's classes.
	AllocateInstance // a class word
	AllocateArray    // a class word, a length
	Clone            // an object

	SwapBytes   // elements, the size of one, size
	GatherBits  // a number, a mask
	ScatterBits // the same

	// These take elements and a count. They give 0, or [GaveUp] and leave the elements in any order.
	SortInts
	SortLongs
	SortFloats
	SortDoubles

	// A search gives the offset in bytes of what it finds, or else the size. Up to a size of [ShortSearch] it
	// reads as many bytes before its start.
	Mismatch       // one, other, size
	MismatchLatin1 // chars, Latin-1 bytes, the chars' size
	IndexOfByte    // bytes, a byte, size
	IndexOfChar    // chars, a char, size
	CountPositives // bytes, nothing, size: the first negative byte

	// These take a text, a pattern, the size of the places where that may start, and its length, which is not 0.
	// They give an index, -1 or [GaveUp].
	FindLatin1
	FindUTF16
	FindLatin1InUTF16

	// These take elements, a hash to go on from and a count.
	HashUnsignedBytes
	HashBytes
	HashChars
	HashShorts
	HashInts

	Inflate  // bytes, chars, count
	Compress // chars, bytes, count, the greatest char; gives how many came before a greater one

	// These take a source, a target with room for the worst, and the source's length.
	DecodeUTF8   // gives the bytes read in the upper half of a long, and the chars written in the lower
	Latin1ToUTF8 // gives the size written
	UTF16ToUTF8  // the same, or [GaveUp]

	DecimalSize  // a long; gives its characters
	WriteDecimal // a long, the end of the bytes for it

	EncodeBase64 // source, target, a size that 3 divides, 1 for the alphabet of URLs
	DecodeBase64 // source, target, size, 1 for URLs, the target's size; gives the size written, or [GaveUp]

	CRC32     // bytes, the sum so far, size
	CRC32Byte // a byte, the sum so far
	CRC32C    // bytes, the register so far, size
	Adler32   // bytes, the sum so far, size

	// These take a source, a target, a size and the ints of the JDK's schedule of keys.
	EncryptECB
	DecryptECB
	EncryptCBC // and the last block of ciphertext
	DecryptCBC // the same
	CryptCTR   // and the counter, its encryption and how much of that is used; gives the new one, or [GaveUp]
	GHASH      // blocks, the state, size, the key

	// ChaCha20 takes a source, a target, a size that 64 divides, the state and the counter. Before that size come
	// as many bytes as are left of an earlier key stream, whose address and size follow.
	ChaCha20

	// These take whole blocks, the state and the blocks' size.
	MD5
	SHA1
	SHA256
	SHA512
	Keccak // one block, which may be empty

	// These work on the ints of a magnitude, which has its most significant first.
	Multiply         // x, its length, y, its length, the product
	Montgomery       // x, y, the modulus, their even length, the modulus's negated inverse, twice that length of room
	MontgomerySquare // the same, where y is x
	MultiplyAdd      // x, the sum, length, a factor; gives the carry
	MultiplySubtract // the same
	ShiftForward     // x, the result, its length, which is less by 1, and the bits to shift left
	ShiftBackward    // the same, from the end

	// These take a double or two, and give StrictMath's result, or NaN for an argument that is not common.
	Exp
	Expm1
	Sinh
	Cosh
	Tanh
	Log
	Log10
	Log1p
	Pow
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Atan2
	Remainder // that of drem

	count
)

// ShortSearch is the size of the shortest vector that a search reads. An array's header is no shorter.
const ShortSearch = int64(xmm)

// GaveUp is the result of a routine that leaves a rare case to the method, which may start afresh.
const GaveUp = -2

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

	needs features
	emit  func(*assembler)
}

// Descriptor returns that of a routine. It must not be changed.
func (id ID) Descriptor() *Descriptor { return &descriptors()[id] }

// AllAvailable reports whether this processor can run every routine.
func AllAvailable() bool {
	return !slices.ContainsFunc(descriptors()[:], func(d Descriptor) bool { return !has(d.needs) })
}

// Available reports whether this processor can run a routine.
func (id ID) Available() bool { return has(id.Descriptor().needs) }

var descriptors = sync.OnceValue(func() *[count]Descriptor {
	return &[count]Descriptor{
		CopyArray:   light.of(emitCopyArray, 0),
		CheckedCopy: integral.of(emitCheckedCopy, 0),
		Move:        light.of(emitMove, 0),
		Fill:        light.of(emitFill, 0),

		AllocateInstance: light.of(emitAllocateInstance, 0),
		AllocateArray:    light.of(emitAllocateArray, 0),
		Clone:            medium.of(emitClone, 0),

		SwapBytes:   light.of(emitSwapBytes, avx),
		GatherBits:  light.of(underMask(x.PEXTQ), bmi).pure(),
		ScatterBits: light.of(underMask(x.PDEPQ), bmi).pure(),

		SortInts:    integral.of(sortOf(4, false), 0),
		SortLongs:   integral.of(sortOf(8, false), 0),
		SortFloats:  integral.of(sortOf(4, true), 0),
		SortDoubles: integral.of(sortOf(8, true), 0),

		Mismatch:          light.of(emitMismatch, 0),
		MismatchLatin1:    light.of(emitMismatchLatin1, 0),
		IndexOfByte:       light.of(indexOf(1), 0),
		IndexOfChar:       light.of(indexOf(2), 0),
		CountPositives:    light.of(emitCountPositives, 0),
		FindLatin1:        medium.of(find(1, 1), 0),
		FindUTF16:         medium.of(find(2, 2), 0),
		FindLatin1InUTF16: medium.of(find(2, 1), 0),

		HashUnsignedBytes: light.of(hash(1, x.MOVBLZX, x.VPMOVZXBD), 0),
		HashBytes:         light.of(hash(1, x.MOVBLSX, x.VPMOVSXBD), 0),
		HashChars:         light.of(hash(2, x.MOVWLZX, x.VPMOVZXWD), 0),
		HashShorts:        light.of(hash(2, x.MOVWLSX, x.VPMOVSXWD), 0),
		HashInts:          light.of(hash(4, x.MOVL, x.VMOVDQU), 0),

		Inflate:      light.of(emitInflate, 0),
		Compress:     medium.of(emitCompress, 0),
		DecodeUTF8:   medium.of(emitDecodeUTF8, 0),
		Latin1ToUTF8: medium.of(encodeUTF8(1), 0),
		UTF16ToUTF8:  medium.of(encodeUTF8(2), 0),
		DecimalSize:  convention{3, 2}.of(emitDecimalSize, 0).pure(),
		WriteDecimal: light.of(emitWriteDecimal, 0),
		EncodeBase64: heavy.of(emitEncodeBase64, avx),
		DecodeBase64: heavy.of(emitDecodeBase64, avx),

		CRC32:     heavy.of(emitCRC32, avx|clmul),
		CRC32Byte: light.of(emitCRC32Byte, 0).pure(),
		CRC32C:    heavy.of(emitCRC32C, avx|clmul|sse42),
		Adler32:   heavy.of(emitAdler32, avx),

		EncryptECB: heavy.of(codeBook(encrypting), avx|aes),
		DecryptECB: heavy.of(codeBook(decrypting), avx|aes),
		EncryptCBC: heavy.of(emitEncryptCBC, avx|aes),
		DecryptCBC: heavy.of(emitDecryptCBC, avx|aes),
		CryptCTR:   heavy.of(emitCryptCTR, avx|aes),
		GHASH:      heavy.of(emitGHASH, avx|clmul),
		ChaCha20:   heavy.of(emitChaCha20, avx),

		MD5:    heavy.of(emitMD5, 0),
		SHA1:   heavy.of(emitSHA1, avx|sha),
		SHA256: heavy.of(emitSHA256, avx|sha),
		SHA512: heavy.of(emitSHA512, avx|bmi),
		Keccak: heavy.of(emitKeccak, bmi),

		Multiply:         integral.of(emitMultiply, bmi|adx),
		Montgomery:       integral.of(emitMontgomery, bmi|adx),
		MontgomerySquare: integral.of(emitMontgomerySquare, bmi|adx),
		MultiplyAdd:      medium.of(multiplyInto(x.ADDQ, x.ADDL), 0),
		MultiplySubtract: medium.of(multiplyInto(x.SUBQ, x.SUBL), 0),
		ShiftForward:     medium.of(emitShiftForward, avx),
		ShiftBackward:    medium.of(emitShiftBackward, avx),

		Exp:       formula(exp, 8),
		Expm1:     formula(expm1, 9),
		Sinh:      formula(sinh, 11),
		Cosh:      formula(cosh, 10),
		Tanh:      formula(tanh, 12),
		Log:       formula(log, 8),
		Log10:     formula(log10, 10),
		Log1p:     formula(log1p, 10),
		Pow:       formula(pow, 16),
		Sin:       formula(sin, 10),
		Cos:       formula(cos, 9),
		Tan:       formula(tan, 9),
		Asin:      formula(asin, 8),
		Acos:      formula(acos, 6),
		Atan:      formula(atan, 10),
		Atan2:     formula(atan2, 11),
		Remainder: formula(remainder, 5),
	}
})

// convention is how many of the general and of the SSE registers a routine takes for itself.
type convention struct{ general, sse int }

var (
	light    = convention{5, 2}
	medium   = convention{8, 4}
	integral = convention{10, 2}
	heavy    = convention{10, 16}
)

// generalRegisters are in the order of the arguments.
var generalRegisters = [...]x.Operand{x.SI, x.DI, x.CX, x.DX, x.R8, x.R9, x.R10, x.R11, x.R13, x.BP}

func (c convention) of(emit func(*assembler), needs features) Descriptor {
	arguments := generalRegisters[:c.general]
	changes := append(slices.Clone(arguments), x.AX)
	for i := range c.sse {
		changes = append(changes, xmm.register(i))
	}
	return Descriptor{Arguments: arguments, Changes: changes, Result: x.AX, needs: needs, emit: emit}
}

func (d Descriptor) pure() Descriptor {
	d.Pure = true
	return d
}
