package jit

import "github.com/tosvm/tosvm/internal/vm"

// MaxRegisters is the most values of the operand stack that machine registers hold.
const MaxRegisters = 3

// Options are the factors of the engine.
type Options struct {
	// Registers is the number of the operand stack's values that machine registers hold.
	Registers int
	// Threshold is the number of calls and turns of loops after which a method is
	// compiled, by the thread that runs it. If it is negative, the engine
	// chooses one, and compiles in the background.
	Threshold int
	// Strict halts the VM if a method is declined for any reason but a documented limit.
	Strict bool
	// Fallback runs the methods that the threaded engine declines.
	Fallback vm.Engine
}
