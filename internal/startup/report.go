package startup

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/startup/machine"
	"github.com/tosvm/tosvm/internal/startup/options"
)

func printStats(w io.Writer, m *machine.Machine) {
	classes := 0
	for _, c := range m.VM.Classes() {
		if c.File != nil {
			classes++
		}
	}
	heap, tiers := m.VM.Heap.Stats(), m.Tiers.Stats()
	fmt.Fprintf(w, "engine: %s\nclasses loaded: %d\n", m.Host.Engine, classes)
	fmt.Fprintf(w, "collections: %d young (%v), %d full (%v)\n",
		heap.Young, heap.YoungTime.Round(time.Microsecond), heap.Full, heap.FullTime.Round(time.Microsecond))
	for _, tier := range tiers.Tiers {
		fmt.Fprintf(w, "methods on %s: %d\n", tier.Name, tier.Methods)
	}
	if tiers.VectorizedLoops > 0 {
		fmt.Fprintf(w, "loops vectorized: %d\n", tiers.VectorizedLoops)
	}
	for _, d := range tiers.Declined {
		fmt.Fprintf(w, "declined by %s: %s: %s\n", d.Tier, d.Method, d.Reason)
	}
}

// faultReport describes the end of a VM that has crashed. For any other end it is empty.
func faultReport(m *machine.Machine, halt error) string {
	var advice string
	fault, isFault := errors.AsType[*vm.Fault](halt)
	_, isHeapCrash := errors.AsType[*machine.HeapCrash](halt)
	switch {
	case isHeapCrash:
		advice = "-XX:+CrashOnOutOfMemoryError asked for this."
	case !isFault:
		return ""
	case fault.Foreign:
		advice = "The crash was in C code that the program loaded."
	case showGoStack():
		advice = string(fault.Go)
	default:
		advice = "Unless the program misuses Unsafe, this is a fault of tosvm. " +
			"Another --engine may avoid it; TOSVM_GOSTACK=1 tells more."
	}
	report := fmt.Sprintf("tosvm: %v\nengine: %s\n", halt, m.Host.Engine)
	report += fmt.Sprintf("JDK: %s in %s\n", m.VM.JDK.Version, m.VM.JDK.Home)
	if build, ok := debug.ReadBuildInfo(); ok {
		report += fmt.Sprintf("build: %s with %s\n", build.Main.Version, build.GoVersion)
	}
	return report + advice + "\n"
}

// reportFault prints a report, and serves the flags ErrorFile and OnError.
func reportFault(m *machine.Machine, report string) {
	flags := m.Host.Flags
	if flags.On("SuppressFatalErrorMessage") {
		return
	}
	fmt.Fprint(os.Stderr, report)
	if path := flags.Text("ErrorFile"); path != "" {
		if err := os.WriteFile(options.WithProcessID(path), []byte(report), 0o666); err != nil {
			fail(blame("-XX:ErrorFile", err))
		}
	}
	m.RunCommands("OnError", "#\n")
}
