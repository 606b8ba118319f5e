package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Journal adds to a folder. A sample is in its files when [Journal.Add] returns.
type Journal struct {
	// Run is all that the folder holds.
	Run
	results, calls *os.File
}

// Open starts the run that a plan describes, or goes on with it. The plan may have
// more sides and targets than before. It is an error if anything else has changed.
func Open(dir string, plan Run) (*Journal, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	j := &Journal{}
	if err := j.open(dir, plan); err != nil {
		_ = j.Close() // the first error tells more
		return nil, err
	}
	return j, nil
}

func (j *Journal) open(dir string, plan Run) (err error) {
	const flags = os.O_RDWR | os.O_CREATE | os.O_APPEND
	if j.results, err = os.OpenFile(filepath.Join(dir, ResultsFile), flags, 0o644); err != nil {
		return err
	}
	if err := unix.Flock(int(j.results.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return fmt.Errorf("another toslab is writing to %s", dir)
	}
	content, err := io.ReadAll(j.results)
	if err != nil {
		return err
	}
	runs, whole, err := parse(j.results.Name(), string(content))
	if err != nil {
		return err
	}
	if len(runs) > 1 {
		return fmt.Errorf("%s joins several runs, and cannot be resumed: choose another --out", j.results.Name())
	}
	added, err := j.extend(runs, plan)
	if err != nil {
		return fmt.Errorf("%s holds results that this run cannot be mixed with: %w\nChoose another --out; toslab report joins folders", dir, err)
	}
	if whole > 0 && content[whole-1] != '\n' {
		added = "\n" + added
	}
	if err := j.results.Truncate(int64(whole)); err != nil {
		return err
	}
	if _, err := j.results.WriteString(added); err != nil {
		return err
	}
	if j.calls, err = os.OpenFile(filepath.Join(dir, callsFile), flags, 0o644); err != nil {
		return err
	}
	return endLine(j.calls)
}

// endLine keeps a line that a crash cut short apart from the next.
func endLine(file *os.File) error {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return err
	}
	var last [1]byte
	if _, err = file.ReadAt(last[:], info.Size()-1); err == nil && last[0] != '\n' {
		_, err = file.WriteString("\n")
	}
	return err
}

// extend returns the lines that describe what is new in the plan.
func (j *Journal) extend(earlier []Run, plan Run) (string, error) {
	var lines strings.Builder
	if len(earlier) > 0 {
		j.Run = earlier[0]
	} else {
		fmt.Fprintf(&lines, "%s: %d\n", formatKey, format)
	}
	merge := func(have *Facts, planned Facts, pattern string) error {
		for _, f := range planned {
			f.Text = OneLine(f.Text)
			if !have.Has(f.Name) {
				*have = append(*have, f)
				fmt.Fprintf(&lines, pattern, escape(f.Name), f.Text)
			} else if old := have.Get(f.Name); old != f.Text {
				return fmt.Errorf("%s was %q, and is now %q", f.Name, old, f.Text)
			}
		}
		return nil
	}
	err := merge(&j.Machine, plan.Machine, "%s: %s\n")
	if err == nil {
		err = merge(&j.Sides, plan.Sides, sidePrefix+"%s %s\n")
	}
	if err == nil {
		err = merge(&j.Targets, plan.Targets, targetPrefix+"%s %s\n")
	}
	return lines.String(), err
}

// Add records a process. Its curve is empty unless it timed a method.
func (j *Journal) Add(s Sample, curve Curve) error {
	if len(curve.Nanos) > 0 {
		curve.Cell = s.Cell
		if err := json.NewEncoder(j.calls).Encode(curve); err != nil {
			return err
		}
	}
	j.Samples = append(j.Samples, s)
	_, err := j.results.WriteString(s.line())
	return err
}

// Close lets another toslab write to the folder.
func (j *Journal) Close() error { return errors.Join(j.results.Close(), j.calls.Close()) }
