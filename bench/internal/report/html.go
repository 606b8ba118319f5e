package report

import (
	_ "embed"
	"html/template"
	"strings"

	"github.com/tosvm/tosvm/bench/internal/analysis"
	"github.com/tosvm/tosvm/bench/internal/results"
)

//go:embed page.html
var pageSource string

func page(s *analysis.Study, sections []section) (string, error) {
	layout, err := template.New("").Funcs(template.FuncMap{
		"line": results.OneLine,
		"svg": func(f figure) (template.HTML, error) {
			svg, err := f.svg()
			return template.HTML(svg), err // the plotting library escapes the text in it
		},
	}).Parse(pageSource)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = layout.Execute(&out, struct {
		Headline string
		Sections []section
	}{headline(s), sections})
	return out.String(), err
}
