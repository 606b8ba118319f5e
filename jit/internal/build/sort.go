package build

import (
	"strings"

	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// The most elements that a routine sorts at once, and the most that it takes of a parallel sort's task.
const longestSort, longestSortTask = 1 << 18, 1 << 12

// sortRange is the shortcut of DualPivotQuicksort's recursion, with the arguments task, array, depth, low and high.
// The body divides what is too long. By now floats are neither NaN nor -0, so equal ones cannot be told apart.
func sortRange(s shortcut) bool {
	b := s.b
	_, parameters, _ := strings.Cut(s.method.Descriptor, "[")
	r := map[byte]routines.ID{
		'I': routines.SortInts, 'J': routines.SortLongs, 'F': routines.SortFloats, 'D': routines.SortDoubles,
	}[parameters[0]]
	count := b.compute(ssa.Sub, ssa.Int, s.args[4], s.args[3])
	most := s.choose(is(s.args[0], ssa.Eq, b.null()), b.f.Int(longestSort), b.f.Int(longestSortTask))
	s.prefer(count, ssa.Ge, b.f.Int(routines.SortWindow))
	s.prefer(count, ssa.Le, most)
	result := s.routine(r, s.elements(s.args[1], s.args[3], count, ssa.MemTypeOf(parameters[0])), count)
	s.prefer(result, ssa.Ne, b.f.Int(routines.GaveUp))
	return true
}
