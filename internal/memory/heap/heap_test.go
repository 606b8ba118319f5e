package heap

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"
)

// The layout of the tests' objects. A reference object has all three fields of a node.
const (
	label                      = 8
	left, right, third         = 12, 16, 20
	nodeSize                   = 24
	referent, next, discovered = left, right, third
)

// world is a heap with a few classes, and a mutator's roots.
type world struct {
	*Heap
	t                   testing.TB
	buffer              TLAB
	roots               []Ref
	node, array, octets ClassWord
}

func newWorld(t testing.TB, limit uintptr, roots int) *world {
	h, err := New(limit)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = h.Close() })
	w := &world{Heap: h, t: t, roots: make([]Ref, roots)}
	w.node = w.class(w.Permanent, Instance, left, right)
	w.array = w.class(w.Permanent, ObjectArray)
	w.octets = w.class(w.Permanent, PrimitiveArray)
	h.Reference = ReferenceLayout{referent, next, discovered, must(h.NewRoot(0))}
	return w
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *world) class(a *Arena, shape Shape, refs ...uint32) ClassWord {
	c := must(w.NewBlock(a, 0, refs))
	b := w.Block(c)
	b.Shape, b.Owner = shape, 1
	if shape == ObjectArray {
		b.Shift = 2
	} else if shape != PrimitiveArray {
		b.Size = nodeSize
	}
	return c
}

func (w *world) collect(effort CollectionKind, size uintptr) (bool, CollectionKind) {
	w.buffer.Retire()
	return w.Collect(func(visit func(*Ref)) {
		for i := range w.roots {
			visit(&w.roots[i])
		}
	}, effort, size)
}

// make allocates as the VM does, and returns null from a full heap. The label of an array is its length.
func (w *world) make(c ClassWord, tag uint32) Ref {
	size := uintptr(w.Block(c).Size)
	if size == 0 {
		size = ArraySize(uintptr(tag), w.Block(c).Shift)
	}
	r := w.Allocate(&w.buffer, size)
	for effort := Young; r == 0 && effort <= LastDitch; effort++ {
		var fits bool
		fits, effort = w.collect(effort, size)
		if fits {
			r = w.Allocate(&w.buffer, size)
		}
	}
	if r != 0 {
		if slices.ContainsFunc(w.Bytes(r, 0, size), func(b byte) bool { return b != 0 }) {
			w.t.Fatalf("a new object of %d bytes is not zero", size)
		}
		*w.Field32(r, 0), *w.Field32(r, label) = uint32(c), tag
	}
	return r
}

// twin is an object as Go keeps it, for comparison.
type twin struct {
	class  ClassWord
	label  uint32
	fields []*twin
}

func (w *world) offset(o *twin, i int) uintptr {
	if o.class == w.node {
		return left + 4*uintptr(i)
	}
	return ArrayData + 4*uintptr(i)
}

func (w *world) compare(r Ref, o *twin, seen map[*twin]Ref) {
	if known, ok := seen[o]; ok || r == 0 {
		if known != r || !ok {
			w.t.Fatalf("%#x should be %#x", r, known)
		}
		return
	}
	seen[o] = r
	if w.Class(r) != o.class || *w.Field32(r, label) != o.label || *w.Field32(r, LockWord) != ^o.label {
		w.t.Fatalf("%#x has changed", r)
	}
	changed := func(b byte) bool { return b != byte(o.label) }
	if o.class == w.octets && slices.ContainsFunc(w.Bytes(r, ArrayData, uintptr(o.label)), changed) {
		w.t.Fatalf("the bytes of %#x have changed", r)
	}
	for i, field := range o.fields {
		w.compare(w.Load(r, w.offset(o, i)), field, seen)
	}
}

