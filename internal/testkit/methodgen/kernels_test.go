package methodgen

import (
	"regexp"
	"strconv"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/tosvm/tosvm/internal/testkit/cases"
	"github.com/tosvm/tosvm/internal/testkit/guesttest"
	"github.com/tosvm/tosvm/jit"
)

var vectorizedLoops = regexp.MustCompile(`loops vectorized: (\d+)`)

// vectorized returns how many loops the optimizer vectorizes in a run of the first families, with the driver's own.
func (b bench) vectorized(t *testing.T, families int) int {
	l, err := b.write(batches(0, families)...)
	if err != nil {
		t.Fatal(err)
	}
	child := guesttest.Command(t.Context(), "--engine="+cases.Hasty, "--stats",
		"-cp", b.driver, "Driver", l.file, "5")
	output, err := child.CombinedOutput()
	count := vectorizedLoops.FindSubmatch(output)
	if err != nil || count == nil {
		t.Fatalf("got error %v and no count in\n%s", err, output)
	}
	n, _ := strconv.Atoi(string(count[1]))
	return n
}

func TestTheQuickRunHasLoopsThatAreVectorized(t *testing.T) {
	if !jit.Supported || !cpu.X86.HasAVX2 {
		t.Skip("no loop is vectorized here")
	}
	const few, quick, enough = 5, 35, 60
	b := newBench(t)
	more := b.vectorized(t, quick) - b.vectorized(t, few)
	t.Logf("%d more families have %d more vectorized loops", quick-few, more)
	if more < enough {
		t.Errorf("want at least %d", enough)
	}
}
