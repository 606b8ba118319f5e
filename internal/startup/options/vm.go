package options

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/runtime/xlog"
)

// VM is what the options ask of a virtual machine. Its zero value has java's defaults.
type VM struct {
	// Engine is the text of --engine, or what -Xint or -Xcomp stand for. It is empty for the default.
	Engine string
	// Properties holds each key once: those of -D, and those through which the library reads other options.
	Properties []Property
	// Arguments are the options as RuntimeMXBean.getInputArguments reports them.
	Arguments []string
	// Agents has the JAR[=OPTIONS] of each -javaagent, and BootPath the entries of -Xbootclasspath/a.
	Agents, BootPath []string
	// Notes are lines for standard error, before anything else.
	Notes []string

	// Sizes are in bytes, and zero when not given.
	StackSize, InitialHeap, MaxHeap int64

	Flags      Flags
	Log        xlog.Config
	Assertions Assertions
	Preview    bool
	// GCStress is the number of allocations between collections from [gc.StartStress] on, or zero.
	GCStress int

	noFinalization bool
}

// Property is a system property.
type Property struct{ Key, Value string }

// Property returns the value that the options give a system property, or nothing.
func (v *VM) Property(key string) string {
	if i := slices.IndexFunc(v.Properties, func(p Property) bool { return p.Key == key }); i >= 0 {
		return v.Properties[i].Value
	}
	return ""
}

// Policy returns the options that the runtime itself acts on.
func (v *VM) Policy() vm.Policy {
	policy := vm.Policy{
		MaxMetaspace:      v.Flags.Int("MaxMetaspaceSize"),
		MaxTraceDepth:     int(v.Flags.Int("MaxJavaStackTraceDepth")),
		SoftReferenceLife: v.Flags.Int("SoftRefLRUPolicyMSPerMB"),
		Finalization:      !v.noFinalization,
		ClassUnloading:    v.Flags.On("ClassUnloading"),
	}
	switch {
	case !v.Flags.On("StackTraceInThrowable"):
		policy.MaxTraceDepth = 0
	case policy.MaxTraceDepth == 0:
		policy.MaxTraceDepth = vm.Unlimited
	}
	return policy
}

// ParseEmbedded reads the options of a VM that shares its process with a Go program.
// It refuses those that act on the whole process.
func ParseEmbedded(words []string) (VM, error) {
	p := newParser()
	for _, word := range words {
		p.pass(word)
	}
	if err := p.applyVMOptions(); err != nil {
		return VM{}, err
	}
	for _, name := range []string{"OnError", "OnOutOfMemoryError", "ErrorFile"} {
		if p.Flags.Text(name) != "" {
			return VM{}, fmt.Errorf("%s%s is refused: the process is not the VM's own", flagPrefix, name)
		}
	}
	if p.Action != Run || p.Stats || p.PerfMap || p.CPUProfile != "" || p.hasClassPath {
		return VM{}, errors.New("--stats, profiles, help and the class path are of the command alone")
	}
	return p.VM, nil
}

// The options that name a file of more options.
const (
	optionsFile = "-XX:VMOptionsFile="
	flagsFile   = "-XX:Flags="
)

// The engines of -Xint and -Xcomp.
const (
	interpreted    = "threaded"
	compiledAtOnce = "jit,threshold=0"
)

// vmWord is an option of the VM, with its value joined to its name.
type vmWord struct {
	text   string
	origin Origin
	source source
}

// source is the variable or the file that an option is from. It is empty for the command line.
type source string

func (s source) blame(err error) error {
	if s == "" {
		return err
	}
	return fmt.Errorf("%w (in %s)", err, s)
}

// applyVMOptions is the second layer of the parser.
func (p *parser) applyVMOptions() error {
	words, err := withOptionsFiles(p.passed)
	if err != nil {
		return err
	}
	flags, err := readFlagsFile(words)
	if err != nil {
		return err
	}
	for _, w := range slices.Concat(flags, words) {
		if err := p.vmOption(w); err != nil {
			return w.source.blame(err)
		}
	}
	return p.finishVMOptions()
}

