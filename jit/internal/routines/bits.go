package routines

import (
	"slices"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// underMask gathers or scatters the bits of a number. The upper half of an int is clear, and so stays.
func underMask(op x.Op) func(*assembler) {
	return func(a *assembler) {
		a.Do3(op, x.DI, x.SI, x.AX)
		a.Plain(x.RET)
	}
}

// emitSwapBytes touches its memory only with plain moves, as the checksums do.
func emitSwapBytes(a *assembler) {
	const elementSize = x.DI
	w := widthWith(avx2)
	a.constantsIn(x.R8)
	patterns := a.constant(slices.Concat(swapping(2), swapping(4), swapping(8)))
	a.Do(x.BSFL, elementSize, x.AX)
	a.Do(x.ADDL, x.AX, x.AX)
	a.inBothHalves(w, past(patterns, -int(xmm)).Plus(x.AX, 8), 1)
	for _, w := range w.downward() {
		a.consume(int(w), func() {
			a.Do(x.VMOVDQU, x.Mem(x.SI, 0), w.register(0))
			a.Do3(x.VPSHUFB, w.register(1), w.register(0), w.register(0))
			a.Do(x.VMOVDQU, w.register(0), x.Mem(x.SI, 0))
		}, x.SI)
	}
	for _, piece := range []struct {
		size        int
		load, store x.Op
	}{{8, x.MOVQ, x.MOVQ}, {4, x.MOVL, x.MOVL}, {2, x.MOVWLZX, x.MOVW}} {
		a.consume(piece.size, func() {
			a.Do(piece.load, x.Mem(x.SI, 0), x.AX)
			a.Do(x.VMOVQ, x.AX, x.X0)
			a.Do3(x.VPSHUFB, x.X1, x.X0, x.X0)
			a.Do(x.VMOVQ, x.X0, x.AX)
			a.Do(piece.store, x.AX, x.Mem(x.SI, 0))
		}, x.SI)
	}
	a.leave(w)
}
