package emit

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// recorder makes the debug information of each safepoint: its oop map, and where its frame state's values are.
type recorder struct {
	code   *lir.Func
	unit   *abi.Optimized
	scopes map[*ssa.FrameState]*vm.Scope
	// locations, by ID, are those at the current safepoint, and those of the constants so far.
	locations []abi.Location
	// listedBy, by ID, is the last safepoint that holds the value.
	listedBy []*lir.Safepoint
	held     []lir.Placed // the memory of what they hold
	// references are those of all safepoints, and encoded their locations, of which the last one's start at last.
	references []frames.Slot
	encoded    []byte
	last       int
}

func eachSafepoint(code *lir.Func, visit func(*lir.Instruction)) {
	for _, b := range code.Blocks {
		for _, in := range b.Instructions {
			if in.Safepoint != nil {
				visit(in)
			}
		}
	}
}

// listHeld tells the register allocator which values each safepoint needs.
func (rec *recorder) listHeld(code *lir.Func) {
	rec.listedBy = append(rec.listedBy[:0], make([]*lir.Safepoint, code.Graph.Size())...)
	rec.held = rec.held[:0]
	eachSafepoint(code, func(in *lir.Instruction) {
		s := in.Safepoint
		first := len(rec.held)
		hold := func(v *ssa.Value) {
			if v.Op != ssa.Const && v.Op != ssa.Virtual && rec.listedBy[v.ID] != s {
				rec.listedBy[v.ID] = s
				rec.held = append(rec.held, lir.Placed{Value: v})
			}
		}
		for _, input := range s.Inputs {
			hold(input)
		}
		in.Source.EachStateValue(hold)
		s.Held = slices.Clip(rec.held[first:])
	})
}

// record numbers the safepoints of allocated code, and describes them.
func (rec *recorder) record(code *lir.Func, unit *abi.Optimized) {
	rec.code = code
	rec.unit = unit
	rec.scopes = map[*ssa.FrameState]*vm.Scope{}
	rec.locations = append(rec.locations[:0], make([]abi.Location, code.Graph.Size())...)
	count := 0
	roots := 0
	eachSafepoint(code, func(in *lir.Instruction) {
		count++
		roots += len(in.Safepoint.Roots)
	})
	rec.references = make([]frames.Slot, 0, roots)
	rec.encoded = rec.encoded[:0]
	rec.last = 0
	if count > frames.MaxSafepoints {
		panic(ssa.Bailout("it is too large"))
	}
	unit.Safepoints = make([]abi.Safepoint, 0, count)
	eachSafepoint(code, func(in *lir.Instruction) {
		in.Safepoint.Number = len(unit.Safepoints)
		unit.Safepoints = append(unit.Safepoints, rec.safepoint(in.Source, in.Safepoint))
	})
	unit.Locations = slices.Clone(rec.encoded)
}

func (rec *recorder) safepoint(v *ssa.Value, at *lir.Safepoint) abi.Safepoint {
	s := abi.Safepoint{Op: v.Op, Trap: v.Trap, Inputs: uint8(len(at.Inputs))}
	s.Scope = rec.scopeOf(v.State)
	s.Saved = frames.Operand(at.Slots)
	s.End = s.Saved + rec.code.Registers.SavedSize
	slotOf := func(l lir.Location) frames.Slot {
		if l.IsRegister() {
			return s.Saved + rec.code.Registers.SavedAt(l)
		}
		return l.Slot()
	}
	for _, held := range at.Held {
		rec.locations[held.Value.ID] = abi.InSlot.With(int(slotOf(held.At) / frames.SlotSize))
	}
	first := len(rec.references)
	for _, root := range at.Roots {
		rec.references = append(rec.references, slotOf(root.At))
	}
	s.References = slices.Clip(rec.references[first:])
	for state := v.State; state != nil; state = state.Caller {
		s.Handled = s.Handled || handles(state)
		s.Locked = s.Locked || len(state.Locks) > 0
	}
	s.Values = rec.values(v, at.Inputs)
	if v.Op == ssa.New || v.Op == ssa.RuntimeCall || len(v.Objects) > 0 {
		s.Allocation = &abi.Allocation{Class: v.Type.Class}
	}
	for _, o := range v.Objects {
		s.Objects = append(s.Objects, rec.object(o, v))
	}
	return s
}

