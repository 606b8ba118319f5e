package heap

import (
	"fmt"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/memory/raw"
)

const (
	kib = 1 << 10
	mib = 1 << 20

	// scratchRoot is where a young collection puts a root from outside the heap, to treat it as a field.
	scratchRoot   = metadataStart - 4
	metadataStart = 1 * mib
	ownedStart    = 384 * mib
	rootsStart    = 432 * mib
	weakStart     = 480 * mib
	objectsStart  = 512 * mib

	hugePage = 2 * mib
	// bootMetadata is about what booting the class library takes.
	bootMetadata = 512 * kib
	cardSize     = 1 << CardShift
	// tableShare is the bytes of heap for each byte of cards, marks, starts and offsets.
	tableShare = cardSize / (1 + 8 + 4 + 4)

	// MinSize and MaxSize bound a heap's size. The upper one is what a Ref can address.
	MinSize = 2 * mib
	MaxSize = 31 << 30
)

// space is a run of memory with bump-pointer allocation. Its bounds are offsets from the base.
type space struct{ start, top, end uintptr }

func (s *space) used() uintptr { return s.top - s.start }

// holds reports whether an offset lies in the part that is in use.
func (s *space) holds(at uintptr) bool { return s.start <= at && at < s.top }

func (s *space) take(size uintptr) (uintptr, bool) {
	if size > s.end-s.top {
		return 0, false
	}
	s.top += size
	return s.top - size, true
}

// Heap allocates and collects the objects of one VM.
type Heap struct {
	Memory
	// Reference gives the layout of java.lang.ref.Reference, once it is loaded.
	Reference ReferenceLayout
	// Stressed makes collections move everything, poison what they leave and check the heap.
	Stressed bool
	// Permanent is the arena of all that is never unloaded.
	Permanent *Arena

	mapping    []byte
	limit      uintptr
	youngStart uintptr

	mu                  sync.Mutex // guards what follows while threads run
	metadata            space
	roots, weak, owned  rootSpace
	old, eden, from, to space
	edenSize            uintptr // how much of eden is used between collections
	edenLimit           uintptr
	oldDirty, edenDirty uintptr // each space is untouched from there up
	fullAt              uintptr // the old generation's size that calls for a full collection
	leastOld            uintptr // the least that fullAt may be

	arenas       []*Arena // the living, by ID
	freeArenas   []uint32
	freePieces   map[pieceKind][]uint32
	freeMetadata uintptr
	freeKeys     []Key
	lastKey      Key
	withLookup   []*Block // those that have a lookup table

	crossingMap []Ref     // the crossing map: for each old card, the object that covers its first byte
	marks       []uint64  // the mark bitmap: a bit for each live word
	offsets     []Ref     // for each word of marks, where its first live word moves to
	waiting     []uintptr // the leading scavenger's stack, kept for its room
	help        helpRecord
	tenure      tenure
	soft        softExpiry
	stats       Stats
	lastGC      time.Time
	lastPause   time.Duration // of the last young collection, or 0 if eden has been resized since
	pauseShare  float64       // a moving average of the young pauses' share of the time
}

// Stats counts collections and the time that they took.
type Stats struct {
	Young, Full         int
	YoungTime, FullTime time.Duration
	LastYoung, LastFull Collection
	Peaks               PoolSizes // the most that was in use before a collection
}

// Collection is when a collection ran, and the bytes in use on either side of it.
type Collection struct {
	Began, Ended            time.Time
	Before, After           uintptr
	PoolsBefore, PoolsAfter PoolSizes
}

// New reserves a heap of at most limit bytes. Memory is taken as it is touched.
func New(limit uintptr) (*Heap, error) {
	if limit < MinSize || limit > MaxSize {
		return nil, fmt.Errorf("the heap's size must be from %d MiB to %d GiB", MinSize>>20, MaxSize>>30)
	}
	h := &Heap{limit: limit, lastGC: time.Now(), freePieces: map[pieceKind][]uint32{}}
	h.Permanent = newPermanentArena()
	h.arenas = []*Arena{permanentID: h.Permanent}
	edenSize := roundUp(max(min(limit/4, usualEden), min(limit/16, maxEden)), hugePage)
	survivor := edenSize / 4
	h.youngStart = objectsStart + roundUp(limit+4*headroom+maxShift+chunkSize, hugePage)
	end := h.youngStart + edenSize + 2*survivor
	cards := end >> CardShift
	var err error
	h.mapping, err = unix.Mmap(-1, 0, int(end+cards*16)+hugePage-CardTable, unix.PROT_READ|unix.PROT_WRITE,
		unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return nil, fmt.Errorf("cannot reserve a heap of %d MiB: %w", limit>>20, err)
	}
	first := unsafe.Pointer(&h.mapping[0])
	h.base = unsafe.Add(first, int(-uintptr(first)%hugePage)-CardTable)
	h.marks = unsafe.Slice((*uint64)(h.At(end)), cards)
	h.crossingMap = unsafe.Slice(h.slot(end+cards*8), cards)
	h.offsets = unsafe.Slice(h.slot(end+cards*12), cards)

	newSpace := func(start, size uintptr) space { return space{start, start, start + size} }
	h.metadata = newSpace(metadataStart, ownedStart-metadataStart)
	h.owned.space = newSpace(ownedStart, rootsStart-ownedStart)
	h.roots.space = newSpace(rootsStart, weakStart-rootsStart)
	h.weak.space = newSpace(weakStart, objectsStart-weakStart)
	h.old = newSpace(objectsStart, h.youngStart-objectsStart-maxShift-chunkSize)
	h.eden = newSpace(h.youngStart, edenSize)
	h.from = newSpace(h.eden.end, survivor-chunkSize)
	h.to = newSpace(h.eden.end+survivor, survivor-chunkSize)
	h.oldDirty = objectsStart
	h.tenure.start = objectsStart
	h.edenSize = min(firstEden, edenSize)
	h.Expect(0)
	h.openEden()
	// Huge pages are only advice: a kernel without them refuses it.
	_ = unix.Madvise(h.Bytes(0, objectsStart, end-objectsStart), unix.MADV_HUGEPAGE)
	h.prefault(metadataStart, metadataStart+bootMetadata)
	return h, nil
}

// prefault spares the program the page faults of the whole pages between two offsets.
func (m Memory) prefault(from, to uintptr) {
	from = roundUp(from, uintptr(unix.Getpagesize()))
	if from < to {
		raw.Prefault(uintptr(m.At(from)), to-from)
	}
}

// Close returns the heap's memory. No thread may use it afterwards.
func (h *Heap) Close() error { return unix.Munmap(h.mapping) }

// Limit returns the most that live objects may take.
func (h *Heap) Limit() uintptr { return h.limit }

// Usage returns the bytes in use, and the bytes that can be used without growing.
func (h *Heap) Usage() (used, committed uintptr) {
	h.mu.Lock()
	defer h.mu.Unlock()
	used = min(h.used(), h.limit)
	return used, min(max(used, h.fullAt)+h.edenSize, h.limit)
}

// Stats returns the counts so far.
func (h *Heap) Stats() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.stats
}

func (h *Heap) used() uintptr { return h.old.used() + h.from.used() + h.eden.used() }

func roundUp(n, unit uintptr) uintptr { return (n + unit - 1) &^ (unit - 1) }
