package diagnostics

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tosvm/tosvm/internal/memory/gc"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/startup/options"
)

// Command is a diagnostic command, which jcmd or the DiagnosticCommand bean runs.
type Command struct {
	Name, Help, Impact string
	Parameters         []Parameter
	// Controls says that it changes the VM or shows its secrets, for a security manager to consider.
	Controls bool
	// attachOnly keeps it from the bean, whose caller may be on another machine.
	attachOnly bool
	run        func(call) error
}

// call is one run of a command.
type call struct {
	*Service
	t    *vm.Thread
	args arguments
	from options.Origin
	out  io.Writer
}

const (
	low       = "Low"
	medium    = "Medium"
	high      = "High: the program is stopped for a time that grows with the heap"
	oneThread = "accepted for HotSpot's sake; one thread does the work"
)

// Commands lists the commands by name, for [options.Attach] or [options.Management].
func Commands(from options.Origin) []Command {
	all := Parameter{Name: "-all", Kind: boolean, Help: "take unreachable objects too, and do not collect first"}
	parallel := Parameter{Name: "-parallel", Kind: integer, Help: oneThread}
	table := []Command{
		{
			Name: "GC.class_histogram", Help: "Count the objects and the bytes of each class.", Impact: high,
			Parameters: []Parameter{all, parallel}, run: call.histogram,
		},
		{
			Name: "GC.finalizer_info", Help: "Count the objects that wait for their finalizers.", Impact: medium,
			run: call.finalizerInfo,
		},
		{
			Name: "GC.heap_dump", Help: "Write the heap to a new file, in HPROF.", Impact: high,
			Parameters: []Parameter{
				all, parallel, {Name: "-gz", Kind: integer, Help: "compress with gzip, at a level from 1 to 9"},
				{Name: "filename", Kind: text, Positional: true, Mandatory: true, Help: "%p in it is the process"},
			},
			attachOnly: true, run: call.heapDump,
		},
		{Name: "GC.heap_info", Help: "Show the size of each part of the heap.", Impact: low, run: call.heapInfo},
		{Name: "GC.run", Help: "Make a full collection.", Impact: high, run: call.collect},
		{Name: "GC.run_finalization", Help: "Run the finalizers that are due.", Impact: medium, run: call.finalize},
		{
			Name: "JVMTI.agent_load", Help: "Load a Java agent. One in a shared library is refused.", Impact: low,
			Parameters: []Parameter{
				{Name: "library path", Kind: text, Positional: true, Mandatory: true, Help: "the agent's jar"},
				{Name: "agent option", Kind: text, Positional: true, Help: "what its agentmain gets"},
			},
			attachOnly: true, run: call.loadAgent,
		},
		{
			Name: "ManagementAgent.start", Help: "Start the remote management agent.", Impact: low,
			Parameters: agentParameters(), attachOnly: true, run: call.startAgent,
		},
		{
			Name: "ManagementAgent.start_local", Help: "Start the management agent for this machine.", Impact: low,
			attachOnly: true, run: call.startLocalAgent,
		},
		{
			Name: "ManagementAgent.status", Help: "Show how the management agent is set up.", Impact: low,
			attachOnly: true, run: call.agentStatus,
		},
		{
			Name: "ManagementAgent.stop", Help: "Stop the remote management agent.", Impact: low,
			attachOnly: true, run: call.stopAgent,
		},
		{
			Name: "Thread.dump_to_file", Help: "Write each thread's stack to a file, virtual ones too. From JDK 21 on.",
			Impact: medium,
			Parameters: []Parameter{
				{Name: "-format", Kind: text, Help: "plain or json"},
				{Name: "-overwrite", Kind: boolean, Help: "replace the file if it exists"},
				{Name: "filepath", Kind: text, Positional: true, Mandatory: true, Help: "%p in it is the process"},
			},
			Controls: true, run: call.threadsToFile,
		},
		{
			Name: "Thread.print", Help: "Show each platform thread's stack, and any deadlocks.", Impact: medium,
			Parameters: []Parameter{
				{Name: "-l", Kind: boolean, Help: "show who holds the locks of java.util.concurrent"},
				{Name: "-e", Kind: boolean, Help: "accepted for HotSpot's sake; a dump always has what is known"},
			},
			run: call.threads,
		},
		{Name: "VM.command_line", Help: "Show how the VM was started.", Impact: low, run: call.commandLine},
		{
			Name: "VM.flags", Help: "Show the flags that do not have their default values.", Impact: low,
			Parameters: []Parameter{{Name: "-all", Kind: boolean, Help: "show the others too"}}, run: call.flags,
		},
		{
			Name: "VM.set_flag", Help: "Change one of the flags " + strings.Join(writeable, ", ") + ".", Impact: low,
			Parameters: []Parameter{
				{Name: "flag name", Kind: text, Positional: true, Mandatory: true, Help: "without -XX:"},
				{Name: "string value", Kind: text, Positional: true, Help: "its new value"},
			},
			Controls: true, run: call.setFlag,
		},
		{
			Name: "VM.system_properties", Help: "Show the system properties.", Impact: low,
			Controls: true, run: call.systemProperties,
		},
		{
			Name: "VM.uptime", Help: "Show how long the VM has run.", Impact: low,
			Parameters: []Parameter{{Name: "-date", Kind: boolean, Help: "show the date first"}}, run: call.uptime,
		},
		{Name: "VM.version", Help: "Show the versions of the VM and its JDK.", Impact: low, run: call.version},
		{
			Name: "help", Help: "List the commands, or describe one.", Impact: low,
			Parameters: []Parameter{
				{Name: "-all", Kind: boolean, Help: "say what each does"},
				{Name: "command name", Kind: text, Positional: true, Help: "the one to describe"},
			},
			run: call.help,
		},
	}
	return slices.DeleteFunc(table, func(c Command) bool { return c.attachOnly && from != options.Attach })
}

