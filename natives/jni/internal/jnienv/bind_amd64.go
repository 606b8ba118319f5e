package jnienv

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
)

// move takes an argument from its slot to where C expects it.
type move struct {
	from frames.Slot
	to   cabi.Location
}

// moves are those of the primitives among some arguments. Nothing reads the
// upper half of a narrower one, since a slot has it extended to 32 bits, as C expects.
type moves []move

func (m moves) make(arguments frames.Frame, words []uint64) {
	for _, each := range m {
		words[each.to] = *arguments.Word(each.from)
	}
}

// slotsOf returns how many slots a parameter takes.
func slotsOf(descriptor string) int {
	if descriptor == "J" || descriptor == "D" {
		return 2
	}
	return 1
}

// binding is a C function as the body of a native method.
type binding struct {
	linker     *Linker
	function   cabi.Address
	class      *classes.Class
	static     bool
	result     byte
	primitives moves
	references []move
	stacked    int
}

// bind returns the body of a native method that calls a C function.
func (l *Linker) bind(m *classes.Method, function cabi.Address) vm.InPlace {
	b := &binding{
		linker: l, function: function, class: m.Class, static: m.IsStatic(), result: classfile.Result(m.Descriptor)[0],
	}
	var locations cabi.Assigner
	locations.Int() // the env
	depth := 0
	if second := locations.Int(); !b.static {
		b.references = append(b.references, move{frames.Operand(0), second})
		depth++
	}
	for descriptor := range classfile.Parameters(m.Descriptor) {
		switch from := frames.Operand(depth); descriptor[0] {
		case 'L', '[':
			b.references = append(b.references, move{from, locations.Int()})
		case 'F', 'D':
			b.primitives = append(b.primitives, move{from, locations.Float()})
		default:
			b.primitives = append(b.primitives, move{from, locations.Int()})
		}
		depth += slotsOf(descriptor)
	}
	b.stacked = locations.Stacked
	return b.body()
}

// body is a closure, since a method value would take one more call.
//
//go:noinline
func (b *binding) body() vm.InPlace {
	return func(t *vm.Thread, arguments frames.Frame) (uint64, error) {
		e := b.linker.envOf(t)
		outer := e.begin(b.class.Loader)
		words := e.call.Begin(b.function, b.stacked)
		words[0] = uint64(cabi.AddressOf(e))
		if b.static {
			words[1] = e.local(t.Heap.Get(b.class.MirrorRoot))
		}
		for _, each := range b.references {
			words[each.to] = e.local(heap.Ref(*arguments.Half(each.from)))
		}
		b.primitives.make(arguments, words)
		err := e.run()
		bits := e.call.Results[cabi.IntResult]
		switch b.result {
		case 'F', 'D':
			bits = fromC(e.call.Results[cabi.FloatResult], b.result)
		case 'L', '[':
			if err == nil {
				bits = uint64(e.resolve(bits))
			}
		default:
			bits = fromC(bits, b.result)
		}
		e.end(outer)
		return bits, err
	}
}
