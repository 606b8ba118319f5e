package bridge

import (
	"context"
	"reflect"
	"slices"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/nativecall"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// binding is the type of a user's Go function, checked against a Java method.
type binding struct {
	method     *classes.Method
	parameters []javaType // those that the function receives
	result     javaType
	ins        []reflect.Type // one for each parameter
	out        reflect.Type
	contextual bool // the function takes a context first
	offers     bool // it can call Java on its own thread
	fails      bool // its last result is an error
	gathers    bool // its ...any takes the remaining arguments
	scopes     bool // its objects are released when it returns
	direct     *registerCall

	// For a method of a Go value, these are it as a function with the receiver first.
	receives bool
	function reflect.Value
	closure  closure
}

// Bind makes a function the body of the native method with a name.
func (b *Bridge) Bind(name string, function any) error {
	return b.run(context.Background(), func(t *thread) error {
		_, found, err := t.findMethods(name)
		if err != nil {
			return err
		}
		nearest := found[0].Class
		found = slices.DeleteFunc(found, func(m *classes.Method) bool { return m.Class != nearest })
		m := found[0]
		switch {
		case len(found) > 1:
			return misused("%s is overloaded: add one of %s", name, overloads(found))
		case !m.IsNative():
			return misused("%s is not native", name)
		}
		n := &binding{method: m, scopes: true}
		n.parameters, n.result, err = t.signatureOf(m)
		if err != nil {
			return err
		}
		if !m.IsStatic() {
			n.parameters = slices.Insert(n.parameters, 0, erased(m.Class))
		}
		value := reflect.ValueOf(function)
		if value.Kind() != reflect.Func || value.IsNil() {
			return misused("cannot bind '%s': no function is given", m.Signature())
		}
		if err := n.check(t, value.Type()); err != nil {
			return within(err, "cannot bind '%s'", m.Signature())
		}
		n.direct = newRegisterCall(n)
		if plain := b.newPlainCall(n.direct, function); plain != nil {
			return nativecall.Bind(m, plain.body())
		}
		return nativecall.Bind(m, vm.InPlace(func(running *vm.Thread, arguments frames.Frame) (uint64, error) {
			return n.run(b.threadOf(running), function, arguments)
		}))
	})
}

func (n *binding) check(t *thread, function reflect.Type) error {
	ins, outs := slices.Collect(function.Ins()), slices.Collect(function.Outs())
	n.contextual = len(ins) > 0 && ins[0] == reflect.TypeFor[context.Context]()
	if n.contextual {
		ins = ins[1:]
	}
	n.fails = len(outs) > 0 && outs[len(outs)-1] == reflect.TypeFor[error]()
	if n.fails {
		outs = outs[:len(outs)-1]
	}
	if last := len(ins) - 1; function.IsVariadic() && ins[last].Elem() == anyType && last <= len(n.parameters) {
		n.gathers = len(ins) != len(n.parameters) || !n.parameters[last].IsArray()
		if n.gathers {
			ins = append(ins[:last], slices.Repeat([]reflect.Type{anyType}, len(n.parameters)-last)...)
		}
	}
	switch void := n.result.Primitive == 'V'; {
	case len(ins) != len(n.parameters) && (n.method.IsStatic() || !n.scopes):
		return misused("the function takes %d Java values, not %d", len(ins), len(n.parameters))
	case len(ins) != len(n.parameters):
		return misused("the function takes %d Java values, not %d with the receiver first", len(ins), len(n.parameters))
	case void && len(outs) > 0:
		return misused("the function may return only an error")
	case !void && len(outs) != 1:
		return misused("the function must return one value, and then may return an error")
	}
	n.ins = ins
	n.offers = n.contextual || slices.ContainsFunc(ins, func(in reflect.Type) bool {
		return formOf(in) == interfaceForm // a stream calls Java
	})
	for i, in := range ins {
		if err := t.check(in, n.parameters[i].Class); err != nil {
			return within(err, "parameter %d", i+1)
		}
	}
	if len(outs) == 0 {
		return nil
	}
	n.out = outs[0]
	return within(t.check(n.out, n.result.Class), "the result")
}

// run is the body of the native method. The value is a function, or the receiver of a Go method.
func (n *binding) run(t *thread, value any, arguments frames.Frame) (result uint64, err error) {
	scope, scoping := len(t.scoped), t.scoping
	t.scoping = n.scopes
	t.level++
	switch {
	case n.direct == nil:
		result, err = n.runByReflection(t, value, arguments)
	case n.scopes:
		result, err = n.direct.run(t, value, arguments)
	default:
		result, err = n.direct.run(t, value, arguments.Shift(frames.Operand(1))) // past the receiver
	}
	t.level--
	t.scoping = scoping
	if len(t.scoped) > scope {
		t.releaseScope(scope)
	}
	if m, ok := err.(misuse); ok {
		err = t.throw(&Exception{Class: "java.lang.IllegalArgumentException", Message: m.Error(), origin: m.error})
	}
	return result, err
}

func (t *thread) releaseScope(start int) {
	for _, o := range t.scoped[start:] {
		if !o.kept.Load() && !o.hold.released.Swap(true) {
			t.Free(o.hold.global)
		}
	}
	t.scoped = slices.Delete(t.scoped, start, len(t.scoped))
}

func (n *binding) runByReflection(t *thread, value any, arguments frames.Frame) (uint64, error) {
	function := reflect.ValueOf(value)
	in := make([]reflect.Value, 0, 8)
	if n.receives {
		in = append(in, function)
		function = n.function
	}
	if n.contextual {
		in = append(in, reflect.ValueOf(t.context()))
	}
	values := nativecall.ArgumentsAt(n.method, arguments)
	for i, value := range values[len(values)-len(n.parameters):] {
		arg := reflect.New(n.ins[i]).Elem()
		if err := t.toGo(value, n.parameters[i].Class, arg); err != nil {
			return 0, within(err, "argument %d of '%s'", i+1, n.method.Signature())
		}
		in = append(in, arg)
	}
	var out []reflect.Value
	err := t.runOutside(n.offers, func() (err error) {
		if function.Type().IsVariadic() && !n.gathers {
			out = function.CallSlice(in)
		} else {
			out = function.Call(in)
		}
		if n.fails {
			err, _ = reflect.TypeAssert[error](out[len(out)-1])
		}
		return err
	})
	if err != nil || n.result.Primitive == 'V' {
		return 0, err
	}
	result, err := t.toJava(out[0], n.result)
	if err != nil {
		return 0, within(err, "the result of '%s'", n.method.Signature())
	}
	return result.Slot(), nil
}
