package x64

import (
	"golang.org/x/sys/cpu"

	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/masm"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// floatOps has the instructions on floats and on doubles, and then their forms with a target of its own, from AVX.
var floatOps = [...][4]x.Op{
	ssa.Add: {x.ADDSS, x.ADDSD, x.VADDSS, x.VADDSD},
	ssa.Sub: {x.SUBSS, x.SUBSD, x.VSUBSS, x.VSUBSD},
	ssa.Mul: {x.MULSS, x.MULSD, x.VMULSS, x.VMULSD},
	ssa.Div: {x.DIVSS, x.DIVSD, x.VDIVSS, x.VDIVSD},
}

// floating selects what takes or makes a float or a double.
func floating(s *selector, v *ssa.Value) {
	e := s.asm
	a := v.Args[0]
	s.begin(v)
	switch v.Op {
	case ssa.Add, ssa.Sub, ssa.Mul, ssa.Div:
		arithmetic(s, v)
	case ssa.Rem:
		callLeaf(s, v, int64(abi.Remainder))
	case ssa.MathCall:
		callLeaf(s, v, int64(abi.MathCall)|v.K<<abi.MathShift)
	case ssa.Neg, ssa.Abs:
		changeSign(s, v)
	case ssa.Min, ssa.Max:
		extremeFloat(s, v)
	case ssa.Sqrt:
		r := s.overwriting(a)
		s.single(x.SQRTSD, r, r)
	case ssa.Round:
		const quietly = 8
		r := s.overwriting(a)
		s.emit(func() { e.Do3(x.ROUNDSD, x.Imm(v.K|quietly), e.at(r), e.at(r)) })
	case ssa.Fma:
		r, first, second := s.overwriting(v.Args[2]), s.register(a), s.source(v.Args[1])
		s.emit(func() { e.Do3(masm.Sized(v.Kind, x.VFMADD231SS, x.VFMADD231SD), e.at(second), e.at(first), e.at(r)) })
	case ssa.Bitcast:
		s.single(masm.Sized(v.Kind, x.MOVL, x.MOVQ), s.register(a), s.result(lir.Shared))
	case ssa.Compare3:
		orderFloats(s, v)
	case ssa.Convert:
		convert(s, v)
	default:
		panic("no instruction for " + v.Line())
	}
}

func arithmetic(s *selector, v *ssa.Value) {
	e := s.asm
	if !cpu.X86.HasAVX {
		binary(s, floatOps[v.Op][v.Kind.Slots()-1], v)
		return
	}
	a, b, r := s.register(v.Args[0]), s.source(v.Args[1]), s.result(lir.Shared)
	s.emit(func() { e.Do3(floatOps[v.Op][v.Kind.Slots()+1], e.at(b), e.at(a), e.at(r)) })
}

// extremeFloat takes the processor's answer both ways round, since that is the second operand of two zeros.
// The result is the first NaN, if there is one.
func extremeFloat(s *selector, v *ssa.Value) {
	e := s.asm
	pick, join := masm.Sized(v.Kind, x.MAXSS, x.MAXSD), x.ANDPS
	if v.Op == ssa.Min {
		pick, join = masm.Sized(v.Kind, x.MINSS, x.MINSD), x.ORPS
	}
	order := masm.Sized(v.Kind, x.UCOMISS, x.UCOMISD)
	result, second := s.overwriting(v.Args[0]), s.register(v.Args[1])
	s.emit(func() {
		r, b := e.at(result), e.at(second)
		unordered, done := e.NewLabel(), e.NewLabel()
		e.Do(order, b, r)
		e.Jump(x.JPS, unordered)
		e.Do(x.MOVAPS, b, x.X1)
		e.Do(pick, r, x.X1)
		e.Do(pick, b, r)
		e.Do(join, x.X1, r)
		e.Bind(done)
		e.SlowPath(unordered, func() {
			e.Do(order, r, r)
			e.Jump(x.JPS, done)
			e.Do(x.MOVAPS, b, r)
		})
	})
}

func changeSign(s *selector, v *ssa.Value) {
	op := x.XORPS
	mask := uint64(1) << (masm.Width(v.Kind) - 1)
	if v.Op == ssa.Abs {
		op = x.ANDPS
		mask--
	}
	r := s.overwriting(v.Args[0])
	s.single(op, s.register(s.graph.Const(v.Kind, int64(mask))), r)
}

// isFloatRoot reports whether a value is a float's root by way of a double, which rounds as if there were none.
func isFloatRoot(s *selector, v *ssa.Value) bool {
	root := v.Args[0]
	return v.Kind == ssa.Float && s.onlyHere(root, ssa.Sqrt) &&
		s.onlyHere(root.Args[0], ssa.Convert) && root.Args[0].Args[0].Kind == ssa.Float
}

func convert(s *selector, v *ssa.Value) {
	e := s.asm
	from, to := v.Args[0].Kind, v.Kind
	switch {
	case !to.Floating():
		number, r := s.register(v.Args[0]), s.result(lir.Apart)
		s.emit(func() { e.Truncate(from, to, e.at(number), e.at(r)) })
	case isFloatRoot(s, v):
		r := s.overwriting(s.fold(s.fold(v.Args[0]).Args[0]).Args[0])
		s.single(x.SQRTSS, r, r)
	case from.Floating():
		r := s.overwriting(v.Args[0])
		s.single(masm.Sized(from, x.CVTSS2SD, x.CVTSD2SS), r, r)
	default:
		number, r := variable(s, v.Args[0]), s.result(lir.Apart)
		toFloat := masm.Sized(from, x.CVTSL2SS, x.CVTSQ2SS)
		toDouble := masm.Sized(from, x.CVTSL2SD, x.CVTSQ2SD)
		s.emit(func() {
			e.Do(x.XORPS, e.at(r), e.at(r)) // or the conversion would wait for its old content
			e.Do(masm.Sized(to, toFloat, toDouble), e.at(number), e.at(r))
		})
	}
}

// orderFloats compares so that NaN counts as below, and turns the answer round if it should count as above.
func orderFloats(s *selector, v *ssa.Value) {
	e := s.asm
	a, b := s.register(v.Args[0]), s.register(v.Args[1])
	if v.K > 0 {
		a, b = b, a
	}
	result := s.result(lir.Apart)
	s.emit(func() {
		r := e.at(result)
		e.Do(x.XORL, r, r)
		e.Do(masm.Sized(v.Args[0].Kind, x.UCOMISS, x.UCOMISD), e.at(b), e.at(a))
		e.Do(x.SETHI, x.None, r)
		e.Do(x.SBBL, x.Imm(0), r)
		if v.K > 0 {
			e.Do(x.NEGL, x.None, r)
		}
	})
}

// callLeaf has Go work on doubles, which hold the remainder of two floats exactly.
func callLeaf(s *selector, v *ssa.Value, call int64) {
	e := s.asm
	s.fixed(setOf(x.CX, x.DX), v.Args, x.CX, x.DX)
	s.emitThenTake(x.X0, func() {
		for _, r := range []x.Operand{x.CX, x.DX} {
			if v.Kind == ssa.Float {
				e.Do(x.MOVQ, r, x.X0)
				e.Do(x.CVTSS2SD, x.X0, x.X0)
				e.Do(x.MOVQ, x.X0, r)
			}
		}
		e.Do(x.MOVL, x.Imm(call), x.AX)
		e.Far(x.CALL, e.Stubs.CallLeaf)
		e.Do(x.MOVQ, x.AX, x.X0)
		if v.Kind == ssa.Float {
			e.Do(x.CVTSD2SS, x.X0, x.X0)
		}
	})
}
