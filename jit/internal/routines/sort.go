package routines

import x "github.com/tosvm/tosvm/jit/internal/amd64"

// This is a quicksort without a branch on the elements, which a processor could not predict. It works on unsigned
// keys, into which the elements are turned and back.

// SortWindow is the elements that a sorting network takes, and so the fewest that can be sorted.
const SortWindow = 16

// sortPasses bounds how often each element is partitioned on average, since the worst case is quadratic.
const sortPasses = 40

// sorter emits the routine for elements of a size, with its instructions for them.
type sorter struct {
	*assembler
	size              int
	floating          bool
	move, shift, flip x.Op
}

// The registers. A range goes from the index low up to high.
const (
	sortElements, sortCount, sortLow, sortHigh = x.SI, x.R8, x.R9, x.R10
	sortBoundary, sortNext, sortPivot          = x.DI, x.DX, x.R11
	sortBudget, sortStackBase                  = x.R13, x.BP
)

func sortOf(size int, floating bool) func(*assembler) {
	return func(a *assembler) {
		if size == 4 {
			sorter{a, size, floating, x.MOVL, x.SARL, x.XORL}.sort()
		} else {
			sorter{a, size, floating, x.MOVQ, x.SARQ, x.XORQ}.sort()
		}
	}
}

func (s sorter) element(index x.Operand, further int) x.Operand {
	return x.Mem(sortElements, further*s.size).Plus(index, s.size)
}

// recode turns every element into its key, or back: its sign flips, and so do all the bits of a negative float.
func (s sorter) recode(back bool) {
	const sign = sortPivot
	s.Load(1<<(8*s.size-1), sign)
	s.Do(x.MOVQ, sortCount, x.CX)
	again := s.Here()
	element := s.element(x.CX, -1)
	if s.floating {
		s.Do(s.move, element, x.AX)
		if back {
			s.Do(x.NOTQ, x.None, x.AX)
		}
		s.Do(s.shift, x.Imm(8*s.size-1), x.AX)
		s.Do(x.ORQ, sign, x.AX)
		s.Do(s.flip, x.AX, element)
	} else {
		s.Do(s.flip, sign, element)
	}
	s.Do(x.DECQ, x.None, x.CX)
	s.Jump(x.JNE, again)
}

// order leaves the lesser of two keys in the first register. It changes DX.
func (s sorter) order(first, second x.Operand) {
	s.Do(x.MOVQ, first, x.DX)
	s.Do(x.CMPQ, second, first)
	s.Do(x.CMOVQCS, second, first)
	s.Do(x.CMOVQCS, x.DX, second)
}

// sortWindow is Batcher's odd-even merge sort of the window at DI.
func (s sorter) sortWindow() {
	for run := 1; run < SortWindow; run *= 2 {
		for distance := run; distance > 0; distance /= 2 {
			for i := range SortWindow - distance {
				j := i + distance
				if i/(2*run) != j/(2*run) || (i&distance == 0) != (distance == run) {
					continue
				}
				s.Do(s.move, x.Mem(x.DI, i*s.size), x.AX)
				s.Do(s.move, x.Mem(x.DI, j*s.size), x.CX)
				s.order(x.AX, x.CX)
				s.Do(s.move, x.AX, x.Mem(x.DI, i*s.size))
				s.Do(s.move, x.CX, x.Mem(x.DI, j*s.size))
			}
		}
	}
}

// choosePivot takes the median of the keys at the quarters of a range, whose length is in CX.
func (s sorter) choosePivot() {
	s.Do(x.SHRQ, x.Imm(2), x.CX)
	s.Do(x.MOVQ, sortLow, x.DX)
	for _, key := range []x.Operand{x.AX, sortPivot, x.DI} {
		s.Do(x.ADDQ, x.CX, x.DX)
		s.Do(s.move, s.element(x.DX, 0), key)
	}
	s.order(x.AX, sortPivot)
	s.order(sortPivot, x.DI)
	s.order(x.AX, sortPivot)
}

// partition moves the keys below the pivot before a boundary, or those that are not above it.
func (s sorter) partition(orEqual bool) {
	s.Do(x.MOVQ, sortLow, sortBoundary)
	s.Do(x.MOVQ, sortLow, sortNext)
	again := s.Here()
	s.Do(s.move, s.element(sortNext, 0), x.AX)
	s.Do(s.move, s.element(sortBoundary, 0), x.CX)
	s.Do(s.move, x.CX, s.element(sortNext, 0))
	s.Do(s.move, x.AX, s.element(sortBoundary, 0))
	if orEqual {
		s.Do(x.CMPQ, sortPivot, x.AX)
		s.Do(x.SBBQ, x.Imm(-1), sortBoundary)
	} else {
		s.Do(x.CMPQ, x.AX, sortPivot)
		s.Do(x.ADCQ, x.Imm(0), sortBoundary)
	}
	s.Do(x.INCQ, x.None, sortNext)
	s.Do(x.CMPQ, sortNext, sortHigh)
	s.Jump(x.JCS, again)
}

