package analysis

import (
	"maps"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/tosvm/tosvm/bench/internal/results"
)

// Confidence is the level of every interval.
const Confidence = 0.95

// Contrast is a product of the times of sides, each raised to a power.
type Contrast map[string]float64

// Over divides one side's time by another's.
func Over(side, base string) Contrast { return Contrast{side: 1}.over(Contrast{base: 1}) }

func (c Contrast) over(divisor Contrast) Contrast {
	quotient := maps.Clone(c)
	for side, power := range divisor {
		quotient[side] -= power
	}
	return quotient
}

// Ratio is an estimate with its interval, which reaches from 0 to infinity after one round.
// Its zero value stands for no estimate.
type Ratio struct {
	Center, Low, High float64
	// N counts the observations behind the interval.
	N int
}

// Known reports whether there is an estimate.
func (r Ratio) Known() bool { return r.N > 0 }

// Bounded reports whether there is an interval.
func (r Ratio) Bounded() bool { return r.N > 1 }

// Mean returns the geometric mean of independent positive observations.
func Mean(values []float64) Ratio {
	logs := make([]float64, len(values))
	for i, value := range values {
		logs[i] = math.Log(value)
	}
	return fromLogs(logs)
}

func fromLogs(logs []float64) Ratio {
	if len(logs) == 0 {
		return Ratio{}
	}
	summary := benchmath.AssumeNormal.Summary(benchmath.NewSample(slices.Clone(logs), &benchmath.DefaultThresholds), Confidence)
	return Ratio{math.Exp(summary.Center), math.Exp(summary.Lo), math.Exp(summary.Hi), len(logs)}
}

// rounds returns the logarithm of a contrast for each round that all its sides completed.
func (s *Study) rounds(c Contrast, target string) (logs []float64) {
	sides := slices.Sorted(maps.Keys(c)) // so that a sum is the same each time
	for _, cells := range s.samples {
		n := math.MaxInt
		for _, side := range sides {
			n = min(n, len(cells[results.Cell{Target: target, Side: side}]))
		}
		for round := range n {
			sum := 0.0
			for _, side := range sides {
				sum += c[side] * math.Log(cells[results.Cell{Target: target, Side: side}][round].Nanos)
			}
			logs = append(logs, sum)
		}
	}
	return logs
}

// Ratio returns a contrast's geometric mean over targets, or nothing if one of them lacks it.
// The interval is for the noise on these targets, and says nothing of other programs.
func (s *Study) Ratio(c Contrast, targets ...string) Ratio {
	var all [][]float64
	for _, target := range targets {
		all = append(all, s.rounds(c, target))
	}
	if all == nil {
		return Ratio{}
	}
	n := len(slices.MinFunc(all, func(a, b []float64) int { return len(a) - len(b) }))
	if n == 0 {
		return Ratio{}
	}
	// A target with more rounds than the others deals out their deviations, and still weighs the same.
	means := make([]float64, n)
	for _, logs := range all {
		center, weight := average(logs), 1/float64(len(all))
		for i := range means {
			means[i] += weight * center
		}
		for round, value := range logs {
			means[round%n] += weight * (value - center) * float64(n) / float64(len(logs))
		}
	}
	return fromLogs(means)
}

func average(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}
