package bench_test

import (
	"strings"
	"testing"

	"github.com/tosvm/tosvm/internal/testkit/cases"
)

// TestChildrenKeepTheStrategy needs the child to be this toslab, which alone has the strategy.
func TestChildrenKeepTheStrategy(t *testing.T) {
	l := newLab(t)
	classes, err := cases.Build("../cmd/tosvm/testdata/home")
	if err != nil {
		t.Fatal(err)
	}
	l.run("java --engine=right -cp "+classes+" Family keep", 0, strings.Repeat("tosvm right null\n", 2))
}
