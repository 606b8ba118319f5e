package report

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/tosvm/tosvm/bench/internal/analysis"
)

// mark is a row of a plot of ratios: a mean with its interval, among the values that it is the mean of.
type mark struct {
	name  string
	mean  analysis.Ratio
	parts []float64
	color color.Color
}

func newMark(s *analysis.Study, name string, c analysis.Contrast, color color.Color) mark {
	m := mark{name: name, mean: s.Ratio(c, s.Common...), color: color}
	for _, target := range s.Common {
		m.parts = append(m.parts, s.Ratio(c, target).Center)
	}
	return m
}

// forest plots marks whose parts are targets, or builds.
func forest(marks []mark, axis, part string) figure {
	const rowHeight, frameHeight, width = 17, 80, 680
	p := newPlot()
	low, high := 1.0, 1.0
	var names []string
	for _, m := range slices.Backward(marks) {
		names = append(names, label(m.name))
		low, high = min(low, slices.Min(m.parts)), max(high, slices.Max(m.parts))
		if m.mean.Bounded() {
			// A very wide interval runs off the plot, rather than squeeze the rest.
			low, high = min(low, max(m.mean.Low, m.mean.Center/2)), max(high, min(m.mean.High, m.mean.Center*2))
		}
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = rgb(0xe1e5ea), rgb(0xf0f2f5)
	p.Add(grid, rows(marks))
	p.NominalY(names...)
	p.Y.Min, p.Y.Max, p.Y.Padding = -0.6, float64(len(marks))-0.4, 8
	logarithmic(&p.X, low, high, 12, plain)
	p.X.Label.Text = axis + "\nlarge dot: mean; whiskers: 95% interval, where wider than the dot"
	if len(marks[0].parts) > 1 {
		p.X.Label.Text += "; small dot: one " + part
	}
	return figure{p, width, frameHeight + rowHeight*float64(len(marks))}
}

// rows draws marks from the top down, each with its figure to the right of the plot.
type rows []mark

const figureRoom, dotRadius = 46, 3.8

func (marks rows) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	c.StrokeLine2(draw.LineStyle{Color: quiet.color(), Width: 0.8}, x(1), c.Min.Y, x(1), c.Max.Y)
	style := p.Y.Tick.Label
	for i, m := range marks {
		level := y(float64(len(marks) - 1 - i))
		dot := func(value float64, color color.Color, radius vg.Length) {
			c.DrawGlyph(draw.GlyphStyle{Color: color, Radius: radius, Shape: draw.CircleGlyph{}}, vg.Point{X: x(value), Y: level})
		}
		c.StrokeLine2(draw.LineStyle{Color: faded(m.color, 0x20), Width: 11}, x(1), level, x(m.mean.Center), level)
		for _, part := range m.parts {
			dot(part, faded(m.color, 0x50), 2)
		}
		if m.mean.Bounded() && x(min(m.mean.High, p.X.Max))-x(m.mean.Center) > dotRadius {
			from, to, line := x(max(m.mean.Low, p.X.Min)), x(min(m.mean.High, p.X.Max)), draw.LineStyle{Color: m.color, Width: 1.4}
			c.StrokeLine2(line, from, level, to, level)
			for _, end := range []float64{m.mean.Low, m.mean.High} {
				if p.X.Min <= end && end <= p.X.Max {
					c.StrokeLine2(line, x(end), level-5, x(end), level+5)
				}
			}
		}
		dot(m.mean.Center, m.color, dotRadius)
		c.FillText(style, vg.Point{X: c.Max.X + figureRoom, Y: level + style.FontExtents().Descent/2}, digits(m.mean.Center))
	}
}

// GlyphBoxes keeps the room for the figures.
func (rows) GlyphBoxes(*plot.Plot) []plot.GlyphBox {
	return []plot.GlyphBox{{X: 1, Y: 0.5, Rectangle: vg.Rectangle{Max: vg.Point{X: figureRoom, Y: 1}}}}
}
