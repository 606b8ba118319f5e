package management

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/serviceability/diagnostics"
	"github.com/tosvm/tosvm/internal/startup/options"
	"github.com/tosvm/tosvm/natives/internal/platform/posix"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// flags serves HotSpotDiagnosticMXBean with what -XX:+PrintFlagsFinal lists.
func flags(h *registry.Host) registry.Methods {
	known := h.FinalFlags() // their names never change
	return registry.Methods{
		"initialize":           posix.NoSetUp,
		"getInternalFlagCount": posix.Constant(int32(len(known))),
		"getAllFlagNames": func(t *vm.Thread) (java.Object, error) {
			nameOf := func(f options.Flag) (java.Object, error) { return alloc.NewString(t, f.Name) }
			return reflection.ArrayFrom(t, "[Ljava/lang/String;", known, nameOf)
		},
		// Every value is given as a String, so the library sets it as one.
		"setStringValue": func(t *vm.Thread, name, value java.Object) error {
			return h.Diagnostics.SetFlag(objects.String(t, name), objects.String(t, value), options.Management)
		},
		"getFlags": func(t *vm.Thread, names, into java.Object, room int32) (count int32, err error) {
			known := h.Diagnostics.Flags()
			for i := range int(room) {
				index := i
				if !names.IsNull() {
					name := objects.String(t, objects.Element(t, names, i))
					index = slices.IndexFunc(known, func(f options.Flag) bool { return f.Name == name })
				}
				if index < 0 || index >= len(known) {
					continue
				}
				o, err := newFlag(t, known[index])
				if err != nil {
					return 0, err
				}
				objects.SetElement(t, into, i, o)
				count++
			}
			return count, nil
		},
	}
}

func newFlag(t *vm.Thread, f options.Flag) (java.Object, error) {
	originName := map[options.Origin]string{
		options.Default: "DEFAULT", options.Ergonomic: "ERGONOMIC", options.CommandLine: "VM_CREATION",
		options.Environment: "ENVIRON_VAR", options.ConfigFile: "CONFIG_FILE",
		options.Attach: "ATTACH_ON_DEMAND", options.Management: "MANAGEMENT",
	}[f.Origin]
	origins, err := loaders.BootClass(t, "com/sun/management/VMOption$Origin")
	if err != nil {
		return java.Object{}, err
	}
	origin := objects.GetField(t, java.Object{}, origins.Field(originName))
	m := posix.Maker{T: t}
	writeable := java.Bool(diagnostics.Writeable(f.Name))
	const descriptor = "(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V"
	return m.Construct("com/sun/management/internal/Flag", descriptor,
		m.String(f.Name), m.String(asJavaPrints(f)), writeable, writeable, origin)
}

// asJavaPrints spells a number as its Long or its Double would.
func asJavaPrints(f options.Flag) string {
	switch f.Type() {
	case "size_t":
		n, _ := strconv.ParseUint(f.Value, 10, 64) // the parser has checked it
		return strconv.FormatInt(int64(n), 10)
	case "double":
		if !strings.Contains(f.Value, ".") {
			return f.Value + ".0"
		}
	}
	return f.Value
}

// cgroupMetrics lets the library read the control groups, as it does by itself.
func cgroupMetrics(h *registry.Host) registry.Methods {
	return registry.Methods{
		"isUseContainerSupport": posix.Constant(h.Flags.On("UseContainerSupport")),
		"isContainerized0":      posix.Constant(h.Resources.Contained),
		"getTotalMemorySize0":   totalMemory,
		"getTotalSwapSize0":     totalSwap,
	}
}
