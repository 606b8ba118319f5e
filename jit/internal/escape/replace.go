package escape

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// contents is an object at some place: a value for each part of its shape, and then ssa.Existing if it is mixed.
// Once it is materialized there is only ssa.Existing. Contents are never changed in place.
type contents []ssa.VirtualField

// replacer rewrites the graph, block by block.
type replacer struct {
	*analysis
	block *ssa.Block
	// now has the contents of each object by its number, and real what it has been materialized as.
	now   []contents
	real  []*ssa.Value
	after []objectsAt // by Index
	// lent has the states that materializations may borrow, as the values had them.
	lent map[*ssa.Value]lentState
	// unfinished give Phis their arguments, once all blocks are done.
	unfinished []func()
}

type objectsAt struct {
	contents []contents
	real     []*ssa.Value
}

type lentState struct {
	state   *ssa.FrameState
	objects []ssa.VirtualObject
}

func replace(a *analysis) {
	r := replacer{analysis: a, after: make([]objectsAt, len(a.f.Blocks)), lent: map[*ssa.Value]lentState{}}
	for _, b := range a.f.Blocks {
		r.begin(b)
		r.rewrite(b)
		r.after[b.Index] = objectsAt{r.now, r.real}
	}
	for _, finish := range r.unfinished {
		finish()
	}
	for _, o := range a.objects {
		o.value.Become(ssa.Virtual)
		o.value.K = o.shape.length
		o.value.Type.Class = o.shape.class
	}
	a.f.Resolve()
}

func (r *replacer) add(op ssa.Op, kind ssa.Kind, args ...*ssa.Value) *ssa.Value {
	return r.block.Append(r.f.NewValue(op, kind, args...))
}

// phi adds a Phi, whose arguments are found later.
func (r *replacer) phi(kind ssa.Kind, argument func(edge int, at objectsAt) *ssa.Value) *ssa.Value {
	b := r.block
	phi := b.AddPhi(r.f.NewValue(ssa.Phi, kind))
	r.unfinished = append(r.unfinished, func() {
		for edge, pred := range b.Preds {
			phi.Args = append(phi.Args, argument(edge, r.after[pred.Index]))
		}
	})
	return phi
}

func (r *replacer) begin(b *ssa.Block) {
	r.block = b
	r.now = make([]contents, len(r.objects))
	r.real = make([]*ssa.Value, len(r.objects))
	for _, phi := range b.Phis {
		if o := r.of(phi); o != nil {
			r.now[o.number] = r.merged(o)
		} else if phi.Kind == ssa.Ref {
			r.unfinished = append(r.unfinished, func() { r.takeMaterialized(phi) })
		}
	}
	for n, o := range r.objects {
		switch {
		case !o.live.Has(b.Index):
		case o.real[b] && len(b.Preds) == 1:
			r.setReal(o, r.after[b.Preds[0].Index].real[n])
		case o.real[b]:
			r.setReal(o, r.phi(ssa.Ref, func(_ int, at objectsAt) *ssa.Value { return at.real[n] }))
			r.real[n].Type = ssa.Type{Class: o.shape.class, Exact: true, NonNull: true}
		default:
			r.now[n] = r.joined(n)
		}
	}
}

func (r *replacer) setReal(o *object, v *ssa.Value) {
	r.real[o.number] = v
	r.now[o.number] = contents{{Offset: ssa.Existing, Value: v}}
}

func (r *replacer) takeMaterialized(phi *ssa.Value) {
	for edge, arg := range phi.Args {
		phi.Args[edge] = r.reference(arg, r.after[phi.Block.Preds[edge].Index].real)
	}
}

// reference returns what a value has been materialized as, or the value itself if it is no candidate.
func (r *replacer) reference(v *ssa.Value, real []*ssa.Value) *ssa.Value {
	if o := r.of(v); o != nil {
		return real[o.number]
	}
	return v
}

// joined returns the contents of an object that is virtual on every way into the block.
func (r *replacer) joined(n int) contents {
	b := r.block
	first := r.after[b.Preds[0].Index].contents[n]
	joined := first
	for i, field := range first {
		if field.Offset < 0 || !r.varies(n, i) {
			continue
		}
		if &joined[0] == &first[0] {
			joined = slices.Clone(first)
		}
		joined[i].Value = r.phi(field.Value.Kind, func(_ int, at objectsAt) *ssa.Value {
			return at.contents[n][i].Value
		})
	}
	return joined
}

