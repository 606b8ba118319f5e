package ssa

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/profile"
)

// Bailout is why a method is not optimized: a documented limit. The stages panic with it.
type Bailout string

func (d Bailout) Error() string { return string(d) }

// Func is a method with all that is inlined in it.
type Func struct {
	VM     *vm.VM
	Method *classes.Method
	// OSR marks a Func for on-stack replacement, which takes over a frame at a loop's header.
	OSR bool
	// Blocks are in the order that [Func.Sort] has left, the entry first.
	Blocks []*Block
	// Loops are inner ones first.
	Loops []*Loop
	// Dependencies lists the methods that must not be overridden.
	Dependencies []*classes.Method
	// Vectorized counts the loops that have been given a Vector.
	Vectorized int
	// Unloadable lists a class of each other arena that the code knows of. It must go when one of them does.
	Unloadable []*classes.Class
	// InlineMore has the builder look again at the calls, and reports whether it has changed any.
	InlineMore func() bool
	// WithoutGC runs a function while no object moves.
	WithoutGC func(func())
	// HasTrapped reports whether a speculation has failed at a place.
	HasTrapped func(m *classes.Method, pc int, traps profile.Trap) bool
	// KernelSize returns the instructions that the processor needs for a step of a kernel, if it can run that.
	KernelSize func(*Kernel) (instructions int, ok bool)
	// ThinProfile says that counts are too low to tell how long a loop is.
	ThinProfile bool
	// Stressed reports that guards will fail although they hold.
	Stressed bool
	// Folds turns on constant folding, and with it the reading of constant objects.
	Folds bool

	arena     *Arena
	rules     *ruleIndex
	match     match
	handles   []heap.Root                  // made for constants
	holders   map[heap.Root]*classes.Class // of the constants that can be unloaded before the code
	constants map[constantKey]*Value
	// recentConstants is a cache before that map.
	recentConstants [64]*Value
	values          int32
	blocks          int32
	round           int32
}

// Block is a run of values. Each Phi has an argument for each of Preds.
type Block struct {
	ID           int32
	Phis, Values []*Value
	End          *Value
	Preds, Succs []*Block
	// Cases are those of a Switch, in the order of their keys. Other keys go to the first successor.
	Cases []Case
	// Frequency is how often the block runs for each entry.
	Frequency float64

	// Index is the block's place in Blocks, Idom its immediate dominator and
	// Loop the innermost around it, as [Func.Sort] has left them.
	Index int
	Idom  *Block
	Loop  *Loop

	first, last int // its subtree, in a walk of the dominator tree
}

// Case is a key of a Switch, and the number of the successor that it leads to.
type Case struct{ Key, Succ int32 }

// Loop is a natural loop. The first predecessor of its header lies outside it, and no other does.
type Loop struct {
	Header *Block
	Outer  *Loop
	// Blocks include those of inner loops.
	Blocks   []*Block
	HasInner bool
}

// Has reports whether a block lies in the loop. A constant's, nil, does not.
func (l *Loop) Has(b *Block) bool {
	if b == nil {
		return false
	}
	for around := b.Loop; around != nil; around = around.Outer {
		if around == l {
			return true
		}
	}
	return false
}

// Preheader returns the block that enters the loop.
func (l *Loop) Preheader() *Block { return l.Header.Preds[0] }

// IsHeader reports whether the block is a loop's header.
func (b *Block) IsHeader() bool { return b.Loop != nil && b.Loop.Header == b }

// Dominates reports whether every way to another block passes through this one.
func (b *Block) Dominates(other *Block) bool { return b.first <= other.first && other.first <= b.last }

const slabSize = 256

// Arena is memory that one Func after another uses.
type Arena struct {
	slabs []*[slabSize]Value
	slots []*Value
	work  []*Value
}

// Adopt gives a new Func the arena, which the one before may no longer use.
func (a *Arena) Adopt(f *Func) *Func {
	const keptSlabs = 32
	a.slabs = a.slabs[:min(len(a.slabs), keptSlabs)]
	a.slots = a.slots[:0]
	f.arena = a
	f.rules = indexRules()
	f.holders = map[heap.Root]*classes.Class{}
	f.constants = map[constantKey]*Value{}
	return f
}

// Slots returns a copy of a list of values, for a FrameState.
func (f *Func) Slots(values []*Value) []*Value {
	a := f.arena
	if cap(a.slots)-len(a.slots) < len(values) {
		a.slots = make([]*Value, 0, max(8<<10, len(values)))
	}
	start := len(a.slots)
	a.slots = append(a.slots, values...)
	return slices.Clip(a.slots[start:])
}

// Size returns the number of values made so far. Every ID is less.
func (f *Func) Size() int { return int(f.values) }

// BlockCount returns the number of blocks made so far. Every ID is less.
func (f *Func) BlockCount() int { return int(f.blocks) }

