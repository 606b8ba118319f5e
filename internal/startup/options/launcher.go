package options

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ErrNoMain is the error for a command line that names nothing to run. java
// answers it with its usage.
var ErrNoMain = errors.New("no main class, jar, module or source file is given")

const launcherVariable = "JDK_JAVA_OPTIONS"

type parser struct {
	Command
	// table is the package's. The methods that its rows call cannot name it, or it would depend on itself.
	table []option

	words  wordQueue
	passed []vmWord // what the launcher leaves to the VM, in order

	hasClassPath  bool
	impliedEngine string
	gcLogFile     string
	numbered      map[string]int // how many properties each repeatable option has made
	unrecognized  error          // about the first such option
	unhonoured    []use
	warnings      []string
}

// Parse reads the arguments that follow the program's name. The command's
// Notes are valid even with an error.
func Parse(args []string, getenv func(string) string) (Command, error) {
	p := newParser()
	err := p.parse(args, getenv)
	return p.Command, err
}

func newParser() *parser {
	return &parser{table: table, numbered: map[string]int{}}
}

func (p *parser) parse(args []string, getenv func(string) string) error {
	preset, err := p.variable(launcherVariable, "NOTE: ", getenv)
	if err != nil {
		return err
	}
	p.words.add(preset, true)
	p.words.add(args, false)

	if err := p.passVariable("JAVA_TOOL_OPTIONS", getenv); err != nil {
		return err
	}
	if path := getenv("CLASSPATH"); path != "" {
		p.passClassPath(path)
	}
	if err := p.commandLine(); err != nil {
		return err
	}
	if p.Action == PrintHelp || p.Action == PrintExtraHelp {
		return nil
	}
	mayDefault := p.Mode == 0
	p.settleMode()
	p.takeJShellLink()
	if err := p.passVariable("_JAVA_OPTIONS", getenv); err != nil {
		return err
	}
	if err := p.applyVMOptions(); err != nil {
		return err
	}
	if mayDefault && p.Mode != 0 && !p.hasClassPath {
		p.ClassPath = "."
	}
	return p.checkMain()
}

func (p *parser) variable(name, notePrefix string, getenv func(string) string) ([]string, error) {
	content := getenv(name)
	if content == "" {
		return nil, nil
	}
	p.Notes = append(p.Notes, notePrefix+"Picked up "+name+": "+content)
	words, balanced := splitVariable(content)
	if !balanced {
		return nil, fmt.Errorf("unmatched quote in %s", name)
	}
	return words, nil
}

func (p *parser) passVariable(name string, getenv func(string) string) error {
	words, err := p.variable(name, "", getenv)
	for _, word := range words {
		p.passed = append(p.passed, vmWord{text: word, source: source(name), origin: Environment})
	}
	return err
}

// pass leaves an option to the VM.
func (p *parser) pass(option string) {
	p.passed = append(p.passed, vmWord{text: option, origin: CommandLine})
}

func (p *parser) passClassPath(path string) { p.pass("-Djava.class.path=" + ExpandWildcards(path)) }

// commandLine reads options up to the word that names what to run.
func (p *parser) commandLine() error {
	for p.Main == "" && p.Help == Nowhere && p.Action != PrintVersion && p.Action != PrintFullVersion {
		w, found, err := p.words.next()
		switch {
		case err != nil || !found:
			return err
		case strings.HasPrefix(w.text, "-"):
			if err := p.launcherOption(w); err != nil {
				return err
			}
		case w.preset:
			return notAllowed(w)
		case w.text == "":
			return errors.New("the name of the main class is empty")
		default:
			p.Main = w.text
		}
	}
	if p.runs() {
		p.Args = p.words.rest()
	}
	return nil
}

func notAllowed(w word) error { return fmt.Errorf("%q is not allowed in %s", w.text, launcherVariable) }

func (p *parser) runs() bool { return p.Action == Run || p.Action == DryRun }

func (p *parser) launcherOption(w word) error {
	u, found := findOption(w.text)
	if !found {
		p.pass(w.text)
		return nil
	}
	if u.terminal && w.preset {
		return notAllowed(w)
	}
	if u.syntax == separate {
		value, err := p.operandOf(u)
		if err != nil {
			return err
		}
		u.value = value
		u.word = u.longName() + "=" + value
	}
	if u.launcherOnly {
		return p.take(u)
	}
	p.pass(u.word)
	return nil
}

// operandOf returns what follows the = of an option, or else the next word.
func (p *parser) operandOf(u use) (string, error) {
	isClassPath := u.longName() == "--class-path" // it alone may be empty, or begin with a dash
	value, found := u.value, true
	if !u.hasValue {
		next, more, err := p.words.next()
		if err != nil {
			return "", err
		}
		value = next.text
		found = more && (isClassPath || !strings.HasPrefix(value, "-"))
	}
	if !found || value == "" && !isClassPath {
		return "", fmt.Errorf("%s requires %s", u.name, u.operand)
	}
	return value, nil
}

func (p *parser) ask(action Action, u use) {
	p.Action = action
	if action == PrintHelp || action == PrintExtraHelp {
		p.Help = streamFor(u.name)
	} else {
		p.Version = streamFor(u.name)
	}
}

func (p *parser) makeHome(u use) error {
	if p.Action != Run || len(p.words.rest()) > 0 {
		return errors.New("--make-home takes a folder, and nothing after it")
	}
	p.Action = MakeHome
	p.Main = u.value
	return nil
}

func (p *parser) setMode(mode Mode) error {
	if p.Mode != 0 && (p.Mode == Source) != (mode == Source) {
		return errors.New("--source cannot be used with -jar or --module")
	}
	p.Mode = mode
	return nil
}

func (p *parser) setMainModule(u use) error {
	module, _, _ := strings.Cut(u.value, "/")
	p.Main = u.value
	p.pass("-Djdk.module.main=" + module)
	return p.setMode(Module)
}

func (p *parser) setSourceRelease(u use) error {
	p.pass("-Djdk.internal.javac.source=" + u.value)
	return p.setMode(Source)
}

// settleMode decides what the main word names, and passes on what follows from that.
func (p *parser) settleMode() {
	if !p.runs() || p.Main == "" {
		return
	}
	if p.Mode == 0 {
		p.Mode = Class
		if isSourceFile(p.Main) {
			p.Mode = Source
		}
	}
	switch p.Mode {
	case Jar:
		p.pass("-Djava.class.path=" + p.Main)
	case Source:
		p.pass("--add-modules=ALL-DEFAULT")
	}
}

func isSourceFile(path string) bool {
	if !strings.EqualFold(filepath.Ext(path), ".java") {
		return false
	}
	_, err := os.Stat(path)
	return err == nil
}

func (p *parser) checkMain() error {
	switch {
	case !p.runs() || p.Main != "":
		return nil
	case p.Mode == Jar:
		return errors.New("-jar requires a jar file")
	case p.Mode == Source:
		return errors.New("--source requires a source file")
	case p.ShowSettings != "" || p.Flags.On("PrintFlagsFinal"):
		p.Action = ShowSettingsOnly
		return nil
	}
	return ErrNoMain
}
