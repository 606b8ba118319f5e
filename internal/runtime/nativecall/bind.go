package nativecall

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// native is a Func that has been checked against its method.
type native struct {
	inPlace  vm.InPlace
	function unsafe.Pointer // the Func's closure, if inPlace is nil
	registers
	result   byte // the descriptor's letter; L for every reference
	floating bool // the result, if any, takes no integer register
	fails    bool
}

// Bind makes a function the body of a native method.
func Bind(m *classes.Method, f vm.Func) error {
	body := m.Body()
	if err := CheckFunc(f, m.Descriptor, m.IsStatic()); err != nil {
		return err
	}
	if op, ok := f.(vm.Op); ok {
		vm.EntryLabel(m).Set(op)
		return nil
	}
	n := &native{result: classfile.Result(m.Descriptor)[0]}
	if n.result == '[' {
		n.result = 'L'
	}
	n.floating = n.result == 'V' || n.result == 'F' || n.result == 'D'
	var fits bool
	n.registers, fits = assignRegisters([]bytecode.Kind(body.Arguments))
	function := reflect.ValueOf(f)
	if inPlace, ok := f.(vm.InPlace); ok {
		n.inPlace = inPlace
	} else if raw, ok := f.(vm.Raw); ok {
		n.inPlace = adaptRaw(raw, m)
	} else if !fits {
		n.inPlace = adaptRaw(byReflection(function), m)
	} else {
		holder := reflect.New(function.Type())
		holder.Elem().Set(function)
		n.function = *(*unsafe.Pointer)(holder.UnsafePointer())
		n.fails = function.Type().NumOut() > min(body.Result.Slots(), 1)
	}
	classes.SetRecord(m, classes.NativeTier, n)
	return nil
}

// Unbind leaves a native method to be looked up again.
func Unbind(m *classes.Method) { classes.SetRecord[native](m, classes.NativeTier, nil) }

// Bound reports whether the method is a native with a function, which [Run] alone can run.
func Bound(m *classes.Method) bool { return classes.Record[native](m, classes.NativeTier) != nil }

// goTypes has the Go type for the first letter of each descriptor.
var goTypes = map[byte]reflect.Type{
	'Z': reflect.TypeFor[bool](), 'B': reflect.TypeFor[int8](),
	'C': reflect.TypeFor[uint16](), 'S': reflect.TypeFor[int16](),
	'I': reflect.TypeFor[int32](), 'J': reflect.TypeFor[int64](),
	'F': reflect.TypeFor[float32](), 'D': reflect.TypeFor[float64](),
	'L': reflect.TypeFor[java.Object](), '[': reflect.TypeFor[java.Object](),
}

// CheckFunc returns an error unless a function fits a method with a descriptor.
func CheckFunc(f vm.Func, descriptor string, static bool) error {
	switch f.(type) {
	case vm.Raw, vm.InPlace, vm.Op:
		return nil
	}
	in := []reflect.Type{reflect.TypeFor[*vm.Thread]()}
	if !static {
		in = append(in, goTypes['L'])
	}
	for parameter := range classfile.Parameters(descriptor) {
		in = append(in, goTypes[parameter[0]])
	}
	var out []reflect.Type
	if result := classfile.Result(descriptor); result != "V" {
		out = append(out, goTypes[result[0]])
	}
	got := reflect.TypeOf(f)
	fits := got != nil && got.Kind() == reflect.Func && got.NumIn() == len(in)
	if fits && got.NumOut() == len(out)+1 {
		out = append(out, reflect.TypeFor[error]())
	}
	fits = fits && got.NumOut() == len(out)
	for i := 0; fits && i < len(in); i++ {
		fits = got.In(i) == in[i]
	}
	for i := 0; fits && i < len(out); i++ {
		fits = got.Out(i) == out[i]
	}
	if !fits {
		needed := reflect.FuncOf(in, out, false)
		return fmt.Errorf("%v does not fit the descriptor %s, which needs %v", got, descriptor, needed)
	}
	return nil
}

// errReenter reports that a native has turned out to be an Op. It is never Bound, so only EnterNative sees this.
var errReenter = errors.New("the native has a new entry")

func findNative(t *vm.Thread, m *classes.Method) (*native, error) {
	f, err := functionFor(t, m)
	if err != nil {
		return nil, err
	}
	if f == nil {
		return nil, java.Errorf(java.UnsatisfiedLinkError, "'%s'", m.Signature())
	}
	if err := Bind(m, f); err != nil {
		return nil, java.Errorf(java.UnsatisfiedLinkError, "'%s': %v", m.Signature(), err)
	}
	if !Bound(m) {
		return nil, errReenter
	}
	return classes.Record[native](m, classes.NativeTier), nil
}

// functionFor returns the function for a native method, or nil.
func functionFor(t *vm.Thread, m *classes.Method) (vm.Func, error) {
	if m.Declared() != m { // the copy of Object's constructor
		return reflection.RegisterFinalizer, nil
	}
	f, err := t.VM.Natives.Find(t, m)
	if wrapper := wrapperOf(t.VM, m); f == nil && wrapper != nil {
		return t.VM.Natives.Find(t, wrapper)
	}
	return f, err
}
