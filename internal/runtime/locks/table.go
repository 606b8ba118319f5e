package locks

import "github.com/tosvm/tosvm/internal/memory/heap"

// Table holds the monitors of one VM.
type Table struct {
	// Heap is where their objects lie.
	Heap      heap.Memory
	Unblocker Unblocker
	// ByNumber is exported for machine code.
	ByNumber heap.IDTable[Monitor]
}

// MonitorOf returns the monitor that a lock word names, or nil if it is not inflated.
func (t *Table) MonitorOf(word uint32) *Monitor {
	if word&TagMask != TagInflated {
		return nil
	}
	return t.ByNumber.Get(word >> LockTagBits)
}

// Inflate returns an object's monitor, after making one that takes over from its lock word.
func (t *Table) Inflate(r heap.Ref) *Monitor {
	lock := WordOf(t.Heap, r)
	for {
		word := lock.Load()
		if m := t.MonitorOf(word); m != nil {
			return m
		}
		m := &Monitor{Object: r, unblocker: &t.Unblocker}
		if IsThin(word) {
			m.State.Store(word)
		} else {
			m.hash.Store(word >> LockTagBits)
		}
		id := t.ByNumber.Add(m)
		if lock.CompareAndSwap(word, id<<LockTagBits|TagInflated) {
			return m
		}
		t.ByNumber.Remove(id)
	}
}

// Deflate frees the idle monitors at a safepoint, and returns the others.
func (t *Table) Deflate() (busy []*Monitor) {
	for id, m := range t.ByNumber.All() {
		switch {
		case m == nil:
		case m.users.Load() > 0 || m.State.Load() != free:
			busy = append(busy, m)
		default:
			WordOf(t.Heap, m.Object).Store(m.hash.Load() << LockTagBits)
			t.ByNumber.Remove(uint32(id))
		}
	}
	return busy
}
