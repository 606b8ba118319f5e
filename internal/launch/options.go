package launch

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// HotSpot's bounds, so that a size is refused here if and only if it is there.
const (
	minStack = 136 << 10
	maxStack = 1 << 30
	minHeap  = 2 << 20
)

// CheckSizes holds sizes that come from no command line to the same bounds. Zero stands for the default.
func CheckSizes(heap, stack int64) error {
	if heap != 0 && heap < minHeap {
		return fmt.Errorf("a heap of %d bytes is too small: it must be at least 2 MiB", heap)
	}
	if stack != 0 && (stack < minStack || stack > maxStack) {
		return fmt.Errorf("a stack of %d bytes is not between 136 KiB and 1 GiB", stack)
	}
	return nil
}

// vmOption applies one option of the VM, whose value is joined to its name.
func (p *parser) vmOption(option string) error {
	if path, ok := strings.CutPrefix(option, "-Djava.class.path="); ok {
		p.ClassPath, p.hasClassPath = path, true
		return nil
	}
	p.JVMArgs = append(p.JVMArgs, option)
	switch option {
	case "-Xint":
		p.Execution = Interpreted
	case "-Xcomp":
		p.Execution = Compiled
	case "-Xmixed":
		p.Execution = Mixed
	case "-verbose", "-verbose:class":
		p.VerboseClass = true
	case "-verbose:gc", "-verbosegc":
		p.VerboseGC = true
	case "-XX:+ShowCodeDetailsInExceptionMessages":
		p.TerseNullMessages = false
	case "-XX:-ShowCodeDetailsInExceptionMessages":
		p.TerseNullMessages = true
	case "--enable-preview":
		p.EnablePreview = true
	case "--stats":
		p.Stats = true
	case "--perf-map":
		p.PerfMap = true
	default:
		return p.compoundOption(option)
	}
	return nil
}

func (p *parser) compoundOption(option string) (err error) {
	name, value, joined := strings.Cut(option, "=")
	switch {
	case name == "-XX:MaxHeapSize":
		return p.compoundOption("-Xmx" + value)
	case name == "-XX:ThreadStackSize":
		size, err := parseSize(option, value) // in KiB
		if err != nil {
			return err
		}
		return p.compoundOption(fmt.Sprintf("-Xss%dk", size))
	case strings.HasPrefix(option, "-D"):
		p.define(name[len("-D"):], value)
	case strings.HasPrefix(option, "-Xss"):
		if p.StackSize, err = parseSize(option, option[len("-Xss"):]); err == nil && p.StackSize != 0 &&
			(p.StackSize < minStack || p.StackSize > maxStack) {
			err = fmt.Errorf("%s: a stack must be between 136k and 1g", option)
		}
	case strings.HasPrefix(option, "-Xmx"):
		if p.MaxHeap, err = parseSize(option, option[len("-Xmx"):]); err == nil && p.MaxHeap < minHeap {
			err = fmt.Errorf("%s: the heap must be at least 2m", option)
		}
	case strings.HasPrefix(option, "-Xms"):
		p.InitialHeap, err = parseSize(option, option[len("-Xms"):])
	case name == "-XX:MaxDirectMemorySize":
		var size int64
		size, err = parseSize(option, value)
		p.setProperty("sun.nio.MaxDirectMemorySize", strconv.FormatInt(size, 10))
	case name == "--engine" && joined:
		p.Engine = value
	case name == "--cpuprofile":
		if p.CPUProfile = value; value == "" {
			err = fmt.Errorf("%q: --cpuprofile requires a file", option)
		}
	case name == "--gc-stress":
		if p.GCStress, err = strconv.Atoi(value); err != nil || p.GCStress < 1 {
			err = fmt.Errorf("%q: --gc-stress requires a positive number", value)
		}
	case p.Assertions.apply(option), joined && p.moduleOption(name, value):
	default:
		err = foreignOption(option)
	}
	return err
}

