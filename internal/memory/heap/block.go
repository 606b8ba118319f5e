package heap

import (
	"sync/atomic"
	"unsafe"
)

// DisplaySize is how many superclasses a Block lists, Object first.
const DisplaySize = 8

// Block is the part of a class that the collector and running code read. It
// lies in metadata memory, and the class's vtable follows it.
type Block struct {
	Size     uint32 // of an instance; 0 for an array
	Shift    uint8  // log2 of an array element's size
	ByteMask uint8  // what bastore keeps: 1 for boolean[], else 0xff
	Shape    Shape
	_        uint8
	Element  ClassWord // what aastore must check for; 0 if anything fits
	Mirror   Root      // holds the java.lang.Class
	Key      Key       // stands for the class in lookup tables
	refCount uint32
	refs     uint32 // offset of the list of reference fields' offsets
	used     uint32 // entries in the lookup table
	// lookup is a hash table from a Key to a word: its offset, and above that a
	// mask of byte offsets. It is filled on demand with the methods selected for
	// interface calls and with the answers to subtype tests.
	lookup atomic.Uint64
	Owner  uintptr // the runtime's class, which the runtime keeps alive
	// Anchor, if not 0, is the offset in an instance of the ID of an arena that it keeps alive.
	Anchor  uint32
	arena   uint32
	Display [DisplaySize]ClassWord
}

// Offsets in a Block, for machine code.
const (
	BlockSize     = unsafe.Offsetof(Block{}.Size)
	BlockOwner    = unsafe.Offsetof(Block{}.Owner)
	BlockAnchor   = unsafe.Offsetof(Block{}.Anchor)
	BlockShape    = unsafe.Offsetof(Block{}.Shape)
	BlockShift    = unsafe.Offsetof(Block{}.Shift)
	BlockByteMask = unsafe.Offsetof(Block{}.ByteMask)
	BlockElement  = unsafe.Offsetof(Block{}.Element)
	BlockMirror   = unsafe.Offsetof(Block{}.Mirror)
	BlockKey      = unsafe.Offsetof(Block{}.Key)
	BlockLookup   = unsafe.Offsetof(Block{}.lookup)
	BlockDisplay  = unsafe.Offsetof(Block{}.Display)
	BlockVTable   = unsafe.Sizeof(Block{})
)

// Shape tells the collector where an object's references are.
type Shape uint8

// The shapes. From SoftReference on, the object also has a referent.
const (
	Instance Shape = iota
	PrimitiveArray
	ObjectArray
	SoftReference
	WeakReference
	FinalReference
	PhantomReference
)

// NewBlock returns a zeroed block with room for a vtable, for objects with
// references at the given offsets.
func (h *Heap) NewBlock(a *Arena, virtuals int, refs []uint32) (ClassWord, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	list := BlockVTable + uintptr(virtuals)*8
	offset, err := h.newPiece(a, list+uintptr(len(refs))*4, true)
	if err != nil {
		return 0, err
	}
	b := h.Block(ClassWord(offset))
	b.Key = h.newKey(a)
	b.arena = a.ID()
	b.refs = uint32(offset + list)
	b.refCount = uint32(len(refs))
	copy(h.RefOffsets(b), refs)
	return ClassWord(offset), nil
}

// RefOffsets returns the offsets of an instance's reference fields, apart from a referent.
func (m Memory) RefOffsets(b *Block) []uint32 {
	return unsafe.Slice(m.Field32(0, uintptr(b.refs)), b.refCount)
}

func (m Memory) refOffset(b *Block, i uint32) uintptr {
	return uintptr(*(*uint32)(unsafe.Add(m.base, uintptr(b.refs)+uintptr(i)*4)))
}
