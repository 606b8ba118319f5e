package ssa

import "github.com/tosvm/tosvm/internal/memory/heap"

// FirstCached returns the number that the first element of a cache of boxes holds.
func FirstCached(memType MemType) int64 {
	if memType == Uint16 {
		return 0
	}
	return -128
}

// CacheIndex appends to a block where a number's box would lie in its cache, and returns that with the cache's size.
func (f *Func) CacheIndex(b *Block, number *Value, memType MemType, cache *Value) (index, size *Value) {
	kind := number.Kind
	index = b.Append(f.NewValue(Add, kind, number, f.Const(kind, -FirstCached(memType))))
	return index, f.Const(kind, f.ReadConst(cache, heap.ArrayLength, Int32))
}

// CachedBox appends to a block the read of a cache at an index, which is known to lie in it there.
func (f *Func) CachedBox(b *Block, cache, index *Value) *Value {
	if index.Kind == Long {
		index = b.Append(f.NewValue(Convert, Int, index))
	}
	box := f.NewValue(Load, Ref, cache, index)
	box.K = heap.ArrayData
	box.MemType = Int32
	box.Dep = b.Append(f.NewValue(Nop, Void))
	box.Type = Type{Class: cache.Type.Class.Component, Exact: true, NonNull: true}
	return b.Append(box)
}
