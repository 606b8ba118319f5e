// Package diagnostics answers those who look into a running VM: the JDK's tools, SIGQUIT, and the management beans.
//
// A [Service] belongs to one VM. It publishes the counters that jps reads, starts the attach listener when a tool
// asks for it, and starts the JDK's management agent. Until then it has no thread and no socket.
//
// operations.go has the table of what a tool can ask for. One operation runs a diagnostic command, of which
// commands.go has the table and arguments.go the syntax. The other files do the work, by subject.
package diagnostics

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/serviceability/attach"
	"github.com/tosvm/tosvm/internal/serviceability/perfdata"
	"github.com/tosvm/tosvm/internal/startup/options"
)

// Config is what a service knows of the world around its VM.
type Config struct {
	Options *options.VM
	// Console is where HotSpot would write a thread dump.
	Console io.Writer
	// OwnsProcess is false for an embedded VM, which makes no file or socket unless an option asks for it.
	OwnsProcess bool
	// Operations adds to those of this package, and has at least "load". Each runs on a Java thread.
	Operations map[string]Operation
}

// Service is the diagnostics of one VM. Any goroutine may use it.
type Service struct {
	config Config
	jvm    *vm.VM
	// Counters returns the VM's performance counters.
	Counters func() *perfdata.Memory
	// These are closed as start-up goes on.
	prepared, booted chan struct{}
	// busy is set while a safepoint lasts for as long as other programs run.
	busy atomic.Bool

	mu       sync.Mutex // guards what follows
	listener *attach.Listener
	closed   bool
	changed  map[string]options.Flag
}

// New makes the service of a VM that has not started.
func New(jvm *vm.VM, config Config) *Service {
	s := &Service{config: config, jvm: jvm, changed: map[string]options.Flag{}}
	s.prepared = make(chan struct{})
	s.booted = make(chan struct{})
	s.Counters = sync.OnceValue(s.newCounters)
	return s
}

func (s *Service) on(flag string) bool { return s.config.Options.Flags.On(flag) }

func (s *Service) publishes() bool {
	return s.config.OwnsProcess && s.on("UsePerfData") && !s.on("PerfDisableSharedMem")
}

// newCounters says nothing if it cannot publish them, as on HotSpot: many containers have no /tmp to write to.
func (s *Service) newCounters() *perfdata.Memory {
	if s.publishes() {
		if published, err := perfdata.Publish(attach.Folder); err == nil {
			return published
		}
	}
	return perfdata.Private()
}

// Prepare does what need not wait for the class library, on a goroutine beside the one that boots that.
func (s *Service) Prepare() {
	if s.config.OwnsProcess {
		attach.RemoveStaleSocket()
	}
	if s.publishes() {
		s.describeVM(s.Counters())
		defer s.Counters().RemoveStale()
	}
	close(s.prepared)
}

// describeVM adds the counters that jps reads. The memory has room for them.
func (s *Service) describeVM(counters *perfdata.Memory) {
	const longest = 8 << 10
	attachable := "1"
	if s.on("DisableAttachMechanism") {
		attachable = "0"
	}
	for _, p := range []options.Property{
		{Key: "sun.rt.javaCommand", Value: s.config.Options.Property("sun.java.command")},
		{Key: "sun.rt.jvmCapabilities", Value: attachable + strings.Repeat("0", 63)},
		{Key: "java.rt.vmArgs", Value: strings.Join(s.config.Options.Arguments, " ")},
		{Key: "java.rt.vmFlags"},
		{Key: "java.property.java.version", Value: s.jvm.JDK.Version},
		{Key: "java.property.java.vm.name", Value: "tosvm"},
		{Key: "java.property.java.vm.vendor", Value: "tosvm"},
		{Key: "java.property.java.vm.version", Value: s.jvm.JDK.Version},
		{Key: "java.property.java.vm.info", Value: s.config.Options.Engine},
	} {
		text := p.Value[:min(len(p.Value), longest)]
		_, _ = counters.AddText(p.Key, []byte(text+"\x00"))
	}
	_, _ = counters.AddLong("sun.rt.createVmBeginTime", perfdata.NoUnits, s.jvm.Created.UnixMilli())
	_, _ = counters.AddLong("sun.os.hrt.frequency", perfdata.Hertz, int64(time.Second))
}

// Start lets tools in. The main thread calls it once the class library has booted.
func (s *Service) Start(t *vm.Thread) error {
	t.Block(func() { <-s.prepared })
	close(s.booted)
	// Under -Xrs a tool's signal would end the process.
	if s.on("StartAttachListener") || s.config.OwnsProcess && s.on("ReduceSignalUsage") {
		s.listen()
	}
	if s.publishes() {
		s.Counters().Ready()
	}
	return s.startAgentIfAsked(t)
}

// listen reports whether it has tried to start the listener.
func (s *Service) listen() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.on("DisableAttachMechanism") || s.listener != nil && s.listener.Reachable() {
		return false
	}
	var lost, err error
	if s.listener != nil {
		lost = s.listener.Close()
	}
	s.listener, err = attach.Listen(s.serve)
	if err := errors.Join(lost, err); err != nil {
		fmt.Fprintln(s.jvm.Stderr, "tosvm: warning: no tool can attach:", err)
	}
	return true
}

// Listening reports whether the process's attach socket leads to this VM.
func (s *Service) Listening() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.listener != nil
}

// Quit answers SIGQUIT: it starts the listener if a tool has sent the signal, and else prints a thread dump.
func (s *Service) Quit() {
	if attach.Requested() && s.listen() {
		return
	}
	var dump bytes.Buffer
	err := s.onThread(func(t *vm.Thread) error {
		s.dumpData(t, &dump)
		return nil
	})
	if err == nil {
		_, err = dump.WriteTo(s.config.Console)
	}
	if err != nil && s.jvm.Exit() == nil {
		fmt.Fprintln(s.jvm.Stderr, "tosvm: no thread dump:", err)
	}
}

func (s *Service) dumpData(t *vm.Thread, out io.Writer) {
	s.printThreads(t, out, s.on("PrintConcurrentLocks"))
	if s.on("PrintClassHistogram") {
		printHistogram(t, out, true)
	}
}

// WhileStopped runs a function that holds a safepoint and waits for other programs. Tools are refused meanwhile:
// one of those programs may be a tool, and it would wait for the safepoint's end.
func (s *Service) WhileStopped(wait func()) {
	s.busy.Store(true)
	defer s.busy.Store(false)
	wait()
}

// Close removes the socket and the counters' file.
func (s *Service) Close() {
	if s.publishes() {
		s.Counters().Withdraw()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if s.listener != nil {
		_ = s.listener.Close() // the next process with this id removes what is left
		s.listener = nil
	}
}
