package ssa

import (
	"iter"
	"math/bits"
)

// Bitset is a set of small numbers, of a fixed size, for the analyses of liveness.
type Bitset []uint64

// Has reports whether a number is in the set.
func (s Bitset) Has(i int) bool { return s[i>>6]&(1<<(i&63)) != 0 }

// Add puts a number in the set.
func (s Bitset) Add(i int) { s[i>>6] |= 1 << (i & 63) }

// Remove takes a number out of the set.
func (s Bitset) Remove(i int) { s[i>>6] &^= 1 << (i & 63) }

// AddAll adds another set of the same size, and reports whether that has changed this one.
func (s Bitset) AddAll(other Bitset) (changed bool) {
	for i, word := range other {
		changed = changed || word&^s[i] != 0
		s[i] |= word
	}
	return changed
}

// All yields the numbers in order.
func (s Bitset) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