// withOptionsFiles puts the options of each -XX:VMOptionsFile in its place.
func withOptionsFiles(words []vmWord) (all []vmWord, err error) {
	for _, w := range words {
		path, isFile := strings.CutPrefix(w.text, optionsFile)
		if !isFile {
			all = append(all, w)
			continue
		}
		content, err := readOptionsFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the file of VM options: %w", err)
		}
		inner, balanced := splitVariable(content)
		if !balanced {
			return nil, fmt.Errorf("unmatched quote in %s", path)
		}
		for _, option := range inner {
			if strings.HasPrefix(option, optionsFile) {
				return nil, fmt.Errorf("%s is a file of VM options, and cannot name another", path)
			}
			all = append(all, vmWord{text: option, origin: w.origin, source: source(path)})
		}
	}
	return all, nil
}

// readFlagsFile reads the file of the last -XX:Flags, if there is one.
func readFlagsFile(words []vmWord) (flags []vmWord, err error) {
	for _, w := range slices.Backward(words) {
		path, isFile := strings.CutPrefix(w.text, flagsFile)
		if !isFile {
			continue
		}
		content, err := readOptionsFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the file of flags: %w", err)
		}
		for _, flag := range splitFlagsFile(content) {
			flags = append(flags, vmWord{text: flagPrefix + flag, origin: ConfigFile, source: source(path)})
		}
		break
	}
	return flags, nil
}

func (p *parser) vmOption(w vmWord) error {
	if path, isClassPath := strings.CutPrefix(w.text, "-Djava.class.path="); isClassPath {
		p.ClassPath = path
		p.hasClassPath = true
		return nil
	}
	p.Arguments = append(p.Arguments, w.text)
	u, found := findOption(w.text)
	if found && u.standsFor != "" {
		meaning := u.standsFor + u.value
		if strings.HasPrefix(meaning, flagPrefix) {
			return p.flag(w, meaning)
		}
		u, found = findOption(meaning)
	}
	switch {
	case !found && strings.HasPrefix(w.text, flagPrefix):
		return p.flag(w, w.text)
	case !found || u.launcherOnly || u.syntax == separate && !u.hasValue:
		p.noteUnrecognized(w)
		return nil
	}
	u.source = w.source
	return p.take(u)
}

// noteUnrecognized keeps the error for the end, since -XX:+IgnoreUnrecognizedVMOptions may still come.
func (p *parser) noteUnrecognized(w vmWord) {
	if p.unrecognized == nil {
		p.unrecognized = w.source.blame(fmt.Errorf("unrecognized option %q", w.text))
	}
}

// take gives an option its effect.
func (p *parser) take(u use) error {
	if u.support == warned || u.support == refused {
		// Of a flag, only the last value counts.
		p.unhonoured = slices.DeleteFunc(p.unhonoured, func(old use) bool { return old.name == u.name })
		if !u.syntax.isFlag() || u.value != u.initial {
			p.unhonoured = append(p.unhonoured, u)
		}
	}
	if u.apply != nil {
		if err := u.apply(p, u); err != nil {
			return err
		}
	}
	if u.set != nil {
		u.set(p, u)
	}
	key := u.property
	if strings.HasSuffix(key, ".") {
		key += strconv.Itoa(p.numbered[u.property])
		p.numbered[u.property]++
	}
	if key != "" {
		p.setProperty(key, u.value)
	}
	return nil
}

// finishVMOptions does what depends on several options, or on the last of several.
func (p *parser) finishVMOptions() error {
	if p.unrecognized != nil && !p.Flags.On("IgnoreUnrecognizedVMOptions") {
		return p.unrecognized
	}
	for _, u := range p.unhonoured {
		if u.support == refused {
			return u.source.blame(fmt.Errorf("%q is refused: %s", u.word, u.help))
		}
		p.warn(u.word, u.help)
	}
	p.InitialHeap = max(p.Flags.Int("InitialHeapSize"), p.Flags.Int("MinHeapSize"))
	if p.MaxHeap != 0 && p.InitialHeap > p.MaxHeap {
		return errors.New("the initial heap size (-Xms) is larger than the maximum (-Xmx)")
	}
	if !p.Flags.On("UseCompiler") {
		p.impliedEngine = interpreted
	}
	if p.Engine == "" {
		p.Engine = p.impliedEngine
	}
	if p.Flags.On("PrintWarnings") {
		p.Notes = append(p.Notes, p.warnings...)
	}
	return p.addOldGCLog()
}

// warn says that an option has no effect.
func (p *parser) warn(option, reason string) {
	p.warnings = append(p.warnings, "tosvm: warning: "+option+" has no effect: "+reason)
}
