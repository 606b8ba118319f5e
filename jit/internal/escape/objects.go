package escape

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

const (
	maxFields  = 24
	maxObjects = 128
)

// object is a candidate: a New, a Box or a Phi.
type object struct {
	value *ssa.Value
	shape *shape
	// number is its place among the candidates.
	number int

	// escapes are the uses that need it allocated, and merges the Phis that it goes into.
	escapes []place
	merges  []merge
	// accesses are the other uses.
	accesses []*ssa.Value
	locked   bool
	// pinned marks one whose allocation must stay where it is.
	pinned bool
	// filledLate marks one that is given a reference after another safepoint, and before it escapes. That takes
	// a card mark unless the allocation waits.
	filledLate bool
	// live has the blocks, by Index, at whose start it is still needed.
	live ssa.Bitset

	plan
}

// place is the point before a block's value with an index, or else before its end.
type place struct {
	block *ssa.Block
	index int
}

func endOf(b *ssa.Block) place { return place{b, len(b.Values)} }

// merge is an argument of a Phi.
type merge struct {
	phi  *ssa.Value
	edge int
}

// shape is what the objects of one class, and for arrays of one length, have in common.
type shape struct {
	shapeKey
	// parts are the fields or elements that the graph accesses.
	parts []part
}

type shapeKey struct {
	class  *classes.Class
	length int64
	// cache is that of a Box.
	cache *ssa.Value
}

type part struct {
	offset  int64
	memType ssa.MemType
	kind    ssa.Kind
	field   *classes.Field
}

func (s *shape) find(offset int64) int {
	return slices.IndexFunc(s.parts, func(p part) bool { return p.offset == offset })
}

// include notes a part, and reports whether there was room.
func (s *shape) include(p part) bool {
	if s.find(p.offset) >= 0 {
		return true
	}
	if len(s.parts) >= maxFields {
		return false
	}
	s.parts = append(s.parts, p)
	return true
}

func hasAllocations(f *ssa.Func) bool {
	allocates := func(v *ssa.Value) bool { return v.Op == ssa.New || v.Op == ssa.Box }
	return slices.ContainsFunc(f.Blocks, func(b *ssa.Block) bool { return slices.ContainsFunc(b.Values, allocates) })
}

// keyOf returns the shape of an allocation that could be left out.
func (a *analysis) keyOf(v *ssa.Value) (key shapeKey, ok bool) {
	key.class = v.Type.Class
	switch {
	case v.Op == ssa.Box:
		key.cache = v.Args[1]
		return key, true
	case v.Op != ssa.New:
		return key, false
	case len(v.Args) == 0:
		return key, a.f.VM.Heap.Block(key.class.Word).Shape == heap.Instance
	}
	key.length = v.Args[0].K
	return key, v.Args[0].IsConst() && uint64(key.length) <= maxFields
}

// of returns the candidate that a value is, or nil.
func (a *analysis) of(v *ssa.Value) *object {
	if v.Kind != ssa.Ref {
		return nil
	}
	if id := int(v.Base().ID); id < len(a.byID) {
		return a.byID[id]
	}
	return nil
}

func (a *analysis) add(v *ssa.Value, s *shape) {
	if len(a.objects) < maxObjects {
		a.byID[v.ID] = &object{value: v, shape: s, number: len(a.objects)}
		a.objects = append(a.objects, a.byID[v.ID])
	}
}

// keep drops the other candidates.
func (a *analysis) keep(wanted func(*object) bool) {
	a.objects = slices.DeleteFunc(a.objects, func(o *object) bool {
		if wanted(o) {
			return false
		}
		a.byID[o.value.ID] = nil
		return true
	})
	for i, o := range a.objects {
		o.number = i
	}
}

func (a *analysis) findCandidates() {
	a.byID = make([]*object, a.f.Size())
	shapes := map[shapeKey]*shape{}
	for _, b := range a.f.Blocks {
		for _, v := range b.Values {
			key, ok := a.keyOf(v)
			if !ok {
				continue
			}
			if shapes[key] == nil {
				shapes[key] = &shape{shapeKey: key}
			}
			if v.Op == ssa.Box {
				shapes[key].include(part{int64(v.Field.Offset), v.MemType, v.Args[0].Kind, v.Field})
			}
			a.add(v, shapes[key])
		}
	}
	if a.partial {
		a.findMerges()
	}
}

