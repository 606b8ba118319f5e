package objectgen_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/internal/testkit/cases"
	"github.com/tosvm/tosvm/internal/testkit/guesttest"
	"github.com/tosvm/tosvm/internal/testkit/objectgen"
	"github.com/tosvm/tosvm/jit"
)

var (
	seed     = flag.Uint64("seed", 0, "the seed of the first program; the others follow it")
	programs = flag.Uint64("programs", 1, "how many programs to try")
)

const methods = 60

func TestMain(m *testing.M) { guesttest.Main(m) }

func compile(t *testing.T, program objectgen.Program) (classes string) {
	t.Helper()
	folder := t.TempDir()
	for name, text := range map[string]string{"Main.java": program.Source(), "World.java": objectgen.World} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	classes, err := cases.Build(folder)
	if err != nil {
		t.Fatal(err)
	}
	return classes
}

// run returns the lines of a run, of which the last is empty unless it has failed.
func run(t *testing.T, classes, options string) []string {
	t.Helper()
	child := guesttest.Command(t.Context(), append(strings.Fields(options), "-cp", classes, "Main")...)
	var problems strings.Builder
	child.Stderr = &problems
	output, err := child.Output()
	lines := strings.Split(string(output), "\n")
	if err != nil {
		lines[len(lines)-1] = fmt.Sprintf("%v: %.2000s", err, &problems)
	}
	return lines
}

func TestOptimizedObjectsAgreeWithTheInterpreter(t *testing.T) {
	if !jit.Supported {
		t.Skip("there is no optimizer")
	}
	for s := *seed; s < *seed+*programs; s++ {
		t.Run(fmt.Sprint(s), func(t *testing.T) {
			t.Parallel()
			program := objectgen.New(s, methods)
			classes := compile(t, program)
			want := run(t, classes, "--engine=switch")
			if len(want) != methods+1 || want[methods] != "" {
				t.Fatalf("the interpreter ends with %q", want[len(want)-1])
			}
			for _, options := range []string{
				"--engine=opt,threshold=100,strict=on --gc-stress=20000",
				fmt.Sprintf("--engine=opt,threshold=%d,strict=on,deopt-stress=%d", 5+s%40, 1000+s%1000),
			} {
				for i, line := range run(t, classes, options) {
					if line != want[i] {
						t.Errorf("tosvm %s -cp %s Main\ngot %s\nwant %s\n%s",
							options, classes, line, want[i], program[min(i, methods-1)])
						break
					}
				}
			}
		})
	}
}
