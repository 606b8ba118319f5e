package classes

import (
	"sync/atomic"

	"github.com/tosvm/tosvm/internal/memory/heap"
)

// Resolution is what a constant or a call site resolved to.
type Resolution struct {
	Class  *Class // a class, or the one through which a member is named
	Field  *Field
	Method *Method
	Root   heap.Root // holds an object constant, or a call's appendix
	Bits   uint64    // a dynamic constant of a primitive type
	Err    error     // a LinkageError, which every later attempt repeats
}

// ResolutionSlot keeps the outcome of resolving a constant or a call site. Of several threads' the first counts.
type ResolutionSlot struct{ first atomic.Pointer[Resolution] }

// Load returns the outcome, or nil if there is none yet.
func (s *ResolutionSlot) Load() *Resolution { return s.first.Load() }

// Offer sets the outcome, and reports whether it was the first.
func (s *ResolutionSlot) Offer(r Resolution) bool { return s.first.CompareAndSwap(nil, &r) }

// CallSite returns the slot of the invokedynamic at a pc. The copies of a constructor share theirs.
func (m *Method) CallSite(pc int) *ResolutionSlot {
	sites := &m.Declared().Body().sites
	slot, ok := sites.Load(pc)
	if !ok {
		slot, _ = sites.LoadOrStore(pc, new(ResolutionSlot))
	}
	return slot.(*ResolutionSlot)
}
