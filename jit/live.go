package jit

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// ValuesOf implements [vm.Optimizer].
func (e *Engine) ValuesOf(t *vm.Thread, fp frames.Frame) []uint64 {
	s := optimizedFrameAt(t, fp)
	locations := s.Values[s.Inputs:]
	values := make([]uint64, len(locations))
	for i, location := range locations {
		values[i] = s.read(location)
	}
	return values
}