func TestRandomGraphsSurvive(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := newWorld(t, 16*mib, 200)
		w.Stressed = seed%2 == 1
		w.UseProcessors(int(seed))
		twins := make([]*twin, len(w.roots))
		for range 60_000 {
			a, b := random.IntN(len(twins)), random.IntN(len(twins))
			switch choice := random.IntN(1000); {
			case choice < 2:
				w.collect(CollectionKind(random.IntN(5)/4), 0)
				seen := map[*twin]Ref{nil: 0}
				for i, o := range twins {
					w.compare(w.roots[i], o, seen)
				}
			case choice < 300:
				length := random.Uint32N(1 << random.IntN(10))
				o := &twin{w.node, random.Uint32(), make([]*twin, 2)}
				if choice < 40 {
					o = &twin{w.array, length, make([]*twin, length)}
				} else if choice < 70 {
					o = &twin{class: w.octets, label: length << (random.IntN(50) / 49 * 11)} // now and then a large one
				}
				r := w.make(o.class, o.label)
				*w.Field32(r, LockWord) = ^o.label
				if o.class == w.octets {
					for i := range int32(o.label) {
						*w.Element8(r, i) = byte(o.label)
					}
				}
				w.roots[a], twins[a] = r, o
			case twins[a] == nil || len(twins[a].fields) == 0:
			case choice < 900:
				i := random.IntN(len(twins[a].fields))
				w.Store(w.roots[a], w.offset(twins[a], i), w.roots[b])
				twins[a].fields[i] = twins[b]
			default:
				i := random.IntN(len(twins[a].fields))
				w.roots[b], twins[b] = w.Load(w.roots[a], w.offset(twins[a], i)), twins[a].fields[i]
			}
		}
	}
}

// Many fields lead to each object, from young objects and from old ones, so that the scavengers race for it.
func TestHelpersCopyEachObjectOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	w := newWorld(t, 512*mib, 20_000)
	w.Stressed = true
	w.UseProcessors(4)
	twins := make([]*twin, len(w.roots))
	for round := range 6 {
		for i := round % 2; i < len(twins); i += 1 + round%3 {
			o := &twin{w.node, random.Uint32(), make([]*twin, 2)}
			if random.IntN(20) == 0 {
				length := random.Uint32N(1 << random.IntN(13))
				o = &twin{w.array, length, make([]*twin, length)}
			}
			w.roots[i], twins[i] = w.make(o.class, o.label), o
			*w.Field32(w.roots[i], LockWord) = ^o.label
		}
		for a, o := range twins {
			for i := range o.fields {
				b := random.IntN(len(twins))
				w.Store(w.roots[a], w.offset(o, i), w.roots[b])
				o.fields[i] = twins[b]
			}
		}
		w.collect(Young, 0)
		seen := map[*twin]Ref{nil: 0}
		for i, o := range twins {
			w.compare(w.roots[i], o, seen)
		}
	}
}

// refer makes a root a reference to what it held.
func (w *world) refer(root int, shape Shape) {
	r := w.make(w.class(w.Permanent, shape, next, discovered), 0)
	w.Store(r, referent, w.roots[root])
	w.roots[root] = r
}

// takePending returns the roots whose references wait to be enqueued.
func (w *world) takePending() (roots []int) {
	for r := w.Get(w.Reference.Pending); r != 0; r = w.Load(r, discovered) {
		roots = append(roots, slices.Index(w.roots, r))
	}
	w.Set(w.Reference.Pending, 0)
	slices.Sort(roots)
	return roots
}

