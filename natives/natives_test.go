package natives_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/engine"
	"github.com/tosvm/tosvm/internal/testkit/cases"
	"github.com/tosvm/tosvm/natives"
)

// classes is the folder that testdata/subject is compiled into.
var classes string

func TestMain(m *testing.M) {
	classes = must(cases.Build("testdata/subject"))
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// subject is a VM with the class Subject.
type subject struct {
	*engine.VM
	testing.TB
}

func start(t testing.TB, spec string) subject {
	vm := must(engine.New(engine.Config{ClassPath: []string{classes}, Engine: spec}))
	t.Cleanup(func() {
		if err := vm.Close(); err != nil {
			t.Error(err)
		}
	})
	return subject{vm, t}
}

func onEachEngine(t *testing.T, test func(subject)) {
	for _, spec := range cases.Engines() {
		t.Run(spec, func(t *testing.T) { test(start(t, spec)) })
	}
}

func (s subject) bind(method string, function any) {
	s.Helper()
	if err := natives.Bind(s.VM, method, function); err != nil {
		s.Fatal(err)
	}
}

func (s subject) run(ctx context.Context, method string, args ...any) error {
	_, err := engine.Call[engine.Void](ctx, s.VM, method, args...)
	return err
}

func expect[R any](s subject, want R, method string, args ...any) {
	s.Helper()
	got, err := engine.Call[R](s.Context(), s.VM, method, args...)
	if err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
		s.Errorf("%s%v gave %v and the error %v, want %v", method, args, got, err, want)
	}
}

func TestValues(t *testing.T) {
	onEachEngine(t, func(s subject) {
		s.bind("Subject$Early.value", func() int32 { return -7 })
		if got := must(engine.Get[int](s.Context(), s.VM, "Subject$Early.VALUE", nil)); got != -7 {
			s.Errorf("the initialiser got %d", got)
		}
		s.bind("Subject.add", func(a, b int32) int32 { return a + b })
		expect(s, 49995000, "Subject.sum", 10000)
		s.bind("Subject.add", func(_ context.Context, a, b int) (int, error) { return a - b, nil })
		expect(s, -49995000, "Subject.sum", 10000)
		s.bind("Subject.narrow", func(x int32) int8 { return int8(x) })
		expect(s, int8(-1), "Subject.narrow", 0x1ff)

		const seen = "-1 -1099511627776 0.5 true -2.25 65535 -300"
		args := []any{-1, -1 << 40, 0.5, true, -2.25, 65535, -300}
		s.bind("Subject.mixed", func(a int8, b int64, c float32, d bool, e float64, f uint16, g int16) string {
			return fmt.Sprint(a, b, c, d, e, f, g)
		})
		expect(s, seen, "Subject.mixed", args...)
		s.bind("Subject.numbers", func(_ context.Context,
			a int8, b int64, c float32, d bool, e float64, f uint16, g int16,
		) (float64, error) {
			if got := fmt.Sprint(a, b, c, d, e, f, g); got != seen {
				return 0, errors.New(got)
			}
			return e * float64(c), nil
		})
		expect(s, -1.125, "Subject.numbers", args...)
		s.bind("Subject.words", func(text string, lengths ...int32) (words []string) {
			for _, n := range lengths {
				words = append(words, text[:n])
			}
			return words
		})
		expect(s, []string{"a", "aé"}, "Subject.words", "aéb", []int{1, 3})
	})
}

func TestObjects(t *testing.T) {
	onEachEngine(t, func(s subject) {
		var lent, kept *engine.Object
		s.bind("Subject.touch", func(ctx context.Context, self, bytes *engine.Object) (*engine.Object, error) {
			lent, kept = self, bytes.Keep()
			count, err := engine.Get[int](ctx, s.VM, "Subject.count", self)
			err = errors.Join(err, s.run(ctx, "java.lang.System.gc"),
				s.Set(ctx, "Subject.count", self, count+5), s.SetElements(ctx, bytes, 1, []byte{9}))
			return must(s.NewObject(ctx, "made in Go")), err
		})
		self := must(engine.Call[*engine.Object](s.Context(), s.VM, "Subject.new"))
		expect(s, "made in Go", "Subject.touch", self, []byte{1, 2})
		if count := must(engine.Get[int](s.Context(), s.VM, "Subject.count", self)); count != 5 {
			s.Errorf("the field is %d", count)
		}
		expect(s, "[1, 9]", "java.util.Arrays.toString(byte[])", kept)
		if err := s.run(s.Context(), "Subject.toString", lent); !errors.Is(err, engine.ErrReleased) {
			s.Errorf("an object that was not kept gave %v", err)
		}
	})
}

