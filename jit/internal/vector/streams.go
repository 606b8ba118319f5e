package vector

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/loops"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// memory is what the builder knows of the loop's accesses.
type memory struct {
	streams []stream
	// pending are the loads that have been passed, and must have their nodes before the next store's.
	pending []*ssa.Value
	// lastStore is in the iterations of storePaths, and loads have followed it in those of loadPaths.
	lastStore             *ssa.Node
	storePaths, loadPaths pathSet
	// cells are the accesses whose place is the same in each iteration. Such a load is done once, before the
	// Vector, and such a store is left to the last iteration.
	cells []*ssa.Value
	// apart has the pairs of arrays that must not be the same.
	apart [][2]*ssa.Value
}

// elements are those of an array, as an access takes them.
type elements struct {
	array *ssa.Value
	kind  ssa.Kind
	size  int64
}

// stream is an array as an index runs over it. Accesses at constant distances from that index share it.
type stream struct {
	elements
	index    loops.Linear
	offset   int64
	argument int
}

func elementsOf(access *ssa.Value) elements {
	return elements{access.Args[0].Base(), access.Content().Kind, access.MemType.Size()}
}

// mayShare reports whether two accesses may be of one array. That of a string's bytes is also read as chars.
func (b *builder) mayShare(x, y elements) bool {
	return x.kind == y.kind && (x.size == y.size || x.size*y.size == 2) && b.F.Outcomes(x.array, y.array)&ssa.Eq != 0
}

// inBounds reports whether an access could be made in every lane, whichever way that takes.
func (b *builder) inBounds(access *ssa.Value) bool {
	dep := access.Dep
	return b.always(b.paths[access.Block]) || dep != nil && (b.HoldsThroughout(dep) || b.always(b.paths[dep.Block]))
}

// placeOf returns a Load or Store node that has its stream and offset.
func (b *builder) placeOf(access *ssa.Value) (n ssa.Node, ok bool) {
	if access.Field != nil || !access.Indexed() || !b.Invariant(access.Args[0]) || !b.Moves(access.Args[1]) ||
		!b.inBounds(access) {
		return n, false
	}
	m := &b.memory
	s := stream{elements: elementsOf(access), index: loops.LinearOf(access.Args[1]), offset: access.K}
	slope, _ := b.ConstantSlope(s.index)
	if len(m.streams) == 0 {
		b.kernel.Descends = slope < 0
	}
	if slope != 1 && slope != -1 || b.kernel.Descends != (slope < 0) || s.kind == ssa.Ref {
		return n, false
	}
	n = ssa.Node{Op: access.Op, Kind: s.kind, MemType: access.MemType}
	for _, known := range m.streams {
		if distance, near := s.index.Beyond(known.index); near && known.elements == s.elements {
			n.Argument = known.argument
			n.K = distance*s.size + s.offset - known.offset
			return n, true
		}
	}
	address := b.F.NewValue(ssa.AddressOf, ssa.Long, access.Args[0], b.AtStart(access.Args[1], b.setup))
	address.K = access.K
	address.MemType = access.MemType
	s.argument = b.argument(b.setup.Add(address))
	m.streams = append(m.streams, s)
	n.Argument = s.argument
	return n, true
}

func (b *builder) noteLoad(v *ssa.Value) {
	b.memory.pending = append(b.memory.pending, v)
	b.memory.loadPaths |= b.paths[v.Block]
}

func (b *builder) loadPending() {
	for _, load := range b.memory.pending {
		b.node(load)
	}
	b.memory.pending = nil
}

func (b *builder) load(v *ssa.Value) *ssa.Node {
	if b.InvariantArgs(v) && b.Invariant(v.Dep) {
		b.memory.cells = append(b.memory.cells, v)
		return b.node(b.setup.Add(b.F.Copy(v)))
	}
	n, ok := b.placeOf(v)
	if !ok {
		return b.refuse()
	}
	return b.add(n)
}

func (b *builder) store(v *ssa.Value) {
	m := &b.memory
	varies := func(arg *ssa.Value) bool { return !b.Invariant(arg) }
	if b.always(b.paths[v.Block]) && !slices.ContainsFunc(v.Args[:len(v.Args)-1], varies) {
		m.cells = append(m.cells, v)
		b.leavesLast = true
		return
	}
	content := v.Content()
	if content.Op == ssa.Narrow && content.MemType.Size() >= v.MemType.Size() {
		content = content.Args[0]
	}
	value := b.node(content)
	b.loadPending()
	n, ok := b.placeOf(v)
	if !ok {
		b.refuse()
		return
	}
	paths := b.paths[v.Block]
	n.Args = []*ssa.Node{value}
	if !b.always(paths) {
		n.Args = append(n.Args, b.maskFor(n.Kind, b.maskOf(v.Block)))
	}
	last := m.lastStore
	if last != nil && last.Argument == n.Argument && last.K == n.K && m.storePaths&(paths|m.loadPaths) == 0 {
		paths |= m.storePaths
		b.joinStores(&n, last, b.always(paths))
	}
	m.lastStore = b.add(n)
	m.storePaths = paths
	m.loadPaths = 0
}

