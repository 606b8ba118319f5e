// Package jittest lets a test run one stage of a compiler by itself, on methods written in jasm, and lists
// the result in a form that is the same in every run, on every processor and with every JDK.
package jittest

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/testkit/machinetest"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/build"
	"github.com/tosvm/tosvm/jit/internal/masm"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// Fixture is a VM that only interprets, with a class whose warm$ has linked its methods.
type Fixture struct {
	VM      *vm.VM
	Methods []*classes.Method
	// Profiles is what the builder is told. It starts empty.
	Profiles map[*classes.Method]*profile.Profile

	t testing.TB
}

//go:embed samples.jasm
var samples string

// Samples returns a fixture for samples.jasm.
func Samples(t testing.TB) *Fixture { return New(t, samples) }

// New returns a fixture for a listing.
func New(t testing.TB, listing string) *Fixture {
	t.Helper()
	machine, methods := machinetest.Methods(t, "switch", listing)
	return &Fixture{VM: machine.VM, Methods: methods, Profiles: map[*classes.Method]*profile.Profile{}, t: t}
}

// Method returns the method with a name.
func (f *Fixture) Method(name string) *classes.Method {
	i := slices.IndexFunc(f.Methods, func(m *classes.Method) bool { return m.Name == name })
	if i < 0 {
		f.t.Fatalf("the listing has no method %s", name)
	}
	return f.Methods[i]
}

// Graph returns a method as the builder leaves it.
func (f *Fixture) Graph(m *classes.Method) *ssa.Func { return f.build(&ssa.Func{Method: m}, 0) }

// OSRGraph is Graph for on-stack replacement at a loop's header.
func (f *Fixture) OSRGraph(m *classes.Method, pc int) *ssa.Func {
	return f.build(&ssa.Func{Method: m, OSR: true}, pc)
}

func (f *Fixture) build(graph *ssa.Func, pc int) *ssa.Func {
	graph.VM = f.VM
	graph.Folds = true
	graph.WithoutGC = f.VM.WithoutGC
	graph.KernelSize = func(*ssa.Kernel) (int, bool) { return 0, false } // listings are the same on every processor
	graph.HasTrapped = func(m *classes.Method, pc int, traps profile.Trap) bool {
		return f.Profiles[m] != nil && f.Profiles[m].HasTrapped(pc, traps)
	}
	builder := build.Builder{Options: build.Options{
		MinBranchCount: 10,
		Profile:        func(m *classes.Method) *profile.Profile { return f.Profiles[m] },
		CodeSize:       func(*classes.Method) int { return 0 },
	}}
	builder.Build(new(ssa.Arena).Adopt(graph), pc)
	return graph
}

// Assembler returns what a compiler needs. Its code can be read, but not run.
func Assembler(t testing.TB, machine *vm.VM) (*masm.Assembler, *amd64.Memory) {
	t.Helper()
	memory, err := amd64.NewMemory(1 << 20)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := memory.Close(); err != nil {
			t.Error(err)
		}
	})
	plain := amd64.NewAssembler()
	stubs, err := abi.NewStubs(plain, memory, 0)
	if err != nil {
		t.Fatal(err)
	}
	return masm.New(plain, stubs, machine), memory
}

// unstable matches addresses and the offsets of a thread's fields, which change with unrelated code.
var unstable = regexp.MustCompile(`0x[0-9a-f]{4,}|(0x[0-9a-f]+)?\(R15\)`)

// Instruction is one line of a listing.
type Instruction struct {
	Address uintptr
	// Text is only the mnemonic if there is a Target, which is where a jump or a call leads.
	Text   string
	Target uintptr
}

// Disassemble decodes the code at an address.
func Disassemble(t testing.TB, address uintptr, code []byte) (list []Instruction) {
	t.Helper()
	for at := 0; at < len(code); {
		in, err := x86asm.Decode(code[at:], 64)
		if err != nil {
			t.Fatalf("% x: %v", code[at:], err)
		}
		line := Instruction{Address: address + uintptr(at), Text: in.Op.String()}
		at += in.Len
		if offset, jumps := in.Args[0].(x86asm.Rel); jumps {
			line.Target = address + uintptr(at+int(offset))
		} else {
			line.Text = unstable.ReplaceAllStringFunc(x86asm.GoSyntax(in, 0, nil), placeholder)
		}
		list = append(list, line)
	}
	return list
}

func placeholder(unstable string) string {
	if strings.HasSuffix(unstable, ")") {
		return "thread"
	}
	return "N"
}
