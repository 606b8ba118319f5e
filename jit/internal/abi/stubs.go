package abi

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// Stubs are the addresses of the code that all methods share.
type Stubs struct {
	// Interpret and Native are the machine entries of methods without code of
	// their own, and Return is the return address of a frame that Go entered.
	Interpret, Native, Return uintptr
	// Enter starts a frame that Go has pushed, at the code in AX.
	Enter, begin uintptr
	// CallRuntime calls the runtime for the Site in SI.
	// Only the fixed registers survive, and it does not come back from a detour.
	CallRuntime uintptr
	// CallFromHandler is CallRuntime for an interpreter, whose two pointers survive too.
	// CallFromSubroutine is that for a handler which has been called.
	CallFromHandler, CallFromSubroutine uintptr
	// CallLeaf makes a runtime call that is no safepoint.
	CallLeaf uintptr
	// IsInstance sets the zero flag if the object in CX, which is not null, belongs to the class in DX. Both survive.
	IsInstance uintptr
	// Lock sets the zero flag if it could take the monitor of the object in CX at once. It may use SI and DI.
	Lock uintptr
	// Unlock releases the monitor of the object in CX, and clears the zero flag if the frame held it.
	Unlock uintptr
	// SpillArguments is the register entry of a method without optimized code.
	SpillArguments uintptr
	// Safepoint calls the runtime for the [Safepoint] whose pc is in AX, below the slot at which the
	// registers are to be saved.
	Safepoint uintptr
	// Invalid is where the calls of code that is no longer valid return to.
	Invalid uintptr
	// Unwind ends an optimized frame whose pc is set, and throws the object in CX in its caller.
	// Rethrow takes the place of the landing pads of code that is no longer valid.
	Unwind, Rethrow uintptr
	// LookUp returns the method that the selector in DX picks for the object in CX, or 0.
	LookUp uintptr
	// ProfileClass counts the class in AX in the rows of a profile at DX.
	ProfileClass uintptr
}

// FirstEntries returns the addresses that Interpret and SpillArguments will have.
func FirstEntries(memory *x.Memory) (machine, register uintptr) {
	return memory.Start(), memory.Start() + x.Alignment
}

// The parts of the thread's lock stack.
const (
	LocksData     = vm.ThreadLocks
	LocksLength   = vm.ThreadLocks + 8
	locksCapacity = vm.ThreadLocks + 16
)

// Header locates the parts of a frame's header.
func Header() (method, returnAddress, distance, pc x.Operand) {
	m, r, d, p := frames.Header()
	return x.Mem(Frame, m), x.Mem(Frame, r), x.Mem(Frame, d), x.Mem(Frame, p)
}

// Field addresses an offset in the object that a register holds.
func Field[N int | uintptr | uint64](object x.Operand, offset N) x.Operand {
	return x.Mem(Heap, offset).Plus(object, 8)
}

// Block addresses an offset from a class word, or from any other offset in the heap.
func Block(class x.Operand, offset uintptr) x.Operand { return x.Mem(Heap, offset).Plus(class, 1) }

// CallEntry calls one of the entries of the method in AX, by way of DX. On AMD's Zen, a call through memory takes
// six times as long if the callee pops its return address, as [PushFrame] does.
func CallEntry(a *x.Assembler, entry uintptr) {
	a.Do(x.MOVQ, x.Mem(x.AX, entry), x.DX)
	a.Do(x.CALL, x.None, x.DX)
}

// PushFrame emits a callee's first steps, once CX holds the distance to its frame.
func PushFrame(a *x.Assembler) {
	method, returnAddress, distance, _ := Header()
	a.Do(x.ADDQ, x.CX, Frame)
	a.Do(x.POPQ, x.None, returnAddress)
	a.Do(x.MOVQ, x.AX, method)
	a.Do(x.MOVQ, x.CX, distance)
}

// PopFrame emits the return of a method whose span is an immediate or in a register.
func PopFrame(a *x.Assembler, span x.Operand) {
	_, returnAddress, _, _ := Header()
	a.Do(x.PUSHQ, returnAddress, x.None)
	a.Do(x.MOVQ, Frame, x.DX)
	a.Do(x.SUBQ, span, Frame)
	a.Plain(x.RET)
}

// DirtyCard emits the card mark itself, for the card whose number is in a register or is an immediate.
func DirtyCard(a *x.Assembler, card x.Operand) {
	entry := x.Mem(Heap, heap.CardTable).Plus(card, 1)
	if card.IsImmediate() {
		entry = x.Mem(Heap, heap.CardTable+int(card.Number()))
	}
	a.Do(x.MOVB, x.Imm(heap.CardDirty), entry)
}

