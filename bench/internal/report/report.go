// Package report presents a study as text for a terminal, as Markdown and as one HTML page.
//
// What it says is built once, as a list of sections (speeds.go, effects.go, targets.go and
// setup.go), and each form only lays that out (text.go, markdown.go, html.go). plot.go and
// warmup.go draw. Names come from users, so every form escapes all that a section holds.
package report

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot"

	"github.com/tosvm/tosvm/bench/internal/analysis"
)

// The files of a report.
const (
	Page         = "report.html"
	markdownFile = "report.md"
	plotFile     = "speeds.svg"
)

// Report is a study in each form.
type Report struct {
	Text, Markdown, HTML string
	// Brief is Text with only the ranking and the failures.
	Brief string
	// Plot is the main plot in SVG, or empty if there is no mean to draw.
	Plot string
}

type section struct {
	Title string
	// Lead comes before the figures and the table, and the notes after them.
	Lead    string
	Figures []figure
	Table   table
	Notes   []string
	// Minor keeps a section from the terminal.
	Minor bool
}

type table struct {
	Columns []column
	Rows    [][]cell
}

type column struct {
	Title  string
	Number bool
}

type cell struct {
	Text string
	Tone tone
}

// tone is a cell's class in the page.
type tone string

const (
	gain   tone = "gain"
	loss   tone = "loss"
	quiet  tone = "quiet"
	failed tone = "failed"
)

// figure is a plot with its size in points.
type figure struct {
	plot          *plot.Plot
	width, height float64
}

// New makes the report of a study.
func New(s *analysis.Study) (r Report, err error) {
	main, broken := speeds(s), failures(s)
	details := slices.Concat(effects(s), interactions(s), builds(s), byTarget(s), warmups(s))
	r.Text = text(s, slices.Concat(details, []section{main}, broken))
	r.Brief = text(s, append([]section{main}, broken...))
	all := slices.Concat(broken, []section{main}, details, setup(s))
	r.Markdown = markdown(s, all)
	for _, f := range main.Figures {
		if r.Plot, err = f.svg(); err != nil {
			return r, err
		}
	}
	r.HTML, err = page(s, all)
	return r, err
}

// Save writes the files to a folder.
func (r Report) Save(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	write := func(name, content string) error {
		return os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644)
	}
	if err := errors.Join(write(Page, r.HTML), write(markdownFile, r.Markdown)); err != nil {
		return err
	}
	if r.Plot == "" {
		_ = os.Remove(filepath.Join(dir, plotFile)) // an older one would mislead, and there may be none
		return nil
	}
	return write(plotFile, r.Plot)
}
