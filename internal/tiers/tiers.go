// Package tiers reads an engine's spec, such as "threaded,tos=1", and wires the
// tiers that it stands for into a VM.
package tiers

import (
	"errors"

	"github.com/tosvm/tosvm/engine/interp"
	"github.com/tosvm/tosvm/internal/vm"
)

// Spec is an engine with its keys.
type Spec struct{ text string }

// Parse reads NAME[,key=value...]. The empty text means the default engine.
func Parse(text string) (Spec, error) { return Spec{text}, nil }

// String returns the spec with every key spelled out.
func (s Spec) String() string { return s.text }

// Tiers are the engines of one VM.
type Tiers struct{}

// Install gives a VM that has not started its engine.
func (s Spec) Install(machine *vm.VM) (*Tiers, error) {
	if s.text != "" && s.text != "switch" {
		return nil, errors.New("only the switch engine is built yet")
	}
	machine.Engine = interp.NewSwitch(machine)
	return &Tiers{}, nil
}

// Stats counts the methods on each tier, and lists those that a tier declined.
type Stats struct {
	Tiers    []Tier
	Declined []Declined
}

// Tier is a tier's name and the number of methods whose highest tier it is.
type Tier struct {
	Name    string
	Methods int
}

// Declined is a method that a tier left to the one below.
type Declined struct{ Tier, Method, Reason string }

// Stats describes the work so far.
func (t *Tiers) Stats() Stats { return Stats{} }

// Stop ends the work in the background. It comes before the VM is closed.
func (t *Tiers) Stop() {}

// Close frees the machine code. It comes after the VM has closed without an error.
func (t *Tiers) Close() error { return nil }
