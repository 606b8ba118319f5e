package jni_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tosvm/tosvm/engine"
	"github.com/tosvm/tosvm/internal/testkit/cases"
	"github.com/tosvm/tosvm/internal/testkit/enginetest"
	"github.com/tosvm/tosvm/internal/testkit/jdktest"
	"github.com/tosvm/tosvm/natives"
	"github.com/tosvm/tosvm/natives/jni"
)

// The cases in testdata/cases/jni hold the functions of JNI to HotSpot. These tests are of what it cannot show.

func build(t testing.TB) string {
	classes, err := cases.Build("testdata/subject")
	if err != nil {
		t.Fatal(err)
	}
	return classes
}

func start(t testing.TB, config engine.Config) *engine.VM {
	classes := build(t)
	config.ClassPath = []string{classes}
	config.Properties = map[string]string{"java.library.path": classes, "java.awt.headless": "true"}
	config.JNI = jni.Linker
	return enginetest.Start(t, config)
}

func run(ctx context.Context, vm *engine.VM, method string, args ...any) error {
	_, err := engine.Call[engine.Void](ctx, vm, method, args...)
	return err
}

func TestOnlyReservedSlotsAreEmpty(t *testing.T) {
	if got, err := engine.Call[string](t.Context(), start(t, engine.Config{}), "Main.slots"); got != "4 3" {
		t.Errorf("the tables have %s empty slots, error %v", got, err)
	}
}

