package x64

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

var everyRegister = setOf(abi.SavedRegisters[:]...)

// arrivesIn returns the register of a Param, or None for any other value and for one that stays in its slot.
func arrivesIn(f *ssa.Func, v *ssa.Value) x.Operand {
	if v.Op != ssa.Param || f.OSR {
		return x.None
	}
	for argument := range abi.Arguments(f.Method.Body().Arguments) {
		if int64(argument.Slot) == v.K {
			return argument.Register
		}
	}
	return x.None
}

func parameter(s *selector, v *ssa.Value) {
	s.begin(v)
	if r := arrivesIn(s.graph, v); r != x.None {
		s.resultIn(r)
		s.emit(func() {})
		return
	}
	read(s, v, literal(x.Mem(abi.Frame, s.graph.Method.Local(int(v.K)))))
}

// prologue emits the three entries: from a plain frame's call, from an optimized one's, and from Go.
func (e *encoder) prologue() {
	f := e.code.Graph
	first := e.Here()
	if f.OSR {
		e.whenPlaced(func() { e.unit.Body = e.addressOf(first) })
		return
	}
	load := func(slot func(local int) x.Operand) {
		for _, v := range f.Blocks[0].Values {
			if r := arrivesIn(f, v); r != x.None {
				e.Move(v.Kind, slot(int(v.K)), r)
			}
		}
	}
	load(func(local int) x.Operand { return x.Mem(abi.Frame, frames.Operand(local)).Plus(x.CX, 1) })
	registers := e.Here()
	body := e.NewLabel()
	e.Do(x.ADDL, x.Imm(f.Method.Span), x.CX)
	abi.PushFrame(e.Assembler.Assembler)
	e.SlowPath(body, func() {
		load(func(local int) x.Operand { return x.Mem(abi.Frame, f.Method.Local(local)) })
	})
	e.whenPlaced(func() {
		e.unit.Entry = e.addressOf(first)
		e.unit.RegisterEntry = e.addressOf(registers)
		e.unit.Body = e.addressOf(body)
	})
}

// passArguments makes a call's arguments the instruction's inputs, and returns their adapter.
func passArguments(s *selector, args []*ssa.Value) abi.Adapter {
	kinds := make([]byte, len(args))
	for i, arg := range args {
		kinds[i] = byte(arg.Kind)
	}
	s.in.Clobbers = everyRegister
	for argument := range abi.Arguments(string(kinds)) {
		if arg := args[argument.Index]; argument.Register == x.None {
			s.input(arg, lir.Outgoing, lir.FirstSlot+lir.Location(argument.Slot))
		} else {
			s.input(arg, lir.Fixed, lir.Location(argument.Register))
		}
	}
	adapter, err := s.adapters.For(string(kinds))
	if err != nil {
		panic(ssa.Bailout(err.Error()))
	}
	return adapter
}

// throughVTable reports whether a call alone needs an entry of its receiver's vtable.
func throughVTable(s *selector, v *ssa.Value) bool {
	entry := v.Args[0]
	return s.onlyHere(entry, ssa.Metadata) && len(v.Args) > 1 &&
		entry.Args[0].Op == ssa.ClassOf && entry.Args[0].Args[0] == v.Args[1]
}

// findMethod returns what loads a call's method into AX, once the arguments are in place.
func findMethod(s *selector, v *ssa.Value) func() {
	e := s.asm
	method := v.Args[0]
	switch {
	case method.IsConst():
		return func() { e.Load(uint64(method.K), x.AX) }
	case throughVTable(s, v):
		if class := s.fold(method).Args[0]; s.onlyHere(class, ssa.ClassOf) {
			s.fold(class)
		}
		receiver := s.in.Inputs[0]
		return func() {
			e.Do(x.MOVL, abi.Field(operandAt(receiver.At), 0), x.AX)
			e.Do(x.MOVQ, abi.Block(x.AX, uintptr(method.K)), x.AX)
		}
	}
	s.input(method, lir.Fixed, lir.Location(x.DX))
	return func() { e.Do(x.MOVQ, x.DX, x.AX) }
}

func call(s *selector, v *ssa.Value) {
	e := s.asm
	adapter := passArguments(s, v.Args[1:])
	loadMethod := findMethod(s, v)
	at := s.safepoint()
	s.emitThenTake(x.AX, func() {
		first := frames.Operand(at.Slots)
		loadMethod()
		e.beforeCall(v, at)
		if adapter == 0 {
			e.Do(x.MOVL, x.Imm(first), x.CX)
		} else {
			e.Load(adapter.Above(first), x.CX)
		}
		if callee := v.Args[0].Method; callee != nil {
			e.callDirectly(callee)
		} else {
			abi.CallEntry(e.Assembler.Assembler, classes.MethodRegisterEntry)
		}
		if first != 0 {
			e.Do(x.SUBQ, x.Imm(first), abi.Frame)
		}
		back := e.Here()
		e.whenPlaced(func() { e.unit.Safepoints[at.Number].Return = uint32(back.Offset()) })
	})
}

// callDirectly emits a call whose target the engine keeps equal to a method's register entry.
func (e *encoder) callDirectly(callee *classes.Method) {
	site := e.PatchableCall()
	e.whenPlaced(func() { e.unit.Calls = append(e.unit.Calls, abi.DirectCall{Callee: callee, Offset: site.Offset()}) })
}

// landingPad returns where a value that has thrown goes on, with the throwable in AX, if it has a way to handlers.
func (e *encoder) landingPad(v *ssa.Value, at *lir.Safepoint) (pad x.Label, has bool) {
	b := e.block
	if b.End.Op != ssa.Catch || b.Values[len(b.Values)-1] != v {
		return pad, false
	}
	pad = e.NewLabel()
	handlers := e.edge(1)
	e.OutOfLine(func() {
		e.Bind(pad)
		e.RoomForJump()
		e.Jump(x.JMP, handlers)
	})
	e.whenPlaced(func() { e.unit.Safepoints[at.Number].LandingPad = uint32(pad.Offset()) })
	return pad, true
}

// beforeCall sets the frame's pc, which also says what a throwable is to do here.
func (e *encoder) beforeCall(v *ssa.Value, at *lir.Safepoint) {
	method := e.code.Graph.Method
	unwinding := abi.AskRuntime
	switch pad, has := e.landingPad(v, at); {
	case has && method.Body().MaxLocals > 0:
		unwinding = abi.Lands
		e.StoreCodeOffset(pad, x.Mem(abi.Frame, method.Local(0)))
	case !has && e.unit.Safepoints[at.Number].Transparent():
		unwinding = abi.Passes
	}
	_, _, _, pc := abi.Header()
	e.Do(x.MOVL, x.Imm(e.unit.PC(at.Number, unwinding)), pc)
}

func runtimeCall(s *selector, v *ssa.Value) {
	e := s.asm
	s.fixed(everyRegister, nil)
	at := s.safepoint(v.Args...)
	s.emitThenTake(x.AX, func() {
		e.landingPad(v, at)
		e.callRuntime(at)
	})
}

func throw(s *selector, v *ssa.Value) {
	e := s.asm
	s.fixed(everyRegister, v.Args, x.CX, x.DX)
	at := s.safepoint()
	s.emit(func() {
		e.beforeCall(v, at)
		if abi.Exit(v.K) == abi.ThrowObject && e.unit.Safepoints[at.Number].Transparent() {
			e.Far(x.JMP, e.Stubs.Unwind)
			return
		}
		e.Do(x.MOVL, abi.Exit(v.K).Optimized(), x.AX)
		e.Plain(x.RET)
	})
}
