package abi

import (
	"encoding/binary"
	"iter"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// An optimized frame has the plain header, and in place of operands the values
// that had to leave their registers. Its pc names a [Safepoint]. No register survives a
// call, whose arguments start above the last slot that is in use there.

// SavedRegisters are the ones that values live in. A runtime call keeps each in the slot that [SavedAt] gives.
var SavedRegisters = [...]x.Operand{
	x.R13, x.BP, x.R11, x.R10, x.R9, x.R8, x.DI, x.SI, x.CX, x.DX,
	x.X2, x.X3, x.X4, x.X5, x.X6, x.X7, x.X8, x.X9, x.X10, x.X11, x.X12, x.X13, x.X14, x.X15,
}

// SavedAt returns where a register lies in the area that they are saved in.
func SavedAt(register x.Operand) frames.Slot { return frames.Operand(int(register - x.CX)) }

// Location says where a value is at a Safepoint.
type Location uint32

// The tags of a Location. A number lies above the tag.
const (
	Nowhere  Location = iota
	InSlot            // a slot's number
	Constant          // a place in Constants
	InHandle          // a heap.Root, in units of its size
	Virtual           // a place in the safepoint's Objects
	tagBits  = 3
)

// With returns the location of a tag that has a number.
func (s Location) With(number int) Location { return s | Location(number)<<tagBits }

// Split returns a location's tag and number.
func (s Location) Split() (tag Location, number int) { return s & (1<<tagBits - 1), int(s >> tagBits) }

// Safepoint is a place at which optimized code can be found by the runtime, with its oop map and what
// deoptimization needs. A program has some hundred thousands, so it is kept small.
type Safepoint struct {
	vm.FrameMap
	// Allocation is nil unless there is something to allocate.
	*Allocation
	// Return is where a call goes on, and LandingPad where it does with a throwable in AX, or 0.
	Return, LandingPad uint32
	// Values is where its locations start in the code's: see [Optimized.LocationsAt].
	Values uint32
	Trap   profile.Trap
	Op     ssa.Op
	Inputs uint8
	// Handled reports whether a throw here needs more than the release of the frame's monitors.
	Handled bool
	// Locked reports whether the frame has any monitors.
	Locked bool
}

// Allocation is the class that a safepoint's instruction allocates, and the objects that its frame lacks.
type Allocation struct {
	Class   *classes.Class
	Objects []VirtualObject
}

// VirtualObjects returns those that scalar replacement has removed from the frame.
func (s *Safepoint) VirtualObjects() []VirtualObject {
	if s.Allocation == nil {
		return nil
	}
	return s.Objects
}

// Transparent reports whether a throw here only ends the frame.
func (s *Safepoint) Transparent() bool { return !s.Handled && !s.Locked }

// VirtualObject is one that scalar replacement has removed.
type VirtualObject struct {
	Class  *classes.Class
	Length int32
	Fields []VirtualField
	// Existing, if MayExist, and Cache are as ssa.Existing and ssa.BoxCache have them.
	MayExist        bool
	Existing, Cache Location
}

// VirtualField is a field or an element of a VirtualObject.
type VirtualField struct {
	Offset    uint32
	MemType   ssa.MemType
	Reference bool
	Location  Location
}

// DirectCall is a call whose displacement, at an offset in its code, must lead to its callee's register entry.
type DirectCall struct {
	Callee *classes.Method
	Offset uintptr
}

// Optimized is one optimization of a method.
type Optimized struct {
	// Version tells its frames from those of the method's other optimizations.
	Version int
	// Code lies at Address.
	Address uintptr
	Code    []byte
	// Entry is the machine entry and RegisterEntry the register entry. Body is where a frame
	// with a header starts, which is the only entry of OSR code.
	Entry, RegisterEntry, Body uintptr
	Calls                      []DirectCall
	Safepoints                 []Safepoint
	// Locations are those of all safepoints, as varints.
	Locations []byte
	Constants []uint64
	// HotSize is the bytes of the code without its out-of-line code.
	HotSize uintptr
	// Tables are kept alive for the code.
	Tables [][]uintptr
}

// LocationsAt yields where a safepoint's Inputs are, and then the slots and the monitors of each scope from the
// innermost out. A monitor that has really been taken is Nowhere.
func (o *Optimized) LocationsAt(s *Safepoint) iter.Seq2[int, Location] {
	return func(yield func(int, Location) bool) {
		count := int(s.Inputs)
		for scope := s.Scope; scope != nil; scope = scope.Caller {
			count += int(scope.Slots) + int(scope.Monitors)
		}
		rest := o.Locations[s.Values:]
		for i := range count {
			location, size := binary.Uvarint(rest)
			rest = rest[size:]
			if !yield(i, Location(location)) {
				return
			}
		}
	}
}
