// Package jshell is the child's end of JShell's second connection.
//
// JShell runs snippets in a child VM, which it starts with the debugger's agent and will not use without. Over
// that agent's protocol, JDWP, it learns that the child has ended, gives classes new method bodies, and stops a
// snippet at Ctrl-C. [Connect] serves the commands that those three take, and answers any other with
// NOT_IMPLEMENTED. It is no debugger: it listens nowhere, and sends no event.
package jshell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/threads"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// link is one connection. Only its own thread uses it.
type link struct {
	t *vm.Thread
	// main runs the snippets. It is the one thread that the shell is told of.
	main java.Object
	// An ID is an index here, plus one.
	classes []*classes.Class
	objects []java.Object
	frames  []*classes.Method // those last listed
}

// Connect calls the shell at HOST:PORT, and serves it on a thread of its own. The caller is the main thread.
func Connect(main *vm.Thread, address string) error {
	var shell net.Conn
	var err error
	main.Block(func() { shell, err = call(address) })
	if err != nil {
		return fmt.Errorf("cannot reach JShell: %w", err)
	}
	self, err := main.Global(main.Object())
	if err != nil {
		return errors.Join(err, shell.Close())
	}
	l := &link{main: self, objects: []java.Object{self}}
	go l.serve(main.VM, shell)
	return nil
}

func call(address string) (net.Conn, error) {
	const greeting = "JDWP-Handshake"
	shell, err := new(net.Dialer).DialContext(context.Background(), "tcp", address)
	if err != nil {
		return nil, err
	}
	heard := make([]byte, len(greeting))
	_, err = io.ReadFull(shell, heard)
	if err == nil && string(heard) != greeting {
		err = fmt.Errorf("%s does not speak JDWP", address)
	}
	if err == nil {
		_, err = shell.Write(heard)
	}
	if err != nil {
		return nil, errors.Join(err, shell.Close())
	}
	return shell, nil
}

// serve joins the VM for one command at a time, so that snippets do not see its thread.
func (l *link) serve(machine *vm.VM, shell net.Conn) {
	defer shell.Close()
	for {
		r, err := readRequest(shell)
		if err != nil {
			r = &request{command: dispose}
		}
		answer := l.perform(machine, r)
		if _, err := shell.Write(answer); err != nil || r.command == dispose {
			return
		}
	}
}

func (l *link) perform(machine *vm.VM, r *request) []byte {
	var err error
	l.t, err = threads.Attach(machine, "JShell link", true)
	if err != nil {
		return r.failure(outOfMemory)
	}
	defer threads.End(l.t, nil)
	var out reply
	code := l.answer(r, &out)
	if r.short {
		code = illegalArgument
	}
	if code != none {
		return r.failure(code)
	}
	return r.success(out)
}
