package main

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/tosvm/tosvm/internal/startup/tiers"
	"github.com/tosvm/tosvm/internal/testkit/cases"
)

var (
	everything = flag.Bool("all", false, "run every case on every combination of factors, and under more stress")
	brief      = flag.Bool("brief", false, "run each case on the default engine, and on one other by turns")
)

// enginesToTest returns those that run every case, which include each engine with its default keys,
// and the other combinations of factors.
func enginesToTest() (main, others []string) {
	seen := map[tiers.Spec]bool{}
	add := func(list *[]string, engine string) {
		if spec := must(tiers.Parse(engine)); !seen[spec] {
			seen[spec] = true
			*list = append(*list, engine)
		}
	}
	for _, spec := range tiers.Defaults() {
		add(&main, spec.Name)
	}
	for _, engine := range cases.Engines() {
		add(&main, engine)
	}
	for _, spec := range tiers.All() {
		add(&others, spec.String())
		if spec.Compiles() {
			add(&others, spec.String()+cases.Eager)
		}
	}
	if runtime.GOARCH == "amd64" {
		add(&others, cases.Hasty+",deopt-stress=100")
	}
	return main, others
}

// inTurn returns the n engines whose turn it is at a case.
func inTurn(engines []string, caseNumber, n int) (chosen []string) {
	for turn := range n {
		chosen = append(chosen, engines[(caseNumber+turn*len(engines)/n)%len(engines)])
	}
	return chosen
}

func check(t *testing.T, c cases.Case, engine string, options ...string) {
	t.Run(engine+"/"+c.Name, func(t *testing.T) {
		if c.Group() == "jni" && runtime.GOARCH != "amd64" {
			t.Skip("JNI needs amd64")
		}
		t.Parallel()
		command := slices.Concat(tosvm, []string{"--engine=" + engine}, options)
		if engine == cases.Hasty { // or a quarter of its time goes on the optimizer's garbage
			command = slices.Insert(command, 0, "env", "GOGC=800")
		}
		c.Check(t, command...)
	})
}

// TestCases runs every case on the main engines, and on one of the other combinations of factors.
func TestCases(t *testing.T) {
	main, others := enginesToTest()
	usual := must(tiers.Parse("")).Name
	unusual := slices.DeleteFunc(slices.Clone(main), func(engine string) bool { return engine == usual })
	for i, c := range cases.All(t) {
		engines := slices.Concat(main, inTurn(others, i, 1))
		switch {
		case *everything:
			engines = slices.Concat(main, others)
		case *brief:
			engines = append(inTurn(unusual, i, 1), usual)
		}
		for _, engine := range engines {
			check(t, c, engine)
		}
	}
}

// TestStress looks for missed roots. A stressed run is slow, so the engines take turns at the cases:
// a main one for each case, and with -all three of the others too.
func TestStress(t *testing.T) {
	main, others := enginesToTest()
	for i, c := range cases.All(t) {
		engines := inTurn(main, i, 1)
		if *everything {
			engines = append(engines, inTurn(others, i, 3)...)
		}
		for _, engine := range engines {
			check(t, c, engine, fmt.Sprint("--gc-stress=", stressInterval(c)))
		}
	}
}

// stressInterval eases off for the cases that keep a million objects alive, since each collection checks them all.
func stressInterval(c cases.Case) int {
	if c.Name == "threads/exhaustion" || c.Name == "threads/virtual-crowd" {
		return 300_000
	}
	return 1000
}

// TestFullStress collects at every allocation, in the cases that make few objects.
// The main engines take turns, but with -all.
func TestFullStress(t *testing.T) {
	main, _ := enginesToTest()
	turns := 1
	if *everything {
		turns = len(main)
	}
	beyondCore := []string{"jni/arguments", "stack/slot-reuse", "stack/merges"}
	small := slices.DeleteFunc(cases.All(t), func(c cases.Case) bool {
		return c.Group() != "core" && !slices.Contains(beyondCore, c.Name)
	})
	for i, c := range small {
		c.Limit *= 10 // each allocation checks the heap, and the machine may be busy
		for _, engine := range inTurn(main, i, turns) {
			check(t, c, engine, "--gc-stress=1")
		}
	}
}
