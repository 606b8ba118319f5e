// Package startup is the command tosvm, from its arguments to its exit status. Start-up is one path, which
// [Main] walks from top to bottom:
//
//  1. options.Parse reads the options. For a launcher such as javac, home has first put them in java's terms.
//  2. machine.New assembles a VM: container finds its limits, home its java.home, and tiers gives it an engine.
//  3. Machine.Run boots the class library and runs the program.
//  4. conclude turns the VM's end into reports and an exit status.
//
// The laboratory starts its processes here too, so that it times what users run.
package startup

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/tosvm/tosvm/engine/strategy"
	"github.com/tosvm/tosvm/internal/runtime/bootstrap"
	"github.com/tosvm/tosvm/internal/runtime/crash"
	"github.com/tosvm/tosvm/internal/runtime/osthread"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/runtime/xlog"
	"github.com/tosvm/tosvm/internal/startup/machine"
	"github.com/tosvm/tosvm/internal/startup/options"
	"github.com/tosvm/tosvm/natives/jni"
)

// The exit statuses that are not the program's.
const (
	failureStatus = 1
	faultStatus   = 134 // what a shell reports when HotSpot aborts
)

// Main runs java's command line as the whole of this process, and returns the exit status.
// If a native library was loaded, it exits through libc instead. --engine may name any of the strategies.
//
// Child VMs run this executable too, so it must hand Main any arguments that begin with home.LaunchOption.
func Main(args []string, strategies ...strategy.Strategy) int {
	executable, _ := os.Executable() // without /proc there is none, and the children are the JDK's
	v := invocation{executable: executable, strategies: strategies}
	return v.run(args)
}

// Guest is [Main] for an executable that is no java, such as a test's. Child VMs are the JDK's.
func Guest(args []string, strategies ...strategy.Strategy) int {
	v := invocation{strategies: strategies}
	return v.run(args)
}

func (v *invocation) run(args []string) int {
	command, err := v.parse(args)
	for _, note := range command.Notes {
		fmt.Fprintln(os.Stderr, note)
	}
	if err != nil {
		return fail(err)
	}
	if command.Help != options.Nowhere {
		printHelp(&command)
		return 0
	}
	if command.Action == options.MakeHome {
		if err := v.makeHome(command.Main); err != nil {
			return fail(fmt.Errorf("--make-home: %w", err))
		}
		return 0
	}

	prepareProcess()
	var profiles profiles
	if err := profiles.startGo(); err != nil {
		return fail(err)
	}
	m, err := machine.New(v.configure(&command))
	if err == nil {
		err = profiles.startJava(m, &command)
	}
	if err != nil {
		return fail(errors.Join(err, profiles.finish()))
	}

	halt := m.Run(&command)

	return conclude(m, &command, halt, profiles)
}

func fail(err error) int {
	fmt.Fprintln(os.Stderr, "tosvm:", err)
	if errors.Is(err, options.ErrNoMain) {
		fmt.Fprintln(os.Stderr, "Usage: tosvm [options] CLASS [args...]; tosvm --help tells more")
	}
	return failureStatus
}

func printHelp(c *options.Command) {
	var out io.Writer = os.Stdout
	if c.Help == options.Stderr {
		out = os.Stderr
	}
	switch c.Action {
	case options.PrintExtraHelp:
		fmt.Fprint(out, options.ExtraHelp())
	case options.PrintLogHelp:
		fmt.Fprint(out, xlog.Help())
	default:
		fmt.Fprint(out, options.Help())
	}
}

// prepareProcess fits Go's runtime to a process that is one JVM, unless the user has.
func prepareProcess() {
	if os.Getenv("GOGC") == "" {
		tuneGoHeap()
	}
	// A Java thread holds a P while it runs or spins, and the VM's helpers need some too.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(min(runtime.NumCPU()+6, osthread.MaxProcs()))
	}
	if !showGoStack() {
		crash.Catch()
	}
}

func showGoStack() bool { return os.Getenv("TOSVM_GOSTACK") != "" }

// configure gives the VM the whole process: its streams, its signals and its libraries.
func (v *invocation) configure(c *options.Command) machine.Config {
	config := machine.ForCommand(c)
	config.Stdin = os.Stdin
	config.Stdout = os.Stdout
	config.Stderr = os.Stderr
	config.OwnsProcess = true
	config.Linker = jni.Linker
	config.Strategies = v.strategies
	config.Executable = v.executable
	config.JavaHome = v.home
	return config
}

// conclude says why the VM halted, completes the files that the options asked for, and returns the exit status.
func conclude(m *machine.Machine, c *options.Command, halt error, profiles profiles) int {
	m.Host.Diagnostics.Close()
	incomplete := errors.Join(profiles.finish(), m.CloseLog())
	if c.Stats {
		printStats(os.Stderr, m)
	}
	exit, exited := errors.AsType[vm.ExitStatus](halt)
	status := int(exit)
	switch report := faultReport(m, halt); {
	case report != "":
		status = faultStatus
		reportFault(m, report)
	case errors.Is(halt, bootstrap.ErrBootLayer): // the library has said why
		status = failureStatus
	case !exited:
		status = fail(halt)
	case status == failureStatus && m.LoadingMain():
		printHint(c)
	}
	if incomplete != nil {
		status = max(status, fail(incomplete))
	}
	if foreign, ok := m.VM.Natives.(vm.ForeignNatives); ok && exited {
		foreign.Exit(status)
	}
	return status
}
