// Package options reads java's command line. It is the first step of start-up.
//
// [Parse] turns the arguments, the option variables and any files of options into a [Command]. It has two layers,
// as java has: the launcher's (launcher.go) finds what to run, and hands the other options to the VM's (vm.go),
// which makes a [VM]. Both are driven by one table (table.go), from which the help and the manual come too.
//
// It prints nothing and starts nothing. What java would print on the way is in [VM.Notes]; an error is one line.
package options

import (
	"slices"
	"strings"
)

// EngineVariable chooses the engine where no option does. Child processes inherit the engine through it.
const EngineVariable = "TOSVM_ENGINE"

// Action is what the command line asks for.
type Action uint8

// The actions.
const (
	Run              Action = iota
	DryRun                  // load the main class, and stop before main
	PrintVersion            // see Command.Version
	PrintFullVersion        // the same in one line
	PrintHelp               // print Help on Command.Help
	PrintExtraHelp          // likewise ExtraHelp
	PrintLogHelp            // likewise xlog.Help
	ShowSettingsOnly        // there is nothing to run, which is an error once the settings are shown
	ListModules             // LauncherHelper.listModules
	DescribeModule          // LauncherHelper.describeModule of Command.Main
	ValidateModules         // the module system does it while it starts
	MakeHome                // in the folder Command.Main
)

// Mode says what [Command.Main] names. The values are those that
// sun.launcher.LauncherHelper.checkAndLoadMain takes.
type Mode int32

// The modes.
const (
	Class  Mode = 1 + iota // a binary class name
	Jar                    // a jar file
	Module                 // MODULE or MODULE/CLASS
	Source                 // a source file
)

// Stream is where a text goes: java answers -help on standard error and
// --help on standard output, and -version likewise.
type Stream uint8

// The streams.
const (
	Nowhere Stream = iota
	Stdout
	Stderr
)

func streamFor(option string) Stream {
	if strings.HasPrefix(option, "--") {
		return Stdout
	}
	return Stderr
}

// Command is a parsed command line.
type Command struct {
	VM

	Action  Action
	Help    Stream
	Version Stream // with the action Run, print the version first (-showversion)

	Mode Mode
	Main string
	Args []string // the program's own arguments

	// ClassPath is the value of java.class.path, with dir/* expanded.
	ClassPath string
	// ShowSettings is the option -XshowSettings as it was written, or empty.
	ShowSettings string
	// JShell is the HOST:PORT of the shell whose snippets this VM is to run, or empty.
	JShell string

	Stats      bool
	CPUProfile string // the file of --cpuprofile, or empty
	PerfMap    bool
}

// Entry gives the name to pass to LauncherHelper.checkAndLoadMain on the
// library of a JDK feature release, and the arguments of its main method.
// They differ from Main and Args for a source file, which javac's launcher runs.
func (c *Command) Entry(release int) (what string, args []string) {
	if c.Mode != Source {
		return c.Main, c.Args
	}
	what = "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher"
	if release < 22 {
		what = "jdk.compiler/com.sun.tools.javac.launcher.Main"
	}
	return what, slices.Concat([]string{c.Main}, c.Args)
}

// JavaCommand gives the value of the property sun.java.command.
func (c *Command) JavaCommand(release int) string {
	what, args := c.Entry(release)
	return strings.Join(slices.Concat([]string{what}, args), " ")
}
