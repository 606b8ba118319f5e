package jdktools

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/serviceability/attach"
	"github.com/tosvm/tosvm/natives/internal/platform/posix"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

func (ts tools) virtualMachine() registry.Methods {
	return registry.Methods{
		"sendQuitTo":       ts.sendQuit,
		"checkPermissions": checkPermissions,
		"socket": func(*vm.Thread) (int32, error) {
			fd, err := ts.system.Own(unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0))
			return fd, posix.IO(err)
		},
		"connect": ts.connect,
		"close":   func(t *vm.Thread, fd int32) error { return posix.IO(ts.system.Close(t, fd)) },
		"read":    ts.read,
		"write": func(t *vm.Thread, fd int32, array java.Object, offset, length int32) error {
			_, err := ts.system.Write(t, fd, slices.Clone(objects.Elements[byte](t, array)[offset:][:length]))
			return posix.IO(err)
		},
	}
}

// errEmbedded keeps a VM from sending SIGQUIT to the Go program around it, which that would end.
var errEmbedded = java.Errorf(posix.IOException,
	"an embedded VM can be attached to only if it has the option -XX:+StartAttachListener")

func (ts tools) sendQuit(_ *vm.Thread, pid int32) error {
	switch {
	case pid <= 0: // kill takes these for whole groups of processes
		return posix.IO(unix.ESRCH)
	case int(pid) == os.Getpid() && ts.host.Flags.On("DisableAttachMechanism"):
		return java.Errorf(posix.IOException, "this VM has the option -XX:+DisableAttachMechanism")
	case int(pid) == os.Getpid() && !ts.host.OwnsProcess:
		return errEmbedded
	}
	return posix.IO(unix.Kill(int(pid), unix.SIGQUIT))
}

func checkPermissions(t *vm.Thread, name java.Object) error {
	path, err := posix.Encode(t, name)
	if err != nil {
		return err
	}
	if err := attach.CheckSocket(path); err != nil {
		return java.Errorf(posix.IOException, "%v", err)
	}
	return nil
}

func (ts tools) connect(t *vm.Thread, fd int32, name java.Object) error {
	path, err := posix.Encode(t, name)
	if err != nil {
		return err
	}
	// The socket of this process may be that of another VM in it.
	if !ts.host.OwnsProcess && !ts.host.Diagnostics.Listening() && isOwnSocket(path) {
		return errEmbedded
	}
	_, err = posix.Wait(ts.system, t, func() (struct{}, error) {
		return struct{}{}, unix.Connect(int(fd), &unix.SockaddrUnix{Name: path})
	})
	if err == unix.ENOENT {
		return &java.Exception{Class: "java/io/FileNotFoundException"}
	}
	return posix.IO(err)
}

func isOwnSocket(path string) bool {
	given, err := os.Stat(path)
	own, ownErr := os.Stat(attach.SocketPath())
	return err == nil && ownErr == nil && os.SameFile(given, own)
}

func (ts tools) read(t *vm.Thread, fd int32, array java.Object, offset, length int32) (int32, error) {
	buffer := make([]byte, length)
	count, err := ts.system.Read(t, fd, buffer)
	if err != nil || count == 0 {
		return -1, posix.IO(err)
	}
	return int32(copy(objects.Elements[byte](t, array)[offset:], buffer[:count])), nil
}
