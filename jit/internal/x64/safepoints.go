package x64

import (
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// stateful selects what has a frame state, and Unlock.
func stateful(s *selector, v *ssa.Value) {
	e := s.asm
	if v.Op == ssa.Guard && s.stress != 0 {
		stress(s, v)
	}
	s.begin(v)
	switch v.Op {
	case ssa.Guard:
		guard(s, v)
	case ssa.Poll:
		if v.State.Phase == ssa.Entering {
			withSlowCall(s, s.safepoint(), e.Poll)
		} else {
			withSlowCall(s, s.safepoint(), e.LoopPoll)
		}
	case ssa.New:
		allocate(s, v)
	case ssa.Lock:
		s.fixed(setOf(x.CX, x.DX, x.SI, x.DI), v.Args, x.CX)
		withSlowCall(s, s.safepoint(v.Args...), e.Lock)
	case ssa.Unlock:
		s.fixed(setOf(x.CX, x.DX), nil)
		s.emit(e.UnlockLast)
	case ssa.Call:
		call(s, v)
	case ssa.RuntimeCall:
		runtimeCall(s, v)
	case ssa.Throw:
		throw(s, v)
	default:
		panic("no instruction for " + v.Line())
	}
}

// withSlowCall emits a fast path, which calls the runtime if it jumps.
func withSlowCall(s *selector, at *lir.Safepoint, fast func(slow x.Label)) {
	e := s.asm
	s.emit(func() {
		slow := e.NewLabel()
		fast(slow)
		e.SlowPath(slow, func() { e.callRuntime(at) })
	})
}

// callRuntime saves the registers and calls the runtime. The collector sees arrays' addresses as references.
func (e *encoder) callRuntime(at *lir.Safepoint) {
	eachAddress := func(emit func(x.Operand)) {
		for _, root := range at.Roots {
			if root.Value.Op == ssa.Uncompress {
				emit(operandAt(root.At))
			}
		}
	}
	eachAddress(func(address x.Operand) {
		e.Do(x.SUBQ, abi.Heap, address)
		e.Do(x.SHRQ, x.Imm(3), address)
	})
	e.Load(uint64(e.unit.PC(at.Number, abi.AskRuntime))|uint64(e.unit.Safepoints[at.Number].Saved)<<32, x.AX)
	e.Far(x.CALL, e.Stubs.Safepoint)
	eachAddress(func(reference x.Operand) {
		e.Do(x.SHLQ, x.Imm(3), reference)
		e.Do(x.ADDQ, abi.Heap, reference)
	})
}

// stress is a guard that fails now and then, and from which nothing is learnt.
func stress(s *selector, guard *ssa.Value) {
	e := s.asm
	twin := s.graph.Copy(guard)
	twin.Trap = 0
	s.begin(twin)
	withSlowCall(s, s.safepoint(), func(slow x.Label) {
		e.Do(x.DECL, x.None, x.Mem(abi.Heap, s.stress))
		e.Jump(x.JLE, slow)
	})
}

func guard(s *selector, v *ssa.Value) {
	e := s.asm
	if checksLookup(s, v) {
		guardedLookup(s, v)
		return
	}
	c := compare(s, v)
	var orNull operand
	if len(v.Args) > 2 {
		orNull = s.register(v.Args[2])
	}
	at := s.safepoint()
	s.emit(func() {
		failed := e.NewLabel()
		e.jumpIf(c, false, failed)
		passed := e.Here()
		e.OutOfLine(func() {
			e.Bind(failed)
			if r := e.at(orNull); r != x.None {
				e.Do(x.TESTL, r, r)
				e.Jump(x.JEQ, passed)
			}
			e.callRuntime(at)
		})
	})
}

// youngLength is the most elements of an array that surely starts in the young generation.
const youngLength = 64

func hasShortLength(v *ssa.Value) bool {
	return v.Args[0].IsConst() && uint64(v.Args[0].K) <= youngLength
}

func startsYoung(v *ssa.Value) bool {
	if len(v.Args) > 0 {
		return hasShortLength(v)
	}
	return uintptr(v.Type.Class.Size) <= heap.ArraySize(youngLength, 3)
}

func allocate(s *selector, v *ssa.Value) {
	e := s.asm
	var length operand
	if len(v.Args) > 0 && hasShortLength(v) {
		length = s.direct(v.Args[0])
	} else if len(v.Args) > 0 {
		length = s.register(v.Args[0])
	}
	object := s.result(lir.Apart)
	at := s.safepoint(v.Args...)
	s.emit(func() {
		slow := e.NewLabel()
		e.Allocate(v.Type.Class, e.at(length), e.at(object), x.AX, slow)
		e.SlowPath(slow, func() {
			e.callRuntime(at)
			e.Do(x.MOVL, x.AX, e.at(object))
		})
	})
}
