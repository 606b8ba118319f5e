package passes

import (
	"slices"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// failedState returns the state of a guard that stands in for a branch, with constants for the branch's operands
// that send it the pruned way. The real ones then need not be kept. It returns nil if there are no such constants.
func failedState(f *ssa.Func, guard *ssa.Value) *ssa.FrameState {
	if guard.Op != ssa.Guard || guard.Trap != profile.Unreached || guard.K == 0 {
		return nil
	}
	state := *guard.State
	op := bytecode.Decode(state.Method.Body().Bytes, state.PC).Op
	operands := constantOperands(f, op, ssa.Pruned(guard.K) == ssa.PrunedJump)
	if operands == nil {
		return nil
	}
	state.Slots = f.Slots(state.Slots)
	copy(state.Slots[len(state.Slots)-len(operands):], operands)
	return &state
}

// jumpsAt has a number for which each of ifeq to ifle jumps. The next or the one before is its opposite.
var jumpsAt = [...]int64{0, 1, -1, 0, 1, 0}

func constantOperands(f *ssa.Func, op bytecode.Op, jumps bool) []*ssa.Value {
	null := f.Const(ssa.Ref, 0)
	switch op {
	case bytecode.Ifnull, bytecode.Ifnonnull:
		if jumps == (op == bytecode.Ifnull) {
			return []*ssa.Value{null}
		}
		return nil
	case bytecode.IfAcmpeq, bytecode.IfAcmpne:
		if jumps == (op == bytecode.IfAcmpeq) {
			return []*ssa.Value{null, null}
		}
		return nil
	}
	condition := int(op-bytecode.Ifeq) % len(jumpsAt)
	if !jumps {
		condition ^= 1
	}
	if op >= bytecode.IfIcmpeq {
		return []*ssa.Value{f.Int(jumpsAt[condition]), f.Int(0)}
	}
	return []*ssa.Value{f.Int(jumpsAt[condition])}
}

// forgetOperands gives guards their failedState. It comes last, since no other value may borrow such a state.
func forgetOperands(f *ssa.Func) {
	if f.Stressed {
		return
	}
	f.Each(func(v *ssa.Value) {
		if state := failedState(f, v); state != nil {
			v.State = state
		}
	})
}

// guardToBranch turns a guard of a Phi, which starts the Phi's block, into a branch that can be threaded.
func guardToBranch(f *ssa.Func, b *ssa.Block) (changed bool) {
	guard, phi := b.Values[0], b.Phis[0]
	const usesByGuard = 2 // as an argument, and in its state
	if guard.Op != ssa.Guard || len(guard.Args) != 2 || guard.Args[0] != phi || !guard.Args[1].IsConst() ||
		phi.Uses != usesByGuard || phi.Kind != ssa.Int || f.Stressed {
		return false
	}
	state := failedState(f, guard)
	if state == nil || !slices.Contains(guard.State.Slots, phi) || slices.Contains(state.Slots, phi) {
		return false
	}
	rest := f.SplitAround(guard)
	trap := f.Copy(guard)
	trap.Op = ssa.Deopt
	trap.Args = nil
	trap.Cond = 0
	trap.K = 0
	trap.State = state
	failed := f.NewBlock(0)
	failed.Finish(trap)
	branch := f.NewValue(ssa.If, ssa.Void, guard.Args...)
	branch.Cond = guard.Cond
	branch.Probability = 1
	b.Finish(branch, rest, failed)
	removeGuard(guard) // others may depend on it
	guard.Block = rest
	rest.Values = slices.Insert(rest.Values, 0, guard)
	phi.Uses = 1
	return true
}
