package attach

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// Request is an operation that a tool asks for. Arguments that it leaves out are empty.
type Request struct {
	Operation string
	Args      [3]string
}

// Handler performs a request, and returns its output. The tool shows an error in place of that.
type Handler func(Request) (output []byte, err error)

// The statuses that begin a reply.
const (
	succeeded    = 0
	failed       = -1
	wrongVersion = 101
)

// maxRequest bounds a request, in bytes.
const maxRequest = 256 << 10

var errVersion = errors.New("only version 1 of the attach protocol is spoken")

// readRequest reads five texts that each end in a zero byte: the version, the operation and its arguments.
func readRequest(from io.Reader) (r Request, err error) {
	limited := &io.LimitedReader{R: from, N: maxRequest}
	texts := bufio.NewReader(limited)
	var version string
	for _, field := range []*string{&version, &r.Operation, &r.Args[0], &r.Args[1], &r.Args[2]} {
		text, err := texts.ReadString(0)
		switch {
		case err != nil && limited.N == 0:
			return r, fmt.Errorf("the request is longer than %d KiB", maxRequest>>10)
		case err != nil:
			return r, fmt.Errorf("the request is incomplete: %w", err)
		}
		*field = text[:len(text)-1]
		if version != "1" {
			return r, errVersion
		}
	}
	return r, nil
}

// converse answers one request. A tool that has gone away needs no answer, so a failure to write is dropped.
func converse(tool io.ReadWriter, handle Handler) {
	var output []byte
	request, err := readRequest(tool)
	if err == nil {
		output, err = handle(request)
	}
	switch {
	case errors.Is(err, errVersion):
		fmt.Fprintf(tool, "%d\n%v\n", wrongVersion, err)
	case err != nil:
		fmt.Fprintf(tool, "%d\n%v\n", failed, err)
	default:
		fmt.Fprintf(tool, "%d\n%s", succeeded, output)
	}
}
