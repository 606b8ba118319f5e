package machine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/tosvm/tosvm/internal/runtime/threads"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/startup/options"
)

// outOfMemoryStatus is that of -XX:+ExitOnOutOfMemoryError.
const outOfMemoryStatus = vm.ExitStatus(3)

// HeapCrash is why a VM halted under -XX:+CrashOnOutOfMemoryError.
type HeapCrash struct {
	Message string // that of the OutOfMemoryError
	Frames  string // the topmost of the thread that found no room
}

func (c *HeapCrash) Error() string {
	return "fatal error: OutOfMemory encountered: " + c.Message + c.Frames
}

// outOfMemory does what the options ask for when the heap or the metaspace is full. It ends the VM, if at all,
// by halting it: the process is for the caller of [Machine.Wait] to end.
func (m *Machine) outOfMemory(t *vm.Thread, message string) error {
	flags := m.Host.Flags
	dumps := m.Host.Diagnostics.Flag("HeapDumpOnOutOfMemoryError") == "true" // a tool may have set it
	var halt error
	var lastWord string
	switch {
	case flags.On("CrashOnOutOfMemoryError"):
		halt, lastWord = &HeapCrash{message, threads.NewFault(t, message).Thread}, "Aborting"
	case flags.On("ExitOnOutOfMemoryError"):
		halt, lastWord = outOfMemoryStatus, "Terminating"
	case !dumps && flags.Text("OnOutOfMemoryError") == "":
		return nil
	}
	// As on HotSpot, no Java code runs meanwhile.
	t.StopTheWorld(func(all []*vm.Thread) {
		if m.reportedOutOfMemory {
			return
		}
		m.reportedOutOfMemory = true
		failure := "java.lang.OutOfMemoryError: " + message
		if dumps {
			fmt.Fprintln(m.Host.Console(), failure)
			m.Host.Diagnostics.DumpFullHeap(t, all)
		}
		m.Host.Diagnostics.WhileStopped(func() { m.RunCommands("OnOutOfMemoryError", "#\n# "+failure+"\n") })
		if halt != nil {
			fmt.Fprintf(m.Host.Console(), "%s due to %s\n", lastWord, failure)
		}
	})
	if halt != nil {
		return m.VM.Halt(halt)
	}
	return nil
}

// RunCommands runs the shell commands of the flag OnError or OnOutOfMemoryError, if it has any, after a heading.
func (m *Machine) RunCommands(flag, heading string) {
	commands, console := m.Host.Flags.Text(flag), m.Host.Console()
	if commands == "" {
		return
	}
	fmt.Fprintf(console, "%s# -XX:%s=\"%s\"\n", heading, flag, commands)
	for command := range strings.FieldsFuncSeq(commands, func(r rune) bool { return r == ';' || r == '\n' }) {
		command = options.WithProcessID(strings.TrimLeft(command, " "))
		if command == "" {
			continue
		}
		fmt.Fprintf(console, "#   Executing /bin/sh -c \"%s\"...\n", command)
		shell := exec.Command("/bin/sh", "-c", command) //nolint:noctx // as on HotSpot, it takes as long as it takes
		shell.Stdout, shell.Stderr = m.Host.Stdout, m.Host.Stderr
		if input, isFile := m.Host.Stdin.(*os.File); isFile {
			shell.Stdin = input
		}
		err := shell.Run()
		if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
			fmt.Fprintf(m.Host.Stderr, "tosvm: -XX:%s: %v\n", flag, err)
		}
	}
}
