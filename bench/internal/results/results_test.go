package results

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchproc"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func plan(cpu string, cell Cell) Run {
	return Run{Machine: Facts{{"cpu", cpu}}, Sides: Facts{{cell.Side, "a side"}}, Targets: Facts{{cell.Target, "a target"}}}
}

// record adds a sample to a folder, and returns the text of its results.
func record(t *testing.T, dir string, s Sample) string {
	t.Helper()
	j, err := Open(dir, plan("fast", s.Cell))
	must(t, err)
	must(t, j.Add(s, Curve{Nanos: []float64{9, 4}, Warmup: 1}))
	must(t, j.Close())
	content, err := os.ReadFile(filepath.Join(dir, ResultsFile))
	must(t, err)
	return string(content)
}

func folder(t *testing.T, text string) string {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, ResultsFile), []byte(text), 0o644))
	return dir
}

func sample() Sample { return Sample{Cell: Cell{"Sieve", "threaded,tos=1"}, Calls: 3, Nanos: 1500} }

func TestAnyNameSurvivesAndIsOneColumnOfBenchstat(t *testing.T) {
	for _, name := range []string{"threaded,tos=1", "/usr/bin/java -Xint", "a/engine=b", "100%", "jdk-21", "two\nlines", "é\u00a0ü"} {
		dir, want := t.TempDir(), Sample{Cell: Cell{name, name}, Calls: 3, Nanos: 1500, Cycles: 7, BranchMisses: 2}
		text := record(t, dir, want)
		set, err := Read(dir)
		must(t, err)
		got := set.Runs[0].Samples[0]
		if got.Nanos = math.Round(got.Nanos); got != want || set.Curves[0].Cell != want.Cell || !set.Runs[0].Sides.Has(name) {
			t.Errorf("%q came back as %+v", name, set)
		}
		column, err := new(benchproc.ProjectionParser).Parse("/engine", nil)
		must(t, err)
		reader := benchfmt.NewReader(strings.NewReader(text), "")
		reader.Scan()
		if result, ok := reader.Result().(*benchfmt.Result); !ok || unescape(column.Project(result).StringValues()) != name || result.GetConfig("cpu") != "fast" {
			t.Errorf("benchstat would misread\n%s", text)
		}
	}
}

func TestALineCutShortIsDroppedAndTheRunGoesOn(t *testing.T) {
	text := record(t, t.TempDir(), sample())
	line := sample().line()
	for cut := 1; cut < len(line)-1; cut++ {
		dir := folder(t, text+line[:cut])
		record(t, dir, sample())
		if set, err := Read(dir); err != nil || len(set.Runs[0].Samples) != 2 {
			t.Errorf("after %q: %+v, %v", line[:cut], set, err)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	text := record(t, t.TempDir(), sample())
	clean, err := Read(folder(t, text))
	must(t, err)
	for _, saved := range []string{byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSpace(text), "\n" + text + "\n# a remark\n"} {
		if set, err := Read(folder(t, saved)); err != nil || !reflect.DeepEqual(set.Runs[0].Samples, clean.Runs[0].Samples) {
			t.Errorf("%q: %+v, %v", saved, set, err)
		}
	}
}

func TestJoining(t *testing.T) {
	dir := t.TempDir()
	text := record(t, dir, sample())
	set, err := Read(dir, filepath.Join(dir, ResultsFile), folder(t, text+text))
	if err != nil || len(set.Runs) != 3 {
		t.Errorf("a folder named twice and two runs in one file gave %d runs, %v", len(set.Runs), err)
	}
}

func TestRefusals(t *testing.T) {
	good := record(t, t.TempDir(), sample())
	for text, want := range map[string]string{
		"toslab-format: 2\n":   "use a newer one",
		"my own notes\n":       "not results of toslab bench",
		good + "Benchmark 1\n": "results.txt:6:",
		good + "BenchmarkTarget/name=a/engine=b 1 0 ns/op\n": "positive time",
		strings.Replace(good, "fast", "slow", 1):             `cpu was "slow", and is now "fast"`,
		good + good:                                          "joins several runs",
	} {
		dir := folder(t, text)
		if _, err := Open(dir, plan("fast", sample().Cell)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
		if kept, _ := os.ReadFile(filepath.Join(dir, ResultsFile)); string(kept) != text {
			t.Errorf("%q became %q", text, kept)
		}
	}
}

func TestOneWriterAtATime(t *testing.T) {
	dir := t.TempDir()
	j, err := Open(dir, Run{})
	must(t, err)
	defer j.Close()
	if _, err := Open(dir, Run{}); err == nil || !strings.Contains(err.Error(), "another toslab") {
		t.Errorf("got %v", err)
	}
}
