package lang

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/libc"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// systemProps are the natives that give the library its first properties.
type systemProps struct {
	environment
	locales
	// decoding is the encoding of the system's texts, or UTF-8 if the library lacks that. It is empty at first.
	decoding charset
}

func (env environment) systemProps() registry.Methods {
	p := &systemProps{environment: env}
	return registry.Methods{"vmProperties": p.vmProperties, "platformProperties": vm.Raw(p.platformProperties)}
}

// readLocales does its work once. The library boots on one thread.
func (p *systemProps) readLocales(t *vm.Thread) error {
	if p.decoding != "" {
		return nil
	}
	library := libc.Of(t.VM)
	if p.FromCommandLine {
		library.AdoptLocale()
	}
	p.locales = systemLocales(library)
	if p.UTF8 {
		p.encoding = utf8Charset
	}
	p.decoding = p.encoding
	supported, err := p.encoding.supported(t)
	if !supported {
		p.decoding = utf8Charset
	}
	if !t.VM.Release.DefaultsToUTF8 { // it would not boot in an encoding that it lacks
		p.encoding = p.decoding
	}
	return err
}

// vmProperties lists keys and values in turn. Of two with one key the later counts.
func (p *systemProps) vmProperties(t *vm.Thread) (java.Object, error) {
	if err := p.readLocales(t); err != nil {
		return java.Object{}, err
	}
	jdk := t.VM.JDK
	properties := []string{
		"java.home", p.Home,
		"java.class.path", "",
		"java.library.path", libraryPath(),
		"sun.boot.library.path", filepath.Join(jdk.Home, "lib"),
		"java.vm.specification.name", "Java Virtual Machine Specification",
		"java.vm.specification.vendor", "Oracle Corporation",
		"java.vm.specification.version", strconv.Itoa(jdk.Feature),
		"java.vm.name", "tosvm",
		"java.vm.vendor", "tosvm",
		"java.vm.version", jdk.Version,
		"java.vm.info", p.Engine,
		"jdk.debug", "release",
	}
	if t.VM.Optimizer != nil { // the library then has a CompilationMXBean
		properties = append(properties, "sun.management.compiler", "tosvm "+p.Engine)
	}
	for _, property := range p.Properties {
		properties = append(properties, property.Key, property.Value)
	}
	given := utf8Charset
	if p.FromCommandLine {
		given = p.decoding
	}
	return reflection.ArrayFrom(t, stringArray, properties, func(text string) (java.Object, error) {
		return given.decode(t, text)
	})
}

// architecture returns the processor's name in os.arch and in Debian's library folders.
func architecture() (java, debian string) {
	if runtime.GOARCH == "arm64" {
		return "aarch64", "aarch64"
	}
	return runtime.GOARCH, "x86_64"
}

func libraryPath() string {
	_, arch := architecture()
	const folders = "/usr/java/packages/lib:/usr/lib/%[1]s/jni:/lib/%[1]s:/usr/lib/%[1]s:/usr/lib/jni:" +
		"/usr/lib64:/lib64:/lib:/usr/lib"
	usual := fmt.Sprintf(folders, arch+"-linux-gnu")
	return strings.TrimPrefix(os.Getenv("LD_LIBRARY_PATH")+":"+usual, ":")
}

// platformProperties fills an array at the indexes that the class's own constants name, such as _user_dir_NDX.
func (p *systemProps) platformProperties(t *vm.Thread, m *classes.Method, _ []java.Value) (java.Value, error) {
	if err := p.readLocales(t); err != nil {
		return java.Value{}, err
	}
	known, err := p.describePlatform(t.VM)
	if err != nil {
		return java.Value{}, err
	}
	constant := func(f *classes.Field) int32 { return objects.GetField(t, java.Object{}, f).Int() }
	values := make([]string, constant(m.Class.Field("FIXED_LENGTH")))
	for name, value := range known {
		if f := m.Class.Field("_" + name + "_NDX"); f != nil {
			values[constant(f)] = value
		}
	}
	array, err := reflection.ArrayFrom(t, stringArray, values, func(value string) (java.Object, error) {
		if value == "" {
			return java.Object{}, nil
		}
		return p.decoding.decode(t, value)
	})
	return array.Value(), err
}

func (p *systemProps) describePlatform(machine *vm.VM) (map[string]string, error) {
	dir, err := unix.Getwd()
	if err != nil {
		return nil, java.Errorf("java/lang/Error", "Properties init: Could not determine current working directory.")
	}
	var system unix.Utsname
	if err := unix.Uname(&system); err != nil {
		return nil, err
	}
	name, home := currentUser(machine)
	arch, _ := architecture()
	encoding := string(p.encoding)
	known := map[string]string{
		"os_name": "Linux", "os_arch": arch, "os_version": unix.ByteSliceToString(system.Release[:]),
		"file_separator": "/", "path_separator": ":", "line_separator": "\n", "java_io_tmpdir": "/tmp",
		"sun_arch_data_model": "64", "sun_cpu_endian": "little", "sun_io_unicode_encoding": "UnicodeLittle",
		"user_dir": dir, "user_home": home, "user_name": name,
		"display_language": p.display.language, "display_country": p.display.country,
		"display_script": p.display.script, "display_variant": p.display.variant,
		"format_language": p.format.language, "format_country": p.format.country,
		"format_script": p.format.script, "format_variant": p.format.variant,
		"file_encoding": encoding, "native_encoding": encoding, "sun_jnu_encoding": encoding,
	}
	// Later releases take the native encoding for these streams by themselves.
	if isTerminal(p.Stdout) {
		known["sun_stdout_encoding"] = encoding
	}
	if isTerminal(p.Stderr) {
		known["sun_stderr_encoding"] = encoding
	}
	return known, nil
}

func isTerminal(output io.Writer) bool {
	file, ok := output.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func currentUser(machine *vm.VM) (name, home string) {
	account, known := libc.Of(machine).UserByID(uint32(os.Getuid()))
	if !known {
		account = libc.User{Name: "?", Home: "?"}
	}
	if machine.Release.HomeFromEnvironment && len(account.Home) < 2 {
		account.Home = cmp.Or(os.Getenv("HOME"), "?")
	}
	return account.Name, account.Home
}
