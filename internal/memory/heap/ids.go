package heap

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// IDTable gives Go values small numbers that the Java heap can hold. Reads take no lock.
type IDTable[T any] struct {
	mu    sync.Mutex
	items atomic.Pointer[[]atomic.Pointer[T]]
	used  uint32
	free  []uint32
}

// IDTableItems is for machine code: the offset in a table of the address of the slice of its items.
const IDTableItems = unsafe.Offsetof(IDTable[struct{}]{}.items)

// Add returns an item's number, which is never 0.
func (t *IDTable[T]) Add(item *T) uint32 {
	t.mu.Lock()
	defer t.mu.Unlock()
	var id uint32
	if n := len(t.free); n > 0 {
		id, t.free = t.free[n-1], t.free[:n-1]
	} else {
		t.used++
		id = t.used
	}
	if old := t.items.Load(); old == nil || int(id) >= len(*old) {
		grown := make([]atomic.Pointer[T], 4*id)
		for i := uint32(1); i < id; i++ {
			grown[i].Store(t.Get(i))
		}
		t.items.Store(&grown)
	}
	(*t.items.Load())[id].Store(item)
	return id
}

// Get returns the item with a number that Add has given out, or nil if that has been removed.
func (t *IDTable[T]) Get(id uint32) *T { return (*t.items.Load())[id].Load() }

// Remove frees a number for another item.
func (t *IDTable[T]) Remove(id uint32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	(*t.items.Load())[id].Store(nil)
	t.free = append(t.free, id)
}

// RemoveIf removes the items that are picked, and reports whether there were any.
func (t *IDTable[T]) RemoveIf(picked func(*T) bool) (found bool) {
	for id, item := range t.All() {
		if item != nil && picked(item) {
			t.Remove(uint32(id))
			found = true
		}
	}
	return found
}

// All returns the items by number, with nil for the numbers not in use.
func (t *IDTable[T]) All() []*T {
	t.mu.Lock()
	defer t.mu.Unlock()
	items := make([]*T, t.used+1)
	for id := uint32(1); id <= t.used; id++ {
		items[id] = t.Get(id)
	}
	return items
}
