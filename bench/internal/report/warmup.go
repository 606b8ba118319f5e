package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/tosvm/tosvm/bench/internal/analysis"
	"github.com/tosvm/tosvm/bench/internal/results"
)

// warmups draws each target's curves, and lists those that never settled.
func warmups(s *analysis.Study) (sections []section) {
	curves := section{
		Title: "Warm-up", Minor: true,
		Lead: "The time of each call in a typical process of each side, pale during the warm-up and strong where it is measured. The colours are those of the first plot.",
	}
	restless := section{
		Title: "Never settled", Minor: true, Table: table{Columns: []column{{Title: "target"}, {Title: "engine"}, {Title: "in most of its processes it was"}}},
		Lead: "These times were still changing while they were measured. They count in the means, so read those with care.",
	}
	for _, target := range s.Targets {
		if f, drawn := warmupFigure(s, target); drawn {
			curves.Figures = append(curves.Figures, f)
		}
		for _, side := range s.Sides {
			if unrest := s.Unrest(results.Cell{Target: target, Side: side}); unrest != "" {
				restless.Table.Rows = append(restless.Table.Rows, []cell{{Text: target}, {Text: side}, {Text: string(unrest)}})
			}
		}
	}
	if len(curves.Figures) == 1 {
		curves.Figures[0].width, curves.Figures[0].height = 680, 300
	}
	if curves.Figures != nil {
		sections = append(sections, curves)
	}
	if restless.Table.Rows != nil {
		sections = append(sections, restless)
	}
	return sections
}

func warmupFigure(s *analysis.Study, target string) (figure, bool) {
	p := newPlot()
	var names []string
	var ends []plotter.XY
	for _, side := range s.Sides {
		curves := slices.Clone(s.Curves(results.Cell{Target: target, Side: side}))
		if len(curves) == 0 || strings.HasSuffix(side, results.Twin) {
			continue
		}
		typical := func(c results.Curve) float64 { return slices.Sorted(slices.Values(c.Measured()))[len(c.Measured())/2] }
		slices.SortFunc(curves, func(a, b results.Curve) int { return cmp.Compare(typical(a), typical(b)) })
		warm, measured := points(curves[len(curves)/2])
		color := family(s, side)
		p.Add(&plotter.Line{XYs: warm, LineStyle: draw.LineStyle{Color: faded(color, 0x68), Width: 0.8}},
			&plotter.Line{XYs: measured, LineStyle: draw.LineStyle{Color: color, Width: 1.3}})
		names, ends = append(names, side), append(ends, measured[len(measured)-1])
	}
	if names == nil {
		return figure{}, false
	}
	p.Title.Text, p.X.Label.Text = label(target), "call"
	logarithmic(&p.X, 1, max(p.X.Max, 4), 7, func(x float64) string { return fmt.Sprint(x) })
	logarithmic(&p.Y, p.Y.Min, p.Y.Max, 8, func(x float64) string { return scaled(x, plain, timeUnits()...) })
	p.Add(endLabels{names, ends, s})
	return figure{p, 400, 250}, true
}

// points returns the warm-up, up to the first measured call, and the measured calls. It thins a
// long curve to what a logarithmic axis can show.
func points(c results.Curve) (warm, measured plotter.XYs) {
	const closest = 1.02
	calls, drawn := 0.0, 0.0
	for i, nanos := range c.Nanos {
		if calls += float64(c.Calls(i)); calls < drawn*closest && i != c.Warmup && i != len(c.Nanos)-1 {
			continue
		}
		point := plotter.XY{X: calls, Y: nanos}
		if drawn = calls; i <= c.Warmup {
			warm = append(warm, point)
		}
		if i >= c.Warmup {
			measured = append(measured, point)
		}
	}
	return warm, measured
}

// endLabels writes an engine's name where its curve ends, unless another name is in the way.
type endLabels struct {
	sides []string
	ends  []plotter.XY
	study *analysis.Study
}

func (e endLabels) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	var taken []vg.Rectangle
	var written []string
	for i, side := range slices.Backward(e.sides) {
		style := p.Legend.TextStyle
		style.Color, style.YAlign = family(e.study, side), draw.YCenter
		name, _, _ := strings.Cut(label(side), ",")
		at := vg.Point{X: x(e.ends[i].X) + 3, Y: y(e.ends[i].Y)}
		box := style.Rectangle(name).Add(at)
		if !slices.Contains(written, name) && !slices.ContainsFunc(taken, func(o vg.Rectangle) bool {
			return box.Min.X < o.Max.X && o.Min.X < box.Max.X && box.Min.Y+2 < o.Max.Y && o.Min.Y+2 < box.Max.Y
		}) {
			c.FillText(style, at, name)
			taken, written = append(taken, box), append(written, name)
		}
	}
}

// GlyphBoxes keeps room for the names, as a plot of ratios does for its figures.
func (endLabels) GlyphBoxes(p *plot.Plot) []plot.GlyphBox { return rows(nil).GlyphBoxes(p) }
