package posix

import "github.com/tosvm/tosvm/internal/vm"

// Filler sets the fields of an object to new objects, until one cannot be made.
type Filler struct {
	t      *vm.Thread
	object vm.Object
	Err    error
}

// Fill returns a filler of an object.
func Fill(t *vm.Thread, object vm.Object) *Filler { return &Filler{t: t, object: object} }

// Make sets a field to what a function makes.
func (f *Filler) Make(field string, value func() (vm.Object, error)) {
	if f.Err != nil {
		return
	}
	var made vm.Object
	if made, f.Err = value(); f.Err == nil {
		f.t.Set(f.object, field, made.Value())
	}
}
