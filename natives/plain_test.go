package natives_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
)

// A function of a few primitives, without a context, is called in a way of its own.
func TestPlainFunctions(t *testing.T) {
	s := start(t, "")
	s.bind("Subject.few", func(a int8, b int64, c float32, d float64) float32 { return float32(b>>40)*c + float32(d) })
	expect[float32](s, -2.75, "Subject.few", -1, -1<<40, 0.5, -2.25)
	s.bind("Subject.few", func(a int8, _ int64, c float32, _ float64) (float32, error) { return float32(a) * c, nil })
	expect[float32](s, -0.5, "Subject.few", -1, -1<<40, 0.5, -2.25)

	s.bind("Subject.add", func(a, b int32) (int32, error) {
		if a < 0 {
			return 0, fs.ErrClosed
		}
		return a / b, nil
	})
	s.bind("Subject.empty", func() error { return fs.ErrClosed })
	for _, err := range []error{s.run(t.Context(), "Subject.add", -1, 1), s.run(t.Context(), "Subject.empty")} {
		if !errors.Is(err, fs.ErrClosed) {
			t.Errorf("an error came back as %v", err)
		}
	}
	if err := s.run(t.Context(), "Subject.add", 1, 0); !strings.HasPrefix(fmt.Sprint(err), "java.lang.Error") {
		t.Errorf("a panic came back as %v", err)
	}
	expect(s, -3, "Subject.add", 6, -2)
}
