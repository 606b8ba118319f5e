package machine

import (
	"errors"
	"io"

	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/serviceability/diagnostics"
)

// attachOperations are what a tool can ask for that takes more than package diagnostics has.
func (m *Machine) attachOperations() map[string]diagnostics.Operation {
	return map[string]diagnostics.Operation{
		// It takes a library, "instrument" for a Java agent, whether that is a path, and its options.
		"load": func(*vm.Thread, [3]string, io.Writer) error { return errors.New("tosvm cannot load agents") },
	}
}
