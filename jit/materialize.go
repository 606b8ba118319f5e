package jit

import (
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// materialize allocates the objects that scalar replacement has removed.
func (s *optimizedFrame) materialize() (err error) {
	s.objects = make([]java.Object, len(s.VirtualObjects()))
	var made []int
	for i, o := range s.VirtualObjects() {
		if _, exists := s.existing(i); exists {
			continue
		}
		made = append(made, i)
		if o.Class.IsArray() {
			s.objects[i], err = alloc.NewArray(s.t, o.Class, int(o.Length))
		} else {
			s.objects[i], err = alloc.New(s.t, o.Class)
		}
		if err != nil {
			return err
		}
	}
	for _, i := range made {
		for _, field := range s.Objects[i].Fields {
			s.initialize(s.objects[i].Ref(), field)
		}
	}
	return nil
}

// object returns one of the safepoint's objects. Before materialize, that is null unless it exists anyway.
func (s *optimizedFrame) object(i int) heap.Ref {
	if r, exists := s.existing(i); exists || s.objects == nil {
		return r
	}
	return s.objects[i].Ref()
}

// existing returns what an object is, if it needs no allocation of its own.
func (s *optimizedFrame) existing(i int) (r heap.Ref, exists bool) {
	o := &s.Objects[i]
	if tag, other := o.Existing.Split(); tag == abi.Virtual {
		return s.object(other), true
	}
	if r := heap.Ref(s.read(o.Existing)); o.MayExist && r != o.Class.Mirror().Ref() {
		return r, true
	}
	if o.Cache == abi.Nowhere {
		return 0, false
	}
	_, handle := o.Cache.Split()
	cache := s.t.VM.ObjectAt(heap.Root(4 * handle))
	number := o.Fields[0]
	index := number.MemType.Narrow(int64(s.read(number.Location))) - ssa.FirstCached(number.MemType)
	if uint64(index) >= uint64(objects.Length(s.t, cache)) {
		return 0, false
	}
	return s.t.Heap.Load(cache.Ref(), heap.ArrayData+4*uintptr(index)), true
}

func (s *optimizedFrame) initialize(r heap.Ref, field abi.VirtualField) {
	h := s.t.Heap
	at := uintptr(field.Offset)
	value := s.read(field.Location)
	switch size := field.MemType.Size(); {
	case field.Reference:
		h.Store(r, at, heap.Ref(value))
	case size == 1:
		*h.Field8(r, at) = uint8(value)
	case size == 2:
		*h.Field16(r, at) = uint16(value)
	case size == 4:
		*h.Field32(r, at) = uint32(value)
	default:
		*h.Field64(r, at) = value
	}
}
