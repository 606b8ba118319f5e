package jit

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/abi"
)

// Supported reports whether there is a compiler for this processor.
const Supported = true

// enter runs machine code until it leaves. Callee is garbage unless the exit is abi.Interpret.
func enter(
	t *vm.Thread, code uintptr, frame frames.Frame, result uint64, base uintptr,
) (exit uint64, last frames.Frame, a, b uint64, callee *classes.Method)

// The trampoline calls these in Go's register convention, which assembly can reach only through a closure.
var (
	runtimeClosure = callRuntime
	nativeClosure  = callNative
)

const nativeCall = abi.Native

// Only the trampoline uses them, which tools that read Go alone cannot see.
var _, _, _ = runtimeClosure, nativeClosure, nativeCall

// toGoAddress returns what machine code calls to reach callRuntime.
func toGoAddress() uintptr

// goroutineStack returns the first words of Go's record of the running goroutine.
func goroutineStack() (low, high, guard int64)