// joinStores lets a store stand for an earlier one as well, which other iterations make to the same place.
func (b *builder) joinStores(n, earlier *ssa.Node, inAll bool) {
	b.kernel.Nodes = slices.DeleteFunc(b.kernel.Nodes, func(other *ssa.Node) bool { return other == earlier })
	n.Args[0] = b.operation(ssa.Select, n.Kind, earlier.Args[1], earlier.Args[0], n.Args[0])
	if inAll {
		n.Args = n.Args[:1]
	} else {
		n.Args[1] = b.combine(ssa.Or, earlier.Args[1], n.Args[1])
	}
}

// separateCells makes sure that nothing else writes a cell that is read, nor touches one that is written.
func (b *builder) separateCells() {
	for _, cell := range b.memory.cells {
		isElement := cell.Field == nil && len(cell.Args) > 0
		for _, other := range b.memory.cells {
			switch {
			case cell.Op != ssa.Store || other.Op != ssa.Load || cell.Field != other.Field:
			case !isElement || len(other.Args) == 0:
				b.refuse()
			case b.mayShare(elementsOf(cell), elementsOf(other)):
				b.keepApart(cell.Args[0].Base(), other.Args[0].Base())
			}
		}
		for _, n := range b.kernel.Nodes {
			conflicts := n.Op == ssa.Store || n.Op == ssa.Load && cell.Op == ssa.Store
			if isElement && conflicts && b.mayShare(elementsOf(cell), b.streamOf(n).elements) {
				b.keepApart(cell.Args[0].Base(), b.streamOf(n).array)
			}
		}
	}
}

func (b *builder) streamOf(n *ssa.Node) stream {
	return b.memory.streams[slices.IndexFunc(b.memory.streams, func(s stream) bool { return s.argument == n.Argument })]
}

// hazards returns the overlaps at which an access would overtake one of an earlier iteration, and notes the arrays
// that must be apart. It fails if such an overlap is certain.
func (b *builder) hazards(k *ssa.Kernel) (list []ssa.Hazard, ok bool) {
	accesses := slices.DeleteFunc(slices.Clone(k.Nodes), func(n *ssa.Node) bool {
		return n.Op != ssa.Load && n.Op != ssa.Store
	})
	for i, later := range accesses {
		s := b.streamOf(later)
		for _, first := range accesses[:i] {
			other := b.streamOf(first)
			h := hazardOf(k, first, later)
			switch {
			case first.Op == ssa.Load && later.Op == ssa.Load, !b.mayShare(other.elements, s.elements):
			case other.size != s.size:
				b.keepApart(other.array, s.array)
			case h.Base != h.Other:
				list = including(list, h)
			case h.Low <= 0 && 0 <= h.High:
				return nil, false
			}
		}
	}
	return list, !slices.ContainsFunc(b.memory.apart, func(pair [2]*ssa.Value) bool { return pair[0] == pair[1] })
}

// hazardOf returns where an access reaches what one before it in the kernel takes in a later lane.
func hazardOf(k *ssa.Kernel, first, later *ssa.Node) ssa.Hazard {
	same := first.K - later.K
	reach := int64(k.Lanes)*later.MemType.Size() - 1
	if k.Descends {
		return ssa.Hazard{Base: first.Argument, Other: later.Argument, Low: same - reach, High: same - 1}
	}
	return ssa.Hazard{Base: first.Argument, Other: later.Argument, Low: same + 1, High: same + reach}
}

// including adds a hazard to a list, which has one for each pair of addresses.
func including(list []ssa.Hazard, h ssa.Hazard) []ssa.Hazard {
	i := slices.IndexFunc(list, func(old ssa.Hazard) bool { return old.Base == h.Base && old.Other == h.Other })
	if i < 0 {
		return append(list, h)
	}
	list[i].Low = min(list[i].Low, h.Low)
	list[i].High = max(list[i].High, h.High)
	return list
}

func (b *builder) keepApart(x, y *ssa.Value) {
	if pair := [2]*ssa.Value{x, y}; !slices.Contains(b.memory.apart, pair) {
		b.memory.apart = append(b.memory.apart, pair)
	}
}
