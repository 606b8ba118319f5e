package routines

import x "github.com/tosvm/tosvm/jit/internal/amd64"

// This is RFC 8439's cipher. Each half of a vector holds a row of one block, and three sets of rows take turns.

const (
	chachaBlock = 64
	chachaSets  = 3
)

// addStream adds as many bytes of a key stream as CX says to the source at SI, for the target at DI, and moves on.
func (a *assembler) addStream(w width, stream x.Operand) {
	for _, w := range w.downward() {
		a.consume(int(w), func() {
			a.Do(x.VMOVDQU, x.Mem(x.SI, 0), w.register(0))
			a.Do3(x.VPXOR, x.Mem(stream, 0), w.register(0), w.register(0))
			a.Do(x.VMOVDQU, w.register(0), x.Mem(x.DI, 0))
		}, x.SI, x.DI, stream)
	}
	a.consume(1, func() {
		a.Do(x.MOVBLZX, x.Mem(x.SI, 0), x.AX)
		a.Do(x.XORB, x.Mem(stream, 0), x.AX)
		a.Do(x.MOVB, x.AX, x.Mem(x.DI, 0))
	}, x.SI, x.DI, stream)
}

// quarterRounds mixes the columns of every set.
func (a *assembler) quarterRounds(w width) {
	for i, bits := range []int{16, 12, 8, 7} {
		for set := range chachaSets {
			row := func(n int) x.Operand { return w.register(4*set + n) }
			sum, addend, mixed := row(2*i%4), row((2*i+1)%4), row((2*i+3)%4)
			a.Do3(x.VPADDD, addend, sum, sum)
			a.Do3(x.VPXOR, sum, mixed, mixed)
			a.rotateInts(w, bits, mixed, w.register(4*chachaSets))
		}
	}
}

func (a *assembler) rotateInts(w width, bits int, v, spare x.Operand) {
	if bits%8 == 0 {
		order := make([]byte, xmm)
		for i := range order {
			order[i] = byte(i&^3 | (i-bits/8)&3)
		}
		a.Do3(x.VPSHUFB, a.repeated(w, order...), v, v)
		return
	}
	a.Do3(x.VPSRLD, x.Imm(32-bits), v, spare)
	a.Do3(x.VPSLLD, x.Imm(bits), v, v)
	a.Do3(x.VPOR, spare, v, v)
}

// turnRows turns the diagonals into columns, with a step of 1, or back again, with one of 3.
// The second row stays, since it is the last to be ready.
func (a *assembler) turnRows(w width, step int) {
	turns := [4]int{0b11_10_01_00, 0b00_11_10_01, 0b01_00_11_10, 0b10_01_00_11}
	for set := range chachaSets {
		for _, n := range []int{0, 3, 2} {
			row := w.register(4*set + n)
			a.Do3(x.VPSHUFD, x.Imm(turns[(n+3)*step%4]), row, row)
		}
	}
}

func emitChaCha20(a *assembler) {
	const state, counter, stream, unused, left = x.DX, x.R8, x.R9, x.R10, x.R11
	const lastRow, spare = 13, 14
	w := widthWith(avx2)
	halves := int(w / xmm)
	size := chachaSets * halves * chachaBlock
	a.constantsIn(x.BP)
	a.Do(x.MOVQ, x.CX, left)
	a.Do(x.MOVQ, unused, x.CX)
	a.addStream(w, stream)

	a.inBothHalves(w, x.Mem(state, 3*int(xmm)), lastRow)
	a.Do4(x.VPINSRD, x.Imm(0), counter, xmm.register(lastRow), xmm.register(lastRow))
	if w == ymm {
		a.Do4(x.VINSERTI128, x.Imm(1), xmm.register(lastRow), w.register(lastRow), w.register(lastRow))
	}
	// initial loads the nth of the rows of all sets, as it is before the rounds.
	initial := func(n, to int) {
		switch first := uint32(n / 4 * halves); n % 4 {
		case 0:
			a.inBothHalves(w, a.constant([]byte("expand 32-byte k")), to)
		case 3:
			a.Do3(x.VPADDD, a.constant(dwords(first, 0, 0, 0, first+1, 0, 0, 0)), w.register(lastRow), w.register(to))
		default:
			a.inBothHalves(w, x.Mem(state, n%4*int(xmm)), to)
		}
	}
	a.withStack(size, func() {
		again := a.Here()
		for n := range 4 * chachaSets {
			initial(n, n)
		}
		a.Do(x.MOVL, x.Imm(10), x.AX)
		doubleRound := a.Here()
		for _, step := range []int{1, 3} {
			a.quarterRounds(w)
			a.turnRows(w, step)
		}
		a.Do(x.DECL, x.None, x.AX)
		a.Jump(x.JNE, doubleRound)
		for n := range 4 * chachaSets {
			initial(n, spare)
			a.Do3(x.VPADDD, w.register(spare), w.register(n), w.register(n))
		}
		for n := 0; n < 4*chachaSets; n += halves {
			to := x.Mem(x.SP, n/4*halves*chachaBlock+n%4*int(xmm))
			if w == xmm {
				a.Do(x.VMOVDQU, w.register(n), to)
				continue
			}
			for half, order := range []int{0x20, 0x31} {
				a.Do4(x.VPERM2I128, x.Imm(order), w.register(n+1), w.register(n), w.register(spare))
				a.Do(x.VMOVDQU, w.register(spare), past(to, half*chachaBlock))
			}
		}
		step := a.repeated(w, dwords(uint32(size/chachaBlock), 0, 0, 0)...)
		a.Do3(x.VPADDD, step, w.register(lastRow), w.register(lastRow))

		a.Do(x.MOVL, x.Imm(size), x.CX)
		a.Do(x.CMPQ, left, x.CX)
		a.Do(x.CMOVQCS, left, x.CX)
		a.Do(x.MOVQ, x.SP, stream)
		a.addStream(w, stream)
		a.Do(x.SUBQ, x.Imm(size), left)
		a.Jump(x.JGT, again)
	})
	a.leave(w)
}
