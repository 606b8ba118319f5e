package management

import (
	"slices"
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

func hotSpotDiagnostic(system *posix.System) registry.Methods {
	return registry.Methods{"dumpHeap0": func(t *vm.Thread, _, name java.Object, onlyLive bool) error {
		path, err := posix.Encode(t, name)
		if err == nil {
			_, err = diagnostics.HeapDump{Path: system.Resolve(path), OnlyLive: onlyLive}.Write(t)
		}
		return posix.IO(err)
	}}
}

// diagnosticCommands serves the bean that has an operation for each of jcmd's commands.
func diagnosticCommands(h *registry.Host) registry.Methods {
	return registry.Methods{
		"setNotificationEnabled": func(*vm.Thread, java.Object, bool) {}, // the commands never change
		"getDiagnosticCommands": func(t *vm.Thread, _ java.Object) (java.Object, error) {
			name := func(c diagnostics.Command) (java.Object, error) { return alloc.NewString(t, c.Name) }
			return reflection.ArrayFrom(t, "[Ljava/lang/String;", diagnostics.Commands(options.Management), name)
		},
		"getDiagnosticCommandInfo": commandInfos,
		"executeDiagnosticCommand": func(t *vm.Thread, _, line java.Object) (java.Object, error) {
			// One line, or an argument could bring in a command for which the caller has no permission.
			text := objects.String(t, line)
			if strings.Contains(text, "\n") {
				return java.Object{}, java.Errorf(posix.IllegalArgument, "Invalid syntax: more than one command")
			}
			var out strings.Builder
			if err := h.Diagnostics.Execute(t, text, options.Management, &out); err != nil {
				return java.Object{}, err
			}
			return alloc.NewString(t, out.String())
		},
	}
}

const (
	commandInfo  = "com/sun/management/internal/DiagnosticCommandInfo"
	argumentInfo = "com/sun/management/internal/DiagnosticCommandArgumentInfo"
	aString      = "Ljava/lang/String;"
)

func commandInfos(t *vm.Thread, _, names java.Object) (java.Object, error) {
	var commands []*diagnostics.Command
	for i := range objects.Length(t, names) {
		c, err := diagnostics.FindCommand(objects.String(t, objects.Element(t, names, i)), options.Management)
		if err != nil {
			return java.Object{}, err
		}
		commands = append(commands, c)
	}
	describe := func(c *diagnostics.Command) (java.Object, error) { return newCommandInfo(t, c) }
	return reflection.ArrayFrom(t, "[L"+commandInfo+";", commands, describe)
}

func newCommandInfo(t *vm.Thread, c *diagnostics.Command) (java.Object, error) {
	class, err := loaders.BootClass(t, commandInfo)
	if err != nil {
		return java.Object{}, err
	}
	m := posix.Maker{T: t}
	texts := []java.Value{m.String(c.Name), m.String(c.Help), m.String(c.Impact)}
	if class.Field("permissionClass") != nil { // the release has a security manager
		permission := "monitor"
		if c.Controls {
			permission = "control"
		}
		texts = append(texts, m.String("java.lang.management.ManagementPermission"), m.String(permission), java.Value{})
	}
	parameters := m.Part(func() (java.Object, error) { return newArgumentInfos(t, c.Parameters) })
	descriptor := "(" + strings.Repeat(aString, len(texts)) + "ZLjava/util/List;)V"
	return m.Construct(commandInfo, descriptor, slices.Concat(texts, []java.Value{java.Bool(true), parameters})...)
}

func newArgumentInfos(t *vm.Thread, parameters []diagnostics.Parameter) (java.Object, error) {
	var words int32
	describe := func(p diagnostics.Parameter) (java.Object, error) {
		position := int32(-1)
		if p.Positional {
			position = words
			words++
		}
		m := posix.Maker{T: t}
		return m.Construct(argumentInfo, "("+strings.Repeat(aString, 4)+"ZZZI)V",
			m.String(p.Name), m.String(p.Help), m.String(string(p.Kind)), java.Value{},
			java.Bool(p.Mandatory), java.Bool(!p.Positional), java.Bool(false), java.Int(position))
	}
	array, err := reflection.ArrayFrom(t, "[L"+argumentInfo+";", parameters, describe)
	if err != nil {
		return array, err
	}
	const asList = "([Ljava/lang/Object;)Ljava/util/List;"
	list, err := loaders.CallStatic(t, "java/util/Arrays", "asList", asList, array.Value())
	return list.Object(), err
}
