// Package process holds the natives that start, watch and end other processes, and the environment.
package process

import (
	"cmp"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/platform/posix"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// Register adds the package's natives to the table of one VM.
func Register(table *registry.Table, system *posix.System, host *registry.Host) {
	children := &heritage{host: host}
	table.Class("java/lang/ProcessEnvironment", func() registry.Methods {
		return registry.Methods{"environ": children.environ}
	})
	table.Class("java/lang/ProcessImpl", func() registry.Methods {
		return registry.Methods{"init": posix.NoSetUp, "forkAndExec": launcher{system, children}.start}
	})
	all := newProcesses(system)
	table.Class("java/lang/ProcessHandleImpl", all.methods)
	table.Class("java/lang/ProcessHandleImpl$Info", func() registry.Methods {
		return registry.Methods{"initIDs": posix.NoSetUp, "info0": all.describe}
	})
}

// environ returns names and values in turn.
func (h *heritage) environ(t *vm.Thread) (java.Object, error) {
	var parts []string
	for _, variable := range h.variables() {
		if name, value, ok := strings.Cut(variable, "="); ok {
			parts = append(parts, name, value)
		}
	}
	return reflection.ArrayFrom(t, "[[B", parts, func(part string) (java.Object, error) {
		return alloc.NewBytes(t, []byte(part))
	})
}

type launcher struct {
	*posix.System
	children *heritage
}

// texts splits a block of strings that each end in a zero byte.
func texts(t *vm.Thread, block java.Object, count int32) []string {
	return strings.Split(string(objects.Elements[byte](t, block)), "\x00")[:count]
}

// start makes a pipe for each of the three streams that is -1, and answers with the parent's ends.
func (l launcher) start(t *vm.Thread, _ java.Object, _ int32, _, program, arguments java.Object, argumentCount int32,
	environment java.Object, variableCount int32, folder, streams java.Object, mergeErrors bool,
) (pid int32, err error) {
	command := append(texts(t, program, 1), texts(t, arguments, argumentCount)...)
	attributes := &syscall.ProcAttr{Dir: texts(t, folder, 1)[0], Env: l.children.variables()}
	if !folder.IsNull() && attributes.Dir == "" { // to Go, that would be the current folder
		return 0, startFailed(t, unix.ENOENT)
	}
	if resolved := l.Resolve(cmp.Or(attributes.Dir, ".")); resolved != "." {
		attributes.Dir = resolved
	}
	if !environment.IsNull() {
		attributes.Env = l.children.complete(texts(t, environment, variableCount), command[0])
	}
	l.children.warnOfHotSpot(command[0])
	ours := []posix.Descriptor{-1, -1, -1}
	var unwanted []posix.Descriptor
	defer func() {
		if err != nil {
			unwanted = append(unwanted, ours...)
		}
		for _, fd := range unwanted {
			_ = l.Close(t, fd) // -1 fails, and does no harm
		}
	}()
	for i, theirs := range objects.Elements[int32](t, streams) {
		if theirs == -1 {
			ends, err := l.Pipe()
			if err != nil {
				return 0, startFailed(t, err)
			}
			if i == 0 { // the child reads its first stream, and writes the others
				ends[0], ends[1] = ends[1], ends[0]
			}
			ours[i] = ends[0]
			theirs = ends[1]
			unwanted = append(unwanted, theirs)
		}
		attributes.Files = append(attributes.Files, uintptr(l.Native(theirs)))
	}
	if mergeErrors {
		attributes.Files[2] = attributes.Files[1]
	}
	child, err := posix.Call(t, func() (int, error) { return spawn(command, attributes) })
	if err != nil {
		return 0, startFailed(t, err)
	}
	copy(objects.Elements[int32](t, streams), ours)
	return int32(child), nil
}

func startFailed(t *vm.Thread, err error) error {
	errno, _ := err.(unix.Errno)
	if t.VM.JDK.Feature >= 21 {
		return java.Errorf(posix.IOException, "Exec failed, error: %d (%s) ", errno, posix.Message(errno))
	}
	return java.Errorf(posix.IOException, "error=%d, %s", errno, posix.Message(errno))
}
