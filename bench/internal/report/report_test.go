package report

import (
	"encoding/xml"
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/bench/internal/analysis"
	"github.com/tosvm/tosvm/bench/internal/results"
)

var update = flag.Bool("update", false, "rewrite the expected reports")

func newReport(t *testing.T, set results.Set) Report {
	t.Helper()
	s, err := analysis.New(set)
	if err != nil {
		t.Fatal(err)
	}
	r, err := New(s)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// testdata/format-1 has invented times. It must never change: it stands for what users have stored.
func TestStoredResults(t *testing.T) {
	set, err := results.Read("testdata/format-1")
	if err != nil {
		t.Fatal(err)
	}
	r := newReport(t, set)
	for name, got := range map[string]string{"testdata/expected.txt": r.Text, "testdata/expected.md": r.Markdown} {
		if *update {
			if err := os.WriteFile(name, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(name); err != nil || got != string(want) {
			t.Errorf("%s differs (%v; -update rewrites it):\n%s", name, err, got)
		}
	}
	// Speeds, two factors, their interaction, the builds, and one target's warm-up.
	if plots := strings.Count(r.HTML, "<svg"); plots != 6 {
		t.Errorf("the page has %d plots", plots)
	}
	if link := regexp.MustCompile(`(src|href)="[^#]|url\(|@import`).FindString(r.HTML); link != "" {
		t.Errorf("the page refers to another file: %s", link)
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "<script>a|b*</script>\x1b[2J\n# $x$"
	run := results.Run{Machine: results.Facts{{Name: "cpu", Text: name}}, Samples: []results.Sample{
		{Cell: results.Cell{Target: name, Side: name}, Nanos: 5},
		{Cell: results.Cell{Target: name, Side: "other"}, Failure: name},
	}}
	r := newReport(t, results.Set{Runs: []results.Run{run}, Curves: []results.Curve{{Cell: run.Samples[0].Cell, Nanos: []float64{5}}}})
	for form, forbidden := range map[string]string{r.Text: "\x1b|\n# \\$", r.Markdown: "\x1b|<script|a\\|b|b\\*", r.HTML: "\x1b|<script", r.Plot: "<script"} {
		if found := regexp.MustCompile(forbidden).FindString(form); found != "" || !strings.Contains(form, "script") {
			t.Errorf("found %q in\n%s", found, form)
		}
	}
	if err := xml.Unmarshal([]byte(r.Plot), new(struct{})); err != nil {
		t.Errorf("the plot is no XML: %v", err)
	}
}

func TestDigits(t *testing.T) {
	for got, want := range map[string]string{
		digits(0.99996): "1.00", digits(0.012345): "0.0123", digits(1234.5): "1234", duration(999_700): "1.00 ms", duration(12): "12.0 ns", duration(7e12): "7000 s",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
