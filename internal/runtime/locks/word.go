package locks

import (
	"sync/atomic"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/memory/raw"
)

// LockTagBits is how many low bits of a lock word say what the rest holds. They are 0 if that is the identity hash.
const LockTagBits = 2

// The tags.
const (
	tagHash     = 0 // the identity hash, or 0 for none; the object is not locked
	tagThin     = 1 // the id of the thread that holds the lock
	TagInflated = 2 // the number of a monitor
	TagMask     = 1<<LockTagBits - 1
)

// Unlocked is the lock word of an object that is neither locked nor hashed.
const Unlocked = 0

// WordOf addresses an object's lock word.
func WordOf(h heap.Memory, r heap.Ref) *atomic.Uint32 {
	return raw.Atomic32(h.Field32(r, heap.LockWord))
}

// Thin returns the lock word of an object on which a thread has a thin lock.
func Thin(thread uint32) uint32 { return thread<<LockTagBits | tagThin }

// IsThin reports whether a lock word is some thread's thin lock.
func IsThin(word uint32) bool { return word&TagMask == tagThin }
