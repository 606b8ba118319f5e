package amd64

import (
	"encoding/binary"
	"sync/atomic"
	"unsafe"

	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"
)

// JumpSize is the bytes that PatchJump writes.
const JumpSize = 5

const callOpcode, jumpOpcode, trapOpcode = 0xe8, 0xe9, 0xcc

// PatchJump turns the start of some code, which lies at an address and which no thread is running, into a jump.
func PatchJump(code []byte, address, target uintptr) {
	code[0] = jumpOpcode
	binary.LittleEndian.PutUint32(code[1:], uint32(target-(address+JumpSize)))
}

// nops has an instruction of each length that does nothing.
var nops = [...][]byte{1: {0x90}, 2: {0x66, 0x90}, 3: {0x0f, 0x1f, 0x00}, JumpSize: {0x0f, 0x1f, 0x44, 0x00, 0x00}}

// RoomForJump emits an instruction that does nothing, and that PatchJump can replace.
func (a *Assembler) RoomForJump() {
	for _, b := range nops[JumpSize] {
		a.Do(x86.ABYTE, Imm(int(b)), None)
	}
}

// CallSite is a call whose target can be changed while other threads run it. That is safe only for a store within
// an aligned quadword, so the call has eight bytes, and lies in them where its displacement fits one.
type CallSite struct{ room *obj.Prog }

const quadword = 8

// PatchableCall emits a call, which has no target until [Memory.Retarget] gives it one.
func (a *Assembler) PatchableCall() CallSite {
	a.Do(x86.AQUAD, Imm(0), None)
	a.sites = append(a.sites, CallSite{a.last})
	return CallSite{a.last}
}

// Offset returns where the call's displacement lies, like [Label.Offset].
func (s CallSite) Offset() uintptr {
	at := uintptr(s.room.Pc) + 1
	if at%quadword > quadword-4 {
		at += quadword - at%quadword
	}
	return at
}

// fill writes the call. Prefixes that mean nothing here take up the room before it.
func (s CallSite) fill(code []byte) {
	const ignoredSegment = 0x2e
	room := code[s.room.Pc:][:quadword]
	prefixes := int(s.Offset()) - int(s.room.Pc) - 1
	for i := range prefixes {
		room[i] = ignoredSegment
	}
	room[prefixes] = callOpcode
	copy(room[prefixes+JumpSize:], nops[quadword-JumpSize-prefixes])
}

// Retarget points the patchable call whose displacement lies at an address to a target. Nothing else may be
// changing the code around it.
func (m *Memory) Retarget(displacement, target uintptr) {
	at := displacement - m.Start()
	word := (*atomic.Uint64)(unsafe.Pointer(&m.writable[at&^(quadword-1)]))
	shift := at % quadword * 8
	distance := uint32(target - (displacement + 4))
	word.Store(word.Load()&^(0xffffffff<<shift) | uint64(distance)<<shift)
}

// codeOffset is an immediate that is to be a label's offset in its Memory.
type codeOffset struct{ after, label Label }

// StoreCodeOffset writes to memory the 32-bit offset that a label will have in its Memory.
func (a *Assembler) StoreCodeOffset(label Label, to Operand) {
	a.Do(MOVL, Imm(0), to)
	a.offsets = append(a.offsets, codeOffset{a.Here(), label})
}

// AlignAt asks that a label start a cache line. The whole code moves for it, so only the last request holds.
func (a *Assembler) AlignAt(label Label) { a.aligned = label }

// shift moves all labels as AlignAt has asked, and returns how far.
func (a *Assembler) shift() int {
	if a.aligned == (Label{}) {
		return 0
	}
	by := -a.aligned.p.Pc & (Alignment - 1)
	for p := a.first; p != nil; p = p.Link {
		p.Pc += by
	}
	return int(by)
}
