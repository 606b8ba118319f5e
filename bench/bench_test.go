package bench_test

import (
	"testing"

	"github.com/tosvm/tosvm/bench"
)

func BenchmarkWorkload(b *testing.B) { bench.Benchmark(b) }
