package jit_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/strictmath"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/startup/machine"
	"github.com/tosvm/tosvm/internal/testkit/jasm"
	"github.com/tosvm/tosvm/internal/testkit/machinetest"
	"github.com/tosvm/tosvm/jit"
)

// thresholds are the upper halves of doubles at which one of the functions changes its way.
var thresholds = []uint64{
	0x3fd62e42, 0x3ff0a2b2, 0x3fe921fb, 0x4002d97c, 0x413921fb, 0x3fd33333, 0x3fe90000, 0x3fe59428, 0x3fef3333,
	0x3ff6a09c, 0x3ff6147a, 0x3ff6b851, 0x3ff3988e, 0x3ffbb67a, 0x3fda827a, 0x3fd2bec3, 0x3ff00000, 0x3fe00000,
	0x3fdc0000, 0x3fe60000, 0x3ff30000, 0x40038000, 0x40360000, 0x4043687a, 0x40862e42, 0x40874910, 0x00100000,
}

// argument returns a double that is ordinary, or lies where a function has a threshold or loses precision.
func argument(random *rand.Rand) float64 {
	nudge := func(x float64) float64 { return x * (1 + math.Ldexp(random.NormFloat64(), -10-random.IntN(50))) }
	threshold := math.Float64frombits((thresholds[random.IntN(len(thresholds))]-4)<<32 + random.Uint64N(8<<32))
	choices := [...]float64{
		random.Float64(), 10 * random.Float64(), 800 * random.Float64(), float64(random.IntN(20)) / 2,
		math.Ldexp(1+random.Float64(), random.IntN(140)-70), math.Float64frombits(random.Uint64()),
		threshold, threshold - 1, math.Ldexp(threshold, random.IntN(9)-4), nudge(math.Ldexp(1, random.IntN(9)-4)),
		nudge(float64(random.IntN(1<<random.IntN(21))) * math.Pi / 4), nudge(float64(random.IntN(120)) * math.Ln2 / 2),
		nudge(float64(random.IntN(9))), edgeDoubles[random.IntN(len(edgeDoubles))],
	}
	return choices[random.IntN(len(choices))] * float64(1-random.IntN(3)/2*2)
}

// The routines for StrictMath have a piece for each range, which edge values alone would not all reach.
func TestIntrinsicFormulasGiveStrictMathsBits(t *testing.T) {
	if !jit.Supported {
		t.Skip("there is no optimizing compiler here")
	}
	machinetest.OnThread(t, "opt,threshold=2,strict=on", func(m *machine.Machine, thread *vm.Thread) error {
		check := func(name, code string, want func(x, y float64) float64) {
			caller, err := defineFormula(m, thread, code)
			if err == nil {
				err = compareFormula(thread, caller, want)
			}
			if err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		for _, f := range strictmath.Functions {
			loads := []string{"dload 0", "dload 2"}[:f.Parameters]
			call := fmt.Sprintf("invokestatic java/lang/Math %s (%s)D", f.Name, strings.Repeat("D", f.Parameters))
			check(f.Name, strings.Join(append(loads, call), "\n"), f.Of)
		}
		check("drem", "dload 0 ; dload 2 ; drem", strictmath.Mod)
		check("frem", "dload 0 ; d2f ; dload 2 ; d2f ; frem ; f2d", func(x, y float64) float64 {
			return strictmath.Mod(float64(float32(x)), float64(float32(y)))
		})
		return nil
	})
}

func defineFormula(m *machine.Machine, thread *vm.Thread, code string) (*classes.Method, error) {
	files, err := jasm.Assemble("class Formula 61 maxs\nmethod static of (DD)D\n" + code + "\ndreturn")
	if err != nil {
		return nil, err
	}
	definition := loaders.Definition{Loader: m.VM.Boot, Bytes: files[0].Bytes, Hidden: true, Strong: true}
	class, err := loaders.Define(thread, definition)
	if err != nil {
		return nil, err
	}
	return &class.Methods[0], loaders.Initialize(thread, class)
}

func compareFormula(thread *vm.Thread, caller *classes.Method, of func(x, y float64) float64) error {
	random := rand.New(rand.NewPCG(5, 6))
	for range 40_000 {
		x, y := argument(random), argument(random)
		result, err := thread.Call(caller, java.Double(x), java.Double(y))
		if err != nil {
			return err
		}
		want := of(x, y)
		if result.Bits != math.Float64bits(want) && !(math.IsNaN(want) && math.IsNaN(result.Double())) {
			return fmt.Errorf("for %x and %x got %x, want %x", x, y, result.Double(), want)
		}
	}
	if !jit.RunsOptimized(caller) {
		return errors.New("the caller is not optimized")
	}
	return nil
}
