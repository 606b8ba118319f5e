package report

import (
	"fmt"
	"slices"

	"github.com/tosvm/tosvm/bench/internal/analysis"
	"github.com/tosvm/tosvm/bench/internal/results"
)

const unsettledMark = "~ "

// byTarget has a table of sides and targets for each thing that is measured.
func byTarget(s *analysis.Study) []section {
	ratios := section{Title: "Ratios by target", Minor: len(s.Targets) == 1, Lead: fmt.Sprintf("Time with %s as 1, and the margin of its 95%% interval.", s.Base)}
	ratios.addColumns(s, "", func(c results.Cell) string {
		switch r := s.Ratio(analysis.Over(c.Side, s.Base), c.Target); {
		case !r.Known():
			return missing
		case c.Side == s.Base:
			return "1"
		default:
			return digits(r.Center) + margin(r)
		}
	}, s.Unrest)
	sections := []section{ratios, absolute(s, "Times by target", "Time", duration, func(p results.Sample) float64 { return p.Nanos })}
	sections[1].Minor = !ratios.Minor && s.Common != nil
	if slices.ContainsFunc(s.Runs, func(run results.Run) bool {
		return slices.ContainsFunc(run.Samples, func(p results.Sample) bool { return p.Cycles > 0 })
	}) {
		sections = append(sections,
			absolute(s, "Cycles", "Cycles", count, func(p results.Sample) float64 { return p.Cycles }),
			absolute(s, "Branch misses", "Branch misses", count, func(p results.Sample) float64 { return p.BranchMisses }))
	}
	return sections
}

// absolute keeps the figures of different machines apart.
func absolute(s *analysis.Study, title, what string, write func(float64) string, read func(results.Sample) float64) section {
	sec := section{Title: title, Lead: what + " for one call of a method or one run of a program, and the margin of the 95% interval."}
	machines := s.Split("cpu", "cores", "kernel", "jdk")
	for _, machine := range machines {
		suffix := ""
		if len(machines) > 1 {
			suffix = " (" + machine.Runs[0].Label + ")"
		}
		machine.Targets = slices.DeleteFunc(slices.Clone(s.Targets), func(t string) bool { return !slices.Contains(machine.Targets, t) })
		sec.addColumns(machine, suffix, func(c results.Cell) string {
			var values []float64
			for _, p := range machine.Samples(c) {
				if read(p) > 0 {
					values = append(values, read(p))
				}
			}
			if r := analysis.Mean(values); r.Known() {
				return write(r.Center) + margin(r)
			}
			return missing
		}, s.Unrest)
	}
	return sec
}

// addColumns adds one for each target, to a table with a row for each side.
func (sec *section) addColumns(s *analysis.Study, suffix string, write func(results.Cell) string, unrest func(results.Cell) analysis.Unrest) {
	t := &sec.Table
	if t.Columns == nil {
		t.Columns = []column{{Title: "engine"}}
		for _, side := range s.Sides {
			t.Rows = append(t.Rows, []cell{{Text: side}})
		}
	}
	for _, target := range s.Targets {
		t.Columns = append(t.Columns, column{target + suffix, true})
		for i, side := range s.Sides {
			c := results.Cell{Target: target, Side: side}
			content := cell{Text: write(c)}
			if s.Failed(c) {
				content = cell{"FAILED", failed}
			} else if unrest(c) != "" && content.Text != missing {
				content.Text = unsettledMark + content.Text
				sec.Notes = []string{"A ~ marks a time that never settled. The report shows its curve, and a longer --warmup may help."}
			}
			t.Rows[i] = append(t.Rows[i], content)
		}
	}
}
