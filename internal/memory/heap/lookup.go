package heap

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/tosvm/tosvm/internal/memory/raw"
)

// Each class has a lookup table: a hash table in metadata, which running code reads without a lock.

// Key names an interface method or a class in a lookup table. It is a non-zero
// multiple of EntrySize, so that masking it gives an entry's offset.
type Key uint32

// An entry of a lookup table is a Key, and a word at EntryValue. An empty table
// lies in the null zone.
const (
	EntrySize  = 16
	EntryValue = 8
)

// Entry is an entry of a lookup table.
type Entry struct {
	Key   Key
	Value unsafe.Pointer
}

// NewKey returns a key that is not in use.
func (h *Heap) NewKey(a *Arena) Key {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.newKey(a)
}

func (h *Heap) newKey(a *Arena) Key {
	key, reused := pop(&h.freeKeys)
	if !reused {
		h.lastKey += EntrySize
		key = h.lastKey
	}
	if a.Unloadable() {
		a.owned.keys = append(a.owned.keys, key)
	}
	return key
}

// Table returns the class's lookup table, for [Memory.Entry].
func (b *Block) Table() uint64 { return b.lookup.Load() }

// Entry returns the first entry of a table at which a key may lie.
func (m Memory) Entry(table uint64, key Key) *Entry {
	return (*Entry)(unsafe.Add(m.base, Key(table)+key&Key(table>>32)))
}

// Lookup returns what a class's table holds for a key, or nil.
func (m Memory) Lookup(c ClassWord, key Key) unsafe.Pointer {
	table := m.Block(c).lookup.Load()
	for at := uint32(key); ; at += EntrySize {
		entry := m.At(uintptr(uint32(table) + at&uint32(table>>32)))
		switch Key(atomic.LoadUint32((*uint32)(entry))) {
		case key:
			if raw.RaceEnabled {
				raw.RaceObserve()
			}
			return *(*unsafe.Pointer)(unsafe.Add(entry, EntryValue))
		case 0:
			return nil
		}
	}
}

// CacheLookup adds the address of a value to a class's table. The caller keeps the value alive. Without memory for a
// larger table the answer is just not kept.
func (h *Heap) CacheLookup(c ClassWord, key Key, value uintptr) {
	raw.RacePublish()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.Lookup(c, key) != nil {
		return
	}
	b := h.Block(c)
	table := b.lookup.Load()
	if size := uintptr(table>>32) + EntrySize; uintptr(b.used+1)*2*EntrySize > size {
		grown := max(4*size, 8*EntrySize)
		offset, err := h.newPiece(h.arenas[b.arena], grown, false)
		if err != nil {
			return
		}
		if table == 0 {
			h.withLookup = append(h.withLookup, b)
		}
		old := uintptr(uint32(table))
		table = uint64(offset) | uint64(grown-EntrySize)<<32
		for at := old; at < old+size; at += EntrySize {
			if k := *h.Field32(0, at); k != 0 {
				h.insert(table, Key(k), *h.Field64(0, at+EntryValue))
			}
		}
	}
	h.insert(table, key, uint64(value))
	b.used++
	b.lookup.Store(table)
}

func (m Memory) insert(table uint64, key Key, value uint64) {
	for at := uint32(key); ; at += EntrySize {
		entry := uintptr(uint32(table) + at&uint32(table>>32))
		if *m.Field32(0, entry) == 0 {
			*m.Field64(0, entry+EntryValue) = value
			atomic.StoreUint32(m.Field32(0, entry), uint32(key))
			return
		}
	}
}

// ReplaceLookups changes some values in all the tables, at a safepoint.
func (h *Heap) ReplaceLookups(replacements map[uintptr]uintptr) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, b := range h.withLookup {
		table := b.lookup.Load()
		for at := uintptr(0); at <= uintptr(table>>32); at += EntrySize {
			value := h.Field64(0, uintptr(uint32(table))+at+EntryValue)
			if replacement, ok := replacements[uintptr(*value)]; ok {
				*value = uint64(replacement)
			}
		}
	}
}

// forget takes keys out of a class's table, at a safepoint.
func (h *Heap) forget(b *Block, keys map[Key]bool) {
	type rawEntry struct {
		key   Key
		value uint64
	}
	table := b.lookup.Load()
	entries := unsafe.Slice((*rawEntry)(h.At(uintptr(uint32(table)))), table>>32/EntrySize+1)
	if !slices.ContainsFunc(entries, func(e rawEntry) bool { return keys[e.key] }) {
		return
	}
	kept := slices.DeleteFunc(slices.Clone(entries), func(e rawEntry) bool { return e.key == 0 || keys[e.key] })
	clear(entries)
	for _, e := range kept {
		h.insert(table, e.key, e.value)
	}
	b.used = uint32(len(kept))
}
