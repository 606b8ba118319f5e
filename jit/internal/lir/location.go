package lir

import (
	"iter"
	"math/bits"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// Location is a register, by the machine's own number for it, or a slot of the frame.
type Location int32

// Nowhere is no location. Registers lie between it and FirstSlot.
const (
	Nowhere   Location = 0
	FirstSlot Location = 64
)

// IsRegister reports whether the location is a register.
func (l Location) IsRegister() bool { return Nowhere < l && l < FirstSlot }

// IsSlot reports whether the location is a slot.
func (l Location) IsSlot() bool { return l >= FirstSlot }

// Slot returns where a slot lies in its frame.
func (l Location) Slot() frames.Slot { return frames.Operand(int(l - FirstSlot)) }

// RegisterSet has a bit for each register.
type RegisterSet uint64

// Set returns the set of a register, which for any other location is empty.
func (l Location) Set() RegisterSet {
	if l.IsRegister() {
		return 1 << l
	}
	return 0
}

// Has reports whether a location is a register of the set.
func (s RegisterSet) Has(l Location) bool { return s&l.Set() != 0 }

// Len counts the registers.
func (s RegisterSet) Len() int { return bits.OnesCount64(uint64(s)) }

// All yields the registers.
func (s RegisterSet) All() iter.Seq[Location] {
	return func(yield func(Location) bool) {
		for rest := uint64(s); rest != 0; rest &= rest - 1 {
			if !yield(Location(bits.TrailingZeros64(rest))) {
				return
			}
		}
	}
}

// Registers describes a machine's registers.
type Registers struct {
	// General and Floating are those that hold values, in the order in which they are handed out.
	General, Floating []Location
	// Scratch holds a value of any kind for the length of a parallel move.
	Scratch Location
	// SavedAt returns where a runtime call keeps a register, in an area of SavedSize above the slots in use.
	SavedAt   func(Location) frames.Slot
	SavedSize frames.Slot
	Name      func(Location) string
}

// For returns the registers that can hold a kind.
func (r *Registers) For(kind ssa.Kind) []Location {
	if kind.Floating() {
		return r.Floating
	}
	return r.General
}

// SetFor is For as a set.
func (r *Registers) SetFor(kind ssa.Kind) (set RegisterSet) {
	for _, register := range r.For(kind) {
		set |= register.Set()
	}
	return set
}
