package nativecall

import (
	"math"
	"runtime"
	"unsafe"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Go passes this many integer and float arguments, after the Thread, in registers.
const (
	intRegisters   = 8
	floatRegisters = 2
)

// registerABI reports whether Go passes arguments as callInRegisters assumes. TestNativeCalls holds it to that.
const registerABI = runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64"

// registers says where each of Go's registers is loaded from. One that the Func ignores gets the first slot.
type registers struct {
	ints   [intRegisters]intOperand
	floats [floatRegisters]frames.Slot
	many   bool // more than half of ints are in use
}

// intOperand is a primitive, or an Object. That is the address of its slot, which lies outside Go's heap.
type intOperand struct {
	slot     frames.Slot
	isObject bool
}

func (o *intOperand) in(arguments frames.Frame) uint64 {
	at := arguments.Shift(o.slot)
	if o.isObject {
		return uint64(at.Address())
	}
	return *at.Word(0)
}

// assignRegisters reports false if the arguments do not all travel in registers.
func assignRegisters(kinds []bytecode.Kind) (r registers, ok bool) {
	ints, floats, depth := 0, 0, 0
	for _, kind := range kinds {
		switch slot := frames.Operand(depth); {
		case kind.Floating() && floats < floatRegisters:
			r.floats[floats] = slot
			floats++
		case !kind.Floating() && ints < intRegisters:
			r.ints[ints] = intOperand{slot, kind == bytecode.Ref}
			ints++
		default:
			return r, false
		}
		depth += kind.Slots()
	}
	r.many = ints > intRegisters/2
	return r, registerABI
}

// inRegisters has the arguments of any Func that Go passes in registers alone. A callee ignores the ones that
// it does not declare. Integer and floating-point results have registers apart, so either can be missing.
type inRegisters[R, S any] func(t *vm.Thread, a, b, c, d, e, f, g, h uint64, x, y float64) (R, S)

func returning[R, S any](n *native) inRegisters[R, S] {
	return *(*inRegisters[R, S])(unsafe.Pointer(&n.function))
}

// callInRegisters calls a Func without reflection, which would take twenty times as long.
func (n *native) callInRegisters(t *vm.Thread, at frames.Frame) (bits uint64, err error) {
	a, b, c, d := n.ints[0].in(at), n.ints[1].in(at), n.ints[2].in(at), n.ints[3].in(at)
	var e, f, g, h uint64
	if n.many {
		e = n.ints[4].in(at)
		f = n.ints[5].in(at)
		g = n.ints[6].in(at)
		h = n.ints[7].in(at)
	}
	x, y := math.Float64frombits(*at.Word(n.floats[0])), math.Float64frombits(*at.Word(n.floats[1]))
	var o java.Object
	switch {
	case n.result == 'L' && n.fails:
		o, err = returning[java.Object, error](n)(t, a, b, c, d, e, f, g, h, x, y)
	case n.result == 'L':
		o, _ = returning[java.Object, float64](n)(t, a, b, c, d, e, f, g, h, x, y)
	case !n.fails:
		bits, x = returning[uint64, float64](n)(t, a, b, c, d, e, f, g, h, x, y)
	case n.floating:
		x, err = returning[float64, error](n)(t, a, b, c, d, e, f, g, h, x, y)
	default:
		bits, err = returning[uint64, error](n)(t, a, b, c, d, e, f, g, h, x, y)
	}
	switch {
	case err != nil:
		return 0, err
	case n.result == 'L':
		return uint64(o.Ref()), nil
	case n.floating:
		return math.Float64bits(x), nil
	}
	return java.Narrow(bits, n.result), nil
}