func TestReferencesGoInOrderOfStrength(t *testing.T) {
	const strong, soft, weak, final, phantom = 0, 1, 2, 3, 4
	w := newWorld(t, MinSize, 5)
	w.Stressed = true
	copy(w.roots, slices.Repeat([]Ref{w.make(w.node, 7)}, 5))
	shapes := map[int]Shape{soft: SoftReference, weak: WeakReference, final: FinalReference, phantom: PhantomReference}
	for root, shape := range shapes {
		w.refer(root, shape)
	}
	root := must(w.NewWeakRoot(w.roots[strong]))
	expect := func(effort CollectionKind, want ...int) {
		t.Helper()
		w.collect(effort, 0)
		if got := w.takePending(); !slices.Equal(got, want) {
			t.Fatalf("enqueued %v, want %v", got, want)
		}
	}
	expect(Young)
	expect(LastDitch)
	w.roots[strong] = 0
	expect(Full)
	expect(LastDitch, soft, weak, final)
	kept := w.Load(w.roots[final], referent)
	cleared := w.Load(w.roots[soft], referent) == 0 && w.Load(w.roots[weak], referent) == 0
	if !cleared || *w.Field32(kept, label) != 7 || w.Get(root) != kept {
		t.Fatal("an object that waits for its finalizer must be kept, and only its soft and weak references cleared")
	}
	expect(Full)
	w.roots[final] = 0
	expect(Full, phantom)
	if w.Get(root) != 0 || w.Load(w.roots[phantom], referent) != 0 {
		t.Error("the object is still referred to")
	}
}

func TestYoungCollectionClearsWeakReferences(t *testing.T) {
	w := newWorld(t, MinSize, 3)
	w.roots[0], w.roots[1] = w.make(w.node, 0), w.make(w.node, 1)
	w.roots[2] = w.roots[1]
	w.refer(0, WeakReference)
	w.refer(1, WeakReference)
	w.collect(Young, 0)
	firstCleared := w.Load(w.roots[0], referent) == 0
	secondKept := w.Load(w.roots[1], referent) == w.roots[2]
	if got := w.takePending(); !slices.Equal(got, []int{0}) || !firstCleared || !secondKept {
		t.Errorf("enqueued %v", got)
	}
}

func TestFullHeapRecovers(t *testing.T) {
	const limit = 20 * mib
	w := newWorld(t, limit, 1)
	for r := w.make(w.node, 0); r != 0; r = w.make(w.node, 0) {
		w.Store(r, left, w.roots[0])
		w.roots[0] = r
	}
	if used, _ := w.Usage(); used < limit*98/100 {
		t.Errorf("full at %d bytes of %d", used, limit)
	}
	if w.make(w.node, 0) == 0 {
		t.Error("a handler has no room")
	}
	w.roots[0] = 0
	if w.make(w.octets, limit*9/10) == 0 || w.make(w.octets, limit) != 0 {
		t.Error("an array must fit if and only if it is below the limit")
	}
}

func TestArenasLiveWhileReached(t *testing.T) {
	w := newWorld(t, MinSize, 2)
	w.Stressed = true
	var arenas []*Arena
	for range 5 {
		arenas = append(arenas, w.NewArena())
	}
	pinned, byInstance, byAnchor, byRoot, retained := arenas[0], arenas[1], arenas[2], arenas[3], arenas[4]
	anchored, inRoot := w.class(w.Permanent, Instance), w.class(byRoot, Instance)
	w.Block(anchored).Anchor = label
	w.roots[0], w.roots[1] = w.make(w.class(byInstance, Instance), 0), w.make(anchored, byAnchor.ID())
	root := must(w.NewRootIn(byAnchor, w.make(inRoot, 9)))
	w.Retain(byInstance, retained)
	w.Retain(retained, byInstance)
	for _, a := range arenas[1:] {
		w.Unpin(a)
	}
	expect := func(alive ...*Arena) {
		t.Helper()
		w.collect(Young, 0)
		w.collect(Full, 0)
		for i, a := range arenas {
			if a.Dead() == slices.Contains(alive, a) {
				t.Fatalf("arena %d: dead is %v", i, a.Dead())
			}
		}
	}
	expect(arenas...)
	if *w.Field32(w.Get(root), label) != 9 {
		t.Error("a living arena's root lost its object")
	}
	w.roots[1] = 0
	expect(pinned, byInstance, retained)
	if w.Get(root) != 0 || w.Block(inRoot).Owner != 0 || w.Retain(pinned, byRoot) {
		t.Error("a dead arena is still in use")
	}
	w.roots[0] = 0
	expect(pinned)
}

