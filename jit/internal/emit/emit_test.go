package emit_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/internal/testkit/machinetest"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/emit"
	"github.com/tosvm/tosvm/jit/internal/jittest"
	"github.com/tosvm/tosvm/jit/internal/passes"
	"github.com/tosvm/tosvm/jit/internal/ssa"
	"github.com/tosvm/tosvm/jit/internal/x64"
)

func compile(t *testing.T, fixture *jittest.Fixture, f *ssa.Func) *abi.Optimized {
	t.Helper()
	asm, memory := jittest.Assembler(t, fixture.VM)
	passes.Run(f, 0, true)
	unit, err := emit.New(x64.New(asm, memory, 0), true).Emit(f, 0)
	if err != nil {
		t.Fatal(err)
	}
	return unit
}

// listing has all the code, with a label at each target of a jump, and then the safepoints.
func listing(t *testing.T, unit *abi.Optimized) string {
	start := cmp.Or(unit.Entry, unit.Body) - unit.Address
	code := jittest.Disassemble(t, unit.Address+start, unit.Code[start:len(unit.Code)-amd64.JumpSize])
	var labels []uintptr
	for _, in := range code {
		if in.Target-unit.Address < uintptr(len(unit.Code)) {
			labels = append(labels, in.Target)
		}
	}
	slices.Sort(labels)
	labels = slices.Compact(labels)
	var out strings.Builder
	for _, in := range code {
		if in.Address == unit.Address+unit.HotSize {
			out.WriteString("  out of line\n")
		}
		if i := slices.Index(labels, in.Address); i >= 0 {
			fmt.Fprintf(&out, "L%d:", i)
		}
		if i := slices.Index(labels, in.Target); i >= 0 {
			in.Text += fmt.Sprint(" L", i)
		} else if in.Target != 0 {
			in.Text += " stub"
		}
		fmt.Fprintf(&out, "\t%s\n", in.Text)
	}
	for _, s := range unit.Safepoints {
		fmt.Fprintf(&out, "  %s at %s:%d, oop map %d\n", s.Op, s.Scope.Method.Name, s.Scope.PC, s.References)
	}
	return out.String()
}

func TestListings(t *testing.T) {
	fixture := jittest.Samples(t)
	var text strings.Builder
	for _, m := range fixture.Methods {
		fmt.Fprintf(&text, "%s%s\n%s\n", m.Name, m.Descriptor, listing(t, compile(t, fixture, fixture.Graph(m))))
	}
	osr := compile(t, fixture, fixture.OSRGraph(fixture.Method("sums"), 4))
	fmt.Fprintf(&text, "sums, for OSR\n%s", listing(t, osr))
	machinetest.Golden(t, "testdata/listings.txt", text.String())
}

func TestTheMachineLevelForm(t *testing.T) {
	fixture := jittest.Samples(t)
	asm, memory := jittest.Assembler(t, fixture.VM)
	emitter := emit.New(x64.New(asm, memory, 0), true)
	var text strings.Builder
	for _, name := range []string{"sums", "calls"} {
		f := fixture.Graph(fixture.Method(name))
		passes.Run(f, 0, true)
		if _, err := emitter.Emit(f, 0); err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&text, "%s\n%s\n", name, emitter.Listing())
	}
	machinetest.Golden(t, "testdata/forms.txt", text.String())
}

func TestSafepoints(t *testing.T) {
	fixture := jittest.Samples(t)
	first := func(method string, op ssa.Op) abi.Safepoint {
		all := compile(t, fixture, fixture.Graph(fixture.Method(method))).Safepoints
		i := slices.IndexFunc(all, func(s abi.Safepoint) bool { return s.Op == op })
		if i < 0 {
			t.Fatalf("%s has no safepoint for a %s", method, op)
		}
		return all[i]
	}
	call := first("calls", ssa.Call)
	if len(call.References) != 1 || call.References[0] >= call.Saved {
		t.Errorf("the oop map of a call is %d, want the live reference alone, and spilled", call.References)
	}
	if !call.Handled || call.Return == 0 {
		t.Errorf("a call under a handler has Handled %t and Return %d", call.Handled, call.Return)
	}
	if guard := first("virtualizes", ssa.Guard); len(guard.VirtualObjects()) != 1 || len(guard.Objects[0].Fields) != 1 {
		t.Errorf("a guard describes %v, want one virtual object with one field", guard.VirtualObjects())
	}
}