// varies reports whether a part of an object may differ between the ways into the block. A final field that the
// constructor has yet to set must stay a constant zero: a store of it would be taken for the field's last.
func (r *replacer) varies(n, part int) bool {
	b := r.block
	first := r.after[b.Preds[0].Index].contents[n][part]
	if b.IsHeader() {
		return slices.ContainsFunc(r.objects[n].accesses, func(v *ssa.Value) bool {
			return v.Op == ssa.Store && v.K == first.Offset && b.Loop.Has(v.Block)
		})
	}
	return slices.ContainsFunc(b.Preds, func(pred *ssa.Block) bool {
		return r.after[pred.Index].contents[n][part] != first
	})
}

// merged returns the contents of a Phi among the candidates.
func (r *replacer) merged(o *object) (merged contents) {
	b := r.block
	args := o.value.Args
	for i, p := range o.shape.parts {
		phi := r.phi(p.kind, func(edge int, at objectsAt) *ssa.Value {
			if o.outside[edge] {
				return r.loadAtEnd(b.Preds[edge], r.reference(args[edge], at.real), p)
			}
			return at.contents[r.of(args[edge]).number][i].Value
		})
		merged = append(merged, ssa.VirtualField{Offset: p.offset, MemType: p.memType, Value: phi})
	}
	if !o.mixed {
		return merged
	}
	existing := r.phi(ssa.Ref, func(edge int, at objectsAt) *ssa.Value {
		switch from := r.of(args[edge]); {
		case o.outside[edge]:
			return r.reference(args[edge], at.real)
		case from.mixed:
			return at.contents[from.number][len(o.shape.parts)].Value
		}
		return r.f.MirrorOf(o.shape.class)
	})
	return append(merged, ssa.VirtualField{Offset: ssa.Existing, Value: existing})
}

func (r *replacer) access(op ssa.Op, kind ssa.Kind, p part, args ...*ssa.Value) *ssa.Value {
	v := r.f.NewValue(op, kind, args...)
	v.K = p.offset
	v.MemType = p.memType
	v.Field = p.field
	return v
}

func (r *replacer) loadAtEnd(b *ssa.Block, object *ssa.Value, p part) *ssa.Value {
	if object.Equals(0) {
		return r.f.Const(p.kind, 0)
	}
	load := b.Append(r.access(ssa.Load, p.kind, p, object))
	if last := len(b.Values) - 2; last >= 0 && b.Values[last].Op == ssa.LoopEntry {
		b.Values[last], b.Values[last+1] = load, b.Values[last]
	}
	return load
}

func (r *replacer) rewrite(b *ssa.Block) {
	values := b.Values
	b.Values = make([]*ssa.Value, 0, len(values))
	var sunk []*object
	for _, o := range r.objects {
		if _, here := o.sites[b]; here {
			sunk = append(sunk, o)
		}
	}
	for i, v := range append(slices.Clip(values), b.End) {
		for _, o := range sunk {
			if o.sites[b] == i {
				r.materialize(o, r.states.before[b.Index][i], v)
			}
		}
		stays := r.value(v)
		if stays && v != b.End {
			b.Append(v)
		}
	}
}

// materialize allocates an object before a value, with the state of a lender that may be that value.
func (r *replacer) materialize(o *object, lender, next *ssa.Value) {
	fields := r.now[o.number]
	lent := r.lent[lender]
	switch {
	case lender == next:
		lent = lentState{next.State, r.described(next)}
	case lender.Op == ssa.Call:
		lent.state = afterCall(r.f, lender)
	}
	made := r.add(ssa.New, ssa.Ref)
	switch s := o.shape; {
	case s.cache != nil:
		made.Become(ssa.Box, fields[0].Value, s.cache)
		made.Field = s.parts[0].field
		made.MemType = s.parts[0].memType
		fields = nil
	case s.class.IsArray():
		made.Become(ssa.New, r.f.Int(s.length))
	}
	made.State = lent.state
	made.Objects = lent.objects
	made.Type = ssa.Type{Class: o.shape.class, Exact: true, NonNull: true}
	for i, field := range fields {
		if !field.Value.Equals(0) {
			r.block.Append(r.access(ssa.Store, ssa.Void, o.shape.parts[i], made, field.Value))
		}
	}
	r.setReal(o, made)
}

// described returns a value's objects, with those of the candidates that its state leads to.
func (r *replacer) described(v *ssa.Value) []ssa.VirtualObject {
	objects := slices.Clip(v.Objects)
	v.EachStateValue(func(held *ssa.Value) {
		o := r.of(held)
		if o == nil || slices.ContainsFunc(objects, func(d ssa.VirtualObject) bool { return d.Of == o.value }) {
			return
		}
		fields := r.now[o.number]
		if o.shape.cache != nil {
			fields = append(slices.Clip(fields), ssa.VirtualField{Offset: ssa.BoxCache, Value: o.shape.cache})
		}
		objects = append(objects, ssa.VirtualObject{Of: o.value, Fields: fields})
	})
	return objects
}

