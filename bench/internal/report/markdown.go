package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tosvm/tosvm/bench/internal/analysis"
	"github.com/tosvm/tosvm/bench/internal/results"
)

func markdown(s *analysis.Study, sections []section) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Dispatch laboratory\n\n%s\n", escapeMarkdown(headline(s)))
	for _, sec := range sections {
		if sec.Table.Rows == nil && sec.Figures != nil {
			continue
		}
		fmt.Fprintf(&out, "\n## %s\n\n%s\n", sec.Title, escapeMarkdown(sec.Lead))
		if sec.Table.Rows != nil {
			lines, widths := sec.Table.padded(escapeMarkdown)
			var rule []string
			for i, c := range sec.Table.Columns {
				if dashes := strings.Repeat("-", max(widths[i]-1, 2)); c.Number {
					rule = append(rule, dashes+":")
				} else {
					rule = append(rule, dashes+"-")
				}
			}
			out.WriteString("\n")
			for _, line := range slices.Insert(lines, 1, rule) {
				fmt.Fprintf(&out, "| %s |\n", strings.Join(line, " | "))
			}
		}
		for _, note := range sec.Notes {
			// A note may begin with a name, and no name may open a list or a heading.
			if note = escapeMarkdown(note); strings.ContainsAny(note[:1], "#+-=0123456789") {
				note = fmt.Sprintf("&#%d;%s", note[0], note[1:])
			}
			fmt.Fprintf(&out, "\n%s\n", note)
		}
	}
	return out.String()
}

func escapeMarkdown(text string) string {
	var out strings.Builder
	for _, r := range results.OneLine(text) {
		switch {
		case r == '<':
			out.WriteString("&lt;")
			continue
		case strings.ContainsRune("\\`*_[]>|~&$", r):
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