func TestFailures(t *testing.T) {
	onEachEngine(t, func(s subject) {
		s.bind("Subject.fail", func(ctx context.Context, how string) error {
			switch how {
			case "panic":
				panic("oh no")
			case "nil":
				return *(*error)(nil)
			case "typed nil":
				return (*engine.Exception)(nil)
			case "error":
				return fs.ErrNotExist
			case "java":
				return fmt.Errorf("wrapped: %w", s.run(ctx, "Subject.raise"))
			}
			return &engine.Exception{Class: how, Message: "gone €", Cause: fs.ErrClosed}
		})
		const nilPanic = "java.lang.Error: Go panic: runtime error: invalid memory address or nil pointer dereference"
		for how, want := range map[string]string{
			"panic":               "java.lang.Error: Go panic: oh no",
			"nil":                 nilPanic,
			"typed nil":           nilPanic,
			"error":               "java.lang.RuntimeException: file does not exist",
			"java":                "java.lang.ArithmeticException: of Java again",
			"java.io.IOException": "java.io.IOException: gone € from java.lang.RuntimeException: file already closed",
			"java.lang.String": "java.lang.Error: cannot throw java.lang.String: gone €: " +
				"it is abstract, or no Throwable",
			"Absent": "java.lang.Error: cannot throw Absent: gone €: class Absent: not found",
		} {
			expect(s, want, "Subject.caught", how)
		}
		if err := s.run(s.Context(), "Subject.fail", "error"); !errors.Is(err, fs.ErrNotExist) {
			s.Errorf("an error came back through Java as %v", err)
		}
		err := s.run(s.Context(), "Subject.unbound")
		if fmt.Sprint(err) != "java.lang.UnsatisfiedLinkError: 'void Subject.unbound()'" {
			s.Errorf("an unbound method gave %v", err)
		}
	})
}

func TestMismatch(t *testing.T) {
	s := start(t, "")
	for _, test := range []struct {
		method   string
		function any
		want     string
	}{
		{"Subject.absent", func() {}, "not found"},
		{"Subject.sum", func(int) int { return 0 }, "is not native"},
		{"Subject.empty", nil, "no function"},
		{"Subject.empty", (func())(nil), "no function"},
		{"Subject.empty", "text", "no function"},
		{"Subject.empty", func() int { return 0 }, "only an error"},
		{"Subject.add", func(int32) int32 { return 0 }, "takes 1 Java values, not 2"},
		{"Subject.add", func(int32, int64) int32 { return 0 }, "parameter 2: Go's int64 does not fit Java's int"},
		{"Subject.add", func(int32, int32) string { return "" }, "the result: Go's string does not fit Java's int"},
		{"Subject.add", func(int32, int32) {}, "must return one value"},
		{"Subject.touch", func([]byte) string { return "" }, "with the receiver first"},
		{"Subject.words", func(string, []string) []string { return nil }, "parameter 2"},
	} {
		err := natives.Bind(s.VM, test.method, test.function)
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s to %T gave %v, want %q", test.method, test.function, err, test.want)
		}
	}
	if natives.Bind(nil, "Subject.empty", func() {}) == nil {
		t.Error("a nil VM took a native")
	}
}

func TestInterleavedFrames(t *testing.T) {
	onEachEngine(t, func(s subject) {
		up := must(engine.Lookup[int32](s.VM, "Subject.up"))
		s.bind("Subject.down", func(ctx context.Context, depth int32) (int32, error) { return up.Call(ctx, depth) })
		_, err := up.Call(s.Context(), -1)
		if e, ok := errors.AsType[*engine.Exception](err); !ok || e.Class != "java.lang.StackOverflowError" {
			s.Errorf("endless recursion gave %v", err)
		}
		_, err = up.Call(s.Context(), 300)
		e, ok := errors.AsType[*engine.Exception](err)
		if !ok || len(e.Stack) != 601 || !strings.HasPrefix(e.Stack[600], "Subject.up(") ||
			slices.Index(e.Stack, "Subject.down(Native Method)") != 1 {
			s.Errorf("got %#v", err)
		}
	})
}

func TestBlockedNative(t *testing.T) {
	s := start(t, "")
	entered, release := make(chan struct{}), make(chan struct{})
	s.bind("Subject.block", func(ctx context.Context) error {
		entered <- struct{}{}
		<-ctx.Done()
		return ctx.Err()
	})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-entered
		cancel()
	}()
	if err := s.run(ctx, "Subject.block"); err != context.Canceled {
		t.Errorf("a cancelled native gave %v", err)
	}

	// This one stays until Close ends its context, and the next until it is let go.
	must(0, s.run(t.Context(), "Subject.blockElsewhere"))
	<-entered
	s.bind("Subject.block", func() {
		entered <- struct{}{}
		<-release
	})
	must(0, s.run(t.Context(), "Subject.blockElsewhere"))
	<-entered
	must(0, s.run(t.Context(), "java.lang.System.gc"))
	if err := s.Close(); err == nil || !strings.Contains(err.Error(), "in a Go native") {
		t.Errorf("Close gave %v", err)
	}
	close(release)
}

func BenchmarkJavaToGo(b *testing.B) {
	s := start(b, "")
	s.bind("Subject.empty", func() {})
	s.bind("Subject.add", func(a, b int32) int32 { return a + b })
	loops := map[string]string{"empty": "Subject.repeat", "add": "Subject.sum", "library": "Subject.askLibrary"}
	for name, loop := range loops {
		b.Run("native="+name, func(b *testing.B) {
			b.ReportAllocs()
			must(0, s.run(b.Context(), loop, b.N))
		})
	}
}
