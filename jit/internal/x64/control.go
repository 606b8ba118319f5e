package x64

import (
	"cmp"
	"slices"

	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/masm"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

func blockEnd(s *selector, v *ssa.Value) {
	e := s.asm
	s.begin(v)
	switch v.Op {
	case ssa.Goto, ssa.Catch:
		s.emit(func() { e.goTo(0) })
	case ssa.If:
		branch(s, v)
	case ssa.Switch:
		switchOn(s, v)
	case ssa.Return:
		leave(s, v)
	case ssa.Deopt:
		at := s.safepoint()
		s.emit(func() { e.callRuntime(at) })
	default:
		s.emit(func() {})
	}
}

func leave(s *selector, v *ssa.Value) {
	e := s.asm
	var from operand
	if len(v.Args) > 0 && !v.Args[0].IsConst() {
		from = s.source(v.Args[0])
	}
	span := x.Imm(s.graph.Method.Span)
	s.emit(func() {
		if len(v.Args) > 0 {
			e.move(v.Args[0], e.at(from), x.AX)
		}
		abi.PopFrame(e.Assembler.Assembler, span)
	})
}

func branch(s *selector, v *ssa.Value) {
	e := s.asm
	c := compare(s, v)
	likely := 0
	if v.Probability < 0.5 {
		likely = 1
	}
	s.emit(func() {
		// The moves of a likely edge lie in line. Otherwise the jump takes what does not follow.
		jumps := likely
		if e.code.Of(e.block.Succs[likely]) == e.next || len(e.block.Edges[likely]) > 0 {
			jumps = 1 - likely
		}
		e.jumpIf(c, jumps == 0, e.edge(jumps))
		e.goTo(1 - jumps)
	})
}

// fewCases are searched one by one. A table is at most sparse times as long as its cases, or short and for many.
const fewCases, sparse, shortTable, manyCases = 3, 4, 128, 8

// likelyFirst returns a switch's cases by their frequency, if trying them in turn takes few comparisons. Else nil.
func likelyFirst(b *ssa.Block) []ssa.Case {
	const fewComparisons = 3.5
	keys := make([]float64, len(b.Succs))
	for _, c := range b.Cases {
		keys[c.Succ]++
	}
	frequency := func(c ssa.Case) float64 { return b.EdgeFrequency(b.Succs[c.Succ]) / keys[c.Succ] }
	cases := slices.Clone(b.Cases)
	slices.SortStableFunc(cases, func(x, y ssa.Case) int { return cmp.Compare(frequency(y), frequency(x)) })
	total := b.EdgeFrequency(b.Succs[0])
	comparisons := total * float64(len(cases))
	for i, c := range cases {
		total += frequency(c)
		comparisons += frequency(c) * float64(i+1)
	}
	if comparisons > fewComparisons*total {
		return nil
	}
	return cases
}

func switchOn(s *selector, v *ssa.Value) {
	e := s.asm
	key := s.register(v.Args[0])
	cases := v.Block.Cases
	length := int64(cases[len(cases)-1].Key) - int64(cases[0].Key) + 1
	likely := likelyFirst(v.Block)
	dense := length <= sparse*int64(len(cases)) || len(cases) >= manyCases && length <= shortTable
	tabled := likely == nil && len(cases) > fewCases && dense
	var base operand
	if tabled {
		base = s.temporary(ssa.Long)
	}
	s.emit(func() {
		labels := make([]x.Label, len(v.Block.Succs))
		for i := range labels {
			labels[i] = e.edge(i)
		}
		targets := make([]masm.Case, len(cases))
		for i, c := range cases {
			if likely != nil {
				c = likely[i]
			}
			targets[i] = masm.Case{Key: c.Key, Target: labels[c.Succ]}
		}
		switch {
		case tabled:
			e.JumpTable(e.at(key), cases[0].Key, e.tableOf(targets, length, labels[0]), e.at(base), labels[0])
		case likely != nil:
			e.Search(e.at(key), targets, len(targets), labels[0])
		default:
			e.Search(e.at(key), targets, fewCases, labels[0])
		}
	})
}

// tableOf returns a jump table, which is filled once the code is placed.
func (e *encoder) tableOf(cases []masm.Case, length int64, otherwise x.Label) []uintptr {
	table := make([]uintptr, length)
	e.unit.Tables = append(e.unit.Tables, table)
	e.whenPlaced(func() {
		for i := range table {
			table[i] = e.addressOf(otherwise)
		}
		for _, c := range cases {
			table[int64(c.Key)-int64(cases[0].Key)] = e.addressOf(c.Target)
		}
	})
	return table
}
