package bench

import (
	"flag"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/engine/strategy"
	"github.com/tosvm/tosvm/internal/startup"
	"github.com/tosvm/tosvm/internal/startup/tiers"
	"github.com/tosvm/tosvm/internal/testkit/cases"
)

// asJava is the first argument of a test's executable that is to run one case.
const asJava = "tosvm-case"

// Test runs each of tosvm's Java cases on each strategy, as a subtest named STRATEGY/GROUP/CASE,
// and fails unless it does what HotSpot does. The collector moves the objects every thousand
// allocations in the group "core", which finds a loop that keeps an address too long.
//
// A case has a process of its own, in which the calling test runs again, as far as this call.
// Up to there it must print nothing, and not depend on the working folder.
func Test(t *testing.T, strategies ...strategy.Strategy) {
	t.Helper()
	if len(strategies) == 0 {
		t.Fatal("bench.Test needs a strategy")
	}
	if err := tiers.CheckNames(strategies); err != nil {
		t.Fatal(err)
	}
	if flag.Arg(0) == asJava {
		if slices.ContainsFunc(strategies, func(s strategy.Strategy) bool { return engineOption(s) == flag.Arg(1) }) {
			os.Exit(startup.Guest(flag.Args()[1:], strategies...))
		}
		return // a later call has the strategy
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	again := []string{self, "-test.run=^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$", asJava}
	all := cases.OfModule(t)
	for _, s := range strategies {
		for _, c := range all {
			t.Run(s.Name()+"/"+c.Name, func(t *testing.T) { check(t, c, append(slices.Clone(again), engineOption(s))) })
		}
	}
}

func engineOption(s strategy.Strategy) string { return "--engine=" + s.Name() }

func check(t *testing.T, c cases.Case, java []string) {
	switch c.Group() {
	case "core":
		java = append(java, "--gc-stress=1000")
	case "jni":
		if _, err := exec.LookPath("cc"); err != nil || runtime.GOARCH != "amd64" {
			t.Skip("the JNI cases need amd64 and a C compiler")
		}
	}
	t.Parallel()
	c.Check(t, java...)
}