// giveUpOnRun leaves to the method, which merges runs, the elements that start with one in either direction.
func (s sorter) giveUpOnRun(giveUp x.Label) {
	const rises, falls = x.DI, x.DX
	s.Do(x.XORL, rises, rises)
	s.Do(x.XORL, falls, falls)
	for i := range SortWindow - 1 {
		s.Do(s.move, x.Mem(sortElements, i*s.size), x.AX)
		s.Do(s.move, x.Mem(sortElements, (i+1)*s.size), x.CX)
		s.Do(x.CMPQ, x.AX, x.CX)
		s.Do(x.ADCQ, x.Imm(0), rises)
		s.Do(x.CMPQ, x.CX, x.AX)
		s.Do(x.ADCQ, x.Imm(0), falls)
	}
	s.Do(x.IMULL, rises, falls)
	s.Do(x.TESTL, falls, falls)
	s.Jump(x.JEQ, giveUp)
}

func (s sorter) sort() {
	inRuns, short, done := s.NewLabel(), s.NewLabel(), s.NewLabel()
	s.Do(x.MOVQ, x.DI, sortCount)
	s.giveUpOnRun(inRuns)
	s.recode(false)
	s.Do3(x.IMUL3Q, x.Imm(sortPasses), sortCount, sortBudget)
	s.Do(x.MOVQ, x.SP, sortStackBase)
	s.Do(x.XORL, sortLow, sortLow)
	s.Do(x.MOVQ, sortCount, sortHigh)

	nextRange := s.Here()
	s.Do(x.MOVQ, sortHigh, x.CX)
	s.Do(x.SUBQ, sortLow, x.CX)
	s.Do(x.CMPQ, x.CX, x.Imm(SortWindow))
	s.Jump(x.JLS, short)
	s.Do(x.SUBQ, x.CX, sortBudget)
	s.Jump(x.JLT, done)
	s.choosePivot()
	s.partition(false)
	s.Do(x.CMPQ, sortBoundary, sortLow)
	s.unless(x.JNE, func() { // the pivot is the least key, and those that equal it are done with
		s.partition(true)
		s.Do(x.MOVQ, sortBoundary, sortLow)
		s.Jump(x.JMP, nextRange)
	})
	// The longer part waits on the stack, which so stays shallow.
	s.Do(x.LEAQ, x.Mem(sortLow, 0).Plus(sortHigh, 1), x.AX)
	s.Do(x.SHRQ, x.Imm(1), x.AX)
	s.Do(x.MOVQ, sortBoundary, x.CX)
	s.Do(x.MOVQ, sortBoundary, x.DX)
	s.Do(x.CMPQ, sortBoundary, x.AX)
	s.Do(x.CMOVQCC, sortLow, x.CX)
	s.Do(x.CMOVQCS, sortHigh, x.DX)
	s.Do(x.CMOVQCC, sortBoundary, sortLow)
	s.Do(x.CMOVQCS, sortBoundary, sortHigh)
	s.Do(x.PUSHQ, x.CX, x.None)
	s.Do(x.PUSHQ, x.DX, x.None)
	s.Jump(x.JMP, nextRange)

	// The window may reach into other ranges. Since the ranges are in order, each keeps its own keys.
	s.Bind(short)
	s.Do(x.LEAQ, x.Mem(sortCount, -SortWindow), x.DI)
	s.Do(x.CMPQ, sortLow, x.DI)
	s.Do(x.CMOVQCS, sortLow, x.DI)
	s.Do(x.LEAQ, s.element(x.DI, 0), x.DI)
	s.sortWindow()
	s.Do(x.CMPQ, x.SP, sortStackBase)
	s.Jump(x.JEQ, done)
	s.Do(x.POPQ, x.None, sortHigh)
	s.Do(x.POPQ, x.None, sortLow)
	s.Jump(x.JMP, nextRange)

	s.Bind(done)
	s.Do(x.MOVQ, sortStackBase, x.SP)
	s.recode(true)
	s.Do(x.TESTQ, sortBudget, sortBudget)
	s.unless(x.JLT, func() { s.leaveWith(xmm, 0) })
	s.Bind(inRuns)
	s.leaveWith(xmm, GaveUp)
}
