package x64

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/masm"
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// access selects accesses, and whatever else has an effect and is no safepoint.
func access(s *selector, v *ssa.Value) {
	e := s.asm
	s.begin(v)
	switch v.Op {
	case ssa.Load:
		read(s, v, s.memoryOf(v))
	case ssa.LoadRaw:
		from, r := rawAddressOf(s, v), s.result(lir.Shared)
		s.emit(func() { e.read(v, e.raw(from), e.at(r)) })
	case ssa.AddressOf, ssa.Uncompress:
		s.single(x.LEAQ, s.memoryOf(v), s.result(lir.Shared))
	case ssa.Store:
		store(s, v)
	case ssa.StoreRaw:
		storeRaw(s, v)
	case ssa.CompareExchange, ssa.FetchAdd:
		atomic(s, v)
	case ssa.Fence:
		s.emit(func() {
			if v.K != 0 {
				e.Fence()
			}
		})
	case ssa.Thread:
		read(s, v, literal(x.Mem(abi.Thread, vm.ThreadCurrent)))
	case ssa.IsInitialized:
		isInitialized(s, v)
	case ssa.KeepAlive:
		s.input(v.Args[0], lir.Anywhere, lir.Nowhere)
		s.emit(func() {})
	case ssa.Routine, ssa.PureRoutine:
		callRoutine(s, v)
	case ssa.Vector:
		vector(s, v)
	case ssa.VectorResult:
		vectorResult(s, v)
	case ssa.ExceptionObject:
		s.emitThenTake(x.AX, func() {})
	default:
		panic("no instruction for " + v.Line())
	}
}

func read(s *selector, v *ssa.Value, from operand) {
	e := s.asm
	r := s.result(lir.Shared)
	s.emit(func() { e.read(v, e.at(from), e.at(r)) })
}

func (e *encoder) read(v *ssa.Value, from, to x.Operand) {
	if memType := memTypeOf(v); memType < ssa.Int32 {
		e.Do(extensions[memType], from, to)
	} else {
		e.Move(v.Kind, from, to)
	}
}

func (e *encoder) write(v *ssa.Value, from, to x.Operand) {
	size := v.MemType.Size()
	op := [...]x.Op{1: x.MOVB, 2: x.MOVW, 4: x.MOVL, 8: x.MOVQ}[size]
	switch {
	case from.IsImmediate() && size < 4:
		from = masm.Stored(from, int(size))
	case from.IsFloat():
		op = masm.Sized(v.Args[len(v.Args)-1].Kind, x.MOVSS, x.MOVSD)
	}
	e.Do(op, from, to)
}

func needsCard(content *ssa.Value) bool { return content.Kind == ssa.Ref && !content.Equals(0) }

// updatesInPlace reports whether a store's content is one instruction's change of what is there.
func updatesInPlace(s *selector, v, content *ssa.Value) bool {
	switch content.Op {
	case ssa.Add, ssa.Sub, ssa.And, ssa.Or, ssa.Xor:
		old := content.Args[0]
		return s.onlyHere(content, content.Op) && !content.Kind.Floating() && old.Op == ssa.Load && s.loadsWhole(old) &&
			old.K == v.K && old.MemType == v.MemType && slices.Equal(old.Args, v.Args[:len(v.Args)-1])
	}
	return false
}

func store(s *selector, v *ssa.Value) {
	e := s.asm
	last := len(v.Args) - 1
	content := v.Args[last]
	to := s.address(v, v.Args[:last])
	if updatesInPlace(s, v, content) {
		s.fold(s.fold(content).Args[0])
		s.single(instructionFor(content), s.direct(content.Args[1]), to)
		return
	}
	from := s.direct(content)
	marks := needsCard(content) && (last == 0 || !s.notes[v.ID].initializes)
	s.emit(func() {
		address := e.at(to)
		e.write(v, e.at(from), address)
		switch {
		case !marks:
		case last == 0:
			e.MarkStaticCard(v.K)
		case last == 1:
			e.MarkFieldCard(operandAt(to.base.At), v.K)
		default:
			e.MarkElementCard(address)
		}
	})
}

// rawAddress is the place of one of Unsafe's accesses. Its object is a literal if that is null.
type rawAddress struct {
	object, offset operand
	displacement   int32
	base           ssa.RawBase
}

