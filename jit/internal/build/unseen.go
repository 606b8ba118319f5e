package build

import (
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/passes"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// faultClasses are what a failed check may throw.
var faultClasses = map[abi.Exit][]string{
	abi.ThrowNull:   {"java/lang/NullPointerException"},
	abi.ThrowIndex:  {"java/lang/ArrayIndexOutOfBoundsException", "java/lang/NullPointerException"},
	abi.ThrowDivide: {"java/lang/ArithmeticException"},
	abi.ThrowStore:  {"java/lang/ArrayStoreException"},
	abi.ThrowCast:   {"java/lang/ClassCastException"},
}

// catcher is a handler of one of the inlined frames.
type catcher struct {
	frame *position
	pc    int
}

// catchUnseen sends a failed check straight to a handler that never looks at the exception, which is then not made.
// It reports whether there is such a handler. A range check also fails for null, its first operand.
func catchUnseen(b *Builder, fault abi.Exit, operands []*ssa.Value) bool {
	if !b.Off.On(passes.Escape) {
		return false
	}
	to, found := blindCatcher(b, faultClasses[fault])
	if !found && fault == abi.ThrowIndex && b.maySpeculate(profile.Class) {
		to, found = blindCatcher(b, faultClasses[fault][:1])
		if found {
			b.guard(is(operands[0], ssa.Ne, b.null()), profile.Class)
		}
	}
	if !found {
		return false
	}
	here := b.position
	if to.frame.scope != here.scope {
		b.position = *to.frame
		b.path = b.fork(here.block)
	}
	b.slots = append(b.slots[:b.body.MaxLocals], b.null())
	b.goTo(to.pc)
	b.position = here
	b.block = nil
	return true
}

// blindCatcher returns the handler that catches each of some classes, if it drops what it catches.
func blindCatcher(b *Builder, names []string) (to catcher, found bool) {
	for i, name := range names {
		class := b.f.VM.Boot.Loaded(name)
		if class == nil {
			return to, false
		}
		next, found := catcherOf(&b.position, class)
		if !found || i > 0 && next != to {
			return to, false
		}
		to = next
	}
	first := bytecode.Decode(to.frame.body.Bytes, to.pc)
	unread := first.Op.Def().Traits.Has(bytecode.Stores) && !to.frame.liveAt(first.Next).Has(first.Index)
	return to, unread || first.Op == bytecode.Pop
}

// catcherOf returns the handler in the graph that catches a class, if no monitor has to be released on the way.
func catcherOf(from *position, class *classes.Class) (to catcher, found bool) {
	for p := from; p != nil && !p.done; p = p.caller {
		for _, h := range p.body.Handlers {
			if !p.covers(h) {
				continue
			}
			if h.CatchType == 0 {
				return catcher{p, int(h.Target)}, true
			}
			caught := linker.ResolvedClass(p.method.Version(), h.CatchType)
			if caught == nil || class.Is(caught) {
				return catcher{p, int(h.Target)}, caught != nil
			}
		}
		if len(p.locks) > 0 {
			break
		}
	}
	return to, false
}
