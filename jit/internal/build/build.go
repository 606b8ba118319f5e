// Package build turns a method's bytecode into SSA form, and inlines as it goes.
//
// It runs the bytecode once, with values in the slots of an abstract frame.
// Profiles tell it what to speculate on: a branch that was never taken, or a class that
// was never seen, becomes a guard. A speculation that has failed is not made again.
// Values are simplified as they are made, so that constants and exact types
// decide the calls further on.
//
// The [Builder] walks a method's flowGraph (flowgraph.go, order.go) and has the frame's primitives (frame.go),
// branches (control.go) and exceptions (exceptions.go). It leaves fields and elements to its accessor (objects.go),
// type checks to its typeChecker (types.go, declared.go), and each call to a call (calls.go, inline.go, late.go), which
// a libraryCall may replace by an intrinsic (intrinsics.go, and a file for each family). An intrinsic may also start
// its own method (shortcuts.go).
package build

import (
	"slices"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/jit/internal/passes"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// Options are what the engine tells the builder.
type Options struct {
	Off passes.Set
	// MinBranchCount is how often a branch must have run for a way that it never took to be left out.
	MinBranchCount float64
	// Profile returns a method's profile or nil, and CodeSize the bytes of its optimized code.
	Profile  func(*classes.Method) *profile.Profile
	CodeSize func(*classes.Method) int
}

// Builder builds one Func at a time. It keeps the abstract frame, and follows the flow of control.
type Builder struct {
	Options
	position
	f          *ssa.Func
	flowGraphs map[*classes.Method]*flowGraph
	memory     accessor
	types      typeChecker
	inlining
}

// position is the instruction being built, and the frame before it.
type position struct {
	*scope
	path
	node *node
	pc   int
	// before is the slots as the instruction found them, and state their FrameState once it is made.
	before []*ssa.Value
	state  *ssa.FrameState
}

// path is a block that has no end yet, with the frame at that point. Where no control flows, the block is nil.
type path struct {
	block *ssa.Block
	slots []*ssa.Value
	locks []*ssa.Value
}

// scope is a method being built, at one of the places where it is inlined.
type scope struct {
	*flowGraph
	method  *classes.Method
	body    *classes.Body
	profile *profile.Profile
	// scale is the frequency that one count in the profile stands for.
	scale float64
	// caller is where the method is inlined, and outer the FrameState of that call.
	caller *position
	outer  *ssa.FrameState
	depth  int

	incoming [][]path // by node
	headers  []path   // by node: a loop's Phis
	returns  []path   // with the result as their only slot
	// done is set once the method is built. What is inlined in it later has no way to its handlers.
	done bool
}

const keptFlowGraphs = 512

func (b *Builder) flowGraphOf(m *classes.Method) *flowGraph {
	if b.flowGraphs[m] == nil {
		if b.flowGraphs == nil || len(b.flowGraphs) > keptFlowGraphs {
			b.flowGraphs = map[*classes.Method]*flowGraph{}
		}
		b.flowGraphs[m] = newFlowGraph(m)
	}
	return b.flowGraphs[m]
}

// Build fills an empty Func.
// One for OSR starts at pc, where the frame has no operands and no monitor but the method's own.
func (b *Builder) Build(f *ssa.Func, pc int) {
	m := f.Method
	b.f = f
	b.memory = accessor{b}
	b.types = typeChecker{b}
	b.position = position{path: path{block: f.NewBlock(1)}}
	if bailout := b.flowGraphOf(m).bailout; bailout != "" {
		panic(ssa.Bailout(bailout))
	}
	b.open(m)
	b.inlining = inlining{sites: map[*ssa.Value]site{}, peak: b.peakFrequency()}
	f.InlineMore = lateInliner{b}.inlineMore
	if f.OSR {
		b.enterOSR(pc)
		return
	}
	var args []*ssa.Value
	local := 0
	for _, kind := range []ssa.Kind(b.body.Arguments) {
		args = append(args, b.param(kind, local))
		local += kind.Slots()
	}
	declared := args
	if !m.IsStatic() {
		args[0].Type = ssa.Type{Class: m.Class, Exact: hasNoSubtypes(m.Class), NonNull: true}
		declared = args[1:]
	}
	for i, descriptor := range slices.Collect(classfile.Parameters(m.Descriptor)) {
		declared[i].Type = declaredType(m.Class, descriptor)
	}
	b.setArguments(args)
	b.add(ssa.Poll, ssa.Void).State = b.stateOf(ssa.Entering)
	b.runMethod()
}

func (b *Builder) param(kind ssa.Kind, local int) *ssa.Value {
	v := b.add(ssa.Param, kind)
	v.K = int64(local)
	return v
}

func (b *Builder) enterOSR(pc int) {
	order := b.orderFrom(pc)
	if order == nil {
		panic(ssa.Bailout(irreducible))
	}
	for local := range b.slots {
		if b.liveAt(pc).Has(local) {
			b.slots[local] = b.param(kindOfLive(local, order[0]), local)
		}
	}
	if b.method.Synchronized() {
		b.locks = []*ssa.Value{b.f.NewValue(ssa.Lock, ssa.Void)}
	}
	b.run(order)
}

// kindOfLive finds an instruction that reads what a local holds at a node's start.
func kindOfLive(local int, from *node) ssa.Kind {
	seen := map[*basicBlock]bool{}
	work := []*basicBlock{from.basicBlock}
search:
	for {
		s := work[len(work)-1]
		work = work[:len(work)-1]
		if seen[s] {
			continue
		}
		seen[s] = true
		work = append(work, s.handlers...)
		for _, in := range s.instructions {
			switch def := in.Op.Def(); {
			case in.Index != local:
			case def.Traits.Has(bytecode.Loads):
				return ssa.Kind(def.Out[0])
			case in.Op == bytecode.Iinc:
				return ssa.Int
			case def.Traits.Has(bytecode.Stores):
				continue search
			}
		}
		work = append(work, s.succs...)
	}
}

// open starts a method's scope, with an empty frame, in the current block.
func (b *Builder) open(m *classes.Method) {
	s := &scope{flowGraph: b.flowGraphOf(m), method: m, body: m.Body(), profile: b.Profile(m)}
	if s.profile != nil {
		s.scale = b.block.Frequency / max(s.profile.Count(s.profile.Calls()), 1)
	}
	b.position = position{scope: s, path: path{block: b.block, slots: s.newSlots(s.body.MaxLocals)}}
}

func (s *scope) newSlots(used int) []*ssa.Value {
	return make([]*ssa.Value, used, s.body.MaxLocals+s.body.MaxStack)
}

func (b *Builder) setArguments(args []*ssa.Value) {
	local := 0
	for _, arg := range args {
		b.slots[local] = arg
		local += arg.Kind.Slots()
	}
}

func (b *Builder) runMethod() {
	if b.method.Synchronized() {
		var object *ssa.Value
		if b.method.IsStatic() {
			object = b.f.MirrorOf(b.method.Class)
		} else {
			object = b.slots[0]
		}
		b.lock(object, b.stateOf(ssa.Entering))
	}
	b.takeShortcut()
	if b.block != nil {
		b.run(b.whole)
	}
}

func (b *Builder) run(order []*node) {
	s := b.scope
	s.incoming = make([][]path, len(order))
	s.headers = make([]path, len(order))
	s.incoming[0] = []path{b.path}
	for _, n := range order {
		if len(s.incoming[n.index]) == 0 {
			continue
		}
		b.node = n
		b.pc = n.pc()
		for _, a := range s.incoming[n.index] {
			b.dropDead(a.slots)
		}
		b.path = b.merge(s.incoming[n.index])
		if n.changed != nil {
			b.openLoop()
		}
		for _, in := range n.instructions {
			if b.block != nil {
				b.pc = in.PC
				b.before = b.slots
				b.state = nil
				b.instruction(in)
			}
		}
		if b.block != nil {
			b.goTo(n.instructions[len(n.instructions)-1].Next)
		}
	}
	s.done = true
}

func (b *Builder) dropDead(slots []*ssa.Value) {
	live := b.liveAt(b.pc)
	for local := range b.body.MaxLocals {
		if !live.Has(local) {
			slots[local] = nil
		}
	}
}

// openLoop ends the current block as a preheader, and starts the header.
func (b *Builder) openLoop() {
	const assumedIterations = 8
	b.add(ssa.LoopEntry, ssa.Void).State = b.stateOf(ssa.Before)
	header := b.f.NewBlock(assumedIterations * b.block.Frequency)
	if count := b.blockCount(b.pc); count > 0 {
		header.Frequency = max(count*b.scale, b.block.Frequency)
	}
	b.jump(header)
	b.block = header
	for i, v := range b.slots {
		if v != nil && (i >= b.body.MaxLocals || b.node.changed.Has(i)) {
			b.slots[i] = header.AddPhi(b.f.NewValue(ssa.Phi, v.Kind, v))
		}
	}
	b.headers[b.node.index] = b.fork(header)
	b.add(ssa.Poll, ssa.Void).State = b.stateOf(ssa.Before)
}

// blockCount returns how often control came to a jump target, or -1 if that is not known.
func (s *scope) blockCount(pc int) float64 {
	if s.profile == nil || s.profile.BlockCount(pc) == 0 {
		return -1
	}
	return s.profile.Count(s.profile.BlockCount(pc))
}

func (b *Builder) jump(to *ssa.Block) { b.block.Finish(b.f.NewValue(ssa.Goto, ssa.Void), to) }

// fork returns a copy of the current frame, in another block.
func (b *Builder) fork(block *ssa.Block) path { return path{block, b.copySlots(), b.locks} }

func (b *Builder) copySlots() []*ssa.Value { return append(b.newSlots(0), b.slots...) }

// goTo hands the current block and frame to the code at a pc.
func (b *Builder) goTo(pc int) {
	to := b.node.succAt(pc)
	if header := b.headers[to.index]; header.block != nil {
		requireSameLocks(b.path, header)
		b.jump(header.block)
		for i, phi := range header.slots {
			if phi != nil && phi.Block == header.block {
				phi.Args = append(phi.Args, b.slots[i])
			}
		}
	} else {
		b.incoming[to.index] = append(b.incoming[to.index], b.path)
	}
	b.block = nil
}

const unstructured = ssa.Bailout("its monitors are not taken and released in nested pairs")

func requireSameLocks(a, b path) {
	if !slices.Equal(a.locks, b.locks) {
		panic(unstructured)
	}
}

// merge joins the paths along which control flows.
func (b *Builder) merge(paths []path) path {
	paths = slices.DeleteFunc(paths, func(a path) bool { return a.block == nil })
	if len(paths) == 0 {
		return path{}
	}
	merged := paths[0]
	if len(paths) == 1 {
		return merged
	}
	merged.block = b.f.NewBlock(0)
	for _, a := range paths {
		requireSameLocks(a, merged)
		merged.block.Frequency += a.block.Frequency
		a.block.Finish(b.f.NewValue(ssa.Goto, ssa.Void), merged.block)
	}
	for i, first := range merged.slots {
		if !slices.ContainsFunc(paths, func(a path) bool { return a.slots[i] != first }) {
			continue
		}
		phi := merged.block.AddPhi(b.f.NewValue(ssa.Phi, first.Kind))
		phi.Type = first.Type
		for _, a := range paths {
			v := a.slots[i]
			phi.Args = append(phi.Args, v)
			phi.Type.NonNull = phi.Type.NonNull && v.Type.NonNull
			if v.Kind != ssa.Ref || v.Type.Class != phi.Type.Class || v.Type.Exact != phi.Type.Exact {
				phi.Type.Class = nil
				phi.Type.Exact = false
			}
		}
		if phi.Kind == ssa.Int {
			phi.KnownRange = new(rangeOfAll(phi.Args))
		}
		merged.slots[i] = phi
	}
	return merged
}

func rangeOfAll(values []*ssa.Value) ssa.Range {
	all := values[0].Range()
	for _, v := range values[1:] {
		r := v.Range()
		all = ssa.Range{Low: min(all.Low, r.Low), High: max(all.High, r.High)}
	}
	return all
}
