package x64

import (
	"slices"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// typeQuery selects the reads of what never changes about an object or a class.
func typeQuery(s *selector, v *ssa.Value) {
	e := s.asm
	s.begin(v)
	switch v.Op {
	case ssa.Mirror:
		class, r := s.register(v.Args[0]), s.result(lir.Shared)
		s.emit(func() {
			e.Do(x.MOVL, abi.Block(e.at(class), heap.BlockMirror), x.AX)
			e.Do(x.MOVL, abi.Block(x.AX, 0), e.at(r))
		})
	case ssa.IsInstance:
		isInstance(s, v)
	case ssa.CanStore:
		canStore(s, v)
	case ssa.Lookup:
		object, r := s.register(v.Args[0]), s.result(lir.Apart)
		s.emit(func() { e.lookUp(v, e.at(object), e.at(r), func() {}) })
	default:
		read(s, v, s.memoryOf(v))
	}
}

// probe leaves in AX the entry of an object's lookup table that lies at a place, and sets the zero flag if that
// has a key. It changes scratch.
func (e *encoder) probe(object, place, key, scratch x.Operand) {
	e.Do(x.MOVL, abi.Field(object, 0), scratch)
	e.Do(x.MOVL, abi.Block(scratch, heap.BlockLookup+4), x.AX)
	e.Do(x.ANDL, place, x.AX)
	e.Do(x.ADDL, abi.Block(scratch, heap.BlockLookup), x.AX)
	e.Do(x.CMPL, abi.Block(x.AX, 0), key)
}

// find loads what an object's lookup table has for a key, if that is at one of its first two places.
// Otherwise it jumps.
func (e *encoder) find(object x.Operand, key heap.Key, to x.Operand) (missed x.Label) {
	missed = e.NewLabel()
	collided := e.NewLabel()
	e.probe(object, x.Imm(key), x.Imm(key), to)
	e.Jump(x.JNE, collided)
	e.SlowPath(collided, func() {
		e.probe(object, x.Imm(key+heap.EntrySize), x.Imm(key), to)
		e.Jump(x.JNE, missed)
	})
	e.Do(x.MOVQ, abi.Block(x.AX, heap.EntryValue), to)
	return missed
}

// checksLookup reports whether a guard is for the Lookup just before it.
func checksLookup(s *selector, v *ssa.Value) bool {
	lookup := v.Args[0]
	if lookup.Op != ssa.Lookup || lookup.Block != v.Block || len(v.Args) > 2 || v.Cond != ssa.Ne || s.stress != 0 {
		return false
	}
	values := v.Block.Values
	return v.Args[1].Equals(0) && values[slices.Index(values, v)-1] == lookup
}

// guardedLookup is a Lookup with its guard. Only the slow path can find nothing.
func guardedLookup(s *selector, guard *ssa.Value) {
	e := s.asm
	lookup := s.fold(guard.Args[0])
	object, r := s.register(lookup.Args[0]), s.resultFor(lookup, lir.Apart)
	at := s.safepoint()
	s.emit(func() {
		e.lookUp(lookup, e.at(object), e.at(r), func() {
			found := e.NewLabel()
			e.Do(x.TESTQ, x.AX, x.AX)
			e.Jump(x.JNE, found)
			e.callRuntime(at)
			e.Bind(found)
		})
	})
}

// lookUp finds an interface's method. AfterMiss follows the search outside the table, whose result is in AX.
func (e *encoder) lookUp(v *ssa.Value, object, to x.Operand, afterMiss func()) {
	e.SlowPath(e.find(object, v.Selector.Key, to), func() {
		e.LoadAddress(x.AddressOf(v.Selector), x.AX)
		e.callStub(e.Stubs.LookUp, object, x.AX, func() {})
		afterMiss()
		e.Do(x.MOVQ, x.AX, to)
	})
}

// callStub calls a stub that takes CX and DX, and keeps both for their values.
func (e *encoder) callStub(stub uintptr, first, second x.Operand, after func()) {
	for _, o := range []x.Operand{x.CX, x.DX, first, second} {
		e.Do(x.PUSHQ, o, x.None)
	}
	e.Do(x.POPQ, x.None, x.DX)
	e.Do(x.POPQ, x.None, x.CX)
	e.Far(x.CALL, stub)
	after()
	e.Do(x.POPQ, x.None, x.DX)
	e.Do(x.POPQ, x.None, x.CX)
}

// slowSubtypeCheck sets a register to whether an object belongs to a class, or to a given answer for null.
func (e *encoder) slowSubtypeCheck(object, class, to x.Operand, ifNull int) {
	done := e.NewLabel()
	e.Do(x.MOVL, x.Imm(ifNull), to)
	e.Do(x.TESTL, object, object)
	e.Jump(x.JEQ, done)
	e.callStub(e.Stubs.IsInstance, object, class, func() { e.Do(x.SETEQ, x.None, x.AX) })
	e.Do(x.MOVBLZX, x.AX, to)
	e.Bind(done)
}

// readAnswer turns a lookup table's word for a class into 1 or 0. The answer no is the class's block.
func (e *encoder) readAnswer(class, word x.Operand) {
	e.Do(x.SUBQ, abi.Heap, word)
	e.Do(x.CMPQ, word, class)
	e.Do(x.SETNE, x.None, word)
	e.Do(x.MOVBLZX, word, word)
}

func isInstance(s *selector, v *ssa.Value) {
	e := s.asm
	object, class := s.register(v.Args[0]), s.direct(v.Args[1])
	if !class.isImmediate() {
		key, r := s.temporary(ssa.Int), s.result(lir.Apart)
		s.emit(func() { e.belongs(e.at(object), e.at(class), e.at(key), e.at(r), 0) })
		return
	}
	r := s.result(lir.Apart)
	key := s.graph.VM.Heap.Block(heap.ClassWord(v.Args[1].K)).Key
	s.emit(func() {
		missed := e.find(e.at(object), key, e.at(r))
		e.readAnswer(class.literal, e.at(r))
		e.SlowPath(missed, func() { e.slowSubtypeCheck(e.at(object), class.literal, e.at(r), 0) })
	})
}

// belongs is a subtype check against the class in a register. It changes key.
func (e *encoder) belongs(object, class, key, to x.Operand, ifNull int) {
	other, missed := e.NewLabel(), e.NewLabel()
	e.Do(x.MOVL, x.Imm(1), to)
	e.Do(x.CMPL, abi.Field(object, 0), class)
	e.Jump(x.JNE, other)
	e.SlowPath(other, func() {
		e.Do(x.MOVL, abi.Block(class, heap.BlockKey), key)
		e.probe(object, key, key, to)
		e.Jump(x.JNE, missed)
		e.Do(x.MOVQ, abi.Block(x.AX, heap.EntryValue), to)
		e.readAnswer(class, to)
	})
	e.SlowPath(missed, func() { e.slowSubtypeCheck(object, class, to, ifNull) })
}

func canStore(s *selector, v *ssa.Value) {
	e := s.asm
	array, object := s.register(v.Args[0]), s.register(v.Args[1])
	element, key, r := s.temporary(ssa.Int), s.temporary(ssa.Int), s.result(lir.Apart)
	s.emit(func() {
		done := e.NewLabel()
		e.Do(x.MOVL, abi.Field(e.at(array), 0), x.AX)
		e.Do(x.MOVL, abi.Block(x.AX, heap.BlockElement), e.at(element))
		e.Do(x.MOVL, x.Imm(1), e.at(r))
		e.Do(x.TESTL, e.at(element), e.at(element))
		e.Jump(x.JEQ, done)
		e.belongs(e.at(object), e.at(element), e.at(key), e.at(r), 1)
		e.Bind(done)
	})
}
