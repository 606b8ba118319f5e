// Package cli is toslab's command line. A subcommand is a row in [commands] and a method of [Lab].
package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/tosvm/tosvm/bench/internal/target"
	"github.com/tosvm/tosvm/engine/strategy"
	"github.com/tosvm/tosvm/internal/startup/home"
	"github.com/tosvm/tosvm/internal/startup/tiers"
)

// Lab is what the subcommands share.
type Lab struct {
	Stdout, Stderr io.Writer
	// Strategies are further engines.
	Strategies []strategy.Strategy
}

// command is a subcommand. Run defines its flags on the set that it is given, and then parses args.
type command struct {
	name, arguments, summary string
	run                      func(lab *Lab, flags *flag.FlagSet, args []string) error
}

func commands() []command {
	return []command{
		{"engines", "[options]", "list every engine, with each combination of its factors", (*Lab).engines},
		{"bench", "[options] [TARGET...]", "time targets on engines and on other JVMs", (*Lab).bench},
		{"report", "[options] DIR...", "make tables and plots from the results of bench", (*Lab).report},
		{"java", "[--engine=SPEC] [java's arguments]", "run a program as tosvm does", (*Lab).java},
		{"count", "[options] TARGET", "count a target's bytecodes, dispatches and stack traffic", (*Lab).count},
		{"mine", "[options] TARGET... [--and TARGET...]...", "write a list of superinstructions", (*Lab).mine},
		{
			"explain", "[options] TARGET",
			"show a method's source, bytecode, cache, closures and machine code", (*Lab).explain,
		},
		{"step", "[options] TARGET", "show the stack before each instruction, as text or as a page", (*Lab).step},
		{"diverge", "--engine A --engine B TARGET", "find where two engines' frames first differ", (*Lab).diverge},
		{"papers", "[options] [TARGET...]", "repeat the experiments of five papers on dispatch", (*Lab).papers},
	}
}

// exitStatus is an error that has been reported already.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// Run does what a command line asks, and returns the exit status.
func (lab *Lab) Run(args []string) int {
	err := lab.dispatch(args)
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	} else if err != nil {
		fmt.Fprintln(lab.Stderr, "toslab:", err)
		return 1
	}
	return 0
}

func (lab *Lab) dispatch(args []string) error {
	if err := tiers.CheckNames(lab.Strategies); err != nil {
		return err
	}
	if len(args) == 0 {
		usage(lab.Stderr)
		return exitStatus(1)
	}
	if args[0] == home.LaunchOption { // a program that toslab runs has started a child VM
		args = append([]string{"java"}, args...)
	}
	if name := strings.TrimLeft(args[0], "-"); name == "help" || name == "h" {
		if len(args) == 1 {
			usage(lab.Stdout)
			return nil
		}
		args = []string{args[1], "--help"}
	}
	var names []string
	for _, c := range commands() {
		if c.name == args[0] {
			return lab.perform(c, args[1:])
		}
		names = append(names, c.name)
	}
	return fmt.Errorf("unknown command %q: the commands are %s", args[0], strings.Join(names, ", "))
}

func (lab *Lab) perform(c command, args []string) error {
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	err := c.run(lab, flags, args)
	if !errors.Is(err, flag.ErrHelp) {
		return err
	}
	fmt.Fprintf(lab.Stdout, "toslab %s: %s\n\nUsage: toslab %[1]s %[3]s\n\n", c.name, c.summary, c.arguments)
	flags.VisitAll(func(f *flag.Flag) {
		value, text := flag.UnquoteUsage(f)
		fmt.Fprintf(lab.Stdout, "  --%-18s %s\n", f.Name+" "+value, text)
	})
	if strings.Contains(c.arguments, "TARGET") {
		fmt.Fprint(lab.Stdout, "\n", target.Usage)
	}
	return nil
}

func usage(w io.Writer) {
	fmt.Fprint(w, "toslab compares the ways in which a JVM can dispatch instructions.\n\n"+
		"Usage: toslab COMMAND [arguments]\n\n")
	for _, c := range commands() {
		fmt.Fprintf(w, "  %-9s %s\n", c.name, c.summary)
	}
	fmt.Fprintf(w, "\n%s\nThe workloads are %s.\ntoslab COMMAND --help tells more.\n",
		target.Usage, strings.Join(target.Names(), ", "))
}
