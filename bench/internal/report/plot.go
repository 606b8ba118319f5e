package report

import (
	"image/color"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/tosvm/tosvm/bench/internal/results"
)

func rgb(hex uint32) color.Color {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

func ink() color.Color { return rgb(0x1f2328) }

// hue cycles through colours that Okabe and Ito chose for colour-blind readers.
func hue(i int) color.Color {
	hues := []uint32{0xe69f00, 0xcc79a7, 0x56b4e9, 0x0072b2, 0x009e73, 0xd55e00}
	return rgb(hues[i%len(hues)])
}

func (t tone) color() color.Color {
	return rgb(map[tone]uint32{gain: 0x009e73, loss: 0xd55e00, quiet: 0x6e7781}[t])
}

func faded(c color.Color, alpha uint8) color.Color {
	faint := color.NRGBAModel.Convert(c).(color.NRGBA)
	faint.A = alpha
	return faint
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// label makes a name fit beside a plot.
func label(name string) string {
	const most = 56
	if runes := []rune(results.OneLine(name)); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return results.OneLine(name)
}

func newPlot() *plot.Plot {
	p := plot.New()
	p.Title.TextStyle.Font, p.Legend.TextStyle.Font = sans(11), sans(9)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(10), sans(10)
		axis.Label.TextStyle.Color, axis.Tick.Label.Color = quiet.color(), ink()
		axis.Color, axis.Tick.Color, axis.Label.Padding = rgb(0xb0b8c1), rgb(0xb0b8c1), 5
	}
	return p
}

// logarithmic makes an axis show a range, with room around it, and marks round numbers on it.
func logarithmic(axis *plot.Axis, low, high float64, most int, write func(float64) string) {
	room := max(math.Pow(high/low, 0.04), 1.01)
	axis.Scale, axis.Min, axis.Max = plot.LogScale{}, low/room, high*room
	var ticks plot.ConstantTicks
	for _, value := range roundNumbers(axis.Min, axis.Max, most) {
		ticks = append(ticks, plot.Tick{Value: value, Label: write(value)})
	}
	axis.Tick.Marker = ticks
}

// roundNumbers stands in for the library's ticks, which on a logarithmic axis label only powers of ten.
func roundNumbers(low, high float64, most int) (values []float64) {
	if high < 4*low {
		for _, tick := range (plot.DefaultTicks{}).Ticks(low, high) {
			if !tick.IsMinor() {
				values = append(values, tick.Value)
			}
		}
		return values
	}
	for _, steps := range [][]float64{{1, 1.5, 2, 3, 5, 7}, {1, 2, 5}, {1, 3}, {1}} {
		values = nil
		for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
			for _, step := range steps {
				if value := step * math.Pow10(power); low <= value && value <= high {
					values = append(values, value)
				}
			}
		}
		if len(values) <= most {
			break
		}
	}
	return values
}

func plain(x float64) string { return strconv.FormatFloat(x, 'g', 4, 64) }

func (f figure) svg() (string, error) {
	const border = 8
	canvas := vgsvg.New(vg.Length(f.width), vg.Length(f.height))
	whole := draw.New(canvas)
	whole.SetColor(color.White) // a README may be read on black
	whole.Fill(whole.Path())
	f.plot.Draw(draw.Crop(whole, border, -border, border, -border))
	var out strings.Builder
	_, err := canvas.WriteTo(&out)
	_, drawing, _ := strings.Cut(out.String(), "<svg")
	// These have the widths that the plot was laid out with.
	return "<svg" + strings.ReplaceAll(drawing, "font-family:Liberation Sans;", "font-family:Liberation Sans,Arial,Helvetica,sans-serif;"), err
}
