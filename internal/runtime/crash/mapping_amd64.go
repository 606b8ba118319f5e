package crash

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Region is machine code in which an access past the end of a mapped file is stepped over.
type Region struct {
	start, size uintptr
	next        *Region
}

var (
	// regions only grows, and its members are used again, so the handler needs no lock to read it.
	regions     *Region
	regionsLock sync.Mutex

	ourBusHandler, nextBusHandler Handler
)

// Guard makes a SIGBUS in a range of machine code an InternalError of the thread that runs it.
// The first call puts a handler in front of the one that SIGBUS has, which still gets all others.
func Guard(start, size uintptr) *Region {
	regionsLock.Lock()
	defer regionsLock.Unlock()
	r := regions
	for r != nil && r.size != 0 {
		r = r.next
	}
	if r == nil {
		r = &Region{next: regions}
		regions = r
	}
	r.start = start
	r.size = size

	if action := ActionOf(unix.SIGBUS); nextBusHandler == 0 && action.Handler > Ignore {
		nextBusHandler = action.Handler
		action.Handler = ourBusHandler
		action.Install(unix.SIGBUS)
	}
	return r
}

// Release ends the guard, once no thread runs the code.
func (r *Region) Release() {
	regionsLock.Lock()
	defer regionsLock.Unlock()
	r.size = 0
}

// interrupted is the start of the kernel's ucontext_t.
type interrupted struct {
	_         [5]uintptr
	registers [16]uintptr // R8 to R15, DI, SI, BP, BX, DX, AX, CX, SP
	pc        uintptr
}

// threadRegister is the place of R15, where machine code keeps its thread.
const threadRegister = 7

// registerPlaces has the place among those for each register's number in an instruction.
var registerPlaces = [16]uint8{13, 14, 12, 11, 15, 10, 9, 8, 0, 1, 2, 3, 4, 5, 6, 7}

// stepOver moves a thread past the access at which it has faulted, if that is in a Region. A load of an
// integer gives 0, which is within whatever range the compiler has deduced. It runs on the signal stack.
//
//go:nosplit
//go:norace
//go:nocheckptr
func stepOver(c *interrupted) (stepped bool) {
	r := regions
	for r != nil && c.pc-r.start >= r.size {
		r = r.next
	}
	if r == nil {
		return false
	}
	length, loaded := decodeAccess(*(**instruction)(unsafe.Pointer(&c.pc)))
	if length == 0 {
		return false
	}
	if loaded != noRegister {
		c.registers[registerPlaces[loaded&15]&15] = 0
	}
	c.pc += uintptr(length)
	vm.SkippedAccess(*(**vm.Thread)(unsafe.Pointer(&c.registers[threadRegister])))
	return true
}

// Only assembly calls this, which tools that read Go alone cannot see.
var _ = stepOver

// instruction is the bytes from the start of one, of which only its own may be read.
type instruction [16]byte

const noRegister = -1

// decodeAccess returns the length of a move or an atomic update with an operand in memory, and the
// general register that it loads. For any other instruction the length is 0.
//
//go:nosplit
//go:norace
func decodeAccess(code *instruction) (length, loaded int) {
	var rex byte
	at, wordSize := 0, 4
	for ; code[at] == 0x66 || code[at] == 0xf0 || code[at] == 0xf2 || code[at] == 0xf3; at++ {
		if code[at] == 0x66 {
			wordSize = 2
		}
	}
	if code[at]&0xf0 == 0x40 {
		rex = code[at]
		at++
	}
	opcode := int(code[at])
	switch {
	case opcode == 0x0f:
		at++
		opcode = 0x0f00 | int(code[at])
	case opcode == 0xc5, opcode == 0xc4 && code[at+1]&0x1f == 1: // AVX's prefixes of two and three bytes for 0x0f
		at += 2 + 0xc5 - opcode
		opcode = 0x0f00 | int(code[at])
	}
	modRM := code[at+1]
	length, loaded = at+2, noRegister
	switch opcode {
	case 0x8b, 0x63, 0x0fb6, 0x0fb7, 0x0fbe, 0x0fbf: // loads, with and without extension
		loaded = int(modRM>>3&7 | rex&4<<1)
	case 0x88, 0x89, 0x0f10, 0x0f11, 0x0fb1, 0x0fc1: // stores, moves of floats, CMPXCHG and XADD
	case 0x0f6f, 0x0f7f: // moves of vectors
	case 0xc6: // stores of constants
		length++
	case 0xc7:
		length += wordSize
	default:
		return 0, noRegister
	}
	mode, base := modRM>>6, modRM&7
	if base == 4 { // the base is in a byte of its own, with the index
		base = code[at+2] & 7
		length++
	}
	switch {
	case mode == 1:
		length++
	case mode == 2, mode == 0 && base == 5:
		length += 4
	}
	return length, loaded
}
