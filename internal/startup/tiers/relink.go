package tiers

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
)

// PauseCompilers implements [vm.Relinker].
func (t *Tiers) PauseCompilers() (resume func()) {
	if t.Compiler == nil {
		return func() {}
	}
	return t.Compiler.Pause()
}

// DiscardOptimizedCode implements [vm.Relinker].
func (t *Tiers) DiscardOptimizedCode() {
	if t.Compiler != nil {
		t.Compiler.DiscardOptimizedCode()
	}
}

// Relink implements [vm.Relinker].
func (t *Tiers) Relink(m *classes.Method) error {
	t.Interpreter.Relink(m)
	switch {
	case t.Threaded != nil:
		t.Threaded.Relink(m)
	case t.Compiler != nil:
		return t.Compiler.Relink(m)
	case t.InMachineCode != nil:
		return t.InMachineCode.Relink(m)
	}
	return nil
}

// LeaveStaleCode implements [vm.Relinker]. The interpreters in Go need nothing, since they change code in place.
func (t *Tiers) LeaveStaleCode(top, floor frames.Frame) {
	switch {
	case t.Compiler != nil:
		t.Compiler.LeaveStaleCode(top, floor)
	case t.InMachineCode != nil:
		t.InMachineCode.LeaveStaleCode(top, floor)
	}
}
