package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/tosvm/tosvm/bench/internal/analysis"
	"github.com/tosvm/tosvm/bench/internal/results"
)

// speeds ranks the sides, from the slowest to the fastest.
func speeds(s *analysis.Study) section {
	sec := section{Title: "Speeds", Notes: slices.Concat(peers(s), noise(s), coverage(s))}
	if s.Common == nil {
		sec.Lead = "There is no ranking, since no target has a time on every side in one run."
		return sec
	}
	mean := func(side string) analysis.Ratio { return s.Ratio(analysis.Over(side, s.Base), s.Common...) }
	ranked := slices.DeleteFunc(slices.Clone(s.Sides), func(side string) bool { return !mean(side).Known() })
	slices.SortStableFunc(ranked, func(a, b string) int { return cmp.Compare(mean(b).Center, mean(a).Center) })
	sec.Lead = fmt.Sprintf("Time with %s as 1, %s. Less is faster.", s.Base, scope(s))
	sec.Table.Columns = []column{{"engine", false}, {"time", true}, {"95% interval", true}, {"speed", true}, {"", false}}
	var marks []mark
	for _, side := range ranked {
		r := mean(side)
		row := []cell{{Text: side}, {Text: digits(r.Center)}, {Text: interval(r)}, {Text: digits(1/r.Center) + "×"}, remark(s, side)}
		if side == s.Base {
			row[2].Text = ""
		}
		sec.Table.Rows = append(sec.Table.Rows, row)
		marks = append(marks, newMark(s, side, analysis.Over(side, s.Base), family(s, side)))
	}
	sec.Figures = []figure{forest(marks, fmt.Sprintf("time with %s as 1, %s (less is faster)", label(s.Base), label(scope(s))), "target")}
	return sec
}

func scope(s *analysis.Study) string {
	if len(s.Common) == 1 {
		return "on " + s.Common[0]
	}
	return fmt.Sprintf("as the geometric mean of %d targets", len(s.Common))
}

// family gives the engines of one name a colour, and the other JVMs black.
func family(s *analysis.Study, side string) color.Color {
	var names []string
	for _, other := range s.Sides {
		if !s.IsEngine(other) {
			continue
		}
		name, _, _ := strings.Cut(strings.TrimSuffix(other, results.Twin), ",")
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		if other == side {
			return hue(slices.Index(names, name))
		}
	}
	return ink()
}

func remark(s *analysis.Study, side string) cell {
	var failures, restless int
	for _, target := range s.Targets {
		if c := (results.Cell{Target: target, Side: side}); s.Failed(c) {
			failures++
		} else if s.Unrest(c) != "" {
			restless++
		}
	}
	var words []string
	if failures > 0 {
		words = append(words, fmt.Sprintf("FAILED on %d of %d", failures, len(s.Targets)))
	}
	if restless > 0 {
		words = append(words, fmt.Sprintf("never settled on %d of %d", restless, len(s.Targets)))
	}
	if strings.HasSuffix(side, results.Twin) {
		words = append(words, "shows the noise")
	}
	if failures > 0 {
		return cell{strings.Join(words, "; "), failed}
	}
	return cell{strings.Join(words, "; "), quiet}
}

// peers names the other JVMs' versions, which may be newer than the class library that the engines run on.
func peers(s *analysis.Study) (notes []string) {
	sides, versions := map[string][]string{}, []string(nil)
	for _, side := range s.Sides {
		version, _, _ := strings.Cut(s.Describe(side), ";")
		if version, _, _ = strings.Cut(version, " ("); !s.IsEngine(side) && version != "" {
			if sides[version] = append(sides[version], side); len(sides[version]) == 1 {
				versions = append(versions, version)
			}
		}
	}
	for _, version := range versions {
		notes = append(notes, fmt.Sprintf("%s: %s.", strings.Join(sides[version], ", "), version))
	}
	return notes
}

// noise tells how far an engine is from itself.
func noise(s *analysis.Study) (notes []string) {
	for _, side := range s.Sides {
		original, isTwin := strings.CutSuffix(side, results.Twin)
		r := s.Ratio(analysis.Over(side, original), s.Common...)
		if !isTwin || !r.Known() {
			continue
		}
		note := fmt.Sprintf("Noise: %s against itself gives %s%s", original, digits(r.Center), margin(r))
		worst := 1.0
		for _, target := range s.Common {
			one := s.Ratio(analysis.Over(side, original), target).Center
			worst = max(worst, one, 1/one)
		}
		if len(s.Common) > 1 {
			note += fmt.Sprintf(", and is off by up to %.0f%% on one target", math.Ceil(100*(worst-1)))
		}
		if r.Low > 1 || r.High < 1 {
			note += ". That interval misses 1, so distrust differences of this size"
		}
		notes = append(notes, note+".")
	}
	return notes
}

// coverage tells what the means leave out, and what they mix.
func coverage(s *analysis.Study) (notes []string) {
	left := slices.DeleteFunc(slices.Clone(s.Targets), func(target string) bool { return slices.Contains(s.Common, target) })
	if len(left) > 0 && s.Common != nil {
		notes = append(notes, "Left out of every mean, since not every side has a time for it in one run: "+strings.Join(left, "; ")+".")
	}
	for _, target := range s.Targets {
		versions := map[string]bool{}
		for _, run := range s.Runs {
			if run.Targets.Has(target) {
				versions[run.Targets.Get(target)] = true
			}
		}
		if len(versions) > 1 {
			notes = append(notes, fmt.Sprintf("The runs differ in the classes or the options of %s.", target))
		}
	}
	return notes
}

func failures(s *analysis.Study) []section {
	if s.Failures == nil {
		return nil
	}
	sec := section{Title: "Failures", Lead: "These have no time, and are in no ranking and no mean."}
	for _, f := range s.Failures {
		sec.Notes = append(sec.Notes, fmt.Sprintf("%s FAILED on %s: %s", f.Target, f.Side, f.Failure))
	}
	slices.Sort(sec.Notes)
	return []section{sec}
}
