package interp

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/memory/raw"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Opcodes that only a text holds.
const (
	// slowReturn is a return that has to release monitors.
	slowReturn = bytecode.UnlockMethod
	// narrowReturn is any other ireturn of a boolean, a byte, a char or a short.
	narrowReturn = bytecode.Move
	// fenced is a volatile access that needs a fence. Its quick form lies where a call has its site.
	fenced = bytecode.Fence
	// callWithAppendix is a call that takes one more argument. Its k is the offset of an appendixCall.
	callWithAppendix = bytecode.EnsureInit
	// extended is an intrinsic whose Op does not fit a byte, and lies in its k.
	extended bytecode.Op = 255
)

// text is the interpreter's copy of a method's code, in the heap's metadata. Its
// jumps are in the machine's byte order, and linking overwrites an opcode with its
// quick form. Each byte of code owns four bytes below the start, counted
// backwards, for what linking found: an instruction's k, and then a call's site.
type text struct{ p unsafe.Pointer }

// site is what a return needs to know of a call.
type site struct {
	arguments, length uint8
	depthAfter        uint16
}

// narrowing cuts an int down to a smaller type: it keeps the bits of the mask, and extends the sign bit, if any.
type narrowing struct{ mask, sign uint16 }

func narrowingTo(descriptor byte) narrowing {
	switch descriptor {
	case 'Z':
		return narrowing{mask: 1}
	case 'B':
		return narrowing{0xff, 0x80}
	case 'S':
		return narrowing{0xffff, 0x8000}
	}
	return narrowing{mask: 0xffff}
}

// appendixCall is what linking found for an invokedynamic, or for a call of a method handle or a variable handle.
type appendixCall struct {
	method      uintptr // a *classes.Method, which the site's resolution keeps alive
	appendix    heap.Root
	hasReceiver bool
}

// The bytes of a pc lie at 4*^pc, which is -4-4*pc in the form that takes the fewest instructions.

func (x text) u8(at int) uint8   { return *(*uint8)(unsafe.Add(x.p, at)) }
func (x text) s16(at int) int16  { return *(*int16)(unsafe.Add(x.p, at)) }
func (x text) s32(at int) int32  { return *(*int32)(unsafe.Add(x.p, at)) }
func (x text) k(pc int) *uint64  { return (*uint64)(unsafe.Add(x.p, 4*^pc-4)) }
func (x text) site(pc int) *site { return (*site)(unsafe.Add(x.p, 4*^pc-8)) }

func (x text) narrowing(pc int) *narrowing  { return (*narrowing)(unsafe.Add(x.p, 4*^pc)) }
func (x text) fencedOp(pc int) *bytecode.Op { return (*bytecode.Op)(unsafe.Add(x.p, 4*^pc-8)) }

// pointer is a k that holds one. It is aligned to four bytes only.
//
//go:nocheckptr
func (x text) pointer(pc int) unsafe.Pointer {
	if raw.RaceEnabled {
		raw.RaceObserve()
	}
	return *(*unsafe.Pointer)(unsafe.Add(x.p, 4*^pc-4))
}

// appendixCall returns what the callWithAppendix at a pc calls.
func (x text) appendixCall(h heap.Memory, pc int) *appendixCall {
	if raw.RaceEnabled {
		raw.RaceObserve()
	}
	return (*appendixCall)(h.At(uintptr(*x.k(pc))))
}

func (c *appendixCall) callee() *classes.Method {
	return *(**classes.Method)(unsafe.Pointer(&c.method))
}

// quicken replaces an instruction of a method, unless there is no memory for that.
// Another thread sees the opcode only after its k.
func (x text) quicken(t *vm.Thread, m *classes.Method, in bytecode.Instruction, link linker.Link) bool {
	op, k, pc := link.Op, link.Value, in.PC
	switch {
	case link.Appendix != 0:
		at, err := m.Class.NewMetadata(unsafe.Sizeof(appendixCall{}))
		if err != nil {
			return false
		}
		callee := uintptr(unsafe.Pointer(link.Method))
		*(*appendixCall)(t.Heap.At(at)) = appendixCall{callee, link.Appendix, op != bytecode.CallStatic}
		op, k = callWithAppendix, uint64(at)
		t.Fence() // a thread that has linked it first may be running it
	case link.Fenced():
		*x.fencedOp(pc) = op
		op = fenced
	case op == bytecode.NewArray: // it stands for instructions of two lengths
		k |= uint64(in.Next-pc) << 32
	case op == bytecode.CallStatic || op == bytecode.CallDirect:
		k = uint64(uintptr(unsafe.Pointer(link.Method)))
	case op == bytecode.CallInterface:
		k = uint64(uintptr(unsafe.Pointer(link.Selector)))
	case op >= extended:
		op, k = extended, uint64(op)
	}
	raw.RacePublish()
	*x.k(pc) = k
	t.Fence()
	*(*uint8)(unsafe.Add(x.p, pc)) = uint8(op)
	return true
}

// newText copies a method's code, and returns its offset from the heap's base.
func newText(machine *vm.VM, m *classes.Method, cold bool) (uint32, error) {
	body := m.Body()
	size := uintptr(len(body.Bytes))
	below := (4*size + 7) &^ 7
	start, err := m.Class.NewMetadata(below + size)
	if err != nil {
		return 0, err
	}
	code := machine.Heap.Bytes(0, start+below, size)
	copy(code, body.Bytes)
	for pc, op := range bytecode.Opcodes(body.Bytes) {
		switch def := op.Def(); {
		case def.Format == bytecode.Short:
			slices.Reverse(code[pc+1 : pc+3])
		case def.Traits.Has(bytecode.Branches) || def.Format == bytecode.Cases || op == bytecode.Wide:
			in := bytecode.Decode(body.Bytes, pc)
			toNativeOrder(code, in)
			if cold && jumpsBack(in, body.Bytes) {
				code[pc] = byte(backEdge)
			}
		case !def.Traits.Has(bytecode.Returns):
		case body.Locks:
			code[pc] = byte(slowReturn)
		case op == bytecode.Ireturn && body.Narrows != 0:
			code[pc] = byte(narrowReturn)
			*text{unsafe.Pointer(&code[0])}.narrowing(pc) = narrowingTo(body.Narrows)
		}
	}
	return uint32(start + below), nil
}

// toNativeOrder turns the operands of a jump, a switch or a wide instruction around.
func toNativeOrder(code []byte, in bytecode.Instruction) {
	switch bytecode.Op(code[in.PC]).Def().Format {
	case bytecode.Jump16:
		slices.Reverse(code[in.PC+1 : in.Next])
	case bytecode.Prefix:
		slices.Reverse(code[in.PC+2 : in.PC+4])
		slices.Reverse(code[in.PC+4 : in.Next])
	case bytecode.Cases:
		for at := (in.PC + 4) &^ 3; at < in.Next; at += 4 {
			binary.NativeEndian.PutUint32(code[at:], binary.BigEndian.Uint32(code[at:]))
		}
	default:
	}
}
