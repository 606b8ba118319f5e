// Package probe looks inside the engines while they run a target.
//
// [Count] adds up instructions, dispatches and the operand stack's traffic. [Explain]
// shows what an engine made of a method, and [Mine] what to fuse. [Step] records the frames
// before each instruction, and [Diverge] finds where two engines first disagree. Each boots a VM
// in this process with a [tiers.Probe] and a [vm.Watch], which a VM that is timed lacks.
package probe

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tosvm/tosvm/bench/internal/target"
	"github.com/tosvm/tosvm/engine/strategy"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/startup/machine"
	"github.com/tosvm/tosvm/internal/startup/tiers"
	"github.com/tosvm/tosvm/natives/jni"
)

// Subject is a target on an engine.
type Subject struct {
	Target target.Target
	Engine tiers.Spec
	// Input is the target's, if it has any.
	Input *Input
	// Output is given what the target prints.
	Output io.Writer
}

// interprets reports whether every instruction of the engine can be watched.
func interprets(engine tiers.Spec) bool {
	return !engine.Compiles() && !engine.InterpretsInMachineCode() && engine.Strategy == nil
}

// errEnough halts a VM whose probe has seen all that it needs.
var errEnough = errors.New("the probe has seen enough")

// session is one run of a subject. It keeps [vm.Thread.Watched] true while a thread does
// the target's work, and false while the VM boots, loads, links or makes an exception.
type session struct {
	*machine.Machine
	Subject
	// followsThreads extends the watch to the threads that the target starts.
	followsThreads bool
	// watching, if set, is called on a thread whenever it turns to the target's work.
	watching func(*vm.Thread)

	input  io.ReadCloser
	begun  atomic.Pointer[beginning]
	result java.Value
}

// beginning is the moment at which the target is called.
type beginning struct {
	thread *vm.Thread
	entry  *classes.Method
	// older are the VM's own threads.
	older  []*vm.Thread
	called bool
}

func newSession(subject Subject, probe tiers.Probe) (*session, error) {
	config, err := subject.Target.Config(subject.Engine.String())
	if err != nil {
		return nil, err
	}
	if own := subject.Engine.Strategy; own != nil {
		config.Strategies = []strategy.Strategy{own}
	}
	s := &session{Subject: subject, input: io.NopCloser(strings.NewReader(""))}
	if subject.Input != nil {
		s.input, err = subject.Input.open()
		if err != nil {
			return nil, err
		}
	}
	config.Probe = probe
	config.Linker = jni.Linker
	config.Stdin = s.input
	config.Stdout, config.Stderr = subject.Output, subject.Output
	s.Machine, err = machine.New(config)
	if err != nil {
		return nil, errors.Join(err, s.input.Close())
	}
	s.VM.Watch.Call = s.call
	s.VM.Natives = fixedSalt{s.VM.Natives}
	return s, nil
}

// fixedSalt gives Set.of and Map.of one order in every run. Without a seed they take the clock's.
type fixedSalt struct{ vm.Natives }

func (f fixedSalt) Find(t *vm.Thread, m *classes.Method) (vm.Func, error) {
	if m.Class.Name == "jdk/internal/misc/CDS" && m.Name == "getRandomSeedForDumping" {
		return func(*vm.Thread) int64 { return 1 }, nil
	}
	return f.Natives.Find(t, m)
}

// run returns when the VM has halted. Its classes can be read until close.
func (s *session) run() error {
	around := func(t *vm.Thread, entry *classes.Method, call func() (java.Value, error)) (err error) {
		s.begun.Store(&beginning{thread: t, entry: entry, older: s.VM.Threads()})
		s.result, err = call()
		return err
	}
	err := s.Target.Run(s.Machine, around)
	return errors.Join(s.input.Close(), err)
}

// close frees the VM. A thread that is stuck in a system call only keeps that memory in use.
func (s *session) close() { _ = s.Close(time.Second) }

func (s *session) call(t *vm.Thread, m *classes.Method) (ended func()) {
	set := func(watched bool) {
		t.Watched = watched
		if watched && s.watching != nil {
			s.watching(t)
		}
	}
	before := t.Watched
	set(s.belongs(t, m))
	return func() { set(before) }
}

// belongs reports whether a call from Go is the target's own work.
func (s *session) belongs(t *vm.Thread, m *classes.Method) bool {
	begun := s.begun.Load()
	caller := classes.MethodOf(t.LastFrame)
	switch {
	case begun == nil:
		return false
	case t == begun.thread && !begun.called:
		begun.called = true
		return true
	case caller == nil:
		return s.followsThreads && m.Name == "run" && !slices.Contains(begun.older, t)
	case m.Name == "<clinit>":
		return t.Watched && s.Target.IsProgram()
	}
	return t.Watched && caller.IsNative()
}

// nameOf spells a method for a table.
func nameOf(m *classes.Method) string { return printable(m.String()) }

// fileOf returns the name of a method's source file.
func fileOf(m *classes.Method) string {
	return printable(cmp.Or(m.File().SourceFile(), "Unknown Source"))
}
