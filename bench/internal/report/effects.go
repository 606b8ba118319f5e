package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tosvm/tosvm/bench/internal/analysis"
)

// heading names the factors that readers ask about. Any other goes under "other keys".
func heading(factor string) string {
	return cmp.Or(map[string]string{
		"tos": "stack caching", "super": "superinstructions", analysis.Dispatch: "the kind of dispatch",
	}[factor], "other keys")
}

func outcomeColumns(first ...string) (columns []column) {
	for _, title := range first {
		columns = append(columns, column{Title: title})
	}
	return append(columns, column{"ratio", true}, column{"95% interval", true}, column{"", false})
}

// effects has a section for each factor.
func effects(s *analysis.Study) (sections []section) {
	var marks [][]mark
	for _, e := range s.Effects() {
		r := s.Ratio(e.Contrast, s.Common...)
		if !r.Known() {
			continue
		}
		title := "Effect of " + heading(e.Changes[0].Factor)
		i := slices.IndexFunc(sections, func(sec section) bool { return sec.Title == title })
		if i < 0 {
			i, marks = len(sections), append(marks, nil)
			sections = append(sections, section{
				Title: title, Table: table{Columns: outcomeColumns("change", "with")},
				Lead: fmt.Sprintf("Time after one change, with the time before it as 1, %s.", scope(s)),
			})
		}
		outcome := gainOrLoss(r)
		row := []cell{{Text: e.Changes[0].String()}, {Text: cmp.Or(e.Setting, missing)}, {Text: digits(r.Center)}, {Text: interval(r)}, outcome}
		sections[i].Table.Rows = append(sections[i].Table.Rows, row)
		marks[i] = append(marks[i], newMark(s, describe(e), e.Contrast, outcome.Tone.color()))
	}
	for i := range sections {
		sections[i].Figures = []figure{forest(marks[i], "time after the change, with the time before as 1", "target")}
	}
	return sections
}

func describe(e analysis.Effect) string {
	text := e.Changes[0].String()
	for _, c := range e.Changes[1:] {
		text += " and " + c.String()
	}
	if e.Setting != "" {
		return e.Setting + ": " + text
	}
	return text
}

func synergy(r analysis.Ratio) cell {
	return verdict(r, "together they gain %s more", "together they take %s longer", "no interaction shown")
}

func interactions(s *analysis.Study) []section {
	sec := section{
		Title: "Interactions", Table: table{Columns: outcomeColumns("change", "and", "with")},
		Lead: fmt.Sprintf("Time after two changes, with the product of their separate effects as 1, %s. Above 1 their gains overlap; below 1 each helps the other.", scope(s)),
	}
	var marks []mark
	for _, e := range s.Interactions() {
		if r := s.Ratio(e.Contrast, s.Common...); r.Known() {
			sec.Table.Rows = append(sec.Table.Rows, []cell{
				{Text: e.Changes[0].String()}, {Text: e.Changes[1].String()}, {Text: cmp.Or(e.Setting, missing)},
				{Text: digits(r.Center)}, {Text: interval(r)}, synergy(r),
			})
			marks = append(marks, newMark(s, describe(e), e.Contrast, synergy(r).Tone.color()))
		}
	}
	if marks == nil {
		return nil
	}
	sec.Figures = []figure{forest(marks, "time after both changes, with the product of their effects as 1", "target")}
	return []section{sec}
}

// builds repeats each effect with an executable as one observation, which takes the placement of code into the interval.
func builds(s *analysis.Study) []section {
	parts := s.Split("build")
	sec := section{
		Title: "Across builds",
		Lead: "Each effect again, with a build of toslab as one observation. Where the builds differ only in the linker's seed, " +
			"these intervals include the luck of code placement, which those of one build cannot.",
		Table: table{Columns: slices.Insert(outcomeColumns("change"), 3, column{"lowest", true}, column{"highest", true}, column{"builds", true})},
	}
	var marks []mark
	for _, e := range slices.Concat(s.Effects(), s.Interactions()) {
		var each []float64
		for _, part := range parts {
			if r := part.Ratio(e.Contrast, s.Common...); r.Known() {
				each = append(each, r.Center)
			}
		}
		r := analysis.Mean(each)
		if !r.Bounded() {
			continue
		}
		outcome := gainOrLoss(r)
		if len(e.Changes) > 1 {
			outcome = synergy(r)
		}
		sec.Table.Rows = append(sec.Table.Rows, []cell{
			{Text: describe(e)}, {Text: digits(r.Center)}, {Text: interval(r)},
			{Text: digits(slices.Min(each))}, {Text: digits(slices.Max(each))}, {Text: fmt.Sprint(r.N)}, outcome,
		})
		marks = append(marks, mark{describe(e), r, each, outcome.Tone.color()})
	}
	if marks == nil {
		return nil
	}
	sec.Figures = []figure{forest(marks, "ratio of times", "build")}
	return []section{sec}
}