// FindCommand returns the command that has a name, or says why there is none.
func FindCommand(name string, from options.Origin) (*Command, error) {
	table := Commands(from)
	if i := slices.IndexFunc(table, func(c Command) bool { return c.Name == name }); i >= 0 {
		return &table[i], nil
	}
	switch family, _, _ := strings.Cut(name, "."); family {
	case "JFR":
		return nil, badArgument("%s is refused: tosvm has no flight recorder", name)
	case "JVMTI":
		return nil, badArgument("%s is refused: tosvm has no JVMTI", name)
	}
	return nil, badArgument("Unknown diagnostic command %s: tosvm has only those that help lists", name)
}

// Execute runs the diagnostic command in each line of a text.
func (s *Service) Execute(t *vm.Thread, lines string, from options.Origin, out io.Writer) error {
	for line := range strings.SplitSeq(lines, "\n") {
		words, err := splitWords(line)
		if err == nil && len(words) > 0 {
			err = call{Service: s, t: t, from: from, out: out}.execute(words[0], words[1:])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c call) execute(name string, words []string) error {
	command, err := FindCommand(name, c.from)
	if err != nil {
		return err
	}
	if len(words) > 0 && slices.Contains([]string{"-h", "-help", "--help"}, words[0]) {
		command.printHelp(c.out)
		return nil
	}
	c.args, err = command.parse(words)
	if err != nil {
		return err
	}
	return command.run(c)
}

func (c call) help() error {
	if name := c.args["command name"]; name != "" {
		return c.execute(name, []string{"-h"})
	}
	fmt.Fprintln(c.out, "The following commands are available:")
	for _, command := range Commands(c.from) {
		fmt.Fprintln(c.out, command.Name)
		if c.args.on("-all") {
			fmt.Fprintf(c.out, "\t%s\n\n", command.Help)
		}
	}
	fmt.Fprintln(c.out, "\n'help <command>' tells more of one.")
	return nil
}

// loadAgent is the operation "load" under another name.
func (c call) loadAgent() error {
	path, option := c.args["library path"], c.args["agent option"]
	if !strings.HasSuffix(path, ".jar") {
		return badArgument("%s is refused: tosvm cannot load JVMTI agents", path)
	}
	if option != "" {
		path += "=" + option
	}
	if err := becomeJavaThread(c.t); err != nil {
		return err
	}
	return c.config.Operations["load"](c.t, [3]string{"instrument", "false", path}, c.out)
}

func (c call) collect() error {
	gc.CollectForTool(c.t)
	return nil
}
