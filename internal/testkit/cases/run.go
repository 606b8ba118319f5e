package cases

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

// The files of a recorded outcome. The second is left out for a quiet end.
const (
	outputSuffix = ".out"
	endingSuffix = ".end"
	quietEnd     = "exit status 0\n"
)

// Outcome is what a run did.
type Outcome struct {
	Stdout, Stderr string
	// Ending is the exit status, then the thread and class of each uncaught exception, a line each.
	Ending string
}

func (c Case) command(vm []string) []string {
	return slices.Concat(vm, c.Flags, []string{"-Djava.library.path=" + c.Classes, "-cp", c.Classes, "Main"})
}

func environment() []string {
	kept := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "JAVA_TOOL_OPTIONS" || name == "JDK_JAVA_OPTIONS" || name == "_JAVA_OPTIONS" ||
			name == "TOSVM_ENGINE"
	})
	return append(kept, "LC_ALL=C.UTF-8", "TZ=UTC")
}

// Run runs the case on a JVM's command, in an empty folder. A crash or a run
// past the limit is an outcome; an error means that it could not start.
func (c Case) Run(ctx context.Context, vm ...string) (Outcome, error) {
	if c.buildError != nil {
		return Outcome{}, fmt.Errorf("%s does not build: %w", c.Name, c.buildError)
	}
	command := c.command(vm)
	program, err := exec.LookPath(command[0])
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return Outcome{}, err
	}
	scratch, err := os.MkdirTemp("", "tosvm-case")
	if err != nil {
		return Outcome{}, err
	}
	defer os.RemoveAll(scratch)

	ctx, cancel := context.WithTimeout(ctx, c.Limit)
	defer cancel()
	var stdout, stderr strings.Builder
	child := exec.CommandContext(ctx, program, command[1:]...)
	child.Dir = scratch
	child.Env = environment()
	child.Stdout, child.Stderr = &stdout, &stderr
	// SIGQUIT makes a hung VM say where it is, before the delay ends and it is killed.
	child.Cancel = func() error { return child.Process.Signal(syscall.SIGQUIT) }
	child.WaitDelay = 2 * time.Second
	if err := child.Run(); child.ProcessState == nil {
		return Outcome{}, err
	}
	ending := child.ProcessState.String()
	if ctx.Err() != nil {
		ending = fmt.Sprint("ran past its limit of ", c.Limit)
	}
	uncaught := regexp.MustCompile(`(?m)^Exception in thread "[^"]*" [\w.$]+`).FindAllString(stderr.String(), -1)
	slices.Sort(uncaught)
	if regexp.MustCompile(`goroutine \d+ .*\[`).MatchString(stderr.String()) {
		uncaught = append(uncaught, "a Go stack trace")
	}
	ending = strings.Join(append([]string{ending}, uncaught...), "\n") + "\n"
	return Outcome{Stdout: stdout.String(), Stderr: stderr.String(), Ending: ending}, nil
}

func (c Case) expected() (Outcome, error) { return readRecording(c.recordingFor(c.feature)) }

func readRecording(path string) (Outcome, error) {
	stdout, err := os.ReadFile(path + outputSuffix)
	if err != nil {
		return Outcome{}, err
	}
	ending, err := readOptional(path + endingSuffix)
	if ending == "" {
		ending = quietEnd
	}
	return Outcome{Stdout: string(stdout), Ending: ending}, err
}

// record makes what java does the expected outcome on its release, unless an older one does the same.
func (c Case) record(ctx context.Context, java string) error {
	got, err := c.Run(ctx, java)
	if err != nil {
		return err
	}
	if got.Stdout == "" || !strings.HasPrefix(got.Ending, "exit status") {
		return fmt.Errorf("a case must print something and exit:\n%s%s", got.Ending, got.Stderr)
	}
	path := c.recordingOf(c.feature)
	for _, suffix := range []string{outputSuffix, endingSuffix} {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	if older, err := c.expected(); err == nil && got.differences(older) == "" {
		return nil
	}
	err = os.WriteFile(path+outputSuffix, []byte(got.Stdout), 0o644)
	if err == nil && got.Ending != quietEnd {
		err = os.WriteFile(path+endingSuffix, []byte(got.Ending), 0o644)
	}
	return err
}

// differences is empty if the outcome is the wanted one.
func (o Outcome) differences(want Outcome) string {
	if o.Stdout == want.Stdout && o.Ending == want.Ending {
		return ""
	}
	const shownLines, shownErrors = 5, 30
	var report strings.Builder
	if o.Ending != want.Ending {
		fmt.Fprintf(&report, "ending:\n   got %q\n  want %q\n", o.Ending, want.Ending)
	}
	got, wanted := slices.Collect(strings.Lines(o.Stdout)), slices.Collect(strings.Lines(want.Stdout))
	shown := 0
	for i := 0; i < max(len(got), len(wanted)) && shown < shownLines; i++ {
		if g, w := quoteLine(got, i), quoteLine(wanted, i); g != w {
			fmt.Fprintf(&report, "line %d:\n   got %s\n  want %s\n", i+1, g, w)
			shown++
			if i >= min(len(got), len(wanted)) {
				break
			}
		}
	}
	stderr := slices.Collect(strings.Lines(o.Stderr))
	for _, line := range stderr[:min(len(stderr), shownErrors)] {
		fmt.Fprint(&report, "stderr: ", line)
	}
	return report.String()
}

func quoteLine(lines []string, i int) string {
	if i >= len(lines) {
		return "the end of the output"
	}
	return fmt.Sprintf("%q", lines[i])
}
