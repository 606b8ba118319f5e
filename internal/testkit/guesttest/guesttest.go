// Package guesttest lets a test's binary act as tosvm, in a process of its own, since wrong machine code may crash
// or never end. A package's TestMain calls [Main], and its tests start such a process with [Command].
package guesttest

import (
	"context"
	"os"
	"os/exec"
	"testing"

	"github.com/tosvm/tosvm/internal/startup"
)

const asVM = "GUESTTEST_AS_VM"

// Main runs the tests, or else the VM in a process that Command has made.
func Main(m *testing.M) {
	if os.Getenv(asVM) != "" {
		os.Exit(startup.Guest(os.Args[1:]))
	}
	os.Exit(m.Run())
}

// Command returns a run of tosvm with some arguments.
func Command(ctx context.Context, args ...string) *exec.Cmd {
	child := exec.CommandContext(ctx, os.Args[0], args...)
	child.Env = append(os.Environ(), asVM+"=1")
	return child
}
