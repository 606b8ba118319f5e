package regalloc

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// Random moves, with cycles and with sources that repeat, are followed one by one.
func TestMovesActAsIfAtOnce(t *testing.T) {
	const count, scratch = 12, lir.Location(40)
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var moves []lir.Move
		holds := map[lir.Location]*ssa.Value{}
		for l := lir.Location(1); l <= count; l++ {
			holds[l] = &ssa.Value{ID: int32(l)}
		}
		for to, from := range random.Perm(count) {
			if random.IntN(8) == 0 {
				from = 0
			}
			source := lir.Location(from + 1)
			moves = append(moves, lir.Move{To: lir.Location(to + 1), From: source, Value: holds[source]})
		}
		for _, m := range sequence(nil, slices.Clone(moves), scratch) {
			if holds[m.From] != m.Value {
				t.Fatalf("a move of %v finds %v", m.Value, holds[m.From])
			}
			holds[m.To] = m.Value
		}
		for _, m := range moves {
			if holds[m.To] != m.Value {
				t.Fatalf("register %d gets %v, want %v", m.To, holds[m.To], m.Value)
			}
		}
	}
}
