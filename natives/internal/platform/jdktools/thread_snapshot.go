package jdktools

import (
	"slices"

	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/runtime/continuations"
	"github.com/tosvm/tosvm/internal/runtime/exceptions"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/monitors"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/threads"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/platform/posix"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

const snapshotClass = "jdk/internal/vm/ThreadSnapshot"

// snapshot is a platform or a virtual thread at one moment, for the library's own thread dumps.
type snapshot struct {
	name, carrier, parkBlocker java.Object
	status                     vm.Status
	sites                      []stacks.Site
	monitors.State
}

func threadSnapshot() registry.Methods {
	return registry.Methods{"create": func(t *vm.Thread, thread java.Object) (o java.Object, err error) {
		var s snapshot
		t.StopTheWorld(func(all []*vm.Thread) { s, err = takeSnapshot(t, thread, all) })
		if err == nil && s.status == 0 {
			s.status, err = virtualStatus(t, thread)
		}
		if err != nil || s.status == vm.Terminated {
			return o, err
		}
		return s.object(t)
	}}
}

// takeSnapshot leaves the status of a virtual thread to the library, which keeps it in terms of its own.
func takeSnapshot(t *vm.Thread, thread java.Object, all []*vm.Thread) (s snapshot, err error) {
	s.name = objects.GetObject(t, thread, "name")
	s.parkBlocker = objects.GetObject(t, thread, "parkBlocker")
	virtual := t.VM.Boot.Loaded("java/lang/VirtualThread")
	if t.ClassOf(thread) != virtual {
		s.status = vm.Terminated
		if other := threads.ThreadFor(t, thread); other != nil {
			s.status = t.StatusOf(other)
			s.sites = slices.Collect(stacks.OfCarrier(other))
			if !stacks.IsCarrier(other) {
				s.State = monitors.StateOf(t, other)
			}
		}
		return s, nil
	}
	carries := func(other *vm.Thread) bool { return thread.Same(other.CurrentObject()) && stacks.IsCarrier(other) }
	if i := slices.IndexFunc(all, carries); i >= 0 {
		s.carrier = t.Handle(all[i].Self)
		s.sites = slices.Collect(stacks.Of(all[i]))
		s.State = monitors.StateOf(t, all[i])
		return s, nil
	}
	continuation := objects.GetField(t, thread, virtual.Field("cont")) // Thread has a field of that name too
	s.sites, s.State, err = continuations.FrozenState(t, continuation.Object())
	return s, err
}

func virtualStatus(t *vm.Thread, thread java.Object) (vm.Status, error) {
	state, err := t.CallVirtual(thread, "threadState", "()Ljava/lang/Thread$State;")
	if err != nil {
		return 0, err
	}
	// In the order of Thread.State. One that has not started is left out, like one that has ended.
	statuses := []vm.Status{vm.Terminated, vm.Runnable, vm.Contending, vm.Waiting, vm.TimedWaiting, vm.Terminated}
	return statuses[objects.Get(t, state.Object(), "ordinal").Int()], nil
}

// blocker returns what the thread waits for, and its ordinal in ThreadSnapshot.BlockerLockType.
func (s *snapshot) blocker() (o java.Object, kind int32) {
	const parking, locking, waiting = 0, 1, 2
	switch {
	case s.Wanted.IsNull():
		return s.parkBlocker, parking
	case s.status == vm.Contending:
		return s.Wanted, locking
	}
	return s.Wanted, waiting
}

// visible drops the hidden frames.
func (s *snapshot) visible() (sites []stacks.Site, held []monitors.HeldMonitor) {
	rest := s.Held
	for depth, site := range s.sites {
		hidden := site.Method.Body().Hidden
		for ; len(rest) > 0 && rest[0].Depth == depth; rest = rest[1:] {
			if !hidden {
				held = append(held, monitors.HeldMonitor{Object: rest[0].Object, Depth: len(sites)})
			}
		}
		if !hidden {
			sites = append(sites, site)
		}
	}
	return sites, held
}

func (s *snapshot) object(t *vm.Thread) (java.Object, error) {
	o, err := loaders.Construct(t, snapshotClass, "()V")
	if err != nil {
		return o, err
	}
	blocker, kind := s.blocker()
	objects.Set(t, o, "name", s.name.Value())
	objects.Set(t, o, "threadStatus", java.Int(int32(s.status)))
	objects.Set(t, o, "carrierThread", s.carrier.Value())
	objects.Set(t, o, "blockerObject", blocker.Value())
	objects.Set(t, o, "blockerTypeOrdinal", java.Int(kind))

	const lockClass = snapshotClass + "$ThreadLock"
	newLock := func(held monitors.HeldMonitor) (java.Object, error) {
		lock, err := loaders.Construct(t, lockClass, "()V")
		if err == nil {
			objects.Set(t, lock, "depth", java.Int(int32(held.Depth)))
			objects.Set(t, lock, "obj", held.Object.Value())
		}
		return lock, err
	}
	sites, held := s.visible()
	m := posix.Maker{T: t}
	m.Set(o, "stackTrace", func() (java.Object, error) { return newStackTrace(t, sites) })
	m.Set(o, "locks", func() (java.Object, error) { return reflection.ArrayFrom(t, "[L"+lockClass+";", held, newLock) })
	return o, m.Err
}

// newStackTrace also lets the library decide how each element is printed, as it does for a throwable's.
func newStackTrace(t *vm.Thread, sites []stacks.Site) (java.Object, error) {
	const class = "java/lang/StackTraceElement"
	elements, err := exceptions.NewStackTrace(t, sites)
	if err == nil {
		_, err = loaders.CallStatic(t, class, "of", "([L"+class+";)[L"+class+";", elements.Value())
	}
	return elements, err
}
