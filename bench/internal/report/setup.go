package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tosvm/tosvm/bench/internal/analysis"
	"github.com/tosvm/tosvm/bench/internal/results"
)

// values returns the different values that the runs have for a fact of the machine.
func values(s *analysis.Study, name string) string {
	var all []string
	for _, run := range s.Runs {
		if value := run.Machine.Get(name); value != "" && !slices.Contains(all, value) {
			all = append(all, value)
		}
	}
	return strings.Join(all, " / ")
}

// headline says where the figures come from.
func headline(s *analysis.Study) string {
	processes := 0
	for _, run := range s.Runs {
		processes += len(run.Samples)
	}
	return fmt.Sprintf("%d processes on %s (%s cores), %s, tosvm on JDK %s; %s.",
		processes, values(s, "cpu"), values(s, "cores"), values(s, "go"), values(s, "jdk"), values(s, "counters"))
}

func setup(s *analysis.Study) []section {
	sec := section{
		Title: "Set-up", Table: table{Columns: []column{{}, {}}},
		Lead: "Each observation is a fresh process, and for a method the median of its calls after the warm-up. " +
			"A round runs every side in a random order, and sides are compared within a round. " +
			"An interval is Student's, on the logarithms of the rounds. It covers the noise on these targets, and says nothing of other programs.",
	}
	add := func(name, value string) { sec.Table.Rows = append(sec.Table.Rows, []cell{{Text: name}, {Text: value}}) }
	var facts, descriptions results.Facts
	for _, run := range s.Runs {
		for _, f := range run.Machine {
			if !facts.Has(f.Name) {
				facts = append(facts, f)
				add(f.Name, values(s, f.Name))
			}
		}
		descriptions = append(descriptions, run.Sides...)
	}
	if r := s.Ratio(analysis.Over(s.Base, s.Base), s.Common...); r.Known() {
		add("rounds", fmt.Sprint(r.N))
	}
	// Sides that are described alike share a row.
	sharing, order := map[string][]string{}, []string(nil)
	for _, f := range descriptions {
		name, _, _ := strings.Cut(strings.TrimSuffix(f.Name, results.Twin), ",")
		if sharing[f.Text] == nil {
			order = append(order, f.Text)
		}
		if !slices.Contains(sharing[f.Text], name) {
			sharing[f.Text] = append(sharing[f.Text], name)
		}
	}
	for _, text := range order {
		add(strings.Join(sharing[text], ", "), text)
	}
	return []section{sec}
}