func rawAddressOf(s *selector, v *ssa.Value) rawAddress {
	const small = 1 << 16
	at := rawAddress{base: ssa.RawBase(v.K)}
	object, offset := v.Args[0], v.Args[1]
	absolute := at.base&ssa.InHeap == 0 && object.Equals(0)
	if (absolute || at.base&ssa.NoMirror != 0) && s.onlyHere(offset, ssa.Add) && fitsImmediate(offset.Args[1]) &&
		uint64(offset.Args[1].K) < small {
		at.displacement = int32(s.fold(offset).Args[1].K)
		offset = offset.Args[0]
	}
	if absolute || at.displacement != 0 {
		at.offset = s.register(offset)
	} else {
		at.offset = s.direct(offset)
	}
	if !absolute {
		at.object = s.register(object)
	}
	return at
}

// raw returns the memory at an address of Unsafe's. It may use AX.
func (e *encoder) raw(at rawAddress) x.Operand {
	offset := e.at(at.offset)
	if at.object.mode == isLiteral {
		return x.Mem(offset, at.displacement)
	}
	object := e.at(at.object)
	if at.base&ssa.InHeap != 0 && offset.IsImmediate() {
		return abi.Field(object, int(offset.Number()))
	}
	e.Do(x.LEAQ, abi.Field(object, 0), x.AX)
	if at.base&ssa.InHeap == 0 {
		e.Do(x.TESTL, object, object)
		e.Do(x.CMOVQEQ, object, x.AX)
	}
	if offset.IsImmediate() {
		return x.Mem(x.AX, offset.Number())
	}
	if at.base&ssa.NoMirror == 0 { // it may be the base of a static field: see heap.Memory.Holder
		e.Do(x.CMPQ, offset, abi.Heap)
		e.Do(x.CMOVQGE, x.Mem(abi.Heap, 0), x.AX) // the null zone holds zeros
	}
	return x.Mem(x.AX, at.displacement).Plus(offset, 1)
}

func storeRaw(s *selector, v *ssa.Value) {
	e := s.asm
	to, from := rawAddressOf(s, v), s.direct(v.Args[2])
	s.emit(func() {
		address := e.raw(to)
		e.write(v, e.at(from), address)
		if needsCard(v.Args[2]) {
			e.MarkCard(address)
		}
	})
}

func atomic(s *selector, v *ssa.Value) {
	e := s.asm
	target, first, content := rawAddressOf(s, v), s.register(v.Args[2]), s.register(v.Args[len(v.Args)-1])
	pointer := s.temporary(ssa.Long)
	r := s.result(lir.Shared)
	s.emit(func() {
		at := x.Mem(e.at(pointer), 0)
		e.Do(x.LEAQ, e.raw(target), e.at(pointer))
		e.Move(v.Kind, e.at(first), x.AX)
		e.Plain(x.LOCK)
		if v.Op == ssa.FetchAdd {
			e.Do(masm.Sized(v.Kind, x.XADDL, x.XADDQ), x.AX, at)
		} else {
			e.Do(masm.Sized(v.Kind, x.CMPXCHGL, x.CMPXCHGQ), e.at(content), at)
		}
		e.Move(v.Kind, x.AX, e.at(r))
		if v.Kind == ssa.Ref {
			e.MarkCard(at)
		}
	})
}

func isInitialized(s *selector, v *ssa.Value) {
	e := s.asm
	result := s.result(lir.Apart)
	s.emit(func() {
		r := e.at(result)
		e.LoadAddress(x.AddressOf(v.Type.Class), x.AX)
		e.Do(x.CMPL, x.Mem(x.AX, classes.ClassState), x.Imm(classes.ClassInitialized))
		e.Do(x.SETEQ, x.None, r)
		e.Do(x.CMPQ, x.Mem(x.AX, classes.ClassInitializer), abi.Thread)
		e.Do(x.SETEQ, x.None, x.AX)
		e.Do(x.ORL, x.AX, r)
		e.Do(x.MOVBLZX, r, r)
	})
}

func callRoutine(s *selector, v *ssa.Value) {
	e := s.asm
	id := routines.ID(v.K)
	address, err := s.routines.Address(id)
	if err != nil {
		panic(ssa.Bailout(err.Error()))
	}
	d := id.Descriptor()
	s.fixed(setOf(d.Changes...), v.Args, d.Arguments...)
	s.emitThenTake(d.Result, func() { e.Far(x.CALL, address) })
}