func TestDeadClassesLeaveTablesAndMemory(t *testing.T) {
	w := newWorld(t, MinSize, 0)
	empty, _ := w.MetadataUsage()
	var keys []Key
	for i := range 100 {
		a := w.NewArena()
		keys = append(keys, w.Block(w.class(a, Instance)).Key)
		w.CacheLookup(w.node, keys[i], 1)
		if i%2 == 0 {
			must(w.NewMetadataIn(a, 100*kib))
			w.Unpin(a)
		}
	}
	w.collect(Full, 0)
	for i, key := range keys {
		if found := w.Lookup(w.node, key) != nil; found != (i%2 == 1) {
			t.Fatalf("key %d: found is %v", i, found)
		}
	}
	for deadline := time.Now().Add(time.Minute); ; runtime.GC() {
		if used, _ := w.MetadataUsage(); used < empty+100*kib {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("%d bytes of metadata remain", used)
		}
	}
	if top := w.metadata.top; must(w.NewMetadataIn(w.NewArena(), 99*kib)) >= top {
		t.Error("freed metadata was not used again")
	}
}

func TestEdenFollowsTheProgram(t *testing.T) {
	const size, ms = 16 * mib, time.Millisecond
	for name, c := range map[string]struct {
		youngOutcome
		want uintptr
	}{
		"frequent pauses":               {youngOutcome{pause: ms, ran: 10 * ms}, 2 * size},
		"rare pauses":                   {youngOutcome{pause: ms, ran: 100 * ms}, size},
		"idle":                          {youngOutcome{pause: ms, ran: time.Minute}, size / 2},
		"long, for objects that die":    {youngOutcome{pause: 20 * ms, ran: 10 * ms, held: mib}, 2 * size},
		"long, for objects that do not": {youngOutcome{pause: 20 * ms, ran: 10 * ms, held: mib, aged: mib}, size / 2},
		"long, for objects that die old": {
			youngOutcome{pause: 20 * ms, ran: 10 * ms, held: mib, aged: mib, promotionsDie: true}, 2 * size,
		},
	} {
		if got := c.nextEden(size); got != c.want {
			t.Errorf("%s: %d MiB, want %d", name, got/mib, c.want/mib)
		}
	}
}

func TestLargeEdenGrowsOnlyUnderStrain(t *testing.T) {
	for share, want := range map[float64]uintptr{0.05: thriftyEden, 0.2: 2 * thriftyEden} {
		o := youngOutcome{pause: time.Millisecond, ran: 4 * time.Millisecond, share: share}
		if got := o.nextEden(thriftyEden); got != want {
			t.Errorf("with pauses at %v of the time: %d MiB, want %d", share, got/mib, want/mib)
		}
	}
}

func TestFullCollectionsTellBriefTenureFromLong(t *testing.T) {
	for kept, want := range map[int]bool{2000: true, 20_000: false} {
		w := newWorld(t, 4*firstOld, kept)
		for i := range 20_000 {
			w.roots[i%kept] = w.make(w.octets, kib)
			if i%500 == 0 {
				w.collect(Young, 0)
			}
		}
		w.collect(Full, 0)
		if w.tenure.brief != want {
			t.Errorf("keeping %d arrays of 20,000: brief is %v", kept, w.tenure.brief)
		}
	}
}

func TestExpectPutsOffFullCollections(t *testing.T) {
	for expected, wantFull := range map[uintptr]bool{0: true, 2 * firstOld: false} {
		w := newWorld(t, 4*firstOld, 0)
		w.Expect(expected)
		w.make(w.octets, firstOld+mib)
		if full := w.Stats().Full; (full > 0) != wantFull {
			t.Errorf("expecting %d MiB: %d full collections", expected/mib, full)
		}
	}
}
