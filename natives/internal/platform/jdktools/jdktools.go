// Package jdktools holds the natives with which jps, jcmd and their like run on this VM and look into another:
// the client of the attach mechanism, and the performance counters. Those of the management agent and of
// the library's thread dumps are here too.
package jdktools

import (
	"os"
	"strings"

	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/serviceability/attach"
	"github.com/tosvm/tosvm/internal/startup/options"
	"github.com/tosvm/tosvm/natives/internal/platform/posix"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// tools is what the natives of one VM share.
type tools struct {
	host   *registry.Host
	system *posix.System
}

// Register adds the package's natives to the table of one VM.
func Register(table *registry.Table, h *registry.Host, system *posix.System) {
	ts := tools{h, system}
	table.Class("sun/tools/attach/VirtualMachineImpl", ts.virtualMachine)
	table.Class("jdk/internal/perf/Perf", ts.perf)
	table.Class("jdk/internal/vm/VMSupport", ts.vmSupport)
	table.Class(snapshotClass, threadSnapshot)
	table.Class("jdk/internal/agent/FileSystemImpl", func() registry.Methods {
		return registry.Methods{"isAccessUserOnly0": ts.isPrivate}
	})
}

func (ts tools) vmSupport() registry.Methods {
	return registry.Methods{
		"getVMTemporaryDirectory": func(t *vm.Thread) (java.Object, error) { return alloc.NewString(t, attach.Folder) },
		"initAgentProperties":     ts.initAgentProperties,
	}
}

func (ts tools) initAgentProperties(t *vm.Thread, properties java.Object) (java.Object, error) {
	const put = "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"
	m := posix.Maker{T: t}
	for _, p := range []options.Property{
		{Key: "sun.java.command", Value: ts.host.Property("sun.java.command")},
		{Key: "sun.jvm.args", Value: strings.Join(ts.host.Arguments, " ")},
		{Key: "sun.jvm.flags"},
	} {
		key, value := m.String(p.Key), m.String(p.Value)
		if m.Err == nil {
			_, m.Err = t.CallVirtual(properties, "put", put, key, value)
		}
	}
	return properties, m.Err
}

// isPrivate is how the agent refuses a file of passwords that other users can read or write.
func (ts tools) isPrivate(t *vm.Thread, name java.Object) (bool, error) {
	path, err := posix.Encode(t, name)
	if err != nil {
		return false, err
	}
	info, err := os.Stat(ts.system.Resolve(path))
	if err != nil {
		return false, posix.IO(err)
	}
	return info.Mode()&0o066 == 0, nil
}