// value rewrites a value, and reports whether it stays in its block.
func (r *replacer) value(v *ssa.Value) (stays bool) {
	if v.State != nil {
		v.Objects = r.described(v)
		if r.partial {
			r.lent[v] = lentState{v.State, v.Objects}
		}
	}
	if o := r.of(v); o != nil && v.Op == ssa.Pi {
		v.Replace(o.value)
		return false
	} else if o != nil {
		r.now[o.number] = r.blank(o)
		return false
	}
	for i, arg := range v.Args {
		if o := r.of(arg); o != nil && r.real[o.number] != nil {
			v.Args[i] = r.real[o.number]
		}
	}
	switch {
	case compares(v):
		r.compare(v)
	case v.Op == ssa.Unlock && v.Dep != nil && v.Dep.Op == ssa.ElidedLock:
		return false
	case len(v.Args) > 0 && r.of(v.Args[0]) != nil:
		r.use(v, r.of(v.Args[0]))
		return false
	}
	return true
}

func (r *replacer) blank(o *object) (blank contents) {
	for _, p := range o.shape.parts {
		blank = append(blank, ssa.VirtualField{Offset: p.offset, MemType: p.memType, Value: r.f.Const(p.kind, 0)})
	}
	if o.value.Op == ssa.Box {
		blank[0].Value = o.value.Args[0]
	}
	return blank
}

// existing returns the object that a mixed Phi is, which is its class's mirror while it is virtual.
func (r *replacer) existing(o *object) *ssa.Value { return r.now[o.number][len(o.shape.parts)].Value }

func (r *replacer) use(v *ssa.Value, o *object) {
	fields := &r.now[o.number]
	switch class := r.f.ClassWord(o.shape.class); {
	case v.Op == ssa.Lock:
		v.Become(ssa.ElidedLock, o.value)
	case v.Op == ssa.Load:
		v.Replace((*fields)[o.shape.find(v.K)].Value)
	case v.Op == ssa.Store:
		*fields = slices.Clone(*fields)
		(*fields)[o.shape.find(v.K)].Value = v.Content()
	case v.Op == ssa.ClassOf && o.mixed && !v.Args[0].Type.NonNull:
		choice := r.add(ssa.Select, ssa.Int, r.existing(o), r.f.Const(ssa.Ref, 0), class, r.f.Int(0))
		choice.Cond = ssa.Ne
		v.Replace(choice)
	case v.Op == ssa.ClassOf:
		v.Replace(class)
	case v.Op != ssa.KeepAlive:
		panic("a virtual object is needed by " + v.Line())
	}
}

// compare rewrites a comparison of references. A virtual object is no other, unless it is a box from the cache.
func (r *replacer) compare(v *ssa.Value) {
	if v.Op == ssa.Guard && len(v.Args) > 2 {
		if o := r.of(v.Args[2]); o != nil && o.mixed {
			v.Args[2] = r.existing(o)
		} else if o != nil {
			v.Args = v.Args[:2]
		}
	}
	for side := range 2 {
		switch o, other := r.of(v.Args[side]), v.Args[1-side]; {
		case o == nil:
		case o == r.of(other):
			v.Args[0] = r.f.Int(0)
			v.Args[1] = r.f.Int(0)
		case o.mixed:
			v.Args[side] = r.existing(o)
		case o.shape.cache != nil && !other.Equals(0) && r.of(other) == nil:
			v.Args[0] = r.isCachedAs(o, other)
			v.Args[1] = r.f.Int(1)
		default:
			v.Args[0] = r.f.Int(0)
			v.Args[1] = r.f.Int(1)
		}
	}
}

// isCachedAs returns 1 if the cache has an object for a virtual box, and that is another value. Else it returns 0.
func (r *replacer) isCachedAs(o *object, other *ssa.Value) *ssa.Value {
	cache := o.shape.cache
	index, size := r.f.CacheIndex(r.block, r.now[o.number][0].Value, o.shape.parts[0].memType, cache)
	ifCached := func(v *ssa.Value) *ssa.Value {
		choice := r.add(ssa.Select, v.Kind, index, size, v, r.f.Const(v.Kind, 0))
		choice.Cond = ssa.Below
		return choice
	}
	same := r.add(ssa.Test, ssa.Int, r.f.CachedBox(r.block, cache, ifCached(index)), other)
	same.Cond = ssa.Eq
	return ifCached(same)
}
