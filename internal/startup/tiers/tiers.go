// Package tiers reads an engine's spec, such as "threaded,tos=1", and wires the
// tiers that it stands for into a VM. Each tier leaves what it declines to the one below.
package tiers

import (
	"cmp"
	"fmt"

	"github.com/tosvm/tosvm/engine/strategy"
	"github.com/tosvm/tosvm/internal/interpreters/interp"
	"github.com/tosvm/tosvm/internal/interpreters/libm"
	"github.com/tosvm/tosvm/internal/interpreters/threaded"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit"
)

// Tiers are the engines of one VM. Those above the spec's are nil.
type Tiers struct {
	Interpreter *interp.Engine
	Threaded    *threaded.Engine
	Compiler    *jit.Engine
	// InMachineCode is token, direct, subroutine or copy.
	InMachineCode *jit.Interpreter
	// Host runs a strategy.
	Host *strategy.Host

	spec    Spec
	machine *vm.VM
}

// Install gives a VM that has not started its engine.
func (s Spec) Install(machine *vm.VM, probe Probe) (*Tiers, error) {
	t, err := s.install(machine, probe)
	machine.Relinker = t
	// A compiler inlines the library's own code, and a probe must see the same bytecodes on every engine.
	if err == nil && t.Compiler == nil && !probe.isSet() {
		machine.Engine = libm.Engine{Engine: machine.Engine, InMachineCode: t.InMachineCode != nil}
	}
	return t, err
}

func (s Spec) install(machine *vm.VM, probe Probe) (*Tiers, error) {
	t := &Tiers{Interpreter: s.interpreter(machine, probe), spec: s, machine: machine}
	switch {
	case s.Strategy != nil:
		t.Host = s.host(machine, t.Interpreter, probe)
		machine.Engine = t.Host
	case s.Name == "switch" || s.Name == "table":
		machine.Engine = t.Interpreter
	case s.Name == "jit" || s.Name == "opt":
		return t.installCompilers(probe)
	case s.InterpretsInMachineCode():
		return t.installInMachineCode(probe)
	default:
		return t.installClosures(probe)
	}
	return t, nil
}

func (t *Tiers) installClosures(probe Probe) (*Tiers, error) {
	s := t.spec
	options := threaded.Options{
		Registers: s.Registers, Pushed: s.Pushed, Supers: s.Supers, Looped: s.Name == "closure",
		Fallback: t.Interpreter, Observe: probe.Trace,
	}
	if s.SupersFile != "" {
		supers, err := s.Sequences()
		if err != nil {
			return nil, err
		}
		options = options.Choosing(supers)
	}
	t.Threaded = threaded.New(options)
	t.machine.Engine = t.Threaded
	return t, nil
}

// installInMachineCode has no fallback, since such an engine is chosen in order to be measured.
func (t *Tiers) installInMachineCode(probe Probe) (*Tiers, error) {
	s := t.spec
	supers, err := s.Sequences()
	if err != nil {
		return nil, err
	}
	options := jit.InterpreterOptions{
		Dispatch: dispatches[s.Name], Registers: s.Registers, Policy: s.Policy, Pushed: s.Pushed,
		SharedJump: s.SharedJump, Replicas: s.Replicas, Supers: supers,
	}
	t.InMachineCode, err = jit.NewInterpreter(t.machine, options, t.Interpreter, probe.Handlers)
	if err != nil {
		return nil, fmt.Errorf("the engine %s cannot run here: %w", s.Name, err)
	}
	t.machine.Engine = t.InMachineCode
	return t, nil
}

// installCompilers falls back to the threaded interpreter where no machine code can run, unless the spec is strict.
func (t *Tiers) installCompilers(probe Probe) (*Tiers, error) {
	s, machine := t.spec, t.machine
	settings := jit.Options{Registers: s.Registers, Threshold: s.Threshold, Strict: s.Strict, Fallback: t.Interpreter}
	if s.Name == "opt" {
		settings.Registers = jit.MaxRegisters
		settings.Optimize = &s.Optimization
	}
	compiler, err := jit.New(machine, settings)
	if err != nil && s.Strict {
		return nil, err
	}
	if err != nil {
		_, _ = fmt.Fprintf(machine.Stderr, "tosvm: running threaded: %v\n", err) // there is nowhere else to say it
		return threadedDefaults.install(machine, probe)
	}
	t.Compiler = compiler
	machine.Engine = compiler
	if s.Threshold < 0 && probe.Interpret == nil { // a probe cannot follow the cold interpreter
		machine.Engine = interp.NewCold(machine, compiler)
	}
	return t, nil
}

// Stats counts the methods on each tier, and lists those that a tier declined.
type Stats struct {
	Tiers    []Tier
	Declined []Declined
	// VectorizedLoops counts those in optimized code.
	VectorizedLoops int
}

// Tier is a tier's name and the number of methods whose highest tier it is.
type Tier struct {
	Name    string
	Methods int
}

// Declined is a method that a tier left to the one below.
type Declined struct{ Tier, Method, Reason string }

// Stats describes the work so far.
func (t *Tiers) Stats() (stats Stats) {
	switch {
	case t.Compiler != nil:
		stats.Tiers = []Tier{{Name: "switch"}, {Name: "threaded"}, {Name: "jit"}}
		if t.spec.Name == "opt" {
			stats.Tiers = append(stats.Tiers, Tier{Name: "opt"})
			stats.VectorizedLoops = t.Compiler.VectorizedLoops()
		}
	case t.Threaded != nil || t.InMachineCode != nil || t.spec.Strategy != nil:
		stats.Tiers = []Tier{{Name: "switch"}, {Name: t.spec.Name}}
	default:
		stats.Tiers = []Tier{{Name: t.spec.Name}}
	}
	for _, c := range t.machine.Classes() {
		for i := range c.Methods {
			m := c.Methods[i].Current()
			stats.add(m, t.Host != nil && t.Host.Runs(m))
		}
	}
	return stats
}

func (s *Stats) add(m *classes.Method, hosted bool) {
	compiled, reason := jit.Status(m)
	optimized, refusal := jit.Optimized(m)
	interprets, objection := jit.Interprets(m)
	tier := 0
	switch {
	case optimized && refusal == "":
		tier = 3
	case compiled:
		tier, reason = 2, refusal
	case threaded.Runs(m) || interprets || hosted:
		tier = 1
	case interp.Runs(m):
		reason = cmp.Or(objection, threaded.Declines(m))
	default:
		return
	}
	s.Tiers[tier].Methods++
	if reason != "" && tier+1 < len(s.Tiers) {
		s.Declined = append(s.Declined, Declined{s.Tiers[tier+1].Name, m.String(), reason})
	}
}

// Stop ends the work in the background. It comes before the VM is closed.
func (t *Tiers) Stop() {
	if t.Compiler != nil {
		t.Compiler.Stop()
	}
}

// Close frees the machine code. It comes after the VM has closed without an error.
func (t *Tiers) Close() error {
	if t.Compiler != nil {
		return t.Compiler.Close()
	}
	if t.InMachineCode != nil {
		return t.InMachineCode.Close()
	}
	return nil
}
