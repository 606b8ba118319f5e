package build

import (
	"slices"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/passes"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// call is a call being built. Its arguments have left the stack, and each way of building it pushes the result.
type call struct {
	b      *Builder
	method *classes.Method
	// selector is set for a call through an interface. A virtual call without one goes through the vtable.
	selector *classes.Selector
	args     []*ssa.Value
	result   ssa.Kind
	// appended marks a last argument that was not on the stack, and members are the operands that are no arguments.
	appended bool
	members  []*ssa.Value
}

// operands returns what the instruction has taken from the stack.
func (c call) operands() []*ssa.Value {
	operands := slices.Concat(c.args, c.members)
	if c.appended {
		return operands[:len(operands)-1]
	}
	return operands
}

// to returns the call once its target is known.
func (c call) to(m *classes.Method) call {
	c.method = m
	c.selector = nil
	return c
}

func (b *Builder) invoke(in bytecode.Instruction, link *linker.Link, result ssa.Kind) {
	c := call{b: b, method: link.Method, result: result}
	kinds := link.Method.Body().Arguments
	if link.Appendix != 0 {
		c.args = append(b.popAll(kinds[:len(kinds)-1]), b.f.ConstObjectOf(b.method.Class, link.Appendix))
		c.appended = true
	} else {
		c.args = b.popAll(kinds)
	}
	switch {
	case link.Op == bytecode.CallVirtual || link.Op == bytecode.CallInterface:
		c.selector = link.Selector
		c.virtual(profile.HasTypeProfile(in.Op))
	case in.Op == bytecode.Invokestatic || in.Op == bytecode.Invokedynamic:
		c.known()
	default:
		c.checkpoint()
		c.knownUnlessNull()
	}
}

// checkpoint lets an object's allocation wait for its constructor, if the arguments have made others or called.
func (c call) checkpoint() {
	b := c.b
	made := c.args[0]
	if c.method.Name != classfile.ConstructorName || made.Op != ssa.New || !b.Off.On(passes.Partial) {
		return
	}
	later := func(arg *ssa.Value) bool { return arg.Kind == ssa.Ref && !arg.IsConst() && arg.Base().ID > made.ID }
	if b.block != made.Block && slices.ContainsFunc(c.args, later) {
		b.add(ssa.Checkpoint, ssa.Void).State = b.stateBefore()
	}
}

func (c call) knownUnlessNull() {
	goesOn := c.b.nullCheck(c.args[0])
	if goesOn {
		c.known()
	}
}

// known builds a call of the method itself, whose receiver, if any, is not null.
func (c call) known() {
	c.method = c.method.Current() // a method handle may name one that an agent has replaced
	if c.method.IsHandleIntrinsic() {
		c.forward()
		return
	}
	if op := c.method.Body().Intrinsic; op != bytecode.Nop && op < bytecode.UnsafeGetI8 {
		c.b.operate(op, c.args)
		return
	}
	replaced := libraryCall{c}.build()
	switch {
	case replaced:
	case c.shouldInline(c.method):
		c.inline()
	default:
		c.remember(c.direct(), direct)
	}
}

// direct builds a real call of the method.
func (c call) direct() *ssa.Value {
	return c.through(c.b.f.MethodConst(c.method, abi.MethodAddress(c.method)))
}

// through builds a real call of the method at an address.
func (c call) through(method *ssa.Value) *ssa.Value {
	v := c.b.f.NewValue(ssa.Call, c.result, method)
	v.Args = append(v.Args, c.args...)
	if c.result == ssa.Ref && !c.method.IsHandleIntrinsic() {
		v.Type = declaredType(c.method.Class, classfile.Result(c.method.Descriptor))
	}
	c.b.appendCall(v)
	if c.result != ssa.Void {
		c.b.push(v)
	}
	return v
}

// selected returns the method that the call picks for a class, or nil if it fails.
func (c call) selected(class *classes.Class) (m *classes.Method) {
	if c.selector != nil {
		m, _ = c.selector.For(class) // a call that fails is left to the runtime
	} else if class.Is(c.method.Class) && !class.IsInterface() {
		m = (*classes.Method)(c.b.f.VM.Heap.VTableEntry(class.Word, uint32(c.method.VIndex)))
	}
	if m == nil || m.Flags.Has(classfile.Abstract) {
		return nil
	}
	return m
}

// devirtualize is class hierarchy analysis. It returns the only method that the call
// can reach, as far as the receiver's type and the classes loaded so far say, or nil.
func (c call) devirtualize() *classes.Method {
	b := c.b
	class := c.args[0].Type.Class
	if c.args[0].Type.Exact {
		return c.selected(class)
	}
	if class == nil || class.IsInterface() || c.selector == nil && !class.Is(c.method.Class) {
		if c.selector != nil {
			return nil
		}
		class = c.method.Class
	}
	target := c.selected(class)
	if target == nil || target.VIndex < 0 || target.Overridden() || !b.Off.On(passes.Speculate) ||
		c.selector != nil && !target.Flags.Has(classfile.Public) {
		return nil
	}
	if !target.Flags.Has(classfile.Final) && !slices.Contains(b.f.Dependencies, target) {
		b.f.Dependencies = append(b.f.Dependencies, target)
	}
	return target
}

// guardedTarget is an entry of an inline cache: a receiver's class that is worth testing for, and its method.
type guardedTarget struct {
	class  *classes.Class
	method *classes.Method
	share  float64
}

// commonShare is the part of a call's receivers from which their class gets a test of its own.
// From usualShare on it does even if its method is not inlined.
const commonShare, usualShare = 0.3, 0.9

// virtual builds a virtual or an interface call, whose instruction may have a type profile.
func (c call) virtual(profiled bool) {
	b := c.b
	only := c.devirtualize()
	if only != nil {
		c.to(only).knownUnlessNull()
		return
	}
	var seen []profile.ClassShare
	var complete bool
	if profiled && b.profile != nil && b.Off.On(passes.Speculate) {
		seen, complete = b.profile.Classes(b.pc)
	}
	var targets []guardedTarget
	for _, s := range seen {
		if !complete && s.Share < commonShare {
			continue
		}
		class := b.f.ProfiledClass(s.Class)
		if class == nil || !c.mayReceive(class) {
			continue
		}
		// A direct call is worth a test that nearly always succeeds, or that is one of two.
		foreseen := complete && len(seen) <= 2 || s.Share > usualShare
		if m := c.selected(class); m != nil && (foreseen || m.IsNative() || c.shouldInline(m)) {
			targets = append(targets, guardedTarget{class, m, s.Share})
		}
	}
	exhaustive := complete && len(targets) == len(seen) && b.maySpeculate(profile.Class)
	if implementor := c.onlyImplementor(); implementor != nil && (len(seen) != 1 || !exhaustive) {
		c.throughImplementor(implementor)
		return
	}
	c.inlineCache(targets, 1, exhaustive)
}

// mayReceive reports whether the receiver's type allows a class, which other callers may have put in the profile.
func (c call) mayReceive(class *classes.Class) bool {
	known := c.args[0].Type.Class
	return known == nil || class.Is(known)
}

// onlyImplementor returns the class from which all that implement a call's interface so far descend, or nil.
func (c call) onlyImplementor() *classes.Class {
	if c.selector == nil || c.selector.Special || !c.b.maySpeculate(profile.Implementor) {
		return nil
	}
	class := c.selector.Interface.OnlyImplementor()
	if class == nil {
		return nil
	}
	m, _ := c.selector.For(class) // a call that fails is left to the runtime
	if _, displayed := class.DisplayDepth(); !displayed || m == nil || m.VIndex < 0 || m.Overridden() {
		return nil
	}
	return class
}

// throughImplementor guards that the receiver belongs to a class, which makes the call one that has a single target.
func (c call) throughImplementor(class *classes.Class) {
	b := c.b
	goesOn := b.nullCheck(c.args[0])
	if !goesOn {
		return
	}
	dep := b.guard(b.types.instanceOf(c.args[0], class), profile.Implementor)
	c.args = slices.Clone(c.args)
	c.args[0] = b.types.pi(c.args[0], ssa.Type{Class: class, NonNull: true}, dep)
	if only := c.devirtualize(); only != nil {
		c.to(only).known()
	} else {
		c.dispatch()
	}
}

// inlineCache tests for one class after another. Left is the share of the receivers that get this far.
// If the targets are exhaustive, any other class is an uncommon trap.
func (c call) inlineCache(targets []guardedTarget, left float64, exhaustive bool) {
	if len(targets) == 0 {
		c.dispatch()
		return
	}
	b := c.b
	first := targets[0]
	matches := is(b.types.classOf(c.args[0]), ssa.Eq, b.f.ClassWord(first.class))
	enter := func(dep *ssa.Value) {
		hit := c.to(first.method)
		hit.args = slices.Clone(c.args)
		hit.args[0] = b.types.exactPi(c.args[0], first.class, dep)
		hit.known()
	}
	if exhaustive && len(targets) == 1 {
		enter(b.guard(matches, profile.Class))
		return
	}
	b.ifElse(matches, min(first.share/left, 1-rare),
		func() { enter(b.anchor()) },
		func() { c.inlineCache(targets[1:], max(left-first.share, rare), exhaustive) })
}

// dispatch calls through the receiver's vtable or lookup table.
func (c call) dispatch() {
	b := c.b
	// Null has no method either, so one guard serves until it has failed.
	trap := profile.Fault
	if c.selector == nil || c.args[0].Type.Exact || b.f.HasTrapped(b.method, b.pc, trap) {
		trap = 0
		goesOn := b.nullCheck(c.args[0])
		if !goesOn {
			return
		}
	}
	if c.selector == nil {
		entry := heap.BlockVTable + uintptr(c.method.VIndex)*8
		c.remember(c.through(b.types.metadata(b.types.classOf(c.args[0]), entry, ssa.Int64)), dispatched)
		return
	}
	method := b.add(ssa.Lookup, ssa.Long, c.args[0])
	method.Selector = c.selector
	b.guard(is(method, ssa.Ne, b.f.Long(0)), trap)
	c.remember(c.through(method), dispatched)
}
