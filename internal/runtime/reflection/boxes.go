package reflection

import (
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Box returns a new wrapper of a value of the primitive type with a descriptor.
func Box(t *vm.Thread, descriptor byte, v java.Value) (java.Object, error) {
	primitive := t.VM.PrimitiveClass(descriptor)
	c := primitive.KnownBox()
	if c == nil {
		var err error
		c, err = loaders.BootClass(t, primitive.BoxName())
		if err != nil {
			return java.Object{}, err
		}
	}
	o, err := alloc.New(t, c)
	if err == nil {
		objects.Set(t, o, "value", v)
	}
	return o, err
}

// Unbox returns a wrapper's value and the descriptor of its type, which is 0 for any other object.
func Unbox(t *vm.Thread, o java.Object) (java.Value, byte) {
	if o.IsNull() {
		return java.Value{}, 0
	}
	c := t.ClassOf(o)
	f := c.Field("value")
	if f == nil || len(f.Descriptor) != 1 || c.Loader != t.VM.Boot {
		return java.Value{}, 0
	}
	if primitive := t.VM.PrimitiveClass(f.Descriptor[0]); primitive.KnownBox() != c && primitive.BoxName() != c.Name {
		return java.Value{}, 0
	}
	return objects.GetField(t, o, f), f.Descriptor[0]
}
