package report

import (
	"fmt"
	"math"
	"strconv"

	"github.com/tosvm/tosvm/bench/internal/analysis"
)

const missing = "–"

// digits writes a positive number with three significant digits, or more before the point.
func digits(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64) // it reads what it wrote
	if !(rounded > 0) || math.IsInf(rounded, 0) {
		return fmt.Sprint(x)
	}
	return strconv.FormatFloat(x, 'f', max(0, 2-int(math.Floor(math.Log10(rounded)))), 64)
}

// scaled writes a number in the largest of some units, each a thousand times the one before.
func scaled(x float64, write func(float64) string, units ...string) string {
	for ; x >= 999.5 && len(units) > 1; units = units[1:] {
		x /= 1000
	}
	return write(x) + units[0]
}

func timeUnits() []string { return []string{" ns", " µs", " ms", " s"} }

func duration(nanos float64) string { return scaled(nanos, digits, timeUnits()...) }

func count(n float64) string { return scaled(n, digits, "", " k", " M", " G") }

func interval(r analysis.Ratio) string {
	if !r.Bounded() {
		return missing
	}
	return digits(r.Low) + " to " + digits(r.High)
}

// margin is the wider half of an interval.
func margin(r analysis.Ratio) string {
	switch {
	case !r.Bounded():
		return ""
	case r.High > 2*r.Center:
		return " ±>100%"
	}
	return fmt.Sprintf(" ±%.0f%%", 100*(r.High/r.Center-1))
}

// verdict says which side of 1 a ratio of times is on, where its interval shows that.
func verdict(r analysis.Ratio, below, above, neither string) cell {
	switch percent := fmt.Sprintf("%.1f%%", 100*math.Abs(r.Center-1)); {
	case !r.Bounded():
		return cell{"one round cannot tell", quiet}
	case r.High < 1:
		return cell{fmt.Sprintf(below, percent), gain}
	case r.Low > 1:
		return cell{fmt.Sprintf(above, percent), loss}
	}
	return cell{neither, quiet}
}

func gainOrLoss(r analysis.Ratio) cell {
	return verdict(r, "gain: %s less time", "loss: %s more time", "no difference shown")
}
