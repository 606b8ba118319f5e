package strictmath

import (
	"bufio"
	"flag"
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// The committed vectors are the output of "java testdata/Vectors.java 400" on HotSpot 17.
var vectors = flag.String("vectors", "testdata/vectors.txt", "the output of testdata/Vectors.java to compare with")

func TestVectors(t *testing.T) {
	functions := slices.DeleteFunc(slices.Clone(Functions[:]), func(f Function) bool { return f.Name == "sqrt" })
	file, err := os.Open(*vectors)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	lines, count, wrong := bufio.NewScanner(file), 0, map[string]int{}
	for ; lines.Scan(); count++ {
		var values []float64
		for field := range strings.FieldsSeq(lines.Text()) {
			bits, err := strconv.ParseUint(field, 16, 64)
			if err != nil {
				t.Fatal(err)
			}
			values = append(values, math.Float64frombits(bits))
		}
		for i, function := range functions {
			got, want := function.Of(values[0], values[1]), values[2+i]
			if math.Float64bits(got) == math.Float64bits(want) || math.IsNaN(got) && math.IsNaN(want) {
				continue
			}
			wrong[function.Name]++
			if wrong[function.Name] <= 3 {
				t.Errorf("%s of %x (and %x): got %x, want %x", function.Name, values[0], values[1], got, want)
			}
		}
	}
	if err := lines.Err(); err != nil || count == 0 || len(wrong) > 0 {
		t.Errorf("%d lines, wrong results %v, error %v", count, wrong, err)
	}
}

// The vectors cannot show a fused multiply-add on amd64, where Go makes none by default.
func TestNothingFusesOnArm64(t *testing.T) {
	build := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-S", ".")
	build.Env = append(os.Environ(), "GOARCH=arm64")
	listing, err := build.CombinedOutput()
	if err != nil || !strings.Contains(string(listing), "FMULD") {
		t.Fatalf("no listing: %v\n%.2000s", err, listing)
	}
	for _, line := range regexp.MustCompile(`.*\bFN?M(ADD|SUB)D\b.*`).FindAllString(string(listing), -1) {
		t.Error(line)
	}
}
