// Package management holds the natives behind the beans of java.lang.management and
// com.sun.management. What the VM does not measure it declares unsupported where the
// library asks; the library then throws UnsupportedOperationException.
package management

import (
	"os"
	"time"

	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/runtime/xlog"
	"github.com/tosvm/tosvm/natives/internal/platform/posix"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// Register adds the package's natives to the table of one VM.
func Register(table *registry.Table, h *registry.Host, system *posix.System) {
	started := time.Now()
	m, ts, machine := &memory{started: started}, new(threadNatives), new(operatingSystem)
	for name, methods := range map[string]func() registry.Methods{
		"sun/management/VMManagementImpl": func() registry.Methods {
			return vmManagement(h, started, ts)
		},
		"sun/management/ClassLoadingImpl":                     classLoading,
		"sun/management/ThreadImpl":                           ts.methods,
		"sun/management/MemoryImpl":                           m.memoryImpl,
		"sun/management/MemoryPoolImpl":                       m.memoryPool,
		"sun/management/MemoryManagerImpl":                    m.collector,
		"sun/management/GarbageCollectorImpl":                 m.collector,
		"com/sun/management/internal/GarbageCollectorExtImpl": m.collector,
		"com/sun/management/internal/GcInfoBuilder":           m.gcInfoBuilder,
		"com/sun/management/internal/OperatingSystemImpl":     machine.methods,
		"com/sun/management/internal/Flag":                    func() registry.Methods { return flags(h) },
		"sun/rmi/transport/GC":                                m.inspectionAge,
		"jdk/internal/platform/CgroupMetrics":                 func() registry.Methods { return cgroupMetrics(h) },
	} {
		table.Class(name, methods)
	}
	const extensions = "com/sun/management/internal/"
	table.Class(extensions+"HotSpotDiagnostic", func() registry.Methods { return hotSpotDiagnostic(system) })
	table.Class(extensions+"DiagnosticCommandImpl", func() registry.Methods { return diagnosticCommands(h) })
}

func vmManagement(h *registry.Host, started time.Time, ts *threadNatives) registry.Methods {
	return registry.Methods{
		"getVersion0": func(t *vm.Thread) (java.Object, error) {
			return alloc.NewString(t, specificationOf(t))
		},
		"initOptionalSupportFields": declareSupport,
		"getVmArguments0": func(t *vm.Thread, _ java.Object) (java.Object, error) {
			return reflection.NewStrings(t, h.Arguments)
		},
		"getProcessId":           getter(func(*vm.Thread) int32 { return int32(os.Getpid()) }),
		"getStartupTime":         getter(func(*vm.Thread) int64 { return started.UnixMilli() }),
		"getUptime0":             getter(func(*vm.Thread) int64 { return time.Since(started).Milliseconds() }),
		"getAvailableProcessors": availableProcessors,
		"getTotalCompileTime": getter(func(t *vm.Thread) int64 {
			return time.Duration(t.VM.CompileTime.Load()).Milliseconds()
		}),

		"getVerboseClass":       getter(func(t *vm.Thread) bool { return t.VM.Log.Verbose(xlog.ClassLoad) }),
		"getVerboseGC":          getter(func(t *vm.Thread) bool { return t.VM.Log.Verbose(xlog.GC) }),
		"getTotalClassCount":    getter(loadedClasses),
		"getUnloadedClassCount": getter(func(t *vm.Thread) int64 { return int64(t.VM.UnloadedCount()) }),

		"isThreadContentionMonitoringEnabled": getter(func(t *vm.Thread) bool { return t.VM.TimesStatuses.Load() }),
		"isThreadCpuTimeEnabled":              getter(func(*vm.Thread) bool { return !ts.noTimes.Load() }),
		"isThreadAllocatedMemoryEnabled":      getter(func(*vm.Thread) bool { return !ts.noBytes.Load() }),
		"getLiveThreadCount":                  getter(func(t *vm.Thread) int32 { return int32(len(t.VM.Threads())) }),
		"getDaemonThreadCount": getter(func(t *vm.Thread) (count int32) {
			for _, other := range t.VM.Threads() {
				count += java.Bool(other.Daemon).Int()
			}
			return count
		}),
		"getTotalThreadCount": getter(func(t *vm.Thread) int64 {
			total, _ := t.VM.ThreadCounts(false)
			return int64(total)
		}),
		"getPeakThreadCount": getter(func(t *vm.Thread) int32 {
			_, peak := t.VM.ThreadCounts(false)
			return int32(peak)
		}),
	}
}

// getter returns an instance method without parameters that ignores its receiver.
func getter[T objects.Primitive](get func(*vm.Thread) T) vm.Func {
	return func(t *vm.Thread, _ java.Object) T { return get(t) }
}

// specificationOf returns the version of the management interface that goes with the library.
func specificationOf(t *vm.Thread) string {
	if t.VM.JDK.Feature < 21 {
		return "3.0"
	}
	return "4.0"
}

func declareSupport(t *vm.Thread) error {
	class, err := loaders.BootClass(t, "sun/management/VMManagementImpl")
	if err != nil {
		return err
	}
	for _, feature := range []string{
		"currentThreadCpuTime", "otherThreadCpuTime", "objectMonitorUsage", "synchronizerUsage",
		"threadAllocatedMemory", "gcNotification", "threadContentionMonitoring", "compTimeMonitoring",
		"remoteDiagnosticCommands",
	} {
		objects.SetField(t, java.Object{}, class.Field(feature+"Support"), java.Bool(true))
	}
	return nil
}

func availableProcessors(t *vm.Thread, _ java.Object) (int32, error) {
	library, err := loaders.CallStatic(t, "java/lang/Runtime", "getRuntime", "()Ljava/lang/Runtime;")
	if err != nil {
		return 0, err
	}
	count, err := t.CallVirtual(library.Object(), "availableProcessors", "()I")
	return count.Int(), err
}

func loadedClasses(t *vm.Thread) (count int64) {
	count = int64(t.VM.UnloadedCount())
	for _, c := range t.VM.Classes() {
		if c.File != nil {
			count++
		}
	}
	return count
}

func classLoading() registry.Methods {
	return registry.Methods{
		"setVerboseClass": func(t *vm.Thread, on bool) { t.VM.Log.SetVerbose(on, xlog.ClassLoad, xlog.ClassUnload) },
	}
}
