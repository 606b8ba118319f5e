package avx

import (
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// Each lane of a reduction's register gathers its own iterations, and the lanes are joined in the end.
// The register after those of the reductions has the numbers of the iterations.

func (l *lowering) iteration() operand {
	return operand{class: carried, number: len(l.kernel.Reductions)}
}

// orderOf returns which of a step's iterations a lane has, and also the other way round.
func (l *lowering) orderOf(lane int64) int64 {
	if l.kernel.Descends {
		return int64(l.lanes) - 1 - lane
	}
	return lane
}

func power(base, exponent int64) int64 {
	product := int64(1)
	for range exponent {
		product *= base
	}
	return product
}

// startCarried puts a reduction's start in the lane of the last iteration, whose weight in the end is 1.
func (l *lowering) startCarried() {
	for i, r := range l.kernel.Reductions {
		l.size = r.Of.Size
		ints := l.size / 4
		last := (1<<ints - 1) << (ints * l.orderOf(int64(l.lanes)-1))
		start := l.do(x.VPBLENDD, imm(last), l.broadcast(r.Start), l.splat(r.Op.Identity(r.Of.Kind)))
		l.assign(operand{class: carried, number: i}, start)
	}
	if l.carried > len(l.kernel.Reductions) {
		l.size = 4
		l.assign(l.iteration(), l.constant(vectorOf(l.size, l.orderOf)))
	}
}

// carry ends a step.
func (l *lowering) carry() {
	for i, r := range l.kernel.Reductions {
		l.size = r.Of.Size
		gathered := operand{class: carried, number: i}
		soFar := gathered
		if factor := power(r.Factor, int64(l.lanes)); factor != 1 && l.size == 8 {
			soFar = l.multiplyLongs(soFar, factor)
		} else if factor != 1 {
			soFar = l.arithmetic(ssa.Mul, soFar, l.splat(factor))
		}
		switch {
		case r.Of.Kind.Floating():
			l.assign(gathered, l.extremeOfNumbers(r.Op, soFar, l.value(r.Of)))
		case signedOps[r.Op].of(l.size) == 0:
			l.assign(gathered, l.arithmetic(r.Op, soFar, l.value(r.Of)))
		default:
			l.assign(gathered, l.arithmetic(r.Op, soFar, l.source(r.Of)))
		}
	}
	if l.carried > len(l.kernel.Reductions) {
		l.size = 4
		l.assign(l.iteration(), l.arithmetic(ssa.Add, l.iteration(), l.splat(int64(l.lanes))))
	}
}

func (p *Program) lowerEnd() code {
	const swapHalves, swapNeighbours = 0b01_00_11_10, 0b10_11_00_01
	l := p.newLowering(p.kernel.Lanes, false)
	for i, r := range p.kernel.Reductions {
		l.size = r.Of.Size
		v := operand{class: carried, number: i}
		if r.Factor != 1 {
			weight := func(lane int64) int64 { return power(r.Factor, int64(l.lanes)-1-l.orderOf(lane)) }
			v = l.arithmetic(ssa.Mul, v, l.constant(vectorOf(l.size, weight)))
		}
		join := l.arithmetic
		if r.Of.Kind.Floating() {
			join = l.extremeOfAny
		}
		if l.whole() {
			v = join(r.Op, v, l.do(x.VPERMQ, imm(swapHalves), v))
		}
		v = join(r.Op, v, l.do(x.VPSHUFD, imm(swapHalves), v))
		if l.size == 4 {
			v = join(r.Op, v, l.do(x.VPSHUFD, imm(swapNeighbours), v))
		}
		l.emit(bySize{2: x.VMOVD, x.VMOVQ}.of(l.size), v.lower(), operand{class: result, number: i})
	}
	return l.finish()
}
