package launch

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// ErrNoMain is the error for a command line that names nothing to run. java
// answers it with its usage.
var ErrNoMain = errors.New("no main class, jar, module or source file is given")

const launcherVariable = "JDK_JAVA_OPTIONS"

// parser has two layers, as java has: the launcher's options here, and the
// VM's in options.go. Only the latter may stand in JAVA_TOOL_OPTIONS.
type parser struct {
	Command
	words        wordQueue
	hasClassPath bool
	numbered     map[string]int // how many properties each repeatable module option has made
	warned       bool           // of a reserved property
}

// Parse reads the arguments that follow the program's name. The command's
// Notes are valid even with an error.
func Parse(args []string, getenv func(string) string) (Command, error) {
	p := parser{numbered: map[string]int{}}
	err := p.parse(args, getenv)
	return p.Command, err
}

func (p *parser) parse(args []string, getenv func(string) string) error {
	if path := getenv("CLASSPATH"); path != "" {
		p.setClassPath(path)
	}
	preset, err := p.variable(launcherVariable, "NOTE: ", getenv)
	if err != nil {
		return err
	}
	p.words.add(preset, true)
	p.words.add(args, false)

	if err := p.vmVariable("JAVA_TOOL_OPTIONS", getenv); err != nil {
		return err
	}
	if err := p.commandLine(); err != nil {
		return err
	}
	if err := p.vmVariable("_JAVA_OPTIONS", getenv); err != nil {
		return err
	}
	if p.MaxHeap != 0 && p.InitialHeap > p.MaxHeap {
		return errors.New("the initial heap size (-Xms) is larger than the maximum (-Xmx)")
	}
	return nil
}

func (p *parser) variable(name, notePrefix string, getenv func(string) string) ([]string, error) {
	text := getenv(name)
	if text == "" {
		return nil, nil
	}
	p.Notes = append(p.Notes, notePrefix+"Picked up "+name+": "+text)
	words, balanced := splitVariable(text)
	if !balanced {
		return nil, fmt.Errorf("unmatched quote in %s", name)
	}
	return words, nil
}

func (p *parser) vmVariable(name string, getenv func(string) string) error {
	options, err := p.variable(name, "", getenv)
	if err != nil {
		return err
	}
	for _, option := range options {
		if err := p.vmOption(option); err != nil {
			return fmt.Errorf("%w (in %s)", err, name)
		}
	}
	return nil
}

// commandLine reads options up to the word that names what to run.
func (p *parser) commandLine() error {
	for p.Main == "" && p.Action != PrintHelp && p.Action != PrintVersion {
		w, found, err := p.words.next()
		switch {
		case err != nil:
			return err
		case !found:
			return p.withoutMain()
		case w.preset && endsOptions(w.text):
			return fmt.Errorf("%q is not allowed in %s", w.text, launcherVariable)
		case w.text == "":
			return errors.New("the name of the main class is empty")
		case w.text[0] != '-':
			p.Main = w.text
		default:
			if err := p.launcherOption(w.text); err != nil {
				return err
			}
		}
	}
	if p.Action != Run && p.Action != DryRun {
		return nil
	}
	p.Args = p.words.rest()
	return p.settleMode()
}

// endsOptions reports whether a word chooses what java does, which a variable may not.
func endsOptions(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	switch name {
	case "-jar", "-m", "--module", "--dry-run", "-h", "-help", "--help", "-?", "-X", "--help-extra",
		"-version", "--version", "-fullversion", "--full-version":
		return true
	}
	return !strings.HasPrefix(word, "-")
}

func (p *parser) withoutMain() error {
	switch {
	case p.Action != Run && p.Action != DryRun:
		return nil
	case p.Mode == Jar:
		return errors.New("-jar requires a jar file")
	case p.Mode == Source:
		return errors.New("--source requires a source file")
	}
	return ErrNoMain
}

