package frames

import "unsafe"

// Marks beside the pc.
const (
	compiledBit  = 1 << 16 // the frame runs as machine code
	abandonedBit = 1 << 17 // the frame is throwing, so its operands mean nothing
	optimizedBit = 1 << 18 // the frame is not plain; its pc numbers a safepoint, and its code's version lies above
	versionShift = 19
)

// EntryPC is the pc of a frame that has its arguments and has not begun.
const EntryPC = 0xffff

// MaxSafepoints is the highest number of a safepoint in optimized code.
const MaxSafepoints = 0xfff0

// MaxVersions is how many versions of one method's optimized code a pc can tell apart.
const MaxVersions = 1 << (32 - versionShift)

// SetPC records the instruction at which an interpreted frame reaches a safepoint.
func (f Frame) SetPC(pc uint32) { *(*uint32)(unsafe.Add(f.p, pcAt)) = pc }

// PC returns the instruction of a frame at a safepoint.
func (f Frame) PC() int { return int(*(*uint16)(unsafe.Add(f.p, pcAt))) }

// CompiledPC returns what machine code stores as its pc.
func CompiledPC(pc int) int32 { return int32(pc | compiledBit) }

// Compiled reports whether the frame reached its safepoint in machine code.
func (f Frame) Compiled() bool { return *(*uint32)(unsafe.Add(f.p, pcAt))&compiledBit != 0 }

// OptimizedPC returns what a version of a method's optimized code stores as its pc at a safepoint.
func OptimizedPC(version, safepoint int) uint32 {
	return uint32(version<<versionShift | optimizedBit | compiledBit | safepoint)
}

// Optimized reports whether optimized code runs the frame. Only its header is then as described here.
func (f Frame) Optimized() bool { return *(*uint32)(unsafe.Add(f.p, pcAt))&optimizedBit != 0 }

// Safepoint returns the parts of an optimized frame's pc.
func (f Frame) Safepoint() (version, safepoint int) {
	return int(*(*uint32)(unsafe.Add(f.p, pcAt)) >> versionShift), f.PC()
}

// Abandon gives up the operands of a frame at a safepoint, until its pc is next set.
func (f Frame) Abandon() { *(*uint32)(unsafe.Add(f.p, pcAt)) |= abandonedBit }

// Abandoned reports whether the frame has given up its operands.
func (f Frame) Abandoned() bool { return *(*uint32)(unsafe.Add(f.p, pcAt))&abandonedBit != 0 }
