package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/bench/internal/results"
)

// process is one run of a JVM.
type process struct {
	words []string
	// stdin is empty unless it is set.
	stdin  io.Reader
	stdout io.Writer
	// counters count the process and its threads.
	counters counters

	pid    int
	began  time.Time
	cancel context.CancelFunc
	// done is closed when the process has ended, and the fields below are set.
	done   chan struct{}
	ended  time.Time
	stderr head
	err    error
	cpu    time.Duration
	// written counts the bytes that it wrote to anything, and is huge where the kernel does not tell.
	written int64
}

// start begins a process that ends with the context at the latest. One that cannot begin has ended.
func (p *process) start(ctx context.Context) {
	ctx, p.cancel = context.WithCancel(ctx)
	p.done, p.stderr = make(chan struct{}), head{room: 4096}
	child := exec.CommandContext(ctx, p.words[0], p.words[1:]...)
	child.Stdin = p.stdin
	child.Stdout, child.Stderr = p.stdout, &p.stderr
	child.Env = environment()
	// In a group of its own, the child misses Ctrl-C, which would look like its failure.
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	child.Cancel = func() error { return syscall.Kill(-child.Process.Pid, syscall.SIGKILL) }
	child.WaitDelay = time.Second
	started := make(chan struct{})
	go func() {
		// Both the counters and Pdeathsig belong to the thread that forks. It ends with this goroutine.
		runtime.LockOSThread()
		p.counters.open()
		p.began = time.Now()
		p.err = child.Start()
		if p.err != nil {
			p.ended = p.began
			close(p.done)
			close(started)
			return
		}
		p.pid = child.Process.Pid
		close(started)
		p.awaitExit()
		err := child.Wait()
		if state := child.ProcessState; state != nil {
			p.cpu = state.UserTime() + state.SystemTime()
		}
		if errors.Is(err, exec.ErrWaitDelay) {
			_ = child.Cancel() // they may be gone by now
			p.err = errors.New("left processes behind that hold its output")
		} else if err != nil {
			p.err = fmt.Errorf("%w: %s", err, cmp.Or(excerpt(p.stderr.String()), "it gave no reason"))
		}
		close(p.done)
	}()
	<-started
}

// awaitExit leaves the process to be collected, since its account of I/O goes with it.
func (p *process) awaitExit() {
	account, _ := os.Open(fmt.Sprintf("/proc/%d/io", p.pid)) // without it, nothing is read below
	defer account.Close()
	p.awaitState(unix.WEXITED)
	p.ended = time.Now()
	text, _ := io.ReadAll(account)
	p.written = math.MaxInt64
	if n, ok := procField(string(text), "wchar"); ok {
		p.written = n
	}
}

func (p *process) awaitState(states int) {
	for {
		err := unix.Waitid(unix.P_PID, p.pid, new(unix.Siginfo), states|unix.WNOWAIT, nil)
		if !errors.Is(err, unix.EINTR) {
			return
		}
	}
}

func (p *process) hasEnded() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// wait says why the process did not end well. It kills one that is still running after the limit.
func (p *process) wait(limit time.Duration) error {
	defer p.kill()
	select {
	case <-p.done:
		return p.err
	case <-time.After(limit):
		return hung(limit)
	}
}

func (p *process) kill() {
	p.cancel()
	<-p.done
}

func hung(limit time.Duration) error {
	return fmt.Errorf("hung: it was still running after %v (see --timeout)", limit.Round(100*time.Millisecond))
}

// signal reaches the process's children too.
func (p *process) signal(s syscall.Signal) {
	if !p.hasEnded() {
		_ = syscall.Kill(-p.pid, s) // it may just have ended
	}
}

// freeze returns when all the process's threads have stopped, or it has ended.
func (p *process) freeze() {
	p.signal(syscall.SIGSTOP)
	if !p.hasEnded() {
		p.awaitState(unix.WSTOPPED | unix.WEXITED)
	}
}

func (p *process) thaw() { p.signal(syscall.SIGCONT) }

// ask returns all that a short command prints.
func ask(ctx context.Context, limit time.Duration, words []string) (stdout, stderr string, err error) {
	output := head{room: 1 << 20}
	p := process{words: words, stdout: &output}
	p.start(ctx)
	err = p.wait(limit)
	return output.String(), p.stderr.String(), err
}

// environment leaves out options that the results would not record.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "JAVA_TOOL_OPTIONS" || name == "JDK_JAVA_OPTIONS" || name == "_JAVA_OPTIONS" ||
			name == "TOSVM_ENGINE"
	})
}

// head keeps the start of what is written to it.
type head struct {
	room int
	kept []byte
	size int64 // of all
}

func (h *head) Write(p []byte) (int, error) {
	h.kept = append(h.kept, p[:min(len(p), h.room-len(h.kept))]...)
	h.size += int64(len(p))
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

const shownAnswer = 60

// shorten keeps an answer short but unique.
func shorten(start string, digest []byte) string {
	if len(start) <= shownAnswer {
		return start
	}
	return fmt.Sprintf("%s... (SHA-256 %.8x)", start[:shownAnswer], digest)
}
