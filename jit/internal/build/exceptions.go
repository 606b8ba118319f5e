package build

import (
	"cmp"
	"slices"

	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// rare is the chance that is assumed of a fault, or of a call that throws.
const rare = 0.001

// check throws unless a condition holds: by way of a guard, until that has failed.
// It returns a Dep, or nil if the check always fails.
func (b *Builder) check(c condition, fault abi.Exit, operands ...*ssa.Value) *ssa.Value {
	if !b.f.HasTrapped(b.method, b.pc, profile.Fault) {
		return b.guard(c, profile.Fault)
	}
	b.stateBefore()
	passed, failed := b.split(c, 1-rare)
	b.within(failed, func() {
		caught := catchUnseen(b, fault, operands)
		if !caught {
			b.throw(fault, operands...)
		}
	})
	b.path = passed
	if passed.block == nil {
		return nil
	}
	return b.anchor()
}

// nullCheck checks a reference, and reports whether control goes on.
func (b *Builder) nullCheck(object *ssa.Value) bool {
	return object.Type.NonNull || b.check(is(object, ssa.Ne, b.null()), abi.ThrowNull) != nil
}

// throw has the runtime make a fault, or unwind for a throwable.
func (b *Builder) throw(fault abi.Exit, operands ...*ssa.Value) {
	v := b.f.NewValue(ssa.Throw, ssa.Void, operands...)
	v.K = int64(fault)
	b.slots = b.slots[:b.body.MaxLocals]
	b.appendCall(v)
	b.block.Finish(b.f.NewValue(ssa.Unreachable, ssa.Void))
	b.block = nil
}

// appendCall appends a value that runs other code.
// Once that has thrown to a handler in the graph, it gets an edge there.
func (b *Builder) appendCall(v *ssa.Value) {
	b.block.Append(v).State = b.stateOf(ssa.During)
	if !b.handled() || v.Op != ssa.Throw && !b.f.HasTrapped(b.method, b.pc, profile.Exception) {
		return
	}
	returned, threw := b.f.NewBlock(b.block.Frequency), b.f.NewBlock(b.block.Frequency)
	if v.Op != ssa.Throw {
		threw.Frequency *= rare
	}
	b.block.Finish(b.f.NewValue(ssa.Catch, ssa.Void), returned, threw)
	here := b.position
	b.path = b.fork(threw)
	caught := b.add(ssa.ExceptionObject, ssa.Ref)
	caught.Type.NonNull = true
	b.unwind(caught)
	b.position = here
	b.block = returned
}

func (p *position) covers(h classfile.Handler) bool { return h.Covers(p.pc) }

// handled reports whether a handler covers the instruction, or one of the calls that it is inlined at.
func (b *Builder) handled() bool {
	for p := &b.position; p != nil && !p.done; p = p.caller {
		if slices.ContainsFunc(p.body.Handlers, p.covers) {
			return true
		}
	}
	return false
}

func (b *Builder) throwObject(throwable *ssa.Value) {
	if !b.handled() {
		b.throw(abi.ThrowObject, throwable)
		return
	}
	here := b.position
	b.unwind(throwable)
	b.position = here
	b.block = nil
}

// unwind builds the search for a handler, through the inlined frames. It leaves the position in any of them.
func (b *Builder) unwind(throwable *ssa.Value) {
	for {
		b.slots = append(b.slots[:b.body.MaxLocals], throwable)
		for _, h := range b.body.Handlers {
			if b.block != nil && b.covers(h) {
				b.tryHandler(h, throwable)
			}
		}
		switch {
		case b.block == nil:
			return
		case len(b.locks) != b.ownLocks():
			b.deoptimize(b.stateOf(ssa.Throwing), 0)
			return
		case b.method.Synchronized():
			b.unlock()
		}
		if b.caller == nil || b.caller.done {
			v := b.add(ssa.Throw, ssa.Void, throwable)
			v.K = int64(abi.ThrowObject)
			v.State = cmp.Or(b.outer, &ssa.FrameState{Method: b.method, PC: b.pc, Phase: ssa.Leaving})
			b.block.Finish(b.f.NewValue(ssa.Unreachable, ssa.Void))
			return
		}
		block := b.block
		b.position = *b.caller
		b.path = b.fork(block)
	}
}

// tryHandler sends a throwable to a handler if it has the type, and goes on if not.
func (b *Builder) tryHandler(h classfile.Handler, throwable *ssa.Value) {
	catches := b.path
	passes := path{}
	if h.CatchType != 0 {
		class := linker.ResolvedClass(b.method.Version(), h.CatchType)
		if class == nil {
			b.deoptimize(b.stateOf(ssa.Throwing), profile.Unlinked)
			return
		}
		catches, passes = b.split(b.types.instanceOf(throwable, class), 0.5)
		b.within(catches, func() {
			b.slots[len(b.slots)-1] = b.types.pi(throwable, ssa.Type{Class: class, NonNull: true}, b.anchor())
		})
	}
	b.within(catches, func() {
		if b.blockCount(int(h.Target)) == 0 && b.maySpeculate(profile.Unreached) {
			b.deoptimize(b.stateOf(ssa.Throwing), profile.Unreached)
		} else {
			b.goTo(int(h.Target))
		}
	})
	b.path = passes
}
