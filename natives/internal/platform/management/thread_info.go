package management

import (
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/exceptions"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/monitors"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/serviceability/diagnostics"
	"github.com/tosvm/tosvm/natives/internal/platform/posix"
)

// snapshot is a thread's state at one moment.
type snapshot struct {
	thread, lock, owner     java.Object
	status                  vm.Status
	blocks, waits           int64
	blockedTime, waitedTime int64 // in milliseconds, or -1 if they are not measured
	inNative                bool
	stack                   []stacks.Site
	monitors, synchronizers []java.Object
	depths                  []int32 // of the frame that holds each monitor
}

func threadInfos(t *vm.Thread, ids java.Object, depth int32, into java.Object) error {
	infos, err := dumpThreads(t, ids, false, false, depth)
	for i := range objects.Length(t, infos) {
		objects.SetElement(t, into, i, objects.Element(t, infos, i))
	}
	return err
}

// dumpThreads describes every thread if ids is null.
func dumpThreads(t *vm.Thread, ids java.Object, monitors, synchronizers bool, depth int32) (java.Object, error) {
	var snapshots []*snapshot
	t.StopTheWorld(func([]*vm.Thread) {
		chosen := diagnostics.JavaThreads(t.VM)
		if !ids.IsNull() {
			chosen = withIDs(t, objects.Elements[int64](t, ids))
		}
		var held map[heap.Ref][]java.Object
		if synchronizers {
			held = diagnostics.Synchronizers(t)
		}
		snapshots = make([]*snapshot, len(chosen))
		for i, other := range chosen {
			if other != nil {
				s := newSnapshot(t, other)
				wait := diagnostics.WaitOf(t, other)
				s.lock, s.owner = wait.Lock, wait.Owner
				s.walk(t, other, int(depth), monitors)
				s.synchronizers = held[other.Object().Ref()]
				snapshots[i] = s
			}
		}
	})
	describe := func(s *snapshot) (java.Object, error) { return s.object(t) }
	return reflection.ArrayFrom(t, "[Ljava/lang/management/ThreadInfo;", snapshots, describe)
}

func newSnapshot(t, other *vm.Thread) *snapshot {
	s := &snapshot{
		thread: t.Handle(other.Object().Ref()), status: t.StatusOf(other),
		blocks: other.Blocks.Load(), waits: other.Waits.Load(), blockedTime: -1, waitedTime: -1,
	}
	if t.VM.TimesStatuses.Load() {
		blocked, waited := other.Times.Read()
		s.blockedTime, s.waitedTime = blocked.Milliseconds(), waited.Milliseconds()
	}
	top := classes.MethodOf(other.LastFrame)
	s.inNative = other != t && s.status == vm.Runnable && top != nil && top.IsNative()
	return s
}

// walk records the visible frames, all of them if depth is negative.
func (s *snapshot) walk(t, other *vm.Thread, depth int, withMonitors bool) {
	var held []monitors.HeldMonitor
	if withMonitors {
		held = monitors.StateOf(t, other).Held
	}
	for _, monitor := range held {
		if monitor.Depth == monitors.NoFrame {
			s.monitors, s.depths = append(s.monitors, monitor.Object), append(s.depths, monitors.NoFrame)
		}
	}
	index := 0
	for site := range stacks.Of(other) {
		if len(s.stack) == depth {
			return
		}
		for ; len(held) > 0 && held[0].Depth == index; held = held[1:] {
			released := held[0].Object.Same(s.lock) // by Object.wait
			if !released && !site.Method.Body().Hidden {
				s.monitors, s.depths = append(s.monitors, held[0].Object), append(s.depths, int32(len(s.stack)))
			}
		}
		index++
		if !site.Method.Body().Hidden {
			s.stack = append(s.stack, site)
		}
	}
}

func (s *snapshot) object(t *vm.Thread) (java.Object, error) {
	if s == nil {
		return java.Object{}, nil
	}
	const objects = "[Ljava/lang/Object;"
	const nativeFlag = 0x400000 // ThreadInfo takes it with the status
	m, state := posix.Maker{T: t}, int32(s.status)
	if s.inNative {
		state |= nativeFlag
	}
	stack := m.Part(func() (java.Object, error) { return exceptions.NewStackTrace(t, s.stack) })
	depths := m.Part(func() (java.Object, error) { return posix.NewInts(t, s.depths...) })
	return m.Construct("java/lang/management/ThreadInfo",
		"(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"+
			objects+"[I"+objects+")V",
		s.thread.Value(), java.Int(state), s.lock.Value(), s.owner.Value(),
		java.Long(s.blocks), java.Long(s.blockedTime), java.Long(s.waits), java.Long(s.waitedTime),
		stack, m.Array(objects, s.monitors...), depths, m.Array(objects, s.synchronizers...))
}
