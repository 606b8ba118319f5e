package escape

import (
	"slices"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// An allocation is a safepoint, and so needs a frame state. At a new place it borrows an earlier one. That is right
// if nothing has happened since which would happen twice when the frame went on from there.

// resumption is the values whose states a frame could go on from, at some place.
type resumption struct {
	// latest is the best one, or nil. First is the first since the last effect, and stands for that stretch.
	latest, first *ssa.Value
}

// states has a resumption for each place.
type states struct {
	// before is by Index, and then by a place's index.
	before [][]*ssa.Value
}

func startsOver(v *ssa.Value) bool { return v.State != nil && v.State.Phase == ssa.Before }

func findStates(f *ssa.Func) *states {
	s := &states{before: make([][]*ssa.Value, len(f.Blocks))}
	atEnd := make([]resumption, len(f.Blocks))
	stretchOf := map[*ssa.Value]*ssa.Value{} // of each New
	for _, b := range f.Blocks {
		now := resumptionAt(b, atEnd)
		list := make([]*ssa.Value, len(b.Values)+1)
		for i, v := range b.Values {
			list[i] = now.latest
			switch {
			case v.Op == ssa.Call && b.End.Op != ssa.Catch:
				now = resumption{v, v}
			case v.Op == ssa.Store && now.first != nil && stretchOf[v.Args[0].Base()] == now.first:
				now.latest = v.Args[0].Base() // the object would be made anew
			case startsOver(v) && v.Op != ssa.Lock:
				list[i] = v
				now.latest = v
				if now.first == nil {
					now.first = v
				}
				if v.Op == ssa.New {
					stretchOf[v] = now.first
				}
			case v.HasEffect() && v.Op != ssa.Poll && v.Op != ssa.KeepAlive:
				now = resumption{}
			}
		}
		list[len(b.Values)] = now.latest
		excludeAddresses(b, list)
		s.before[b.Index] = list
		atEnd[b.Index] = now
	}
	return s
}

// excludeAddresses takes out the places at which no object may move: from an AddressOf to the routine that it is for.
func excludeAddresses(b *ssa.Block, list []*ssa.Value) {
	pending := false
	for i, v := range b.Values {
		pending = v.Op == ssa.AddressOf || pending && v.Op != ssa.Routine
		if pending {
			list[i+1] = nil
		}
	}
}

func resumptionAt(b *ssa.Block, atEnd []resumption) resumption {
	if len(b.Preds) == 0 || b.IsHeader() {
		return resumption{}
	}
	now := atEnd[b.Preds[0].Index]
	for _, pred := range b.Preds[1:] {
		switch other := atEnd[pred.Index]; {
		case other.first != now.first:
			return resumption{}
		case other.latest != now.latest:
			now.latest = now.first
		}
	}
	return now
}

// latestSite returns the last index in a block, up to a place, at which an object can be materialized.
func (s *states) latestSite(at place) (index int, found bool) {
	values := at.block.Values
	index = at.index
	if index == len(values) && index > 0 && values[index-1].Op == ssa.LoopEntry {
		index-- // it stays last
	}
	// An object that goes into a new one comes before it, so that the store needs no card mark.
	if index < len(values) && values[index].Op == ssa.Store && values[index].Args[0].Op == ssa.New {
		holder := values[index].Args[0]
		other := func(v *ssa.Value) bool { return v.Op != ssa.Store || v.Args[0] != holder }
		made := slices.Index(values[:index], holder)
		if made >= 0 && !slices.ContainsFunc(values[made+1:index], other) {
			index = made
		}
	}
	for index >= 0 && s.before[at.block.Index][index] == nil {
		index--
	}
	return index, index >= 0
}

// afterCall returns the state of a frame whose call has returned.
func afterCall(f *ssa.Func, call *ssa.Value) *ssa.FrameState {
	during := call.State
	slots := slices.Clone(during.Slots)
	if call.Kind != ssa.Void {
		slots = append(slots, call)
		slots = append(slots, make([]*ssa.Value, call.Kind.Slots()-1)...)
	}
	return &ssa.FrameState{
		Method: during.Method,
		PC:     bytecode.Decode(during.Method.Body().Bytes, during.PC).Next,
		Slots:  f.Slots(slots),
		Locks:  during.Locks,
		Caller: during.Caller,
	}
}
