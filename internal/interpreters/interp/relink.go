package interp

import (
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
)

// Relink takes the quick forms of a method's calls back, at a safepoint. Its frames go on where they are.
func (e *Engine) Relink(m *classes.Method) {
	if !Runs(m) {
		return
	}
	offset := uint32(classes.Record[record](m, classes.SwitchTier).private)
	original := m.Body().Bytes
	code := e.machine.Heap.Bytes(0, uintptr(offset), uintptr(len(original)))
	for in := range bytecode.All(original) {
		if in.Op.Def().Traits.Has(bytecode.Calls) {
			code[in.PC] = original[in.PC]
		}
	}
}
