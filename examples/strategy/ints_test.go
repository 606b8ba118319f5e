package main

import (
	"testing"

	"github.com/tosvm/tosvm/bench"
)

func TestCases(t *testing.T) { bench.Test(t, ints{}) }

func BenchmarkWorkload(b *testing.B) { bench.Benchmark(b, ints{}) }
