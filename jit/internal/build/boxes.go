package build

import (
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/passes"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// box is valueOf, as one value that escape analysis can remove.
func box(c libraryCall) bool {
	b := c.b
	class := c.method.Class
	holder := class.Loader.Loaded(class.Name + "$" + class.Name[len("java/lang/"):] + "Cache")
	if !b.Off.On(passes.Boxes) || holder == nil || !holder.Initialized() {
		return false
	}
	field := class.Field("value")
	cache := b.f.ConstObject(heap.Root(holder.Field("cache").Offset))
	v := b.add(ssa.Box, ssa.Ref, b.memory.narrow(c.args[0], field.Descriptor[0]), cache)
	v.State = b.stateBefore()
	v.Type = ssa.Type{Class: class, Exact: true, NonNull: true}
	v.Field = field
	v.MemType = ssa.MemTypeOf(field.Descriptor[0])
	return c.gives(v)
}
