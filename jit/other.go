package jit

import (
	"errors"

	"github.com/tosvm/tosvm/internal/vm"
)

// Supported reports whether there is a compiler for this system.
const Supported = false

// Engine cannot be made on this system.
type Engine struct{ vm.Engine }

// New fails on this system.
func New(*vm.VM, Options) (*Engine, error) {
	return nil, errors.New("the engine jit needs linux/amd64")
}

// Status reports that no method is compiled.
func Status(*vm.Method) (compiled bool, declined string) { return false, "" }

// Stop does nothing.
func (*Engine) Stop() {}

// Close does nothing.
func (*Engine) Close() error { return nil }
