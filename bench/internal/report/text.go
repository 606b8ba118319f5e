package report

import (
	"fmt"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/tosvm/tosvm/bench/internal/analysis"
	"github.com/tosvm/tosvm/bench/internal/results"
)

// A table that is wider goes on below itself.
const terminalWidth, gutter = 120, "  "

func text(s *analysis.Study, sections []section) string {
	var out strings.Builder
	fmt.Fprintln(&out, results.OneLine(headline(s)))
	for _, sec := range sections {
		if sec.Minor {
			continue
		}
		fmt.Fprintf(&out, "\n%s\n%s\n", strings.ToUpper(sec.Title), results.OneLine(sec.Lead))
		for _, note := range sec.Notes {
			fmt.Fprintln(&out, results.OneLine(note))
		}
		lines, widths := sec.Table.padded(results.OneLine)
		for from, to := 1, 1; from < len(widths); from = to {
			for used := widths[0]; to < len(widths); to++ {
				if used += len(gutter) + widths[to]; used > terminalWidth && to > from && sec.Table.Columns[to].Number {
					break
				}
			}
			out.WriteString("\n")
			for _, line := range lines {
				fmt.Fprintln(&out, strings.TrimRight(line[0]+gutter+strings.Join(line[from:to], gutter), " "))
			}
		}
	}
	return out.String()
}

// padded returns the titles and the rows, escaped and filled to the width of each column.
func (t table) padded(escape func(string) string) (lines [][]string, widths []int) {
	lines, widths = make([][]string, 1+len(t.Rows)), make([]int, len(t.Columns))
	for i, c := range t.Columns {
		texts := []string{escape(c.Title)}
		for _, row := range t.Rows {
			texts = append(texts, escape(row[i].Text))
		}
		for _, text := range texts {
			widths[i] = max(widths[i], uniseg.StringWidth(text))
		}
		for j, text := range texts {
			if fill := strings.Repeat(" ", widths[i]-uniseg.StringWidth(text)); c.Number {
				lines[j] = append(lines[j], fill+text)
			} else {
				lines[j] = append(lines[j], text+fill)
			}
		}
	}
	return lines, widths
}