func TestErrorsSayWhere(t *testing.T) {
	vm, classes := start(t, engine.Config{}), build(t)
	missing := "neither Java_Main_missing nor Java_Main_missing__ is in " + classes + "/libnative.so"
	for want, err := range map[string]error{
		"no absent in java.library.path: " + classes: run(t.Context(), vm, "Main.load", "absent"),

		"Main.class: invalid ELF header": run(t.Context(), vm, "java.lang.System.load", classes+"/Main.class"),
		missing:                          run(t.Context(), vm, "Main.missing"),
	} {
		text := fmt.Sprint(err)
		if !strings.HasPrefix(text, "java.lang.UnsatisfiedLinkError") || !strings.Contains(text, want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWithoutLinker(t *testing.T) {
	classes := build(t)
	vm, err := engine.New(engine.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer vm.Close()
	err = run(t.Context(), vm, "java.lang.System.load", classes+"/libnative.so")
	if !strings.Contains(fmt.Sprint(err), "Config.JNI") {
		t.Errorf("got %v, which does not say what to set", err)
	}
}

func TestForeignLinkerNeedsLinker(t *testing.T) {
	for _, library := range jdktest.Installed(t) {
		if library.Feature < 22 {
			continue
		}
		vm := enginetest.Start(t, engine.Config{JavaHome: library.Home})
		err := run(t.Context(), vm, "java.lang.foreign.Linker.nativeLinker")
		if !strings.Contains(fmt.Sprint(err), "Platform does not support native linker") {
			t.Errorf("JDK %d: got %v", library.Feature, err)
		}
	}
}

func TestJavaGoAndCInterleave(t *testing.T) {
	stacks := map[string]int64{"": 256 << 20} // here C's stack runs out first
	for _, spec := range cases.Engines() {
		stacks[spec] = 256 << 10
	}
	for spec, stack := range stacks {
		vm := start(t, engine.Config{Engine: spec, StackSize: stack})
		if err := natives.Bind(vm, "Main.inGo", func(ctx context.Context, depth int32) (int32, error) {
			return engine.Call[int32](ctx, vm, "Main.inJava", depth)
		}); err != nil {
			t.Fatal(err)
		}
		if err := run(t.Context(), vm, "Main.inJava", -1); fmt.Sprint(err) != "java.lang.StackOverflowError" {
			t.Errorf("%s: endless recursion gave %v", spec, err)
		}
		err := run(t.Context(), vm, "Main.inJava", 50)
		e, ok := errors.AsType[*engine.Exception](err)
		if !ok || len(e.Stack) != 151 ||
			!slices.Equal(e.Stack[1:3], []string{"Main.inGo(Native Method)", "Main.inC(Native Method)"}) {
			t.Errorf("%s: got %#v", spec, err)
		}
	}
}

func TestCancelUnwindsThroughC(t *testing.T) {
	vm := start(t, engine.Config{})
	for range 2 {
		if sum, err := engine.Call[int](t.Context(), vm, "Main.add", 1, 2); sum != 3 {
			t.Fatalf("the sum is %d, error %v", sum, err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		if err := run(ctx, vm, "Main.callForever"); err != context.DeadlineExceeded {
			t.Errorf("got %v", err)
		}
		cancel()
	}
}

func TestThreadInC(t *testing.T) {
	vm, other := start(t, engine.Config{}), start(t, engine.Config{})
	if err := errors.Join(run(t.Context(), vm, "Main.stayElsewhere"),
		run(t.Context(), vm, "java.lang.System.gc")); err != nil {
		t.Fatal(err)
	}
	if err := vm.Close(); !strings.Contains(fmt.Sprint(err), "1 in C") {
		t.Errorf("Close gave %v", err)
	}
	// The VMs share the library's variables.
	if err := run(t.Context(), other, "Main.leave"); err != nil {
		t.Fatal(err)
	}
}

// desktopOwner draws in the first VM that asks for the desktop libraries, however often the tests run.
var desktopOwner sync.Once

func TestDesktopLibrariesServeOneVM(t *testing.T) {
	const white = -1
	desktopOwner.Do(func() {
		first := start(t, engine.Config{})
		if pixel, err := engine.Call[int32](t.Context(), first, "Main.pixel", true); pixel != white {
			t.Errorf("the first VM drew %x, error %v", pixel, err)
		}
	})
	second := start(t, engine.Config{})
	if pixel, err := engine.Call[int32](t.Context(), second, "Main.pixel", false); pixel != white {
		t.Errorf("the second VM set %x, error %v", pixel, err)
	}
	if err := run(t.Context(), second, "Main.pixel", true); !strings.Contains(fmt.Sprint(err), "one VM in a process") {
		t.Errorf("the second VM drew, with the error %v", err)
	}
	mapped, err := os.ReadFile("/proc/self/maps")
	if err != nil || !strings.Contains(string(mapped), "/libawt.so") || strings.Contains(string(mapped), "/libjvm.so") {
		t.Errorf("the process must have libawt.so, and not HotSpot; error %v:\n%s", err, mapped)
	}
}

func TestHotSpotsOwnFunctionsAreRefused(t *testing.T) {
	classes, report := build(t), new(strings.Builder)
	vm, err := engine.New(engine.Config{
		ClassPath: []string{classes}, Properties: map[string]string{"java.library.path": classes},
		JNI: jni.Linker, Stderr: report,
	})
	if err != nil {
		t.Fatal(err)
	}
	// The thread that asks never returns, so the VM cannot be closed.
	if err := run(t.Context(), vm, "Main.askElsewhere"); err == nil {
		t.Error("the VM went on")
	}
	if !strings.Contains(report.String(), "called JVM_NanoTime, which only HotSpot has\n\tat Main.askHotSpot") {
		t.Errorf("the report is %q", report)
	}
}

func BenchmarkJavaToC(b *testing.B)     { benchmark(b, "calls") }
func BenchmarkGetIntField(b *testing.B) { benchmark(b, "reads") }

// benchmark times one loop on tosvm and on HotSpot.
func benchmark(b *testing.B, loop string) {
	b.Run("vm=tosvm", func(b *testing.B) {
		nanoseconds, err := engine.Call[int64](b.Context(), start(b, engine.Config{}), "Main.warmTime", loop, b.N)
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(nanoseconds)/float64(b.N), "ns/op")
	})
	b.Run("vm=hotspot", func(b *testing.B) {
		java, err := cases.HotSpot()
		if err != nil {
			b.Fatal(err)
		}
		output, err := exec.Command(java, "-Djava.library.path="+build(b), "-cp", build(b), "Main",
			loop, strconv.Itoa(b.N)).Output()
		nanoseconds, parseError := strconv.ParseFloat(string(output), 64)
		if err := errors.Join(err, parseError); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(nanoseconds/float64(b.N), "ns/op")
	})
}
