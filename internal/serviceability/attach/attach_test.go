package attach

import (
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestConverse(t *testing.T) {
	echo := func(r Request) ([]byte, error) {
		if r.Operation == "fail" {
			return nil, errors.New("no")
		}
		return []byte(r.Operation + "(" + strings.Join(r.Args[:], ",") + ")"), nil
	}
	for request, want := range map[string]string{
		"1|jcmd|a b||c|":                       "0\njcmd(a b,,c)",
		"1|fail||||":                           "-1\nno\n",
		"2|5|jcmd|":                            "101\n",
		"1|jcmd|a":                             "-1\nthe request is incomplete",
		"1|" + strings.Repeat("x", maxRequest): "-1\nthe request is longer than",
	} {
		var reply strings.Builder
		converse(struct {
			io.Reader
			io.Writer
		}{strings.NewReader(strings.ReplaceAll(request, "|", "\x00")), &reply}, echo)
		if !strings.HasPrefix(reply.String(), want) {
			t.Errorf("%.20q got %q, and not %q", request, reply.String(), want)
		}
	}
}

func TestAdmits(t *testing.T) {
	user, group := uint32(os.Geteuid()), uint32(os.Getegid())
	for peer, want := range map[unix.Ucred]bool{
		{Uid: user, Gid: group}: true, {Uid: 0, Gid: group + 1}: true, {Uid: user + 1, Gid: group}: false,
	} {
		if admits(&peer) != want {
			t.Errorf("%+v is admitted: %v", peer, !want)
		}
	}
}

func TestRequested(t *testing.T) {
	t.Chdir(t.TempDir())
	name := ".attach_pid" + strconv.Itoa(os.Getpid())
	if Requested() || os.WriteFile(name, nil, 0o644) != nil || !Requested() {
		t.Error("the tool's file makes no difference")
	}
	if os.Chown(name, os.Geteuid()+1, -1) == nil && Requested() {
		t.Error("another user's file counts")
	}
}

func TestSocketIsPrivate(t *testing.T) {
	defer unix.Umask(unix.Umask(0))
	refuse := func(Request) ([]byte, error) { return nil, errors.ErrUnsupported }
	l, err := Listen(refuse)
	if err != nil {
		t.Fatal(err)
	}
	if err := CheckSocket(SocketPath()); err != nil {
		t.Error(err)
	}
	if _, err := Listen(refuse); err == nil {
		t.Error("a second listener took the socket")
	}
	if os.Chmod(SocketPath(), 0o660) != nil || CheckSocket(SocketPath()) == nil {
		t.Error("a tool trusts a socket that the group can use")
	}
	if err := l.Close(); err != nil || l.Reachable() {
		t.Errorf("the socket stays, error %v", err)
	}
}
