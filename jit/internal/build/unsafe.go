package build

import (
	"strings"

	"github.com/tosvm/tosvm/internal/linking/classes"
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

// isFieldOffset reports whether an offset is too small to be an address, and so is one in an object.
func isFieldOffset(offset *ssa.Value) bool {
	const firstAddress = 4 << 10
	return offset.IsConst() && 0 < offset.K && offset.K < firstAddress
}

// field returns the field that an access is known to name, or nil.
func (c libraryCall) field() *classes.Field {
	class := c.args[1].Type.Class
	if class == nil || !isFieldOffset(c.args[2]) || c.accessed() == 'Z' {
		return nil
	}
	for _, field := range instanceFields(class) {
		letter := field.Descriptor[0]
		if int64(field.Offset) == c.args[2].K && (letter == c.accessed() || letter == '[' && c.accessed() == 'L') {
			return field
		}
	}
	return nil
}

func (c libraryCall) raw(op ssa.Op, kind ssa.Kind) *ssa.Value {
	v := c.b.add(op, kind, c.args[1:]...)
	v.MemType = ssa.MemTypeOf(c.accessed())
	v.K = int64(ssa.RawBaseOf(c.args[1].Type))
	if isFieldOffset(c.args[2]) {
		v.K = int64(ssa.InObject)
	}
	return v
}

// givesLoaded is gives for what a LoadRaw has read, where every byte but 0 is true.
func (c libraryCall) givesLoaded(v *ssa.Value) bool {
	if c.accessed() == 'Z' {
		v = c.b.test(is(v, ssa.Ne, c.b.f.Int(0)))
	}
	return c.gives(v)
}

func rawLoad(c libraryCall) bool {
	if field := c.field(); field != nil {
		return c.gives(c.b.memory.fieldAccess(ssa.Load, c.result, field, c.args[1]))
	}
	return c.givesLoaded(c.raw(ssa.LoadRaw, c.result))
}

func volatileLoad(c libraryCall) bool {
	v := c.raw(ssa.LoadRaw, c.result)
	v.Volatile = true
	return c.givesLoaded(v)
}

func rawStore(c libraryCall) bool {
	if field := c.field(); field != nil && !ssa.TrustedFinal(field) {
		c.b.memory.fieldAccess(ssa.Store, ssa.Void, field, c.args[1], c.b.memory.narrow(c.args[3], c.accessed()))
	} else {
		c.raw(ssa.StoreRaw, ssa.Void)
	}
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
