package routines

import (
	"maps"
	"math"
	"slices"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// term is an expression on doubles, or on their bits, from which a routine is made. One that occurs twice is
// computed once. A comparison gives a mask, all ones or all zeros.
type term struct {
	kind      termKind
	op        x.Op
	immediate x.Operand
	args      []*term
	bits      uint64 // of a constant
}

type termKind uint8

const (
	instructionTerm termKind = iota
	constantTerm
	parameterTerm
	branchTerm // a mask and two terms. It is only ever a formula's result, or that of another branch.
)

func bitsOf(bits uint64) *term { return &term{kind: constantTerm, bits: bits} }
func number(n float64) *term   { return bitsOf(math.Float64bits(n)) }

// instruction takes its operands in the manual's order. Only the second may be in memory.
func instruction(op x.Op, immediate x.Operand, args ...*term) *term {
	for i, arg := range args {
		if arg.kind == constantTerm && i != 1 {
			args[i] = &term{op: x.VMOVSD, args: []*term{arg}}
		}
	}
	return &term{op: op, immediate: immediate, args: args}
}

func commuting(op x.Op, a, b *term) *term {
	if a.kind == constantTerm {
		a, b = b, a
	}
	return instruction(op, x.None, a, b)
}

func (t *term) add(o *term) *term { return commuting(x.VADDSD, t, o) }
func (t *term) mul(o *term) *term { return commuting(x.VMULSD, t, o) }
func (t *term) sub(o *term) *term { return instruction(x.VSUBSD, x.None, t, o) }
func (t *term) div(o *term) *term { return instruction(x.VDIVSD, x.None, t, o) }
func (t *term) sqrt() *term       { return instruction(x.VSQRTSD, x.None, t, t) }
func (t *term) truncated() *term  { return instruction(x.VROUNDSD, x.Imm(0b1011), t, t) }

// subProduct rounds only once.
func (t *term) subProduct(a, b *term) *term { return instruction(x.VFNMADD231SD, x.None, a, b, t) }

func (t *term) and(o *term) *term        { return commuting(x.VANDPD, t, o) }
func (t *term) or(o *term) *term         { return commuting(x.VORPD, t, o) }
func (t *term) xor(o *term) *term        { return commuting(x.VXORPD, t, o) }
func (t *term) addBits(o *term) *term    { return commuting(x.VPADDQ, t, o) }
func (t *term) subBits(o *term) *term    { return instruction(x.VPSUBQ, x.None, t, o) }
func (t *term) shiftLeft(n int) *term    { return instruction(x.VPSLLQ, x.Imm(n), t) }
func (t *term) shiftRight(n int) *term   { return instruction(x.VPSRLQ, x.Imm(n), t) }
func (t *term) abs() *term               { return t.and(bitsOf(1<<63 - 1)) }
func (t *term) sign() *term              { return t.and(bitsOf(1 << 63)) }
func (t *term) equals(o *term) *term     { return instruction(x.VCMPSD, x.Imm(0), t, o) }
func (t *term) less(o *term) *term       { return instruction(x.VCMPSD, x.Imm(1), t, o) }
func (t *term) differs(o *term) *term    { return instruction(x.VCMPSD, x.Imm(4), t, o) }
func (t *term) atLeast(o *term) *term    { return instruction(x.VCMPSD, x.Imm(13), t, o) }
func (t *term) pick(yes, no *term) *term { return instruction(x.VBLENDVPD, x.None, no, yes, t) } // by the sign alone

// branch is pick for a mask, where only one of the terms is computed. The first is the likelier.
func (t *term) branch(yes, no *term) *term { return &term{kind: branchTerm, args: []*term{t, yes, no}} }

// passage is a straight run of instructions. It ends with a result, or with a mask and a passage for each way.
type passage struct {
	steps []*term
	last  *term
	ways  []*passage
	// uses counts those of each term from the passage's start on.
	uses map[*term]int
}

// plan lists what a result needs beyond the terms that are known.
func plan(result *term, known map[*term]bool) *passage {
	p := &passage{last: result, uses: map[*term]int{}}
	known = maps.Clone(known)
	var visit func(t *term)
	visit = func(t *term) {
		p.uses[t]++
		if t.kind == instructionTerm && !known[t] {
			known[t] = true
			for _, arg := range t.args {
				visit(arg)
			}
			p.steps = append(p.steps, t)
		}
	}
	if result.kind != branchTerm {
		visit(result)
		return p
	}
	p.last = result.args[0]
	visit(p.last)
	for _, way := range result.args[1:] {
		next := plan(way, known)
		p.ways = append(p.ways, next)
		for t, n := range next.uses {
			p.uses[t] += n
		}
	}
	return p
}

// holdings is the term in each SSE register.
type holdings [16]*term

func (h *holdings) dropUnused(uses map[*term]int) {
	for i, t := range h {
		if uses[t] == 0 {
			h[i] = nil
		}
	}
}

func (a *assembler) placeOf(t *term, held *holdings) x.Operand {
	if t.kind == constantTerm {
		return a.constant(qwords(t.bits))
	}
	return xmm.register(slices.Index(held[:], t))
}

func (a *assembler) emitStep(t *term, held *holdings, uses map[*term]int) {
	var operands []x.Operand
	if t.immediate != x.None {
		operands = append(operands, t.immediate)
	}
	for _, arg := range slices.Backward(t.args) {
		operands = append(operands, a.placeOf(arg, held))
		uses[arg]--
	}
	accumulates := t.op == x.VFNMADD231SD // in its result's register, which so must not be a factor's
	if !accumulates {
		held.dropUnused(uses)
	}
	free := slices.Index(held[:], nil)
	held[free] = t
	to := xmm.register(free)
	if accumulates {
		a.Do(x.VMOVAPD, operands[0], to)
		operands = operands[1:]
	}
	switch len(operands) {
	case 1:
		a.Do(t.op, operands[0], to)
	case 2:
		a.Do3(t.op, operands[0], operands[1], to)
	default:
		a.Do4(t.op, operands[0], operands[1], operands[2], to)
	}
}

func (a *assembler) emitPassage(p *passage, held holdings) {
	for _, t := range p.steps {
		a.emitStep(t, &held, p.uses)
	}
	last := a.placeOf(p.last, &held)
	if p.ways == nil {
		if p.last.kind == constantTerm {
			a.Do(x.VMOVSD, last, x.X0)
		} else if last != x.X0 {
			a.Do(x.VMOVAPD, last, x.X0)
		}
		a.Plain(x.RET)
		return
	}
	a.Do(x.VUCOMISD, last, last) // a mask of ones is a NaN
	a.unless(x.JPC, func() { a.emitPassage(p.ways[0], held) })
	a.emitPassage(p.ways[1], held)
}

// formula describes a pure routine of one double or two, which needs some of the SSE registers.
func formula(of func(first, second *term) *term, registers int) Descriptor {
	d := convention{sse: registers}.of(func(a *assembler) {
		first, second := &term{kind: parameterTerm}, &term{kind: parameterTerm}
		a.constantsIn(x.AX)
		a.emitPassage(plan(of(first, second), map[*term]bool{}), holdings{2: first, 3: second})
	}, avx|fma)
	d.Arguments = []x.Operand{x.X2, x.X3}
	d.Result = x.X0
	return d.pure()
}
