package diagnostics

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/osthread"
	"github.com/tosvm/tosvm/internal/runtime/threads"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/serviceability/attach"
	"github.com/tosvm/tosvm/internal/startup/options"
)

// Operation is something that a tool can ask for over the attach socket. The tool gets what it writes, or else its
// error, which may be a Java exception. Several may run at once.
type Operation func(t *vm.Thread, args [3]string, out io.Writer) error

// operations are the package's own. Their thread has no java.lang.Thread until [becomeJavaThread].
func (s *Service) operations() map[string]Operation {
	return map[string]Operation{
		"jcmd": func(t *vm.Thread, args [3]string, out io.Writer) error {
			return s.Execute(t, args[0], options.Attach, out)
		},
		"threaddump": func(t *vm.Thread, args [3]string, out io.Writer) error {
			s.printThreads(t, out, strings.Contains(args[0], "l"))
			return nil
		},
		"datadump": func(t *vm.Thread, _ [3]string, _ io.Writer) error {
			var dump bytes.Buffer
			s.dumpData(t, &dump)
			t.Block(func() { _, _ = dump.WriteTo(s.config.Console) })
			return nil
		},
		"inspectheap": inspectHeap,
		"dumpheap": func(t *vm.Thread, args [3]string, out io.Writer) error {
			level, err := gzipLevel(args[2])
			if err == nil {
				HeapDump{Path: args[0], OnlyLive: args[1] != "-all", GzipLevel: level}.report(t, out)
			}
			return err
		},
		"properties": func(t *vm.Thread, _ [3]string, out io.Writer) error {
			return printProperties(t, out, "serializePropertiesToByteArray")
		},
		"agentProperties": func(t *vm.Thread, _ [3]string, out io.Writer) error {
			return printProperties(t, out, "serializeAgentPropertiesToByteArray")
		},
		"printflag": func(_ *vm.Thread, args [3]string, out io.Writer) error {
			s.printFlag(out, args[0])
			return nil
		},
		"setflag": func(_ *vm.Thread, args [3]string, _ io.Writer) error {
			return s.SetFlag(args[0], args[1], options.Attach)
		},
	}
}

// inspectHeap is jmap -histo, whose second argument may name a new file.
func inspectHeap(t *vm.Thread, args [3]string, out io.Writer) (err error) {
	onlyLive, path := args[0] != "-all", args[1]
	if path == "" {
		printHistogram(t, out, onlyLive)
		return nil
	}
	var histogram bytes.Buffer
	printHistogram(t, &histogram, onlyLive)
	t.Block(func() { err = os.WriteFile(path, histogram.Bytes(), 0o600) })
	fmt.Fprintln(out, "Heap inspection file created:", path)
	return err
}

func (s *Service) serve(request attach.Request) ([]byte, error) {
	added := s.config.Operations[request.Operation]
	own := s.operations()[request.Operation]
	if added == nil && own == nil {
		return nil, fmt.Errorf("tosvm has no attach operation %q", request.Operation)
	}
	select {
	case <-s.booted:
	case <-s.jvm.Halted():
		return nil, s.jvm.Exit()
	}
	var out bytes.Buffer
	err := s.onThread(func(t *vm.Thread) error {
		if added == nil {
			return own(t, request.Args, &out)
		}
		if err := becomeJavaThread(t); err != nil {
			return err
		}
		return added(t, request.Args, &out)
	})
	if err != nil { // after a halt, the thread may still be writing
		return nil, err
	}
	return out.Bytes(), nil
}

// onThread does some work on a new thread of the VM, and waits for it. That thread takes nothing from the heap, so a
// VM whose heap is full still answers.
func (s *Service) onThread(work func(*vm.Thread) error) error {
	if s.busy.Load() {
		return errors.New("the VM is stopped until the commands of -XX:OnOutOfMemoryError have ended")
	}
	osThread, reserved := osthread.Reserve()
	if !reserved {
		return vm.NoThread()
	}
	t, err := s.jvm.NewThread(s.jvm.StackSize, true)
	if err != nil {
		osThread.Cancel()
		return err
	}
	done := make(chan error, 1)
	osThread.Go(func() { threads.Run(t, func() { done <- finish(t, work(t)) }) })
	select {
	case err := <-done:
		return err
	case <-s.jvm.Halted():
		return s.jvm.Exit()
	}
}

// finish ends a thread, and returns its failure as a text.
func finish(t *vm.Thread, failure error) error {
	if failure != nil {
		failure = errors.New(objects.Describe(t, failure))
	}
	if t.Self == 0 {
		t.Discard()
	} else {
		threads.End(t, nil)
	}
	return failure
}

// becomeJavaThread lets a thread run Java code, unless it can already.
func becomeJavaThread(t *vm.Thread) error {
	if t.Self != 0 {
		return nil
	}
	system := objects.GetObject(t, t.VM.MainGroup, "parent")
	err := threads.Adopt(t, system, "Attach Listener")
	if err != nil {
		t.Self, t.Current = 0, 0
	}
	return err
}
