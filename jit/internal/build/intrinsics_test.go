package build

import (
	"slices"
	"testing"

	"github.com/tosvm/tosvm/internal/runtime/intrinsic"
)

func TestEachIntrinsicHasAnExpansionAndARow(t *testing.T) {
	for id := intrinsic.None + 1; id < intrinsic.Count; id++ {
		if expansions[id] == nil && shortcuts[id] == nil {
			t.Errorf("ID %d has neither an expansion nor a shortcut", id)
		}
		if !slices.ContainsFunc(intrinsic.Rows(), func(r intrinsic.Row) bool { return r.ID == id }) {
			t.Errorf("ID %d has no row", id)
		}
	}
}
