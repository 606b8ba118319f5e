package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// Set is the content of one folder or of several.
type Set struct {
	Runs   []Run
	Curves []Curve
}

// Read joins folders. A path may also name a folder's results.txt.
func Read(paths ...string) (set Set, err error) {
	var seen []fs.FileInfo
next:
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = filepath.Join(path, ResultsFile)
		}
		info, err := os.Stat(path)
		if err != nil {
			return Set{}, fmt.Errorf("no results of toslab bench: %w", err)
		}
		for _, other := range seen {
			if os.SameFile(info, other) {
				continue next // to count it twice would narrow the intervals
			}
		}
		seen = append(seen, info)
		if err := set.add(path); err != nil {
			return Set{}, err
		}
	}
	return set, nil
}

func (s *Set) add(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	runs, _, err := parse(path, string(content))
	if err != nil {
		return err
	}
	if len(runs) == 0 {
		return fmt.Errorf("%s is empty", path)
	}
	s.Runs = append(s.Runs, runs...)
	content, err = os.ReadFile(filepath.Join(filepath.Dir(path), callsFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range strings.Lines(string(content)) {
		// A line that a crash cut short belongs to a process that was run again.
		var c Curve
		if json.Unmarshal([]byte(strings.TrimPrefix(line, byteOrderMark)), &c) == nil && c.whole() {
			s.Curves = append(s.Curves, c)
		}
	}
	return nil
}

const byteOrderMark = "\ufeff"

// parse returns the runs, and the length of the text without a last line that a crash cut short.
func parse(path, text string) (runs []Run, whole int, err error) {
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, 0, err
	}
	p := parser{fact: regexp.MustCompile(`^([a-z][^\sA-Z:]*):\s+(.*)$`), label: filepath.Base(folder)}
	number := 0
	for line := range strings.Lines(text) {
		number++
		err := p.line(strings.TrimSpace(strings.TrimPrefix(line, byteOrderMark)))
		if err != nil && len(p.runs) > 0 && !strings.HasSuffix(line, "\n") {
			break
		} else if err != nil {
			return nil, 0, fmt.Errorf("%s:%d: %w", path, number, err)
		}
		whole += len(line)
	}
	return p.runs, whole, nil
}

type parser struct {
	fact   *regexp.Regexp
	label  string
	reader benchfmt.Reader
	runs   []Run
}

func (p *parser) line(line string) error {
	fact := p.fact.FindStringSubmatch(line)
	switch {
	case line == "":
		return nil
	case fact != nil && fact[1] == formatKey:
		if n, err := strconv.Atoi(fact[2]); err != nil || n < 1 || n > format {
			return fmt.Errorf("the results have the format %q, and this toslab reads up to %d: use a newer one", fact[2], format)
		}
		p.runs = append(p.runs, Run{Label: p.label})
		return nil
	case len(p.runs) == 0:
		return fmt.Errorf("these are not results of toslab bench, which begin with %q", formatKey+":")
	}
	run := &p.runs[len(p.runs)-1]
	switch {
	case fact != nil:
		run.Machine = append(run.Machine, Fact{fact[1], fact[2]})
	case strings.HasPrefix(line, sidePrefix):
		run.Sides = append(run.Sides, parseFact(line[len(sidePrefix):]))
	case strings.HasPrefix(line, targetPrefix):
		run.Targets = append(run.Targets, parseFact(line[len(targetPrefix):]))
	case strings.HasPrefix(line, failurePrefix):
		name, reason, _ := strings.Cut(line[len(failurePrefix):], " ")
		cell, err := parseCell(name)
		if err != nil || reason == "" {
			return errors.New("a failure needs a benchmark's name and a reason")
		}
		run.Samples = append(run.Samples, Sample{Cell: cell, Failure: reason})
	case strings.HasPrefix(line, "Benchmark"):
		sample, err := p.sample(line)
		if err != nil {
			return err
		}
		run.Samples = append(run.Samples, sample)
	}
	return nil
}

func parseFact(text string) Fact {
	name, rest, _ := strings.Cut(text, " ")
	return Fact{unescape(name), rest}
}

func (p *parser) sample(line string) (s Sample, err error) {
	p.reader.Reset(strings.NewReader(line), "")
	if !p.reader.Scan() {
		return s, errors.New("a result has no measurement")
	}
	result, ok := p.reader.Result().(*benchfmt.Result)
	if !ok {
		return s, errors.New(p.reader.Result().(*benchfmt.SyntaxError).Msg)
	}
	seconds, _ := result.Value("sec/op")
	if !(seconds > 0) || math.IsInf(seconds, 0) {
		return s, errors.New("a result needs a positive time in ns/op")
	}
	s.Calls, s.Nanos = result.Iters, seconds*1e9
	s.Cycles, _ = result.Value(cyclesUnit)
	s.BranchMisses, _ = result.Value(missesUnit)
	s.Cell, err = parseCell(result.Name.String())
	return s, err
}
