package machine

import (
	"errors"
	"fmt"
	"io"

	"github.com/tosvm/tosvm/internal/runtime/instrument"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/serviceability/diagnostics"
)

// attachOperations are what a tool can ask for that takes more than package diagnostics has.
func (m *Machine) attachOperations() map[string]diagnostics.Operation {
	return map[string]diagnostics.Operation{"load": m.loadAgent}
}

// loadAgent takes a library, which is "instrument" for a Java agent, whether that is a path, and its options.
func (m *Machine) loadAgent(t *vm.Thread, args [3]string, out io.Writer) error {
	const flag = "EnableDynamicAgentLoading"
	library, isPath, argument := args[0], args[1] == "true", args[2]
	switch {
	case library != "instrument" || isPath:
		return fmt.Errorf("%s is refused: tosvm cannot load JVMTI agents", library)
	case !m.Host.Flags.On(flag):
		return errors.New("dynamic agent loading is not enabled; start the VM with -XX:+" + flag)
	}
	outcome := instrument.Of(m.VM).Attach(t, argument, !m.Host.Flags.Given(flag))
	_, err := fmt.Fprintf(out, "return code: %d\n", outcome)
	return err
}
