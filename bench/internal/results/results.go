// Package results stores an experiment in a folder, and reads it back.
//
// results.txt is in Go's benchmark format, with a line for each process. What that format has
// no place for stands in lines that its readers skip:
//
//	toslab-format: 1                   opens a run; the lines "key: value" after it describe the machine
//	# side NAME DESCRIPTION            an engine or a peer, in the order given
//	# target NAME DESCRIPTION          likewise a target
//	--- FAIL: BENCHMARK REASON         a process that gave no time
//
// calls.jsonl has a [Curve] for each process that timed a method. Both files only grow, so
// those of several runs can be concatenated. [Read] reads a folder, and a [Journal] writes one.
//
// Every release must read every earlier format. A new key, unit or kind of comment needs no new
// format number, since readers skip what they do not know.
package results

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The files of a folder.
const (
	ResultsFile = "results.txt"
	callsFile   = "calls.jsonl"
)

const (
	format        = 1
	formatKey     = "toslab-format"
	sidePrefix    = "# side "
	targetPrefix  = "# target "
	failurePrefix = "--- FAIL: "
	// The units of the counters.
	cyclesUnit = "cycles/op"
	missesUnit = "branch-misses/op"
)

// Twin ends the name of a side that repeats another, to show the noise.
const Twin = "+again"

// The description of a side that is one of tosvm's engines begins with one of these.
const (
	Interpreter = "tosvm interpreter"
	Compiler    = "tosvm compiler"
)

// Fact is a name with a line of text.
type Fact struct{ Name, Text string }

// Facts keep their order.
type Facts []Fact

// Get returns the text for a name, or "".
func (facts Facts) Get(name string) string {
	for _, f := range facts {
		if f.Name == name {
			return f.Text
		}
	}
	return ""
}

// Has reports whether there is a fact of a name.
func (facts Facts) Has(name string) bool {
	return slices.ContainsFunc(facts, func(f Fact) bool { return f.Name == name })
}

// Run is what one build of toslab measured on one machine.
type Run struct {
	// Label is the name of the run's folder.
	Label                   string
	Machine, Sides, Targets Facts
	Samples                 []Sample
}

// Cell is a target on a side.
type Cell struct {
	Target string `json:"target"`
	Side   string `json:"side"`
}

// Sample is the outcome of one process.
type Sample struct {
	Cell
	// Failure says why there is no time.
	Failure string
	// Calls counts the measured calls, and Nanos is their median.
	Calls int
	Nanos float64
	// These are for one call, and zero where the machine does not count them.
	Cycles, BranchMisses float64
}

// Curve is every timing of one process, the warm-up included.
type Curve struct {
	Cell
	// Nanos is the time of each call. Very short calls are timed in batches; an element is
	// then a batch's mean, and Batches has the size of each.
	Nanos   []float64 `json:"ns"`
	Batches []int     `json:"batches,omitempty"`
	// Warmup counts the elements that came before the measurement.
	Warmup int `json:"warmup"`
}

// Calls returns the number of calls that an element of Nanos stands for.
func (c Curve) Calls(i int) int {
	if i < len(c.Batches) {
		return c.Batches[i]
	}
	return 1
}

func (c Curve) whole() bool {
	return 0 <= c.Warmup && c.Warmup < len(c.Nanos) && slices.Min(c.Nanos) > 0 && (len(c.Batches) == 0 || slices.Min(c.Batches) > 0)
}

// Measured returns the elements after the warm-up.
func (c Curve) Measured() []float64 { return c.Nanos[c.Warmup:] }

// escape makes any text one part of a benchmark's name.
func escape(text string) string {
	var out strings.Builder
	for i, r := range text {
		if r == '/' || r == '%' || r == utf8.RuneError || unicode.IsSpace(r) || !unicode.IsPrint(r) {
			_, size := utf8.DecodeRuneInString(text[i:])
			out.WriteString(url.PathEscape(text[i : i+size]))
		} else {
			out.WriteRune(r)
		}
	}
	// Readers take a final -N for the number of processors.
	return regexp.MustCompile(`-(\d+)$`).ReplaceAllString(out.String(), "%2D$1")
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// OneLine replaces whatever could break a line or move a terminal's cursor by a space.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}

func (c Cell) benchmark() string {
	return "BenchmarkTarget/name=" + escape(c.Target) + "/engine=" + escape(c.Side)
}

func parseCell(benchmark string) (Cell, error) {
	_, rest, named := strings.Cut(benchmark, "/name=")
	target, side, sided := strings.Cut(rest, "/engine=")
	if !named || !sided {
		return Cell{}, fmt.Errorf("%q has no /name= and /engine=", benchmark)
	}
	return Cell{unescape(target), unescape(side)}, nil
}

func (s Sample) line() string {
	if s.Failure != "" {
		return failurePrefix + s.benchmark() + " " + OneLine(s.Failure) + "\n"
	}
	line := fmt.Sprintf("%s\t%d\t%.1f ns/op", s.benchmark(), s.Calls, s.Nanos)
	if s.Cycles > 0 {
		line += fmt.Sprintf("\t%.0f %s\t%.1f %s", s.Cycles, cyclesUnit, s.BranchMisses, missesUnit)
	}
	return line + "\n"
}
