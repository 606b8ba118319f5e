package x64

import (
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/masm"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// conditions has the jump, the conditional move and the set instruction of each comparison of integers.
var conditions = [...]struct{ jump, move, set x.Op }{
	ssa.Eq: {x.JEQ, x.CMOVQEQ, x.SETEQ}, ssa.Ne: {x.JNE, x.CMOVQNE, x.SETNE},
	ssa.Lt: {x.JLT, x.CMOVQLT, x.SETLT}, ssa.Ge: {x.JGE, x.CMOVQGE, x.SETGE},
	ssa.Gt: {x.JGT, x.CMOVQGT, x.SETGT}, ssa.Le: {x.JLE, x.CMOVQLE, x.SETLE},
	ssa.Below: {x.JCS, x.CMOVQCS, x.SETCS}, ssa.AboveEq: {x.JCC, x.CMOVQCC, x.SETCC},
	ssa.Above: {x.JHI, x.CMOVQHI, x.SETHI}, ssa.BelowEq: {x.JLS, x.CMOVQLS, x.SETLS},
}

// floatJumps has the jump of each comparison of floats, which sets the flags as one without signs does.
var floatJumps = [...]x.Op{ssa.Gt: x.JHI, ssa.Ge: x.JCC, ssa.Lt: x.JCS, ssa.Le: x.JLS, ssa.Eq: x.JEQ, ssa.Ne: x.JNE}

// comparison is the instruction that sets the flags for a value's first two arguments.
type comparison struct {
	op            x.Op
	first, second operand
	kind          ssa.Kind
	cond          ssa.Cond
}

func compare(s *selector, v *ssa.Value) comparison {
	a, b := v.Args[0], v.Args[1]
	if a.Kind.Floating() {
		return compareFloats(s, a, b, v.Cond)
	}
	c := comparison{op: masm.Sized(a.Kind, x.CMPL, x.CMPQ), kind: a.Kind, cond: v.Cond}
	forZero := b.Equals(0) && (v.Cond == ssa.Eq || v.Cond == ssa.Ne)
	switch {
	case forZero && s.onlyHere(a, ssa.And):
		c.op = masm.Sized(a.Kind, x.TESTL, x.TESTQ)
		c.first = s.direct(s.fold(a).Args[1])
		c.second = s.register(a.Args[0])
	case forZero && s.onlyHere(a, ssa.Rem) && isSmallPowerOfTwo(a.Args[1]):
		c.op = masm.Sized(a.Kind, x.TESTL, x.TESTQ)
		c.first = literal(x.Imm(s.fold(a).Args[1].K - 1))
		c.second = s.register(a.Args[0])
	case fitsImmediate(b) && s.loads(a) && memTypeOf(a) == ssa.Int8 && b.K == int64(int8(b.K)):
		c.op = x.CMPB
		c.first = s.memoryOf(s.fold(a))
		c.second = s.direct(b)
	case !a.IsConst() && (fitsImmediate(b) || s.loadsWhole(a)):
		c.first = s.source(a)
		c.second = s.direct(b)
	default:
		c.first = s.register(a)
		c.second = s.source(b)
	}
	return c
}

func compareFloats(s *selector, a, b *ssa.Value, cond ssa.Cond) comparison {
	// Unordered floats set the flags of "below", so the side that they fall on is put there.
	if order := cond &^ ssa.Eq; order == ssa.Lt || order == ssa.Gt|ssa.Unordered {
		a, b = b, a
		cond = cond.Swapped()
	}
	c := comparison{op: masm.Sized(a.Kind, x.UCOMISS, x.UCOMISD), kind: a.Kind, cond: cond}
	c.second = s.register(a)
	c.first = s.source(b)
	return c
}

func (e *encoder) setFlags(c comparison) {
	first, second := e.at(c.first), e.at(c.second)
	if second == x.Imm(0) && first.IsRegister() {
		e.Do(masm.Sized(c.kind, x.TESTL, x.TESTQ), first, first)
	} else {
		e.Do(c.op, first, second)
	}
}

// jumpIf compares, and jumps if the outcome is as wanted.
func (e *encoder) jumpIf(c comparison, holds bool, to x.Label) {
	e.setFlags(c)
	if !holds {
		c.cond = c.cond.Negated(c.kind)
	}
	switch cond := c.cond; {
	case !c.kind.Floating():
		e.Jump(conditions[cond].jump, to)
	case cond == ssa.Eq:
		unordered := e.NewLabel()
		e.Jump(x.JPS, unordered)
		e.Jump(x.JEQ, to)
		e.Bind(unordered)
	case cond == ssa.Ne|ssa.Unordered:
		e.Jump(x.JNE, to)
		e.Jump(x.JPS, to)
	default:
		e.Jump(floatJumps[cond&^ssa.Unordered], to)
	}
}

func extreme(s *selector, v *ssa.Value) {
	e := s.asm
	r := s.overwriting(v.Args[0])
	other := s.register(v.Args[1])
	exchange := x.CMOVQLT
	if v.Op == ssa.Min {
		exchange = x.CMOVQGT
	}
	s.emit(func() {
		e.Do(masm.Sized(v.Kind, x.CMPL, x.CMPQ), e.at(r), e.at(other))
		e.Do(exchange, e.at(other), e.at(r))
	})
}

func choose(s *selector, v *ssa.Value) {
	e := s.asm
	r := s.overwriting(v.Args[3])
	chosen := s.register(v.Args[2])
	c := compare(s, v)
	s.emit(func() {
		e.setFlags(c)
		e.Do(conditions[c.cond].move, e.at(chosen), e.at(r))
	})
}

func test(s *selector, v *ssa.Value) {
	e := s.asm
	c := compare(s, v)
	r := s.result(lir.Shared)
	s.emit(func() {
		e.setFlags(c)
		e.Do(conditions[c.cond].set, x.None, x.AX)
		e.Do(x.MOVBLZX, x.AX, e.at(r))
	})
}

func order(s *selector, v *ssa.Value) {
	e := s.asm
	c := compare(s, v)
	r := s.result(lir.Shared)
	s.emit(func() {
		e.setFlags(c)
		e.Do(x.SETGT, x.None, e.at(r))
		e.Do(x.SETLT, x.None, x.AX)
		e.Do(x.SUBL, x.AX, e.at(r))
		e.Do(x.MOVBLSX, e.at(r), e.at(r))
	})
}