func (a *analysis) findUses() {
	a.assigned = map[*classes.Field]bool{}
	for _, b := range a.f.Blocks {
		for _, phi := range b.Phis {
			for edge, arg := range phi.Args {
				if o := a.of(arg); o != nil && a.partial {
					o.merges = append(o.merges, merge{phi, edge})
				} else if o != nil {
					o.escapes = append(o.escapes, endOf(b.Preds[edge]))
				}
			}
		}
		var lastSafepoint *ssa.Value
		for i, v := range b.Values {
			a.noteUses(v, place{b, i})
			if v.State != nil && v.Op != ssa.Guard {
				lastSafepoint = v
			}
			if v.Op == ssa.Store && len(v.Args) == 2 && v.Args[1].Kind == ssa.Ref && !v.Args[1].Equals(0) {
				if o := a.of(v.Args[0]); o != nil && o.value.Op == ssa.New && len(o.escapes) == 0 {
					o.filledLate = o.filledLate || lastSafepoint != nil && lastSafepoint != o.value
				}
			}
		}
		a.noteUses(b.End, endOf(b))
	}
}

func (a *analysis) noteUses(v *ssa.Value, at place) {
	if v.Op == ssa.Store && v.Field != nil && v.Field.Flags.Has(classfile.Final) && v.Args[0].Base().Op != ssa.New {
		a.assigned[v.Field] = true
	}
	for i, arg := range v.Args {
		switch o := a.of(arg); {
		case o == nil || v.Op == ssa.Pi:
		case a.harmless(v, i, o):
			o.accesses = append(o.accesses, v)
			o.locked = o.locked || v.Op == ssa.Lock
		default:
			o.escapes = append(o.escapes, at)
			o.pinned = o.pinned || v.Op == ssa.Lock
		}
	}
}

func compares(v *ssa.Value) bool {
	return v.Op == ssa.If || v.Op == ssa.Guard || v.Op == ssa.Test || v.Op == ssa.Select
}

// harmless reports whether a value can do without the object that is one of its arguments.
func (a *analysis) harmless(v *ssa.Value, argument int, o *object) bool {
	boxed := o.shape.cache != nil
	switch {
	case v.Op == ssa.Load || v.Op == ssa.Store && !boxed:
		return argument == 0 && o.shape.includeAccess(v)
	case v.Op == ssa.Lock:
		return !boxed && o.value.Op != ssa.Phi
	case compares(v) && argument < 2:
		// Which of two boxes are one object depends on whether they are allocated.
		other := a.of(v.Args[1-argument])
		return !boxed || other == nil || other.shape.cache == nil
	}
	return v.Op == ssa.Guard || v.Op == ssa.ClassOf || v.Op == ssa.KeepAlive
}

// includeAccess reports whether a value reads or writes a whole part, at a known place, and notes that part.
func (s *shape) includeAccess(v *ssa.Value) bool {
	switch {
	case v.Indexed():
		return false
	case !s.class.IsArray():
		if v.Field == nil || v.Field.IsStatic() || !s.class.Is(v.Field.Class) {
			return false
		}
	case v.Field != nil || v.MemType != ssa.MemTypeOf(s.class.Name[1]):
		return false
	case uint64(v.K-heap.ArrayData) >= uint64(s.length*v.MemType.Size()):
		return false
	}
	return s.include(part{v.K, v.MemType, v.Content().Kind, v.Field})
}

func (a *analysis) findLiveBlocks() {
	words := len(a.f.Blocks)/64 + 1
	for _, o := range a.objects {
		o.live = make(ssa.Bitset, words)
	}
	for _, b := range a.f.Blocks {
		use := func(v *ssa.Value) {
			if o := a.of(v); o != nil {
				o.neededIn(b)
			}
		}
		b.Each(func(v *ssa.Value) {
			if v.State != nil {
				v.EachStateValue(use)
			}
			for i, arg := range v.Args {
				if o := a.of(arg); o != nil && v.Op == ssa.Phi {
					o.neededIn(b.Preds[i])
				} else if o != nil && v.Op != ssa.Pi {
					o.neededIn(b)
				}
			}
		})
	}
}

func (o *object) neededIn(b *ssa.Block) {
	if b == o.value.Block || o.live.Has(b.Index) {
		return
	}
	o.live.Add(b.Index)
	for _, pred := range b.Preds {
		o.neededIn(pred)
	}
}
