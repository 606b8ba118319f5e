package build

import (
	"golang.org/x/sys/cpu"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/intrinsic"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/locks"
	"github.com/tosvm/tosvm/jit/internal/passes"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// libraryCall is a call of a method that may have a row in package intrinsic.
type libraryCall struct{ call }

// expansion builds a library call in a better way, and reports whether it has. It must give the
// method's own result. What the method would throw for is left to the method: see [libraryCall.expect].
type expansion func(c libraryCall) bool

// expansions has the code of each intrinsic.
var expansions = [intrinsic.Count]expansion{
	intrinsic.AbsInteger:         absolute,
	intrinsic.MinFloat:           operation(ssa.Min, 0),
	intrinsic.MaxFloat:           operation(ssa.Max, 0),
	intrinsic.AbsFloat:           operation(ssa.Abs, 0),
	intrinsic.MultiplyHigh:       operation(ssa.MulHigh, 0),
	intrinsic.MultiplyExact:      multiplyExact,
	intrinsic.Rint:               needing(&cpu.X86.HasSSE41, operation(ssa.Round, 0)),
	intrinsic.Floor:              needing(&cpu.X86.HasSSE41, operation(ssa.Round, 1)),
	intrinsic.Ceil:               needing(&cpu.X86.HasSSE41, operation(ssa.Round, 2)),
	intrinsic.Fma:                needing(&cpu.X86.HasFMA, operation(ssa.Fma, 0)),
	intrinsic.MathCall:           mathCall,
	intrinsic.ReverseBytes:       operation(ssa.SwapBytes, 0),
	intrinsic.Box:                box,
	intrinsic.IdentityHash:       identityHash,
	intrinsic.RefersTo:           refersTo,
	intrinsic.ReachabilityFence:  keepAlive,
	intrinsic.CallerClass:        callerClass,
	intrinsic.IsCompileConstant:  isConstant,
	intrinsic.ProfileBoolean:     firstArgument,
	intrinsic.CheckIndex:         checkIndex,
	intrinsic.IsInstance:         isInstance,
	intrinsic.IsAssignableFrom:   isAssignable,
	intrinsic.IsArray:            isArray,
	intrinsic.IsInterface:        isInterface,
	intrinsic.IsPrimitive:        isPrimitive,
	intrinsic.IsHidden:           isHidden,
	intrinsic.Modifiers:          modifiers,
	intrinsic.Superclass:         superclass,
	intrinsic.ArrayLength:        arrayLength,
	intrinsic.NewArray:           newArray,
	intrinsic.AllocateInstance:   allocateInstance,
	intrinsic.ArrayCopy:          copyArray,
	intrinsic.Clone:              clone,
	intrinsic.Fill:               fill,
	intrinsic.ArrayEquals:        equalBytes,
	intrinsic.Mismatch:           mismatch,
	intrinsic.HashArray:          hashArray,
	intrinsic.CopyMemory:         copyMemory,
	intrinsic.CopySwapped:        copySwapped,
	intrinsic.GatherBits:         underMask(routines.GatherBits),
	intrinsic.ScatterBits:        underMask(routines.ScatterBits),
	intrinsic.SetMemory:          setMemory,
	intrinsic.CRC32:              checksum(routines.CRC32),
	intrinsic.CRC32OfByte:        crc32OfByte,
	intrinsic.CRC32C:             crc32c,
	intrinsic.Adler32:            checksum(routines.Adler32),
	intrinsic.Adler32OfByte:      adler32OfByte,
	intrinsic.CompareStrings:     compareStrings,
	intrinsic.HashString:         hashString,
	intrinsic.IndexOfChar:        indexOfChar,
	intrinsic.FindString:         findString,
	intrinsic.Encode:             encode,
	intrinsic.DecodeASCII:        decodeASCII,
	intrinsic.DecimalSize:        decimalSize,
	intrinsic.WriteDecimal:       writeDecimal,
	intrinsic.CharsToBytes:       charsToBytes,
	intrinsic.BytesToChars:       bytesToChars,
	intrinsic.Inflate:            inflate,
	intrinsic.Compress:           compress,
	intrinsic.GetChar:            getChar,
	intrinsic.PutChar:            putChar,
	intrinsic.HasNegatives:       hasNegatives,
	intrinsic.CountPositives:     countPositives,
	intrinsic.RawLoad:            rawLoad,
	intrinsic.VolatileLoad:       volatileLoad,
	intrinsic.RawStore:           rawStore,
	intrinsic.VolatileStore:      volatileStore,
	intrinsic.CompareAndSet:      compareAndSet,
	intrinsic.CompareAndExchange: compareAndExchange,
	intrinsic.GetAndAdd:          getAndAdd,
	intrinsic.CompilerFence:      compilerFence,
	intrinsic.FullFence:          fullFence,
}

// HasExpansion reports whether a call of a method may be replaced by its intrinsic.
func HasExpansion(id intrinsic.ID) bool { return expansions[id] != nil }

// build builds the method's intrinsic if it has one that applies here, and reports whether it has.
func (c libraryCall) build() bool {
	b := c.b
	m := c.method
	if m.Class.Loader != b.f.VM.Boot {
		return false
	}
	id := intrinsic.Find(m.Class.Name, m.Name, m.Descriptor).ID
	if expansions[id] == nil || !m.MayBeIntrinsic() && id != intrinsic.ReachabilityFence {
		return false
	}
	allowed := b.Off.On(passes.Intrinsics) && !b.f.HasTrapped(b.method, b.pc, profile.Intrinsic)
	return (allowed || id == intrinsic.ReachabilityFence) && expansions[id](c)
}

// keepAlive is no optimization, and cannot be turned off: the method is empty, so its argument would be dead.
func keepAlive(c libraryCall) bool {
	c.b.add(ssa.KeepAlive, ssa.Void, c.args[0])
	return true
}

// gives pushes an intrinsic's result.
func (c libraryCall) gives(result *ssa.Value) bool {
	c.b.push(result)
	return true
}

func (c libraryCall) givesBool(result bool) bool {
	return c.gives(c.b.f.Int(int64(java.Bool(result).Bits)))
}

// expect leaves the call to the method unless a condition holds.
func (c libraryCall) expect(a *ssa.Value, cond ssa.Cond, other *ssa.Value) *ssa.Value {
	return c.b.guard(is(a, cond, other), profile.Intrinsic)
}

// operation is one value of the call's arguments, with a K.
func operation(op ssa.Op, k int64) expansion {
	return func(c libraryCall) bool {
		v := c.b.f.NewValue(op, c.result, c.args...)
		v.K = k
		return c.gives(c.b.simplify(v))
	}
}

// needing is an expansion for processors with a feature.
func needing(feature *bool, expand expansion) expansion {
	return func(c libraryCall) bool { return *feature && expand(c) }
}

// callerClass knows who called the method that asks, if that has been inlined.
func callerClass(c libraryCall) bool {
	for p := c.b.caller; p != nil; p = p.caller {
		if !p.method.IgnoredByCallerWalk() {
			return c.gives(c.b.f.MirrorOf(p.method.Class))
		}
	}
	return false
}

func absolute(c libraryCall) bool {
	return c.gives(c.b.compute(ssa.Max, c.result, c.args[0], c.b.compute(ssa.Neg, c.result, c.args[0])))
}

func firstArgument(c libraryCall) bool { return c.gives(c.args[0]) }
func isConstant(c libraryCall) bool    { return c.givesBool(c.args[0].IsConst()) }

func checkIndex(c libraryCall) bool {
	c.expect(c.args[1], ssa.Ge, c.b.f.Int(0))
	c.expect(c.args[0], ssa.Below, c.args[1])
	return c.gives(c.args[0])
}

// identityHash reads a hash that is in the lock word. Null's is 0, and so goes to the method.
func identityHash(c libraryCall) bool {
	b := c.b
	word := b.add(ssa.LoadRaw, ssa.Int, c.args[0], b.f.Long(heap.LockWord))
	word.MemType = ssa.Int32
	word.K = int64(ssa.InHeap)
	// Rotated so, a word with a hash has no bit above it, and is not 0.
	hash := b.compute(ssa.Rotl, ssa.Int, word, b.f.Int(32-locks.LockTagBits))
	b.ifElse(is(b.compute(ssa.Add, ssa.Int, hash, b.f.Int(-1)), ssa.Below, b.f.Int(1<<(32-locks.LockTagBits)-1)), 0.95,
		func() { b.push(hash) },
		func() { c.direct() })
	return true
}

func refersTo(c libraryCall) bool {
	referent := c.b.memory.fieldAccess(ssa.Load, ssa.Ref, c.method.Class.Field("referent"), c.args[0])
	return c.gives(c.b.test(is(referent, ssa.Eq, c.args[1])))
}
