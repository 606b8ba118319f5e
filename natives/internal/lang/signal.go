package lang

import (
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/runtime/crash"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/threads"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// What Signal.handle0 takes and returns. Any other value is the address of a handler that is not Java's.
const (
	refused       = -1
	defaultAction = int64(crash.Default)
	ignored       = int64(crash.Ignore)
	handledByJava = 2
)

var (
	// reservedSignals cannot be handled by Java. Go preempts with SIGURG, and passes no SIGPROF on.
	reservedSignals = []unix.Signal{
		unix.SIGKILL, unix.SIGSTOP, unix.SIGQUIT, unix.SIGFPE, unix.SIGILL, unix.SIGSEGV, unix.SIGBUS,
		unix.SIGURG, unix.SIGPROF,
	}
	// faultSignals need their handlers, and so get their default action by hand when a process sends them.
	faultSignals = []unix.Signal{unix.SIGILL, unix.SIGTRAP, unix.SIGABRT, unix.SIGBUS, unix.SIGFPE, unix.SIGSEGV}
	// harmlessSignals do nothing, on whatever thread. They are caught: children would inherit SIG_IGN.
	harmlessSignals = []unix.Signal{unix.SIGPIPE, unix.SIGXFSZ, unix.SIGUSR2}
	// shutdownSignals stay ignored if they are: whoever started the process, such as nohup, meant it.
	shutdownSignals = []unix.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGTERM}
)

// signals passes the process's signals on to one VM, if its host allows that.
type signals struct {
	host     *registry.Host
	mu       sync.Mutex
	handled  map[unix.Signal]bool
	received chan os.Signal
	// caught is the action by which each signal got to os/signal. Go takes it to be still there.
	caught map[unix.Signal]crash.Action
	// replaced has the actions whose handlers' addresses Java holds, and may give back.
	replaced map[crash.Handler]crash.Action
}

func (s *signals) signal() registry.Methods {
	return registry.Methods{
		"handle0":     s.handle,
		"raise0":      func(_ *vm.Thread, number int32) error { return unix.Kill(os.Getpid(), unix.Signal(number)) },
		"findSignal0": findSignal,
	}
}

func findSignal(t *vm.Thread, javaName java.Object) int32 {
	name := objects.String(t, javaName)
	switch name {
	case "CLD":
		name = "CHLD"
	case "POLL":
		name = "IO"
	}
	if number := unix.SignalNum("SIG" + name); number != 0 {
		return int32(number)
	}
	return -1
}

// prepare starts takeOver early in the boot, since Go hands each change of a signal to another thread and waits.
func (s *signals) prepare(t *vm.Thread) {
	if !s.host.OwnsProcess {
		return
	}
	s.mu.Lock()
	go func(machine *vm.VM) {
		s.takeOver()
		s.mu.Unlock()
		s.dispatch(machine)
	}(t.VM)
}

// takeOver gives each signal the action that it has on HotSpot. Go catches nearly all, and drops most.
func (s *signals) takeOver() {
	s.handled = map[unix.Signal]bool{}
	s.caught = map[unix.Signal]crash.Action{}
	s.replaced = map[crash.Handler]crash.Action{}
	s.received = make(chan os.Signal, 4*crash.LastSignal)
	for number := unix.SIGHUP; number <= crash.LastSignal; number++ {
		if present := crash.ActionOf(number); present.Handler > crash.Ignore {
			s.caught[number] = present
		}
		switch {
		case number == unix.SIGQUIT && s.reduced():
			restoreInherited(number, s.caught[number])
		case number == unix.SIGQUIT, slices.Contains(faultSignals, number), slices.Contains(harmlessSignals, number):
			signal.Notify(s.received, number)
		case isSpokenFor(number) || slices.Contains(shutdownSignals, number): // Go lets the latter end the process
		case s.caught[number].Handler != crash.Default:
			restoreInherited(number, s.caught[number])
		}
	}
}

// reduced reports whether -Xrs keeps the VM away from SIGQUIT and the shutdown signals.
func (s *signals) reduced() bool { return s.host.Flags.On("ReduceSignalUsage") }

