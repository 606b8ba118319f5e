package profile

import (
	"math/bits"
	"strings"
)

// Trap is a set of reasons for an uncommon trap: the ways in which a speculation can fail.
type Trap uint16

// The traps. The empty set stands for leaving optimized code without having learnt anything.
const (
	Unreached   Trap = 1 << iota // a branch went the way that it never had
	Unlinked                     // an instruction ran for the first time
	Class                        // an object had a class that was not seen before
	Fault                        // a null, range, cast, store or zero check failed
	Exception                    // a call threw to a handler
	Predicate                    // a check that was moved before a loop failed
	LongLoop                     // a loop has too many iterations to do without its poll
	Intrinsic                    // the arguments needed the method's own code
	Wrap                         // a loop's induction variable may wrap, or move away from its limit
	Optimistic                   // a Predicate failed for a check that not every iteration makes
	Implementor                  // an interface got a second implementor
)

func (t Trap) String() string {
	const names = "unreached unlinked class fault exception predicate long-loop intrinsic wrap optimistic implementor"
	if t == 0 {
		return "none"
	}
	return strings.Fields(names)[bits.TrailingZeros16(uint16(t))]
}

// HasTrapped reports whether any of some traps has been taken at a pc.
func (p *Profile) HasTrapped(pc int, traps Trap) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.traps[uint16(pc)]&traps != 0
}

// RecordTrap records a trap.
func (p *Profile) RecordTrap(pc int, trap Trap) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.traps == nil {
		p.traps = map[uint16]Trap{}
	}
	p.traps[uint16(pc)] |= trap
}
