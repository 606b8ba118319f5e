package lang

import (
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/memory/gc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

func (s *signals) system() registry.Methods {
	clock := monotonicClock()
	return registry.Methods{
		"registerNatives":   s.prepare,
		"setIn0":            setStream("in"),
		"setOut0":           setStream("out"),
		"setErr0":           setStream("err"),
		"currentTimeMillis": func(*vm.Thread) int64 { return time.Now().UnixMilli() },
		"nanoTime":          func(*vm.Thread) int64 { return clock() },
		"arraycopy":         arraycopy,
		"identityHashCode":  identityHash,
		"mapLibraryName":    mapLibraryName,
	}
}

func mapLibraryName(t *vm.Thread, name java.Object) (java.Object, error) {
	const maxLength = 240
	if name.IsNull() {
		return name, java.ErrNull
	}
	if objects.StringLength(t, name) > maxLength {
		return java.Object{}, java.Errorf(illegalArgument, "name too long")
	}
	return alloc.NewModifiedString(t, "lib"+objects.ModifiedString(t, name)+".so")
}

// monotonicClock counts nanoseconds from where HotSpot does, but reads Go's clock, which takes no system call.
func monotonicClock() func() int64 {
	var origin unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &origin) // any origin is correct
	start := time.Now()
	return func() int64 { return origin.Nano() + int64(time.Since(start)) }
}

func setStream(name string) vm.Raw {
	return func(t *vm.Thread, m *classes.Method, args []java.Value) (java.Value, error) {
		objects.SetField(t, java.Object{}, m.Class.Field(name), args[0])
		return java.Value{}, nil
	}
}

func (env environment) runtime() registry.Methods {
	return registry.Methods{
		"availableProcessors": func(*vm.Thread, java.Object) int32 { return int32(env.Resources.Processors) },
		"gc": func(t *vm.Thread, _ java.Object) {
			if !env.Flags.On("DisableExplicitGC") {
				gc.Collect(t)
			}
		},
		"maxMemory": func(t *vm.Thread, _ java.Object) int64 { return int64(t.VM.Heap.Limit()) },
		"totalMemory": func(t *vm.Thread, _ java.Object) int64 {
			_, committed := t.VM.Heap.Usage()
			return int64(committed)
		},
		"freeMemory": func(t *vm.Thread, _ java.Object) int64 {
			used, committed := t.VM.Heap.Usage()
			return int64(committed - used)
		},
	}
}

func shutdown() registry.Methods {
	return registry.Methods{
		"beforeHalt": nothingToSetUp,
		"halt0":      func(t *vm.Thread, status int32) error { return t.VM.Halt(vm.ExitStatus(status)) },
	}
}

func (env environment) vm() registry.Methods {
	id := func(get func() int) vm.Func { return func(*vm.Thread) int64 { return int64(get()) } }
	return registry.Methods{
		"initialize": nothingToSetUp,
		"getuid":     id(os.Getuid),
		"geteuid":    id(os.Geteuid),
		"getgid":     id(os.Getgid),
		"getegid":    id(os.Getegid),
		"getRuntimeArguments": func(t *vm.Thread) (java.Object, error) {
			return reflection.NewStrings(t, env.Arguments)
		},
		"latestUserDefinedLoader0": latestUserLoader,
		"getNanoTimeAdjustment": func(_ *vm.Thread, seconds int64) int64 {
			now := time.Now()
			if gap := now.Unix() - seconds; -1<<32 < gap && gap < 1<<32 {
				return gap*int64(time.Second) + int64(now.Nanosecond())
			}
			return -1
		},
	}
}

// cds describes a VM that has no archive of classes, and writes none.
func cds() registry.Methods {
	return registry.Methods{
		"isDumpingClassList0":     always(false),
		"isDumpingArchive0":       always(false),
		"isSharingEnabled0":       always(false),
		"getRandomSeedForDumping": always[int64](0),
		"initializeFromArchive":   func(*vm.Thread, java.Object) {},
	}
}
