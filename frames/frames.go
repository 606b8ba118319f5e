// Package frames is a Java frame as a dispatch strategy sees it. Every engine shares the layout.
//
// A thread's stack is a run of untagged 8-byte slots outside Go's heap. A long or a
// double takes two slot numbers, with the value in the first. A frame's arguments
// are its caller's topmost operands, so a call copies nothing:
//
//	caller: | locals | header | operands ... arg0 arg1 |
//	callee:                                | arg0 arg1 other locals | header | operands |
//
// A [Slot] is an offset from a [Frame]: get one from [Local] or [Operand], since the
// header may change. Consecutive locals, and consecutive operands, lie [SlotSize] apart.
//
// The running loop owns its frame's slots, and may keep their values in Go variables.
// It writes them back before it returns, because the collector, exceptions and the
// other engines read only the frame. Nothing here checks a bound.
package frames

import layout "github.com/tosvm/tosvm/internal/frames"

// Frame is a position on a thread's stack. It is valid until the loop that was given it returns.
type Frame layout.Frame

// Slot locates a local or an operand in a frame.
type Slot int32

// SlotSize is the distance from one slot to the next.
const SlotSize = layout.SlotSize

// Local returns the slot of a local variable, in a method with maxLocals of them.
func Local(index, maxLocals int) Slot { return Slot(layout.Local(index, maxLocals)) }

// Operand returns the slot at a depth of the operand stack, where 0 is the bottom.
func Operand(depth int) Slot { return Slot(layout.Operand(depth)) }

// Word addresses a slot.
func (f Frame) Word(s Slot) *uint64 { return layout.Frame(f).Word(layout.Slot(s)) }

// Half addresses the part of a slot that holds an int, a float or a reference.
// Write through Word: a narrow store stalls a later load of the whole slot.
func (f Frame) Half(s Slot) *uint32 { return layout.Frame(f).Half(layout.Slot(s)) }

// Shift returns the position that lies a slot's offset further on.
func (f Frame) Shift(s Slot) Frame { return Frame(layout.Frame(f).Shift(layout.Slot(s))) }

// SlotOf returns the slot of f that lies at a position.
func (f Frame) SlotOf(position Frame) Slot {
	return Slot(layout.Frame(f).SlotOf(layout.Frame(position)))
}