func (p *parser) define(key, value string) {
	if !reservedProperty(key) {
		p.setProperty(key, value)
	} else if !p.warned {
		p.warned = true
		p.Notes = append(p.Notes, "warning: -D"+key+" is ignored: the module options set the jdk.module properties")
	}
}

// moduleProperties pairs each module option with the property through which
// jdk.internal.module.ModuleBootstrap reads it. One that ends in a dot is
// numbered from zero, since its option may be repeated.
func moduleProperties() [11][2]string {
	return [...][2]string{
		{"--module-path", "jdk.module.path"},
		{"--upgrade-module-path", "jdk.module.upgrade.path"},
		{"--limit-modules", "jdk.module.limitmods"},
		{"--add-modules", "jdk.module.addmods."},
		{"--add-reads", "jdk.module.addreads."},
		{"--add-exports", "jdk.module.addexports."},
		{"--add-opens", "jdk.module.addopens."},
		{"--patch-module", "jdk.module.patch."},
		{"--enable-native-access", "jdk.module.enable.native.access."},
		{"--illegal-native-access", "jdk.module.illegal.native.access"},
		{"--sun-misc-unsafe-memory-access", "sun.misc.unsafe.memory.access"},
	}
}

func (p *parser) moduleOption(name, value string) bool {
	for _, pair := range moduleProperties() {
		if pair[0] != name {
			continue
		}
		key := pair[1]
		if strings.HasSuffix(key, ".") {
			key += strconv.Itoa(p.numbered[name])
			p.numbered[name]++
		}
		p.setProperty(key, value)
		return true
	}
	return false
}

func reservedProperty(key string) bool {
	if !strings.HasPrefix(key, "jdk.module.") {
		return false
	}
	for _, pair := range moduleProperties() {
		if strings.HasPrefix(key+".", strings.TrimSuffix(pair[1], ".")+".") {
			return true
		}
	}
	return false
}

// foreignOption accepts an option of HotSpot's that a program cannot miss, and refuses any other.
func foreignOption(option string) error {
	startsWith := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(option, prefix) })
	}
	switch {
	case startsWith("-javaagent:", "-agentlib:", "-agentpath:", "-Xrun"):
		return fmt.Errorf("%q is refused: tosvm cannot load agents", option)
	case startsWith("-Xbootclasspath", "-XX:VMOptionsFile=", "-XX:Flags=", "--finalization=disabled"):
		return fmt.Errorf("%q is not supported, and to ignore it would change what the program does", option)
	case startsWith("-XX:", "-Xshare:", "-Xmn", "-Xlog", "-Xverify", "-Xcheck:", "-Xmaxf", "-Xminf", "-Xmaxjitcodesize",
		"-splash:", "--illegal-access=", "--finalization=enabled"):
		return nil
	}
	switch option {
	case "-Xbatch", "-Xrs", "-Xnoclassgc", "-Xdebug", "-Xfuture", "-noverify", "-verify", "-verbose:jni", "-verbose:module":
		return nil
	}
	return fmt.Errorf("unrecognized option %q", option)
}

// parseSize reads a decimal or 0x number of bytes with an optional k, m, g or t.
func parseSize(option, text string) (int64, error) {
	text = strings.ToLower(text)
	shift, base := 0, 10
	if text != "" {
		if unit := strings.IndexByte("kmgt", text[len(text)-1]); unit >= 0 {
			text, shift = text[:len(text)-1], 10*(unit+1)
		}
	}
	if digits, ok := strings.CutPrefix(text, "0x"); ok {
		text, base = digits, 16
	}
	n, err := strconv.ParseUint(text, base, 63)
	if err != nil || n > math.MaxInt64>>shift {
		return 0, fmt.Errorf("invalid size in %q: give bytes, or a whole number with k, m or g", option)
	}
	return int64(n) << shift, nil
}