// values encodes a safepoint's locations, and returns where they start. Those of two in a row are often the same.
func (rec *recorder) values(v *ssa.Value, inputs []*ssa.Value) uint32 {
	start := len(rec.encoded)
	add := func(held *ssa.Value) { rec.encoded = binary.AppendUvarint(rec.encoded, uint64(rec.describe(held, v))) }
	for _, input := range inputs {
		add(input)
	}
	for state := v.State; state != nil; state = state.Caller {
		for _, held := range state.Slots {
			add(held)
		}
		for _, lock := range state.Locks {
			var object *ssa.Value
			if lock.Op == ssa.ElidedLock {
				object = lock.Args[0]
			}
			add(object)
		}
	}
	if bytes.Equal(rec.encoded[rec.last:start], rec.encoded[start:]) {
		rec.encoded = rec.encoded[:start]
	} else {
		rec.last = start
	}
	return uint32(rec.last)
}

func (rec *recorder) object(o ssa.VirtualObject, user *ssa.Value) abi.VirtualObject {
	object := abi.VirtualObject{Class: o.Of.Type.Class, Length: int32(o.Of.K)}
	for _, f := range o.Fields {
		switch location := rec.describe(f.Value, user); f.Offset {
		case ssa.Existing:
			object.MayExist = true
			object.Existing = location
		case ssa.BoxCache:
			object.Cache = location
		default:
			object.Fields = append(object.Fields, abi.VirtualField{
				Offset: uint32(f.Offset), MemType: f.MemType, Reference: f.Value.Kind == ssa.Ref, Location: location,
			})
		}
	}
	return object
}

// handles reports whether a throw in a frame meets a handler, or a monitor that a handler should have released.
func handles(s *ssa.FrameState) bool {
	covers := func(h classfile.Handler) bool { return h.Covers(s.PC) }
	if s.Phase == ssa.Leaving || s.Phase == ssa.Entering {
		return false
	}
	inBlock := len(s.Locks) > 1 || len(s.Locks) == 1 && !s.Method.Synchronized()
	return inBlock || slices.ContainsFunc(s.Method.Body().Handlers, covers)
}

func (rec *recorder) describe(v, user *ssa.Value) abi.Location {
	switch {
	case v == nil || v.Equals(0):
		return abi.Nowhere
	case v.Op == ssa.Virtual:
		return abi.Virtual.With(slices.IndexFunc(user.Objects, func(o ssa.VirtualObject) bool { return o.Of == v }))
	case v.IsConst() && v.Kind == ssa.Ref:
		return abi.InHandle.With(int(v.K / 4))
	case v.IsConst() && rec.locations[v.ID] == abi.Nowhere:
		rec.locations[v.ID] = abi.Constant.With(len(rec.unit.Constants))
		rec.unit.Constants = append(rec.unit.Constants, uint64(v.K))
	}
	return rec.locations[v.ID]
}

func (rec *recorder) scopeOf(s *ssa.FrameState) *vm.Scope {
	if s == nil || rec.scopes[s] != nil {
		return rec.scopes[s]
	}
	scope := &vm.Scope{
		Method:   s.Method,
		Caller:   rec.scopeOf(s.Caller),
		PC:       uint16(s.PC),
		Phase:    uint8(s.Phase),
		Slots:    uint32(len(s.Slots)),
		Monitors: uint16(len(s.Locks)),
	}
	for _, lock := range s.Locks {
		if lock.Op != ssa.ElidedLock {
			scope.Taken++
		}
	}
	rec.scopes[s] = scope
	return scope
}
