package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tosvm/tosvm/bench/internal/results"
)

// process is one run of a JVM.
type process struct {
	words  []string
	limit  time.Duration
	stdin  *os.File
	stdout io.Writer
	// counters, if there are any, count the process and its threads.
	counters *counters
	elapsed  time.Duration
}

// run returns the start of standard error. The error says why the process did not end well.
func (p *process) run(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, p.limit)
	defer cancel()
	stderr := head{room: 4096}
	child := exec.CommandContext(ctx, p.words[0], p.words[1:]...)
	child.Stdout, child.Stderr, child.Env = p.stdout, &stderr, environment()
	if p.stdin != nil {
		child.Stdin = p.stdin
	}
	// In a group of its own, the child misses Ctrl-C, which would look like its failure.
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	child.Cancel = func() error { return syscall.Kill(-child.Process.Pid, syscall.SIGKILL) }
	child.WaitDelay = time.Second

	// Both the counters and Pdeathsig belong to the thread that forks.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	p.counters.open()
	start := time.Now()
	err := child.Run()
	p.elapsed = time.Since(start)
	switch {
	case errors.Is(err, exec.ErrWaitDelay):
		_ = child.Cancel() // they may be gone by now
		err = errors.New("left processes behind that hold its output")
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = fmt.Errorf("hung: it was still running after %v (see --timeout)", p.limit.Round(100*time.Millisecond))
	case err != nil:
		err = fmt.Errorf("%w: %s", err, cmp.Or(excerpt(stderr.String()), "it gave no reason"))
	}
	return stderr.String(), err
}

// environment leaves out options that the results would not record.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "JAVA_TOOL_OPTIONS" || name == "JDK_JAVA_OPTIONS" || name == "_JAVA_OPTIONS"
	})
}

// head keeps the start of what is written to it.
type head struct {
	room int
	kept []byte
}

func (h *head) Write(p []byte) (int, error) {
	h.kept = append(h.kept, p[:min(len(p), h.room-len(h.kept))]...)
	return len(p), nil
}

func (h *head) String() string { return string(h.kept) }

// excerpt makes a text fit for a message.
func excerpt(text string) string {
	const most = 200
	if runes := []rune(results.OneLine(text)); len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return results.OneLine(text)
}
