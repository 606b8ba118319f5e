package avx

import (
	"math/bits"
	"slices"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// bySize has an instruction for lanes of 1, 2, 4 and 8 bytes, or else 0.
type bySize [4]x.Op

func (ops bySize) of(size int64) x.Op { return ops[bits.TrailingZeros64(uint64(size))] }

// lowering makes one run of instructions.
type lowering struct {
	*Program
	code  code
	lanes int
	// size is the bytes of a lane in the instructions that are being made.
	size int64
	// inLoop says that constants are invariants. Outside the loops they come straight from the table.
	inLoop bool
	values map[*ssa.Node]operand
	// inverses has the masks of tests that the processor can only make the other way round.
	inverses map[*ssa.Node]operand
	// onlyIn has a mask for every store, if not all lanes are to be done.
	onlyIn   []operand
	virtuals int
	failed   bool
}

func (p *Program) newLowering(lanes int, inLoop bool) *lowering {
	return &lowering{
		Program: p, lanes: lanes, inLoop: inLoop,
		values: map[*ssa.Node]operand{}, inverses: map[*ssa.Node]operand{},
	}
}

func (l *lowering) finish() code {
	l.temporaries = max(l.temporaries, l.code.allocate())
	return l.code
}

func (p *Program) lowerStep(lanes int) (step code, ok bool) { return p.newLowering(lanes, true).step() }

func (l *lowering) step() (step code, ok bool) {
	for i, n := range l.kernel.Nodes {
		l.size = n.Size
		switch {
		case n.Op == ssa.Const, n.Op == ssa.Param, n.Op == ssa.Load && l.canWait(i):
		case n.Op == ssa.Store:
			l.store(n)
		case n.Op == ssa.Guard:
			mask := l.value(n.Args[0])
			l.emit(x.VPTEST, mask, mask)
			l.emit(leaveUnlessZero)
		case n.Op == ssa.Test && !n.Args[0].Kind.Floating():
			l.compareIntegers(n)
		default:
			l.values[n] = l.compute(n)
		}
	}
	l.carry()
	return l.finish(), !l.failed
}

func (l *lowering) compute(n *ssa.Node) operand {
	switch {
	case n.Op == ssa.Load:
		return l.load(n)
	case n.Op == ssa.Phi:
		return l.iteration()
	case n.Op == ssa.Bitcast:
		return l.value(n.Args[0])
	case n.Op == ssa.Select:
		return l.selection(n)
	case n.Kind.Floating() || n.Args[0].Kind.Floating():
		return l.floating(n)
	}
	return l.integer(n)
}

func (l *lowering) selection(n *ssa.Node) operand {
	blend := x.VPBLENDVB
	if n.Kind.Floating() {
		blend = x.VBLENDVPS
	}
	ifSo, ifNot := l.value(n.Args[1]), l.value(n.Args[2])
	if inverse, inverted := l.inverses[n.Args[0]]; inverted {
		return l.do(blend, inverse, ifNot, ifSo)
	}
	return l.do(blend, l.value(n.Args[0]), ifSo, ifNot)
}

func (l *lowering) whole() bool { return int64(l.lanes)*l.size == vectorBytes }

// emit adds an instruction. The lack of one fails the kernel.
func (l *lowering) emit(op x.Op, operands ...operand) {
	l.failed = l.failed || op == 0
	l.code = append(l.code, instruction{op, l.whole(), operands})
}

// do adds an instruction, and returns its result.
func (l *lowering) do(op x.Op, operands ...operand) operand {
	l.virtuals++
	to := operand{class: temporary, number: l.virtuals}
	l.emit(op, append(slices.Clip(operands), to)...)
	return to
}

// halving is do for an instruction that makes half a register from a whole one.
func (l *lowering) halving(op x.Op, operands ...operand) operand {
	to := l.do(op, operands...)
	last := &l.code[len(l.code)-1]
	last.whole = true
	last.operands[len(operands)] = to.lower()
	return to
}

// assign puts a value in a register, by letting the last instruction write there if it has made the value.
func (l *lowering) assign(to, from operand) {
	if len(l.code) > 0 && from.class == temporary {
		if operands := l.code[len(l.code)-1].operands; slices.Index(operands, from) == len(operands)-1 {
			operands[len(operands)-1] = to
			return
		}
	}
	l.emit(x.VMOVDQA, from, to)
}

func (l *lowering) unsupported() operand { return l.do(0) }

// value returns a register with a node's lanes.
func (l *lowering) value(n *ssa.Node) operand {
	if v, known := l.values[n]; known {
		return v
	}
	outer := l.size
	l.size = n.Size
	defer func() { l.size = outer }()
	switch n.Op {
	case ssa.Const:
		return l.splat(n.K)
	case ssa.Param:
		return l.invariant(invariant{argument: n.Argument, size: n.Size})
	case ssa.Load:
		l.values[n] = l.load(n)
	default:
		l.values[n] = l.do(x.VPXOR, l.splat(-1), l.inverses[n])
	}
	return l.values[n]
}

func (l *lowering) splat(k int64) operand { return l.constant(splat(l.size, k)) }

func (l *lowering) constant(content vector) operand {
	if l.inLoop {
		return l.invariant(invariant{content: content})
	}
	return l.do(x.VMOVDQU, l.entry(content))
}

// entry returns a constant's place in the table.
func (l *lowering) entry(content vector) operand {
	if !slices.Contains(l.constants, content) {
		l.constants = append(l.constants, content)
	}
	return operand{class: constant, number: slices.Index(l.constants, content)}
}

func (l *lowering) invariant(v invariant) operand {
	if !slices.Contains(l.invariants, v) {
		l.invariants = append(l.invariants, v)
	}
	i := slices.Index(l.invariants, v)
	if i < l.resident {
		return operand{class: resident, number: i}
	}
	return l.do(x.VMOVDQU, operand{class: slot, number: i})
}

// broadcast returns an argument in each lane.
func (l *lowering) broadcast(number int) operand {
	from := operand{class: argument, number: number}
	if !l.kernel.Arguments[number].Floating() {
		from = l.halving(x.VMOVQ, from)
	}
	return l.do(bySize{x.VPBROADCASTB, x.VPBROADCASTW, x.VPBROADCASTD, x.VPBROADCASTQ}.of(l.size), from.lower())
}

// lowerStart fills the registers and slots that the steps read.
func (p *Program) lowerStart() code {
	l := p.newLowering(0, false)
	for i, v := range p.invariants {
		l.size = max(v.size, 1)
		l.lanes = int(vectorBytes / l.size)
		var content operand
		if v.size == 0 {
			content = l.constant(v.content)
		} else {
			content = l.broadcast(v.argument)
		}
		if i < p.resident {
			l.assign(operand{class: resident, number: i}, content)
		} else {
			l.emit(x.VMOVDQU, content, operand{class: slot, number: i})
		}
	}
	l.lanes = p.kernel.Lanes
	l.startCarried()
	return l.finish()
}
