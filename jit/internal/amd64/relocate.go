package amd64

import (
	"encoding/binary"

	"github.com/twitchyliquid64/golang-asm/obj"
)

// Relocations returns the places of the displacements that lead out of the installed code before a label.
// Every such jump must reach too far for a displacement of one byte.
func (a *Assembler) Relocations(end Label) (places []int) {
	for p := a.first; p != end.p; p = p.Link {
		if p.To.Type == obj.TYPE_BRANCH && p.To.Target().Pc > end.p.Pc {
			places = append(places, int(p.Link.Pc)-4)
		}
	}
	for _, jump := range a.far {
		if jump.offset.Pc < end.p.Pc {
			places = append(places, int(jump.offset.Pc))
		}
	}
	return places
}

// Relocate corrects a copy of some code, so that its displacements at some places keep their targets.
func Relocate(code []byte, places []int, original, copied uintptr) {
	for _, place := range places {
		displacement := binary.LittleEndian.Uint32(code[place:])
		binary.LittleEndian.PutUint32(code[place:], displacement+uint32(original-copied))
	}
}

// PatchCall is [PatchJump] for a call, which has the same size.
func PatchCall(code []byte, address, target uintptr) {
	PatchJump(code, address, target)
	code[0] = callOpcode
}