// restoreInherited makes a signal do what it did before Go caught it: its default action, or nothing. Only Go
// remembers which. But its handler does just that for a signal that it no longer takes itself to be handling.
func restoreInherited(number unix.Signal, ofGo crash.Action) {
	signal.Ignore(number)
	if crash.ActionOf(number).Handler == crash.Ignore {
		ofGo.Install(number)
	} else { // Go never lets go of this one
		crash.Action{Handler: crash.Default}.Install(number)
	}
}

// isSpokenFor reports whether a signal is to keep the handler that it has.
func isSpokenFor(number unix.Signal) bool {
	const firstOfLibc, lastOfLibc, wakeup = 32, 34, crash.LastSignal - 2 // the last ends blocked system calls
	if number == unix.SIGPROF {
		profiling, _ := unix.Getitimer(unix.ItimerProf) // it fails only for another kind of timer
		return profiling.Interval != unix.Timeval{}
	}
	// With SIGCHLD ignored, the kernel would keep no exit status.
	return number == unix.SIGURG || number == unix.SIGCHLD || number == wakeup ||
		firstOfLibc <= number && number <= lastOfLibc
}

func ignoreSignal(number unix.Signal) {
	signal.Ignore(number)                               // so that Go leaves it ignored in children
	crash.Action{Handler: crash.Ignore}.Install(number) // Go does that for some signals only
}

// handle sets what a signal does, and returns what it did.
func (s *signals) handle(_ *vm.Thread, javaNumber int32, action int64) (before int64) {
	number := unix.Signal(javaNumber)
	if !s.host.OwnsProcess {
		return refused
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(reservedSignals, number) || s.reduced() && slices.Contains(shutdownSignals, number) {
		return refused
	}
	before = s.describe(number)
	if before == ignored && slices.Contains(shutdownSignals, number) {
		return ignored
	}
	s.handled[number] = action == handledByJava
	switch {
	case action == handledByJava, action == defaultAction && slices.Contains(faultSignals, number):
		s.catch(number)
	case action == defaultAction:
		crash.Action{Handler: crash.Default}.Install(number)
	case action == ignored:
		ignoreSignal(number)
	default:
		s.catch(number) // the handler may be Go's, which must know that it is wanted
		s.replaced[crash.Handler(action)].Install(number)
	}
	return before
}

// describe returns a signal's action as handle0 tells it.
func (s *signals) describe(number unix.Signal) int64 {
	present := crash.ActionOf(number)
	if present.Handler == s.caught[number].Handler && present.Handler != crash.Default {
		if s.handled[number] {
			return handledByJava
		}
		if !slices.Contains(harmlessSignals, number) {
			return defaultAction
		}
	}
	s.replaced[present.Handler] = present
	return int64(present.Handler)
}

func (s *signals) catch(number unix.Signal) {
	signal.Notify(s.received, number)
	if action, known := s.caught[number]; known {
		action.Install(number)
	} else {
		s.caught[number] = crash.ActionOf(number)
	}
}

func (s *signals) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.received != nil {
		signal.Stop(s.received)
	}
	return nil
}

func (s *signals) dispatch(machine *vm.VM) {
	for {
		select {
		case <-machine.Halted():
			return
		case received := <-s.received:
			number := received.(unix.Signal)
			s.mu.Lock()
			handled := s.handled[number]
			s.mu.Unlock()
			switch {
			case number == unix.SIGQUIT:
				s.host.Diagnostics.Quit()
			case handled:
				s.deliver(machine, number)
			case slices.Contains(faultSignals, number):
				crash.Action{Handler: crash.Default}.Install(number)
				_ = unix.Kill(os.Getpid(), number) // a process may always signal itself
			}
		}
	}
}

// deliver joins the VM for one signal, so that a program that gets none pays for no thread.
func (s *signals) deliver(machine *vm.VM, number unix.Signal) {
	t, err := threads.Attach(machine, "Signal Dispatcher", true)
	if err != nil {
		fmt.Fprintf(machine.Stderr, "cannot handle the signal %q: %v\n", number, err)
		return
	}
	_, err = loaders.CallStatic(t, "jdk/internal/misc/Signal", "dispatch", "(I)V", java.Int(int32(number)))
	threads.End(t, err)
}
