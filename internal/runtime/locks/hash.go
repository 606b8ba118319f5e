package locks

import "github.com/tosvm/tosvm/internal/memory/heap"

// Hashes is one thread's generator of identity hashes: Marsaglia's xorshift.
type Hashes struct{ state uint32 }

// NewHashes returns the generator of the nth thread.
func NewHashes(n int) Hashes { return Hashes{uint32(n)*0x9e3779b9 | 1} }

// next returns a hash that fits a lock word, and is not 0.
func (h *Hashes) next() uint32 {
	h.state ^= h.state << 13
	h.state ^= h.state >> 17
	h.state ^= h.state << 5
	return max(h.state>>LockTagBits, 1)
}

// IdentityHash returns the hash of an object that is not null, after giving it one if it has none.
func (t *Table) IdentityHash(r heap.Ref, hashes *Hashes) int32 {
	lock := WordOf(t.Heap, r)
	if lock.Load() == Unlocked {
		lock.CompareAndSwap(Unlocked, hashes.next()<<LockTagBits)
	}
	if word := lock.Load(); word&TagMask == tagHash && word != Unlocked {
		return int32(word >> LockTagBits)
	}
	m := t.Inflate(r)
	if m.hash.Load() == 0 {
		m.hash.CompareAndSwap(0, hashes.next())
	}
	return int32(m.hash.Load())
}
