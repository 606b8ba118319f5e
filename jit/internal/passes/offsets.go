package passes

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/loops"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// maxSharedIndices bounds the indices of a block that later ones are compared with.
const maxSharedIndices = 16

// shareIndices lets the accesses of a block in a loop share an index, where theirs differ by constants.
// Each has passed its range check, so the difference can go into the address.
func shareIndices(f *ssa.Func, _ Set) {
	type index struct {
		value *ssa.Value
		form  loops.Linear
	}
	var earlier []index
	for _, b := range f.Blocks {
		if b.Loop == nil {
			continue
		}
		earlier = earlier[:0]
		for _, v := range b.Values {
			if v.Op != ssa.Load && v.Op != ssa.Store || !v.Indexed() || v.Args[1].Kind != ssa.Int {
				continue
			}
			form := loops.LinearOf(v.Args[1])
			i := slices.IndexFunc(earlier, func(other index) bool {
				_, near := form.Beyond(other.form)
				return near
			})
			if i >= 0 {
				difference, _ := form.Beyond(earlier[i].form)
				v.Args[1] = earlier[i].value
				v.K += difference * v.MemType.Size()
			} else if len(earlier) < maxSharedIndices {
				earlier = append(earlier, index{v.Args[1], form})
			}
		}
	}
	f.RemoveDeadCode()
}