// NewStubs makes the stubs, as the first code in the memory. ToGo is the trampoline's way out.
func NewStubs(a *x.Assembler, memory *x.Memory, toGo uintptr) (*Stubs, error) {
	s := new(Stubs)
	type stub struct {
		address *uintptr
		emit    func(*x.Assembler)
	}
	stubs := []stub{
		{&s.Interpret, emitInterpret},
		{&s.SpillArguments, func(a *x.Assembler) { emitSpillArguments(a, memory) }},
		{&s.begin, emitBegin}, {&s.Enter, s.emitEnter},
		{&s.Native, func(a *x.Assembler) { emitNative(a, toGo) }},
		{&s.CallRuntime, func(a *x.Assembler) { emitCallRuntime(a, toGo) }},
		{&s.CallLeaf, func(a *x.Assembler) { emitCallLeaf(a, toGo) }},
		{&s.IsInstance, s.emitIsInstance}, {&s.Lock, emitLock}, {&s.Unlock, s.emitUnlock},
		{&s.Safepoint, func(a *x.Assembler) { emitSafepoint(a, toGo) }},
		{&s.Unwind, func(a *x.Assembler) { emitUnwind(a, memory) }}, {&s.Rethrow, emitRethrow},
		{&s.Invalid, emitInvalid}, {&s.LookUp, s.emitLookUp}, {&s.ProfileClass, emitProfileClass},
		{&s.CallFromHandler, func(a *x.Assembler) { emitCallFromHandler(a, toGo, 1) }},
		{&s.CallFromSubroutine, func(a *x.Assembler) { emitCallFromHandler(a, toGo, 2) }},
	}
	for _, stub := range stubs {
		a.Reset()
		stub.emit(a)
		var err error
		*stub.address, _, err = a.Install(memory)
		if err != nil {
			return nil, err
		}
	}
	s.Return = s.Enter + x.JumpSize
	return s, nil
}

func leave(a *x.Assembler, exit Exit) {
	a.Do(x.MOVL, exit.At(0), x.AX)
	a.Plain(x.RET)
}

func emitInterpret(a *x.Assembler) {
	a.Do(x.POPQ, x.None, x.DX)
	a.Do(x.MOVQ, x.AX, x.SI)
	leave(a, Interpret)
}

func emitBegin(a *x.Assembler) {
	_, returnAddress, _, _ := Header()
	a.Do(x.POPQ, x.None, returnAddress)
	a.Do(x.JMP, x.None, x.AX)
}

// emitEnter makes a real call, which Return follows. A return without one would put the processor's
// stack of return addresses out of step, and so mispredict every return of Go's that comes after it.
func (s *Stubs) emitEnter(a *x.Assembler) {
	a.Far(x.CALL, s.begin)
	a.Do(x.MOVQ, x.AX, x.CX)
	a.Do(x.MOVQ, x.DX, Frame)
	leave(a, Returned)
}

// callGo leaves the zero flag set unless there is a detour.
func callGo(a *x.Assembler, toGo uintptr) {
	a.Load(uint64(toGo), x.DI)
	a.Do(x.CALL, x.None, x.DI)
	a.Do(x.MOVQ, x.Mem(Thread, vm.ThreadHeap), Heap)
	a.Do(x.TESTL, x.CX, x.CX)
}

func emitNative(a *x.Assembler, toGo uintptr) {
	method, returnAddress, _, _ := Header()
	detour := a.NewLabel()
	a.Do(x.ADDL, x.Mem(x.AX, classes.MethodSpan), x.CX)
	PushFrame(a)
	a.Do(x.MOVQ, InstructionPointer, x.Mem(Frame, frames.ResumeAt))
	a.Do(x.MOVL, x.Imm(int(Native)), x.AX)
	a.Do(x.MOVL, x.Imm(0), x.SI)
	callGo(a, toGo)
	a.Jump(x.JNE, detour)
	a.Do(x.PUSHQ, returnAddress, x.None)
	a.Do(x.MOVQ, method, x.CX)
	a.Do(x.MOVL, x.Mem(x.CX, classes.MethodSpan), x.CX)
	a.Do(x.MOVQ, Frame, x.DX)
	a.Do(x.SUBQ, x.CX, Frame)
	a.Plain(x.RET)
	a.Bind(detour)
	leave(a, Detour)
}