// NewValue returns a value that is in no block yet.
func (f *Func) NewValue(op Op, kind Kind, args ...*Value) *Value {
	a := f.arena
	if int(f.values) == len(a.slabs)*slabSize {
		a.slabs = append(a.slabs, new([slabSize]Value))
	}
	v := &a.slabs[f.values/slabSize][f.values%slabSize]
	*v = Value{Op: op, Kind: kind, ID: f.values}
	v.Args = append(v.inlineArgs[:0], args...)
	f.values++
	return v
}

// Copy returns a value like another, in no block yet.
func (f *Func) Copy(of *Value) *Value {
	v := f.NewValue(of.Op, of.Kind)
	id := v.ID
	*v = *of
	v.ID = id
	v.Args = append(v.inlineArgs[:0], of.Args...)
	return v
}

// NewBlock adds a block.
func (f *Func) NewBlock(frequency float64) *Block {
	b := &Block{ID: f.blocks, Frequency: frequency}
	f.blocks++
	f.Blocks = append(f.Blocks, b)
	return b
}

// Append makes a value the block's last.
func (b *Block) Append(v *Value) *Value {
	v.Block = b
	b.Values = append(b.Values, v)
	return v
}

// AddPhi gives the block a Phi.
func (b *Block) AddPhi(v *Value) *Value {
	v.Block = b
	b.Phis = append(b.Phis, v)
	return v
}

// Finish gives the block its end and its successors, whose Phis are the caller's to extend.
func (b *Block) Finish(end *Value, succs ...*Block) {
	b.End = end
	end.Block = b
	for _, succ := range succs {
		b.Succs = append(b.Succs, succ)
		succ.Preds = append(succ.Preds, b)
	}
}

// DropPred takes away an edge into the block, whose source is the caller's to mend.
func (b *Block) DropPred(pred *Block) {
	i := slices.Index(b.Preds, pred)
	b.Preds = slices.Delete(b.Preds, i, i+1)
	for _, phi := range b.Phis {
		phi.Args = slices.Delete(phi.Args, i, i+1)
	}
}

// Disconnect takes away the edges out of a block that cannot be reached.
func (b *Block) Disconnect() {
	for _, succ := range b.Succs {
		succ.DropPred(b)
	}
	b.Succs = nil
}

// KeepOnly makes the block go to one of its successors.
func (b *Block) KeepOnly(succ *Block) {
	for _, other := range b.Succs {
		if other != succ {
			other.DropPred(b)
		}
	}
	b.End.Become(Goto)
	b.Succs = append(b.Succs[:0], succ)
	b.Cases = nil
}

// Each visits every value in the blocks.
func (f *Func) Each(visit func(*Value)) {
	for _, b := range f.Blocks {
		b.Each(visit)
	}
}

// Each visits the block's Phis, its values and its end.
func (b *Block) Each(visit func(*Value)) {
	for _, v := range b.Phis {
		visit(v)
	}
	for _, v := range b.Values {
		visit(v)
	}
	visit(b.End)
}

// Resolve takes the values that were replaced out of their blocks, and mends all their uses.
func (f *Func) Resolve() {
	f.round++
	gone := func(v *Value) bool { return v.forward != nil || v.Op == Virtual || v.Op == ElidedLock }
	for _, b := range f.Blocks {
		b.Phis, b.Values = slices.DeleteFunc(b.Phis, gone), slices.DeleteFunc(b.Values, gone)
		b.Each(f.resolve)
	}
}

func (f *Func) resolve(v *Value) {
	v.ResolveArgs()
	for s := v.State; s != nil && s.resolved != f.round; s = s.Caller {
		s.resolved = f.round
		for i, held := range s.Slots {
			if held != nil && held.forward != nil {
				s.Slots[i] = held.Resolved()
			}
		}
	}
	for _, o := range v.Objects {
		for i := range o.Fields {
			o.Fields[i].Value = o.Fields[i].Value.Resolved()
		}
	}
}

// RemoveDeadCode takes away the values that nothing needs, and counts the uses of the others.
// A state that is shared counts once.
func (f *Func) RemoveDeadCode() {
	f.Resolve()
	f.round++
	work := f.arena.work[:0]
	use := func(v *Value) {
		if v == nil {
			return
		}
		v.Uses++
		if v.Uses == 1 && v.Block != nil && !v.HasEffect() {
			work = append(work, v)
		}
	}
	f.Each(func(v *Value) {
		v.Uses = 0
		if v.HasEffect() {
			work = append(work, v)
		}
	})
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for _, arg := range v.Args {
			use(arg)
		}
		use(v.Dep)
		for s := v.State; s != nil && s.resolved != f.round; s = s.Caller {
			s.resolved = f.round
			for _, held := range s.Slots {
				use(held)
			}
		}
		for _, o := range v.Objects {
			for _, field := range o.Fields {
				use(field.Value)
			}
		}
	}
	f.arena.work = work
	dead := func(v *Value) bool { return v.Uses == 0 && !v.HasEffect() }
	for _, b := range f.Blocks {
		b.Phis, b.Values = slices.DeleteFunc(b.Phis, dead), slices.DeleteFunc(b.Values, dead)
	}
}
