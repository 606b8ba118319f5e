package diagnostics

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/startup/options"
)

func (c call) version() error {
	version := c.jvm.JDK.Version
	fmt.Fprintf(c.out, "tosvm version %s (%s)\nJDK %[1]s\n", version, c.config.Options.Engine)
	return nil
}

func (c call) uptime() error {
	if c.args.on("-date") {
		fmt.Fprint(c.out, time.Now().Format("2006-01-02T15:04:05.000-0700: "))
	}
	fmt.Fprintf(c.out, "%.3f s\n", time.Since(c.jvm.Created).Seconds())
	return nil
}

func (c call) commandLine() error {
	fmt.Fprintln(c.out, "VM Arguments:")
	given := c.config.Options
	if len(given.Arguments) > 0 {
		fmt.Fprintf(c.out, "jvm_args: %s \n", strings.Join(given.Arguments, " "))
	}
	fmt.Fprintln(c.out, "java_command:", cmp.Or(given.Property("sun.java.command"), "<unknown>"))
	fmt.Fprintln(c.out, "java_class_path (initial):", cmp.Or(given.Property("java.class.path"), "<not set>"))
	fmt.Fprintln(c.out, "Launcher Type:", cmp.Or(given.Property("sun.java.launcher"), "generic"))
	return nil
}

// callJava calls a static method of the boot loader's from any thread.
func callJava(t *vm.Thread, class, name, descriptor string, args ...java.Value) (java.Object, error) {
	if err := becomeJavaThread(t); err != nil {
		return java.Object{}, err
	}
	result, err := loaders.CallStatic(t, class, name, descriptor, args...)
	return result.Object(), err
}

func (c call) systemProperties() error {
	return printProperties(c.t, c.out, "serializePropertiesToByteArray")
}

func printProperties(t *vm.Thread, out io.Writer, serializer string) error {
	bytes, err := callJava(t, "jdk/internal/vm/VMSupport", serializer, "()[B")
	if err == nil {
		_, err = out.Write(objects.Elements[byte](t, bytes))
	}
	return err
}

// writeable are the flags that can be changed while the VM runs.
var writeable = []string{"HeapDumpOnOutOfMemoryError", "HeapDumpPath", "HeapDumpGzipLevel"}

// Writeable reports whether [Service.SetFlag] takes a flag.
func Writeable(flag string) bool { return slices.Contains(writeable, flag) }

// Flags lists what -XX:+PrintFlagsFinal does, with the values of now.
func (s *Service) Flags() []options.Flag {
	flags := s.config.Options.FinalFlags()
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, f := range flags {
		flags[i] = cmp.Or(s.changed[f.Name], f)
	}
	return flags
}

// Flag returns the present value of a flag that the table of options has.
func (s *Service) Flag(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f, changed := s.changed[name]; changed {
		return f.Value
	}
	return s.config.Options.Flags.Text(name)
}

func (s *Service) findFlag(name string) (f options.Flag, found bool) {
	flags := s.Flags()
	if i := slices.IndexFunc(flags, func(f options.Flag) bool { return f.Name == name }); i >= 0 {
		return flags[i], true
	}
	return f, false
}

// SetFlag changes a flag.
func (s *Service) SetFlag(name, value string, from options.Origin) error {
	if !Writeable(name) {
		return badArgument("flag '%s' cannot be changed; only %s can", name, strings.Join(writeable, ", "))
	}
	f, _ := s.findFlag(name)
	switch f.Type() {
	case "bool":
		on, err := strconv.ParseBool(value)
		if err != nil {
			return badArgument("flag '%s' takes true or false, and not '%s'", name, value)
		}
		value = strconv.FormatBool(on)
	case "intx":
		level, err := gzipLevel(value)
		if err != nil {
			return err
		}
		value = strconv.Itoa(level)
	}
	f.Value = value
	f.Origin = from
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changed[name] = f
	return nil
}

func (c call) setFlag() error { return c.SetFlag(c.args["flag name"], c.args["string value"], c.from) }

func (s *Service) printFlag(out io.Writer, name string) {
	if f, found := s.findFlag(name); found {
		fmt.Fprintln(out, f.Option())
	} else {
		fmt.Fprintf(out, "no such flag '%s'\n", name)
	}
}

func (c call) flags() error {
	if c.args.on("-all") {
		fmt.Fprint(c.out, options.ListFlags(c.Flags()))
	} else {
		fmt.Fprint(c.out, options.ListChangedFlags(c.Flags()))
	}
	return nil
}
