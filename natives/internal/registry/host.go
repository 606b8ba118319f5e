package registry

import (
	"io"

	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/serviceability/diagnostics"
	"github.com/tosvm/tosvm/internal/startup/container"
	"github.com/tosvm/tosvm/internal/startup/options"
)

// Host is what the natives of one VM see of the world around it. Each VM has its own, so that several can
// share a process.
type Host struct {
	options.VM
	// FromCommandLine says that Properties are in the locale's encoding, and not in UTF-8.
	FromCommandLine bool
	// These stand for Java's descriptors 0, 1 and 2. An *os.File is used directly.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// UTF8 makes that the encoding of file names and text, whatever the locale.
	UTF8 bool
	// OwnsProcess says that the VM has the process to itself: its signals, its standard streams, its working
	// folder and its record locks. -Xrs leaves it so, and only makes the VM handle fewer signals.
	OwnsProcess bool
	// Home is java.home: a folder whose java is tosvm, or else the JDK's.
	Home string
	// NoHome is why Home is the JDK's, in a command that tried to make its own.
	NoHome error
	// ChildEngine is the engine that child processes inherit, if one was chosen.
	ChildEngine string
	// Resources are what the VM found that it may use.
	Resources container.Resources
	// Diagnostics answers those who look into the VM. It is set before the VM starts.
	Diagnostics *diagnostics.Service
}

// Console returns where HotSpot would write its own messages, such as a thread dump.
func (h *Host) Console() io.Writer {
	if h.Flags.On("DisplayVMOutputToStderr") {
		return h.Stderr
	}
	return h.Stdout
}

// Natives are the native methods of one VM.
type Natives interface {
	vm.Natives
	// Close releases what they hold, once the VM's threads have ended.
	Close() error
}

// Linker adds natives from shared libraries. It is apart so that a program can do without it.
type Linker interface{ Extend(own Natives) Natives }
