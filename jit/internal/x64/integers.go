package x64

import (
	"math"
	"math/bits"

	"golang.org/x/sys/cpu"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/masm"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// integerOps has the instructions on ints and on longs, and then their forms with a target of its own, from BMI.
var integerOps = [...][4]x.Op{
	ssa.Add: {x.ADDL, x.ADDQ}, ssa.Sub: {x.SUBL, x.SUBQ}, ssa.Mul: {x.IMULL, x.IMULQ}, ssa.Neg: {x.NEGL, x.NEGQ},
	ssa.And: {x.ANDL, x.ANDQ, x.ANDNL, x.ANDNQ}, ssa.Or: {x.ORL, x.ORQ}, ssa.Xor: {x.XORL, x.XORQ},
	ssa.Shl: {x.SHLL, x.SHLQ, x.SHLXL, x.SHLXQ}, ssa.Shr: {x.SARL, x.SARQ, x.SARXL, x.SARXQ},
	ssa.Ushr: {x.SHRL, x.SHRQ, x.SHRXL, x.SHRXQ}, ssa.Rotl: {x.ROLL, x.ROLQ, x.RORXL, x.RORXQ},
	ssa.LeadingZeros: {x.BSRL, x.BSRQ, x.LZCNTL, x.LZCNTQ}, ssa.TrailingZeros: {x.BSFL, x.BSFQ, x.TZCNTL, x.TZCNTQ},
	ssa.BitCount: {x.POPCNTL, x.POPCNTQ}, ssa.SwapBytes: {x.BSWAPL, x.BSWAPQ},
}

// hasBMI reports whether the processor has both sets. Each that has them has LZCNT too.
func hasBMI() bool { return cpu.X86.HasBMI1 && cpu.X86.HasBMI2 }

// extensions load what is narrower than an int.
var extensions = [...]x.Op{ssa.Int8: x.MOVBLSX, ssa.Uint8: x.MOVBLZX, ssa.Int16: x.MOVWLSX, ssa.Uint16: x.MOVWLZX}

func instructionFor(v *ssa.Value) x.Op { return integerOps[v.Op][v.Args[0].Kind.Slots()-1] }
func bmiFor(v *ssa.Value) x.Op         { return integerOps[v.Op][v.Args[0].Kind.Slots()+1] }

func integer(s *selector, v *ssa.Value) {
	s.begin(v)
	switch v.Op {
	case ssa.Add:
		add(s, v)
	case ssa.Mul:
		multiply(s, v)
	case ssa.And:
		and(s, v)
	case ssa.Sub, ssa.Or, ssa.Xor:
		binary(s, instructionFor(v), v)
	case ssa.Neg, ssa.SwapBytes:
		s.single(instructionFor(v), operand{}, s.overwriting(v.Args[0]))
	case ssa.Shl, ssa.Shr, ssa.Ushr, ssa.Rotl:
		shift(s, v)
	case ssa.Div, ssa.Rem:
		divide(s, v)
	case ssa.MulHigh:
		multiplyHigh(s, v)
	case ssa.LeadingZeros, ssa.TrailingZeros:
		countZeros(s, v)
	case ssa.BitCount:
		unary(s, instructionFor(v), v.Args[0])
	case ssa.Convert:
		unary(s, masm.Sized(v.Kind, x.MOVL, x.MOVLQSX), v.Args[0])
	case ssa.Narrow:
		unary(s, extensions[v.MemType], v.Args[0])
	case ssa.Min, ssa.Max:
		extreme(s, v)
	case ssa.Select:
		choose(s, v)
	case ssa.Test:
		test(s, v)
	case ssa.Compare3:
		order(s, v)
	default:
		panic("no instruction for " + v.Line())
	}
}

// variable is an input that is in memory or a register, and so no immediate.
func variable(s *selector, v *ssa.Value) operand {
	if v.IsConst() {
		return s.register(v)
	}
	return s.source(v)
}

// unary is an instruction that reads one operand and writes another.
func unary(s *selector, op x.Op, arg *ssa.Value) {
	s.single(op, variable(s, arg), s.result(lir.Shared))
}

// binary is an instruction that changes its first operand.
func binary(s *selector, op x.Op, v *ssa.Value) {
	a, b := v.Args[0], v.Args[1]
	// Of two NaNs the first one's bits come out, so floats keep their order.
	commutes := v.Op.Commutes() && !v.Kind.Floating()
	if commutes && !b.IsConst() && s.loadsWhole(a) {
		a, b = b, a
	}
	r := s.overwriting(a)
	second := s.source(b)
	if commutes && second.mode == isValue {
		s.in.Overlap = lir.TiedToEither
	}
	s.single(op, second, r)
}

// scaled reports whether a value is a shift that an address can do.
func scaled(s *selector, v *ssa.Value) bool {
	return s.onlyHere(v, ssa.Shl) && v.Args[1].IsConst() && uint64(v.Args[1].K) <= 3
}

// add uses LEA, which leaves its operands alone and can shift one of them.
func add(s *selector, v *ssa.Value) {
	a, b := v.Args[0], v.Args[1]
	if s.loadsWhole(b) || s.loadsWhole(a) && !b.IsConst() {
		binary(s, instructionFor(v), v)
		return
	}
	if scaled(s, a) && !b.IsConst() {
		a, b = b, a
	}
	sum := operand{mode: atAddress, base: s.register(a).base, scale: 1}
	switch {
	case fitsImmediate(b):
		sum.offset = int32(b.K)
	case scaled(s, b):
		sum.index = s.register(s.fold(b).Args[0]).base
		sum.scale = 1 << b.Args[1].K
	default:
		sum.index = s.register(b).base
	}
	e := s.asm
	result := s.result(lir.Shared)
	s.emit(func() {
		switch r := result.base.At; {
		case r == sum.base.At && sum.index == nil:
			e.Do(instructionFor(v), x.Imm(sum.offset), operandAt(r))
		case r == sum.base.At && sum.scale == 1:
			e.Do(instructionFor(v), operandAt(sum.index.At), operandAt(r))
		case sum.index != nil && r == sum.index.At && sum.scale == 1:
			e.Do(instructionFor(v), operandAt(sum.base.At), operandAt(r))
		default:
			e.Do(masm.Sized(v.Kind, x.LEAL, x.LEAQ), e.at(sum), operandAt(r))
		}
	})
}

func and(s *selector, v *ssa.Value) {
	e := s.asm
	a, b := v.Args[0], v.Args[1]
	inverted := func(arg *ssa.Value) bool { return s.onlyHere(arg, ssa.Xor) && arg.Args[1].Equals(-1) }
	if inverted(b) {
		a, b = b, a
	}
	switch {
	case b.Equals(math.MaxUint32) && s.onlyHere(a, ssa.Convert) && a.Args[0].Kind == ssa.Int:
		unary(s, x.MOVL, s.fold(a).Args[0])
	case b.Equals(math.MaxUint32):
		unary(s, x.MOVL, a)
	case inverted(a) && hasBMI() && !b.IsConst():
		mask, other, r := s.register(s.fold(a).Args[0]), s.source(b), s.result(lir.Shared)
		s.emit(func() { e.Do3(bmiFor(v), e.at(other), e.at(mask), e.at(r)) })
	default:
		binary(s, instructionFor(v), v)
	}
}

// multiply uses a shift and an addition where those are quicker.
func multiply(s *selector, v *ssa.Value) {
	if !fitsImmediate(v.Args[1]) {
		binary(s, instructionFor(v), v)
		return
	}
	e := s.asm
	k := v.Args[1].K
	a := s.register(v.Args[0])
	r := s.result(lir.Shared)
	switch below, above := k > 2 && (k+1)&k == 0, k > 2 && (k-1)&(k-2) == 0; {
	case k == 3 || k == 5 || k == 9:
		multiple := operand{mode: atAddress, base: a.base, index: a.base, scale: uint8(k - 1)}
		s.single(masm.Sized(v.Kind, x.LEAL, x.LEAQ), multiple, r)
	case below:
		s.emit(func() { e.shiftThen(masm.Sized(v.Kind, x.SUBL, x.SUBQ), v.Kind, k+1, e.at(a), e.at(r)) })
	case above:
		s.emit(func() { e.shiftThen(masm.Sized(v.Kind, x.ADDL, x.ADDQ), v.Kind, k-1, e.at(a), e.at(r)) })
	default:
		s.emit(func() { e.Do3(masm.Sized(v.Kind, x.IMUL3L, x.IMUL3Q), x.Imm(k), e.at(a), e.at(r)) })
	}
}

// shiftThen multiplies by a power of two, and then adds or subtracts the factor once more.
func (e *encoder) shiftThen(op x.Op, kind ssa.Kind, power int64, factor, to x.Operand) {
	if factor == to {
		factor = x.AX
		e.Move(kind, to, factor)
	} else {
		e.Move(kind, factor, to)
	}
	e.Do(masm.Sized(kind, x.SHLL, x.SHLQ), x.Imm(bits.TrailingZeros64(uint64(power))), to)
	e.Do(op, factor, to)
}

func multiplyHigh(s *selector, v *ssa.Value) {
	e := s.asm
	s.fixed(setOf(x.CX, x.DX), v.Args, x.CX, x.DX)
	s.resultIn(x.DX)
	s.emit(func() {
		e.Do(x.MOVQ, x.DX, x.AX)
		e.Do(x.IMULQ, x.CX, x.None)
	})
}

func shift(s *selector, v *ssa.Value) {
	e := s.asm
	count := v.Args[1]
	mask := masm.Width(v.Kind) - 1
	switch {
	case count.IsConst() && v.Op == ssa.Rotl && hasBMI():
		from, r := variable(s, v.Args[0]), s.result(lir.Shared)
		s.emit(func() { e.Do3(bmiFor(v), x.Imm(-count.K&mask), e.at(from), e.at(r)) })
	case count.IsConst():
		s.single(instructionFor(v), literal(x.Imm(count.K&mask)), s.overwriting(v.Args[0]))
	case v.Op != ssa.Rotl && hasBMI():
		by, from, r := s.register(count), variable(s, v.Args[0]), s.result(lir.Shared)
		s.emit(func() { e.Do3(bmiFor(v), e.at(by), e.at(from), e.at(r)) })
	default:
		s.fixed(setOf(x.CX, x.DX), v.Args, x.DX, x.CX)
		s.resultIn(x.DX)
		s.single(instructionFor(v), literal(x.CX), literal(x.DX))
	}
}

func countZeros(s *selector, v *ssa.Value) {
	if hasBMI() {
		unary(s, bmiFor(v), v.Args[0])
		return
	}
	e := s.asm
	from, r := s.register(v.Args[0]), s.result(lir.Shared)
	width := masm.Width(v.Args[0].Kind)
	ifZero := width
	if v.Op == ssa.LeadingZeros {
		ifZero = 2*width - 1
	}
	s.emit(func() {
		e.Do(instructionFor(v), e.at(from), e.at(r))
		e.Do(x.MOVL, x.Imm(ifZero), x.AX)
		e.Do(x.CMOVLEQ, x.AX, e.at(r))
		if v.Op == ssa.LeadingZeros {
			e.Do(x.XORL, x.Imm(width-1), e.at(r))
		}
	})
}

func divide(s *selector, v *ssa.Value) {
	e := s.asm
	if by := v.Args[1]; isSmallPowerOfTwo(by) {
		divideByPower(s, v, by.K)
		return
	} else if by.IsConst() && by.K > 1 {
		divideBy(s, v, uint64(by.K))
		return
	}
	s.fixed(setOf(x.CX, x.DX), v.Args, x.DX, x.CX)
	from := x.AX
	if v.Op == ssa.Rem {
		from = x.DX
	}
	s.emitThenTake(from, func() {
		e.Move(v.Kind, x.DX, x.AX)
		e.Divide(v.Kind, x.CX)
	})
}

func isSmallPowerOfTwo(v *ssa.Value) bool { return fitsImmediate(v) && v.K > 1 && v.K&(v.K-1) == 0 }

// divideByPower rounds toward zero by adding one less than the divisor to a negative dividend.
func divideByPower(s *selector, v *ssa.Value, divisor int64) {
	e := s.asm
	kind := v.Kind
	result := s.overwriting(v.Args[0])
	s.emit(func() {
		r := e.at(result)
		e.Do(masm.Sized(kind, x.LEAL, x.LEAQ), x.Mem(r, int32(divisor-1)), x.AX)
		e.Do(masm.Sized(kind, x.TESTL, x.TESTQ), r, r)
		if v.Op == ssa.Div {
			e.Do(x.CMOVQLT, x.AX, r)
			e.Do(masm.Sized(kind, x.SARL, x.SARQ), x.Imm(bits.TrailingZeros64(uint64(divisor))), r)
			return
		}
		e.Do(x.CMOVQGE, r, x.AX)
		e.Do(masm.Sized(kind, x.ANDL, x.ANDQ), x.Imm(-divisor), x.AX)
		e.Do(masm.Sized(kind, x.SUBL, x.SUBQ), x.AX, r)
	})
}

func divideBy(s *selector, v *ssa.Value, divisor uint64) {
	e := s.asm
	kind := v.Kind
	dividend, quotient := literal(x.CX), literal(x.DX)
	if kind == ssa.Int {
		dividend = s.register(v.Args[0])
		quotient = s.result(lir.Apart)
	} else {
		s.fixed(setOf(x.CX, x.DX), v.Args[:1], x.CX)
		s.resultIn(x.DX)
	}
	signed := v.Args[0].Range().Low < 0
	s.emit(func() {
		e.DivideByConstant(kind, e.at(dividend), e.at(quotient), divisor, signed)
		if v.Op == ssa.Rem {
			e.multiplyBy(kind, -int64(divisor), e.at(quotient))
			e.Do(masm.Sized(kind, x.ADDL, x.ADDQ), e.at(dividend), e.at(quotient))
		}
	})
}

// multiplyBy may change AX.
func (e *encoder) multiplyBy(kind ssa.Kind, factor int64, r x.Operand) {
	if factor == int64(int32(factor)) {
		e.Do3(masm.Sized(kind, x.IMUL3L, x.IMUL3Q), x.Imm(factor), r, r)
		return
	}
	e.Load(uint64(factor), x.AX)
	e.Do(x.IMULQ, x.AX, r)
}
