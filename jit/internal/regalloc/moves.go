package regalloc

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/lir"
)

// sequence appends moves that are meant all at once, in an order in which they can be made one by one.
func sequence(list, moves []lir.Move, scratch lir.Location) []lir.Move {
	moves = slices.DeleteFunc(moves, func(m lir.Move) bool { return m.To == m.From })
	readerOf := func(l lir.Location) int {
		return slices.IndexFunc(moves, func(m lir.Move) bool { return m.From == l })
	}
	for len(moves) > 0 {
		ready := slices.IndexFunc(moves, func(m lir.Move) bool { return readerOf(m.To) < 0 })
		if ready >= 0 {
			list = append(list, moves[ready])
			moves = slices.Delete(moves, ready, ready+1)
			continue
		}
		blocked := moves[0].To // what is left are cycles
		list = append(list, lir.Move{To: scratch, From: blocked, Value: moves[readerOf(blocked)].Value})
		for i := range moves {
			if moves[i].From == blocked {
				moves[i].From = scratch
			}
		}
	}
	return list
}
