package bridge

import (
	"math"
	"reflect"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// plainCall is the shortest way to a bound function: one of a few primitives in their exact types, and
// without a context. It cannot reach its thread, so it needs no level and no scope.
type plainCall struct {
	bridge   *Bridge
	function closure
	// Where each register is loaded from. One that the function ignores gets the first slot.
	ints   [4]frames.Slot
	floats [2]frames.Slot
	result byte
	// floating says that the result, if any, takes no integer register.
	floating, fails bool
}

// newPlainCall returns nil for a function that takes more.
func (b *Bridge) newPlainCall(c *registerCall, function any) *plainCall {
	if c == nil || c.contextual || c.narrows {
		return nil
	}
	p := &plainCall{bridge: b, function: closureOf(function), result: c.result.Primitive, fails: c.fails}
	p.floating = p.result == 'V' || p.result == 'F' || p.result == 'D'
	ints, floats, depth := p.ints[:], p.floats[:], 0
	for i, kind := range c.kinds {
		free := &ints
		if kind == 'F' || kind == 'D' {
			free = &floats
		}
		if len(*free) == 0 || kind == 'I' && c.ins[i].Kind() == reflect.Int {
			return nil
		}
		(*free)[0] = frames.Operand(depth)
		*free = (*free)[1:]
		depth++
		if kind == 'J' || kind == 'D' {
			depth++
		}
	}
	return p
}

// body returns the body of the native method. It is a closure, since a method value would take one more call.
//
//go:noinline
func (p *plainCall) body() vm.InPlace {
	return func(t *vm.Thread, at frames.Frame) (result uint64, err error) {
		var o outside
		defer func() {
			if !o.returned || o.failure != nil {
				err = p.fail(t, &o, recover())
			}
		}()
		a, b, c, d := *at.Word(p.ints[0]), *at.Word(p.ints[1]), *at.Word(p.ints[2]), *at.Word(p.ints[3])
		x, y := math.Float64frombits(*at.Word(p.floats[0])), math.Float64frombits(*at.Word(p.floats[1]))
		t.ToBlocked()
		switch {
		case !p.fails:
			result, x = plainFunction[uint64, float64](&p.function)(a, b, c, d, x, y)
		case p.floating:
			x, err = plainFunction[float64, error](&p.function)(a, b, c, d, x, y)
		default:
			result, err = plainFunction[uint64, error](&p.function)(a, b, c, d, x, y)
		}
		o.finish(err)
		if err != nil {
			return 0, err
		}
		t.ToRunning()
		if p.floating {
			return math.Float64bits(x), nil
		}
		return java.Narrow(result, p.result), nil
	}
}

// fail makes a blocked thread run, and throws what the function has returned or panicked with.
func (p *plainCall) fail(running *vm.Thread, o *outside, cause any) error {
	t := p.bridge.threadOf(running)
	if !o.returned {
		o.rescue(t, cause)
	}
	if o.failure == nil { // the goroutine is ending
		return nil
	}
	return t.comeBack(o)
}
