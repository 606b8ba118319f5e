package jit_test

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/testkit/machinetest"
	"github.com/tosvm/tosvm/jit"
)

//go:embed testdata/passes.jasm
var passSamples string

// samples are those of the passes, warmed up in a VM of their own.
type samples struct {
	compiler *jit.Engine
	methods  []*classes.Method
}

func newSamples(t *testing.T, keys string) samples {
	t.Helper()
	machine, methods := machinetest.Methods(t, "opt,threshold=1000000,strict=on"+keys, passSamples)
	return samples{machine.Tiers.Compiler, methods}
}

// finalForm returns what the optimizing tier makes of the sample of a pass.
func (s samples) finalForm(t *testing.T, pass string) string {
	t.Helper()
	i := slices.IndexFunc(s.methods, func(m *classes.Method) bool { return m.Name == pass })
	if i < 0 {
		t.Fatalf("passes.jasm has no sample for %s", pass)
	}
	forms, code, err := s.compiler.ExplainOptimized(s.methods[i])
	if err != nil || len(code) == 0 {
		t.Fatalf("%s gives %d bytes of code and error %v", s.methods[i], len(code), err)
	}
	return forms[len(forms)-1].Listing
}

func TestEachPassDoesItsWork(t *testing.T) {
	if !cpu.X86.HasAVX2 {
		t.Skip("the listing has a vectorized loop")
	}
	var text strings.Builder
	withAll := newSamples(t, "")
	for _, pass := range jit.Passes() {
		t.Run(pass, func(t *testing.T) {
			without, with := newSamples(t, ","+pass+"=off").finalForm(t, pass), withAll.finalForm(t, pass)
			if with == without {
				t.Errorf("turning it off changes nothing:\n%s", with)
			}
			fmt.Fprintf(&text, "%s=off\n%s\n%s=on\n%s\n", pass, without, pass, with)
		})
	}
	machinetest.Golden(t, "testdata/passes.txt", text.String())
}
