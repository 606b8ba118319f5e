package scale

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tosvm/tosvm/engine"
	"github.com/tosvm/tosvm/internal/testkit/cases"
	"github.com/tosvm/tosvm/internal/testkit/enginetest"
	"github.com/tosvm/tosvm/internal/testkit/jasm"
)

var spec = flag.String("engine", eager(), "the engine's spec")

func eager() string { return cases.Engines()[len(cases.Engines())-1] }

func newVM(t testing.TB) *engine.VM {
	t.Helper()
	classes, err := cases.Build("testdata/loader")
	if err != nil {
		t.Fatal(err)
	}
	config := engine.Config{ClassPath: []string{classes}, Engine: *spec, MaxHeap: 256 << 20, StackSize: 8 << 20}
	return enginetest.Start(t, config)
}

// program is assembled classes.
type program struct {
	names []string
	files [][]byte
}

func assemble(t testing.TB, listing string) (p program) {
	t.Helper()
	classes, err := jasm.Assemble(listing)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range classes {
		p.names = append(p.names, c.Name)
		p.files = append(p.files, c.Bytes)
	}
	return p
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// run loads the program anew, and runs it.
func (p program) run(t testing.TB, vm *engine.VM) (result int, took time.Duration, err error) {
	t.Helper()
	// Java keeps the loader: while Go holds an object, System.gc runs Go's collector too, whose time would hide growth.
	if _, err := engine.Call[int](t.Context(), vm, "Loader.prepare", p.names, p.files); err != nil {
		t.Fatal(err)
	}
	runtime.GC()
	start := processorTime()
	result, err = engine.Call[int](t.Context(), vm, "Loader.run", p.names)
	return result, processorTime() - start, err
}

func (p program) mustGive(t testing.TB, vm *engine.VM, want int) time.Duration {
	t.Helper()
	got, took, err := p.run(t, vm)
	if got != want || err != nil {
		t.Fatalf("the result is %d, not %d; error %v", got, want, err)
	}
	return took
}

func TestLargePrograms(t *testing.T) {
	vm := newVM(t)
	for _, s := range slices.Concat(methodShapes(), classShapes()) {
		t.Run(s.name, func(t *testing.T) {
			n := s.full
			if s.name == "classes" {
				n /= 10
			}
			assemble(t, s.listing(n)).mustGive(t, vm, n)
		})
	}
}

func TestLimits(t *testing.T) {
	const finish = "invokestatic Loader collect ()V ; iconst_1 ; ireturn"
	const face = object + " public,interface,abstract"
	blocks := func(n int) string {
		return "class Run 49 raw\n" + runHeader + "limit 1 65535\n" + each(n, "iload 0 ; ifeq L# ; L#:") + finish
	}
	chain := func(n int) string {
		return "class C-1 49 raw\n" + each(n-2, "class C# 49 raw C{") +
			fmt.Sprintf("class Run 49 raw C%d\n", n-3) + runHeader + finish
	}
	interfaces := func(n int) string {
		return each(n, "class F# 49 raw "+face) + "class Run 49 raw " + object + " public " +
			strings.ReplaceAll(each(n, "F#"), "\n", " ") + "\n" + runHeader + finish
	}
	vm := newVM(t)
	for _, c := range []struct{ listing, refusal string }{
		{blocks(500), ""},
		{blocks(9000), "java.lang.VerifyError: Code is too complex: 18002 blocks times 65535 locals"},
		{chain(10_000), ""},
		{chain(10_001), "java.lang.LinkageError: class Run has more than 10000 superclasses"},
		{interfaces(10_000), ""},
		{interfaces(10_001), "java.lang.LinkageError: class Run has more than 10000"},
	} {
		result, _, err := assemble(t, c.listing).run(t, vm)
		asExpected := err == nil && result == 1
		if c.refusal != "" {
			asExpected = strings.Contains(fmt.Sprint(err), c.refusal)
		}
		if !asExpected {
			t.Errorf("result %d and error %v, want the refusal %q", result, err, c.refusal)
		}
	}
}

// Loading from the leaf up recurses through the loader.
func TestADeepHierarchyOverflowsOnlyJavasStack(t *testing.T) {
	p := assemble(t, "class C-1 49 raw\n"+each(60_000, "class C# 49 raw C{"))
	slices.Reverse(p.names)
	slices.Reverse(p.files)
	if _, _, err := p.run(t, newVM(t)); !strings.Contains(fmt.Sprint(err), "java.lang.StackOverflowError") {
		t.Errorf("error %.200v", err)
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, s := range slices.Concat(methodShapes(), classShapes()) {
		b.Run(s.name, func(b *testing.B) {
			vm, small, large := newVM(b), assemble(b, s.listing(s.full/10)), assemble(b, s.listing(s.full))
			small.mustGive(b, vm, s.full/10) // for the VM's own first uses
			var tenth, whole time.Duration
			for b.Loop() {
				tenth += small.mustGive(b, vm, s.full/10)
				whole += large.mustGive(b, vm, s.full)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(whole.Seconds()*1000/float64(b.N), "cpu-ms/op")
			b.ReportMetric(float64(whole)/float64(tenth), "x-tenth")
		})
	}
}