func emitCallRuntime(a *x.Assembler, toGo uintptr) {
	detour := a.NewLabel()
	a.Do(x.MOVBLZX, x.Mem(x.SI, 0), x.AX)
	callGo(a, toGo)
	a.Jump(x.JNE, detour)
	a.Plain(x.RET)
	a.Bind(detour)
	a.Do(x.POPQ, x.None, x.AX)
	leave(a, Detour)
}

// emitCallFromHandler emits a call-out that has some return addresses above the way back to Go.
func emitCallFromHandler(a *x.Assembler, toGo uintptr, returnAddresses int) {
	detour := a.NewLabel()
	a.Do(x.PUSHQ, InstructionPointer, x.None)
	a.Do(x.PUSHQ, StackPointer, x.None)
	a.Do(x.MOVBLZX, x.Mem(x.SI, 0), x.AX)
	callGo(a, toGo)
	a.Do(x.POPQ, x.None, StackPointer)
	a.Do(x.POPQ, x.None, InstructionPointer)
	a.Jump(x.JNE, detour)
	a.Plain(x.RET)
	a.Bind(detour)
	a.Do(x.ADDQ, x.Imm(8*returnAddresses), x.SP)
	leave(a, Detour)
}

func emitCallLeaf(a *x.Assembler, toGo uintptr) {
	saved := []x.Operand{x.BP, x.SI, x.DI, x.R8, x.R9, x.R10, x.R11, x.R13}
	for r := x.X2; r <= x.X15; r++ {
		saved = append(saved, r)
	}
	a.Do(x.SUBQ, x.Imm(8*len(saved)), x.SP)
	for i, r := range saved {
		a.Do(x.MOVQ, r, x.Mem(x.SP, 8*i))
	}
	a.Do(x.MOVL, x.Imm(0), x.SI)
	callGo(a, toGo)
	for i, r := range saved {
		a.Do(x.MOVQ, x.Mem(x.SP, 8*i), r)
	}
	a.Do(x.ADDQ, x.Imm(8*len(saved)), x.SP)
	a.Do(x.TESTL, x.AX, x.AX)
	a.Plain(x.RET)
}

// emitIsInstance reads the answer that vm.Thread.IsInstance has left in the lookup table.
func (s *Stubs) emitIsInstance(a *x.Assembler) {
	next, miss, done := a.NewLabel(), a.NewLabel(), a.NewLabel()
	a.Do(x.PUSHQ, x.CX, x.None)
	a.Do(x.PUSHQ, x.DX, x.None)
	a.Do(x.PUSHQ, x.SI, x.None)
	a.Do(x.MOVL, Field(x.CX, 0), x.AX)
	a.Do(x.MOVQ, Block(x.AX, heap.BlockLookup), x.SI)
	a.Do(x.MOVL, Block(x.DX, heap.BlockKey), x.CX)
	probe := a.Here()
	a.Do(x.MOVQ, x.SI, x.AX)
	a.Do(x.SHRQ, x.Imm(32), x.AX)
	a.Do(x.ANDL, x.CX, x.AX)
	a.Do(x.ADDL, x.SI, x.AX)
	a.Do(x.MOVL, Block(x.AX, 0), x.DX)
	a.Do(x.TESTL, x.DX, x.DX)
	a.Jump(x.JEQ, miss)
	a.Do(x.MOVQ, x.Mem(x.SP, 8), x.DX)
	a.Do(x.MOVL, Block(x.DX, heap.BlockKey), x.DX)
	a.Do(x.CMPL, Block(x.AX, 0), x.DX)
	a.Jump(x.JNE, next)
	a.Do(x.MOVQ, Block(x.AX, heap.EntryValue), x.AX)
	a.Do(x.SUBQ, Heap, x.AX)
	a.Do(x.CMPQ, x.AX, x.Mem(x.SP, 8))
	a.Do(x.SETEQ, x.None, x.AX)
	a.Do(x.ANDL, x.Imm(1), x.AX)
	a.Bind(done)
	a.Do(x.POPQ, x.None, x.SI)
	a.Do(x.POPQ, x.None, x.DX)
	a.Do(x.POPQ, x.None, x.CX)
	a.Plain(x.RET)

	a.Bind(next)
	a.Do(x.ADDL, x.Imm(heap.EntrySize), x.CX)
	a.Jump(x.JMP, probe)

	a.Bind(miss)
	a.Do(x.MOVQ, x.Mem(x.SP, 16), x.CX)
	a.Do(x.MOVQ, x.Mem(x.SP, 8), x.DX)
	a.Do(x.MOVL, x.Imm(int(IsInstance)), x.AX)
	a.Far(x.CALL, s.CallLeaf)
	a.Do(x.XORL, x.Imm(1), x.AX)
	a.Jump(x.JMP, done)
}
