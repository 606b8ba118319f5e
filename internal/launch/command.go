// Package launch reads java's command line.
//
// [Parse] turns the arguments, the option variables and any @argfiles into a
// [Command]. It prints nothing and starts nothing, and touches the file system
// only to read argfiles, expand dir/* and recognise a source file. What java
// would print on the way is in [Command.Notes]; an error is one line.
package launch

import (
	"slices"
	"strings"
)

// Action is what the command line asks for.
type Action uint8

// The actions. The last three need a started VM but no main class.
const (
	Run             Action = iota
	DryRun                 // load the main class, and stop before main
	PrintVersion           // see Command.Version
	PrintHelp              // print Usage on Command.Help
	ListModules            // LauncherHelper.listModules
	DescribeModule         // LauncherHelper.describeModule of Command.Main
	ValidateModules        // the module system does it while it starts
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

// Execution is the choice among -Xmixed, -Xint and -Xcomp.
type Execution uint8

// The ways to execute.
const (
	Mixed       Execution = iota
	Interpreted           // no machine code
	Compiled              // compile each method at its first call
)

// Property is a system property.
type Property struct{ Key, Value string }

// Command is a parsed command line.
type Command struct {
	Action  Action
	Help    Stream
	Version Stream // with the action Run, print the version first (-showversion)

	Mode Mode
	Main string
	Args []string // the program's own arguments

	// ClassPath is the value of java.class.path, with dir/* expanded.
	ClassPath string
	// Properties holds each key once: those of -D, the jdk.module.* ones that
	// stand for the module options, and sun.nio.MaxDirectMemorySize.
	Properties []Property
	// JVMArgs are the options as RuntimeMXBean.getInputArguments and
	// VM.getRuntimeArguments report them.
	JVMArgs []string
	// Notes are lines for standard error, before anything else.
	Notes []string

	// Sizes are in bytes, and zero when not given.
	StackSize, InitialHeap, MaxHeap int64

	Execution     Execution
	Assertions    Assertions
	EnablePreview bool
	VerboseClass  bool
	VerboseGC     bool
	// TerseNullMessages is -XX:-ShowCodeDetailsInExceptionMessages.
	TerseNullMessages bool

	Engine   string // the text of --engine, or empty
	GCStress int    // collect at every Nth allocation, or zero
	Stats    bool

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

// EngineSpec gives the engine that the options choose, or "" for the default.
// --engine wins over -Xint and -Xcomp.
func (c *Command) EngineSpec() string {
	switch {
	case c.Engine == "" && c.Execution == Interpreted:
		return "threaded"
	case c.Engine == "" && c.Execution == Compiled:
		return "jit,threshold=0"
	}
	return c.Engine
}

func (c *Command) setProperty(key, value string) {
	if i := slices.IndexFunc(c.Properties, func(p Property) bool { return p.Key == key }); i >= 0 {
		c.Properties[i].Value = value
		return
	}
	c.Properties = append(c.Properties, Property{key, value})
}