func (p *parser) settleMode() error {
	if p.Mode == 0 {
		if !p.hasClassPath {
			p.ClassPath = "."
		}
		p.Mode = Class
		if strings.HasSuffix(p.Main, ".java") {
			if _, err := os.Stat(p.Main); err == nil {
				p.Mode = Source
			}
		}
	}
	switch p.Mode {
	case Jar:
		p.ClassPath = p.Main
	case Source:
		return p.vmOption("--add-modules=ALL-DEFAULT")
	}
	return nil
}

func (p *parser) launcherOption(option string) error {
	switch option {
	case "-jar":
		return p.setMode(Jar)
	case "-h", "-help", "-?", "-X":
		p.Action, p.Help = PrintHelp, Stderr
	case "--help", "--help-extra":
		p.Action, p.Help = PrintHelp, Stdout
	case "-version", "-fullversion":
		p.Action, p.Version = PrintVersion, Stderr
	case "--version", "--full-version":
		p.Action, p.Version = PrintVersion, Stdout
	case "-showversion":
		p.Version = Stderr
	case "--show-version":
		p.Version = Stdout
	case "--dry-run":
		p.Action = DryRun
	case "--list-modules":
		p.Action = ListModules
	case "--validate-modules":
		p.Action = ValidateModules
		p.setProperty("jdk.module.validation", "true")
	case "--show-module-resolution":
		p.setProperty("jdk.module.showModuleResolution", "true")
	case "--disable-@files":
		p.words.literal = true
	case "-server", "-client", "-Xdiag":
	default:
		return p.optionWithValue(option)
	}
	return nil
}

// optionWithValue reads "--name value" and "--name=value", and leaves any other option to the VM.
func (p *parser) optionWithValue(option string) error {
	given, value, joined := option, "", false
	if strings.HasPrefix(option, "--") {
		given, value, joined = strings.Cut(option, "=")
	}
	name := longName(given)
	needs := valueOf(name)
	if needs == "" {
		return p.vmOption(option)
	}
	if !joined {
		w, found, err := p.words.next()
		if err != nil {
			return err
		}
		if !found || strings.HasPrefix(w.text, "-") && name != "--class-path" {
			return fmt.Errorf("%s requires %s", given, needs)
		}
		value = w.text
	}
	if value == "" && name != "--class-path" {
		return fmt.Errorf("%s requires %s", given, needs)
	}
	switch name {
	case "--class-path":
		p.setClassPath(value)
		return nil
	case "--module":
		module, _, _ := strings.Cut(value, "/")
		p.Main = value
		p.JVMArgs = append(p.JVMArgs, "-Djdk.module.main="+module)
		p.setProperty("jdk.module.main", module)
		return p.setMode(Module)
	case "--describe-module":
		p.Action, p.Main = DescribeModule, value
		return nil
	case "--source":
		return errors.Join(p.setMode(Source), p.vmOption("-Djdk.internal.javac.source="+value))
	}
	return p.vmOption(name + "=" + value)
}

func longName(name string) string {
	switch name {
	case "-cp", "-classpath":
		return "--class-path"
	case "-p":
		return "--module-path"
	case "-m":
		return "--module"
	case "-d":
		return "--describe-module"
	}
	return name
}

// valueOf describes the value that an option takes, if it takes one.
func valueOf(name string) string {
	switch name {
	case "--class-path", "--module-path", "--upgrade-module-path":
		return "a path"
	case "--module", "--describe-module":
		return "a module"
	case "--add-modules", "--limit-modules", "--enable-native-access":
		return "a list of modules"
	case "--add-opens", "--add-exports":
		return "MODULE/PACKAGE=MODULES"
	case "--add-reads":
		return "MODULE=MODULES"
	case "--patch-module":
		return "MODULE=PATH"
	case "--source":
		return "a release"
	case "--engine":
		return "an engine's name"
	case "--gc-stress":
		return "a number"
	case "--cpuprofile":
		return "a file"
	}
	return ""
}

func (p *parser) setMode(mode Mode) error {
	if p.Mode != 0 && (p.Mode == Source) != (mode == Source) {
		return errors.New("--source cannot be used with -jar or --module")
	}
	p.Mode = mode
	return nil
}

func (p *parser) setClassPath(path string) {
	p.ClassPath, p.hasClassPath = ExpandWildcards(path), true
}
