// Package attach is the VM's side of HotSpot's attach mechanism, by which jcmd, jstack, jmap and jinfo reach it.
//
// A tool that finds no socket at [SocketPath] makes a file named .attach_pidPID and sends SIGQUIT. The VM sees that
// with [Requested], and calls [Listen]. Each connection then carries one [Request] and its reply. Only the
// process's own user gets in, or root: the socket's mode says so, and each peer's credentials are checked too.
package attach

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Folder is where tools look for a VM, whatever TMPDIR and java.io.tmpdir say.
const Folder = "/tmp"

// SocketPath returns where tools expect the socket of this process.
func SocketPath() string { return Folder + "/.java_pid" + strconv.Itoa(os.Getpid()) }

// RemoveStaleSocket removes what an earlier process with this one's id has left. A tool that found it would send
// no signal.
func RemoveStaleSocket() {
	_ = unix.Unlink(SocketPath()) // there is seldom one
}

// Requested reports whether a tool has left its file in the working folder or in [Folder].
func Requested() bool {
	name := ".attach_pid" + strconv.Itoa(os.Getpid())
	for _, path := range []string{name, Folder + "/" + name} {
		var stat unix.Stat_t
		if unix.Lstat(path, &stat) == nil && (stat.Uid == 0 || int(stat.Uid) == os.Geteuid()) {
			return true
		}
	}
	return false
}

// socketTaken is set while a VM has the one socket that a process can have.
var socketTaken atomic.Bool

// Listener serves the socket.
type Listener struct {
	socket net.Listener
	file   os.FileInfo
}

// Listen makes the socket, and passes each request to a handler on a goroutine of its own.
func Listen(handle Handler) (*Listener, error) {
	if socketTaken.Swap(true) {
		return nil, errors.New("another VM of this process has the attach socket")
	}
	l, err := bind()
	if err != nil {
		socketTaken.Store(false)
		return nil, err
	}
	go l.accept(handle)
	return l, nil
}

// bind gives the socket its name last, since a tool connects as soon as it sees that.
func bind() (*Listener, error) {
	draft := SocketPath() + ".tmp"
	_ = unix.Unlink(draft) // if it stays, binding fails
	config := net.ListenConfig{Control: makePrivate}
	socket, err := config.Listen(context.Background(), "unix", draft)
	if err != nil {
		return nil, err
	}
	file, err := os.Lstat(draft)
	if err == nil {
		err = os.Lchown(draft, -1, os.Getegid()) // tools check the group, which may have been the folder's
	}
	if err == nil {
		err = os.Rename(draft, SocketPath())
	}
	if err != nil {
		return nil, errors.Join(err, socket.Close()) // which removes the draft
	}
	return &Listener{socket, file}, nil
}

// makePrivate sets the mode that Linux gives the file of a socket when it is bound.
func makePrivate(_, _ string, socket syscall.RawConn) (err error) {
	failure := socket.Control(func(fd uintptr) { err = unix.Fchmod(int(fd), 0o600) })
	return errors.Join(failure, err)
}

func (l *Listener) accept(handle Handler) {
	const pause = 100 * time.Millisecond
	for {
		tool, err := l.socket.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // the process is out of descriptors, for now
			time.Sleep(pause)
		default:
			go serve(tool.(*net.UnixConn), handle)
		}
	}
}

func serve(tool *net.UnixConn, handle Handler) {
	defer tool.Close()
	peer, err := credentials(tool)
	if err == nil && admits(peer) {
		converse(tool, handle)
	}
}

func credentials(tool *net.UnixConn) (peer *unix.Ucred, err error) {
	socket, err := tool.SyscallConn()
	if err != nil {
		return nil, err
	}
	failure := socket.Control(func(fd uintptr) {
		peer, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	})
	return peer, errors.Join(failure, err)
}

func admits(peer *unix.Ucred) bool {
	return peer.Uid == 0 || int(peer.Uid) == os.Geteuid() && int(peer.Gid) == os.Getegid()
}

// Reachable reports whether the socket still has its name. Programs that tidy /tmp take that away.
func (l *Listener) Reachable() bool {
	file, err := os.Lstat(SocketPath())
	return err == nil && os.SameFile(file, l.file)
}

// Close removes the socket. Requests that are under way go on.
func (l *Listener) Close() (err error) {
	defer socketTaken.Store(false)
	if l.Reachable() {
		err = os.Remove(SocketPath())
	}
	return errors.Join(err, l.socket.Close())
}

// CheckSocket is for a tool: it refuses a socket that another user has made, or could use.
func CheckSocket(path string) error {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return err
	}
	const insecure = "well-known file %s is not secure: "
	user, group := os.Geteuid(), os.Getegid()
	switch {
	case user != 0 && int(stat.Uid) != user:
		return fmt.Errorf(insecure+"it belongs to user %d, and this is user %d", path, stat.Uid, user)
	case user != 0 && int(stat.Gid) != group:
		return fmt.Errorf(insecure+"it belongs to group %d, and this is group %d", path, stat.Gid, group)
	case stat.Mode&0o066 != 0:
		return fmt.Errorf(insecure+"its mode %#o lets others read or write it", path, stat.Mode&0o777)
	}
	return nil
}
