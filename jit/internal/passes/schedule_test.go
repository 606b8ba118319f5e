package passes

import (
	"slices"
	"testing"
)

func TestTheScheduleKeepsItsOrder(t *testing.T) {
	schedule := slices.Concat(early, inLoops, late)
	for i, p := range schedule {
		for other, reason := range table[p].after {
			if !slices.Contains(schedule[:i], other) {
				t.Errorf("step %d, %s, must run after %s: %s", i, p, other, reason)
			}
		}
		for other, reason := range table[p].before {
			if !slices.Contains(schedule[i+1:], other) {
				t.Errorf("step %d, %s, must run before %s: %s", i, p, other, reason)
			}
		}
	}
	for p := range count {
		if hasFunction := table[p].run != nil; hasFunction != slices.Contains(schedule, p) {
			t.Errorf("%s must be in the schedule if it has a function, and only then", p)
		}
	}
}
