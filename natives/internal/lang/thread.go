package lang

import (
	"runtime"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/vm"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

func thread() registry.Methods {
	return registry.Methods{
		"registerNatives": nothingToSetUp,
		"currentThread":   (*vm.Thread).Object,
		"start0":          (*vm.Thread).Start,
		"yield":           yield,
		"sleep(J)V":       sleep,
		"dumpThreads":     dumpThreads,
		"getThreads":      allThreads,
		"holdsLock": func(t *vm.Thread, o vm.Object) (bool, error) {
			if o.IsNull() {
				return false, vm.ErrNull
			}
			return t.HoldsLock(o), nil
		},
		"interrupt0": func(t *vm.Thread, this vm.Object) {
			if other := t.ThreadFor(this); other != nil {
				other.Wake()
			}
		},
		"setPriority0": (*vm.Thread).SetPriority,
		"setNativeName": func(t *vm.Thread, this, name vm.Object) {
			if this.Same(t.Object()) {
				t.NameOSThread(t.String(name))
			}
		},
		"stop0": func(t *vm.Thread, this, throwable vm.Object) error {
			return ifAlive(t, this, func(other *vm.Thread) error { return t.Inject(other, throwable) })
		},
		"suspend0": func(t *vm.Thread, this vm.Object) error { return ifAlive(t, this, t.Suspend) },
		"resume0": func(t *vm.Thread, this vm.Object) {
			if other := t.ThreadFor(this); other != nil {
				other.Resume()
			}
		},
		// Only Windows has an event to clear.
		"clearInterruptEvent": func(*vm.Thread) {},
	}
}

func ifAlive(t *vm.Thread, thread vm.Object, act func(*vm.Thread) error) error {
	if other := t.ThreadFor(thread); other != nil {
		return act(other)
	}
	return nil
}

// yield gives way in both schedulers: Go's decides which threads may run at all.
func yield(t *vm.Thread) {
	t.Block(func() {
		_, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0)
		runtime.Gosched()
	})
}

func sleep(t *vm.Thread, millis int64) error {
	if millis < 0 {
		return negativeTimeout()
	}
	return t.Sleep(milliseconds(millis))
}

func allThreads(t *vm.Thread) (vm.Object, error) {
	var live []vm.Object
	t.StopWorld(func(threads []*vm.Thread) {
		for _, other := range threads {
			if other.Current != 0 {
				live = append(live, t.Handle(other.Object().Ref()))
			}
		}
	})
	return vm.ArrayFrom(t, "[Ljava/lang/Thread;", live, func(o vm.Object) (vm.Object, error) { return o, nil })
}

// visibleStack returns the frames that a stack trace shows of a stopped thread.
func visibleStack(other *vm.Thread) []vm.Site {
	return slices.DeleteFunc(slices.Collect(other.Stack()), func(site vm.Site) bool { return site.Method.Body().Hidden })
}

func dumpThreads(t *vm.Thread, threads vm.Object) (vm.Object, error) {
	stacks := make([][]vm.Site, t.Length(threads))
	t.StopWorld(func([]*vm.Thread) {
		for i := range stacks {
			if other := t.ThreadFor(t.Element(threads, i)); other != nil {
				stacks[i] = visibleStack(other)
			}
		}
	})
	return vm.ArrayFrom(t, "[[Ljava/lang/StackTraceElement;", stacks, func(sites []vm.Site) (vm.Object, error) {
		if sites == nil {
			return vm.Object{}, nil
		}
		return t.NewStackTrace(sites)
	})
}
