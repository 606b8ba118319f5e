package build

import (
	"strings"

	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// These are the intrinsics of Unsafe. Its accesses take the receiver, an object or null, and an offset.

// compilerFence is enough for every order but that of a store before a load, which amd64 does not keep.
func compilerFence(c libraryCall) bool {
	c.b.add(ssa.Fence, ssa.Void)
	return true
}

func fullFence(c libraryCall) bool {
	c.b.add(ssa.Fence, ssa.Void).K = 1
	return true
}

// accessed returns the letter of the type in memory: that of the parameter after the offset, or else of the result.
func (c libraryCall) accessed() byte {
	rest := strings.TrimPrefix(c.method.Descriptor, "(Ljava/lang/Object;J")
	return strings.TrimPrefix(rest, ")")[0]
}

func (c libraryCall) raw(op ssa.Op, kind ssa.Kind) *ssa.Value {
	v := c.b.add(op, kind, c.args[1:]...)
	v.MemType = ssa.MemTypeOf(c.accessed())
	v.K = int64(ssa.RawBaseOf(c.args[1].Type))
	return v
}

// givesLoaded is gives for what a LoadRaw has read, where every byte but 0 is true.
func (c libraryCall) givesLoaded(v *ssa.Value) bool {
	if c.accessed() == 'Z' {
		v = c.b.test(is(v, ssa.Ne, c.b.f.Int(0)))
	}
	return c.gives(v)
}

func rawLoad(c libraryCall) bool { return c.givesLoaded(c.raw(ssa.LoadRaw, c.result)) }

func volatileLoad(c libraryCall) bool {
	v := c.raw(ssa.LoadRaw, c.result)
	v.Volatile = true
	return c.givesLoaded(v)
}

func rawStore(c libraryCall) bool {
	c.raw(ssa.StoreRaw, ssa.Void)
	return true
}

func volatileStore(c libraryCall) bool { return rawStore(c) && fullFence(c) }

func getAndAdd(c libraryCall) bool          { return c.gives(c.raw(ssa.FetchAdd, c.result)) }
func compareAndExchange(c libraryCall) bool { return c.gives(c.raw(ssa.CompareExchange, c.result)) }

func compareAndSet(c libraryCall) bool {
	expected := c.args[3]
	old := c.raw(ssa.CompareExchange, expected.Kind)
	return c.gives(c.b.test(is(old, ssa.Eq, expected)))
}

func allocateInstance(c libraryCall) bool {
	class := c.constantClass(c.args[1])
	return class != nil && class.AllocatesInline() && c.gives(c.b.allocate(class))
}
