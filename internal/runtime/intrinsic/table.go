package intrinsic

import (
	"runtime"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/runtime/strictmath"
)

const (
	object = "Ljava/lang/Object;"
	class  = "Ljava/lang/Class;"
)

// table collects the rows, class by class.
type table struct {
	rows  []Row
	class string
}

func (t *table) add(name, descriptor string, instruction bytecode.Op, id ID) {
	t.rows = append(t.rows, Row{t.class, name, descriptor, instruction, id})
}

func (t *table) instruction(name, descriptor string, op bytecode.Op) {
	t.add(name, descriptor, op, None)
}
func (t *table) optimized(name, descriptor string, id ID) { t.add(name, descriptor, bytecode.Nop, id) }

func list() []Row {
	t := table{rows: make([]Row, 0, 320)}
	t.numbers()
	t.objects()
	t.arrays()
	t.strings()
	t.codes()
	t.cryptography()
	t.bigNumbers()
	t.unsafe()
	return t.rows
}

func (t *table) numbers() {
	for _, name := range []string{"java/lang/Math", "java/lang/StrictMath"} {
		t.class = name
		t.instruction("sqrt", "(D)D", bytecode.Sqrt)
		t.optimized("abs", "(I)I", AbsInteger)
		t.optimized("abs", "(J)J", AbsInteger)
		t.optimized("abs", "(F)F", AbsFloat)
		t.optimized("multiplyHigh", "(JJ)J", MultiplyHigh)
		t.optimized("rint", "(D)D", Rint)
		t.optimized("floor", "(D)D", Floor)
		t.optimized("ceil", "(D)D", Ceil)
		t.optimized("fma", "(FFF)F", Fma)
		t.optimized("fma", "(DDD)D", Fma)
	}

	t.class = "java/lang/StrictMath"
	for _, f := range strictmath.Functions {
		if f.Name != "sqrt" {
			t.optimized(f.Name, "("+strings.Repeat("D", f.Parameters)+")D", MathCall)
		}
	}

	t.class = "java/lang/Math"
	t.optimized("multiplyExact", "(JJ)J", MultiplyExact)
	t.instruction("abs", "(D)D", bytecode.Dabs)
	t.instruction("min", "(II)I", bytecode.Imin)
	t.instruction("min", "(JJ)J", bytecode.Lmin)
	t.instruction("max", "(II)I", bytecode.Imax)
	t.instruction("max", "(JJ)J", bytecode.Lmax)
	t.optimized("min", "(FF)F", MinFloat)
	t.optimized("min", "(DD)D", MinFloat)
	t.optimized("max", "(FF)F", MaxFloat)
	t.optimized("max", "(DD)D", MaxFloat)

	t.class = "java/lang/Float"
	t.instruction("floatToRawIntBits", "(F)I", bytecode.FloatBits)
	t.instruction("intBitsToFloat", "(I)F", bytecode.BitsFloat)

	t.class = "java/lang/Double"
	t.instruction("doubleToRawLongBits", "(D)J", bytecode.DoubleBits)
	t.instruction("longBitsToDouble", "(J)D", bytecode.BitsDouble)

	t.class = "java/lang/Integer"
	t.instruction("rotateLeft", "(II)I", bytecode.Irotl)
	t.instruction("numberOfLeadingZeros", "(I)I", bytecode.Inlz)
	t.instruction("numberOfTrailingZeros", "(I)I", bytecode.Intz)
	t.instruction("bitCount", "(I)I", bytecode.Ipopcount)
	t.optimized("reverseBytes", "(I)I", ReverseBytes)
	t.optimized("compress", "(II)I", GatherBits)
	t.optimized("expand", "(II)I", ScatterBits)

	t.class = "java/lang/Long"
	t.instruction("rotateLeft", "(JI)J", bytecode.Lrotl)
	t.instruction("numberOfLeadingZeros", "(J)I", bytecode.Lnlz)
	t.instruction("numberOfTrailingZeros", "(J)I", bytecode.Lntz)
	t.instruction("bitCount", "(J)I", bytecode.Lpopcount)
	t.optimized("reverseBytes", "(J)J", ReverseBytes)
	t.optimized("compress", "(JJ)J", GatherBits)
	t.optimized("expand", "(JJ)J", ScatterBits)
}

func (t *table) objects() {
	t.class = "java/lang/Object"
	t.instruction("<init>", "()V", bytecode.ObjectInit)
	t.instruction("getClass", "()"+class, bytecode.GetClass)
	t.optimized("hashCode", "()I", IdentityHash)
	t.optimized("clone", "()"+object, Clone)

	t.class = "java/lang/System"
	t.optimized("identityHashCode", "("+object+")I", IdentityHash)
	t.optimized("arraycopy", "("+object+"I"+object+"II)V", ArrayCopy)

	for _, of := range [][2]string{{"Character", "C"}, {"Short", "S"}, {"Integer", "I"}, {"Long", "J"}} {
		t.class = "java/lang/" + of[0]
		t.optimized("valueOf", "("+of[1]+")L"+t.class+";", Box)
	}

	t.class = "java/lang/Thread"
	t.instruction("currentThread", "()Ljava/lang/Thread;", bytecode.CurrentThread)

	t.class = "java/lang/Class"
	t.optimized("isInstance", "("+object+")Z", IsInstance)
	t.optimized("isAssignableFrom", "("+class+")Z", IsAssignableFrom)
	t.optimized("isArray", "()Z", IsArray)
	t.optimized("isInterface", "()Z", IsInterface)
	t.optimized("isPrimitive", "()Z", IsPrimitive)
	t.optimized("isHidden", "()Z", IsHidden)
	t.optimized("getModifiers", "()I", Modifiers)
	t.optimized("getSuperclass", "()"+class, Superclass)

	t.class = "java/lang/reflect/Array"
	t.optimized("newArray", "("+class+"I)"+object, NewArray)
	t.optimized("getLength", "("+object+")I", ArrayLength)

	t.class = "java/lang/ref/Reference"
	t.optimized("refersTo0", "("+object+")Z", RefersTo)
	t.optimized("reachabilityFence", "("+object+")V", ReachabilityFence)

	t.class = "java/lang/invoke/MethodHandleImpl"
	t.optimized("isCompileConstant", "("+object+")Z", IsCompileConstant)
	t.optimized("profileBoolean", "(Z[I)Z", ProfileBoolean)

	t.class = "jdk/internal/reflect/Reflection"
	t.optimized("getCallerClass", "()"+class, CallerClass)
}

func (t *table) arrays() {
	t.class = "java/util/Arrays"
	for _, element := range []string{"Z", "B", "C", "S", "I", "J"} {
		t.optimized("fill", "(["+element+element+")V", Fill)
		t.optimized("fill", "(["+element+"II"+element+")V", Fill)
		t.optimized("equals", "(["+element+"["+element+")Z", ArrayEquals)
	}
	for _, element := range []string{"B", "C", "S", "I"} {
		t.optimized("hashCode", "(["+element+")I", HashArray)
	}

	t.class = "java/util/DualPivotQuicksort"
	for _, element := range []string{"I", "J", "F", "D"} {
		t.optimized("sort", "(L"+t.class+"$Sorter;["+element+"III)V", SortRange)
	}

	t.class = "jdk/internal/util/Preconditions"
	t.optimized("checkIndex", "(IILjava/util/function/BiFunction;)I", CheckIndex)

	t.class = "jdk/internal/util/ArraysSupport"
	t.optimized("vectorizedMismatch", "("+object+"J"+object+"JII)I", Mismatch)
}

func (t *table) unsafe() {
	t.class = "jdk/internal/misc/Unsafe"
	t.optimized("loadFence", "()V", CompilerFence)
	t.optimized("storeFence", "()V", CompilerFence)
	t.optimized("storeStoreFence", "()V", CompilerFence)
	t.optimized("fullFence", "()V", FullFence)
	t.optimized("allocateInstance", "("+class+")"+object, AllocateInstance)

	const address = "(" + object + "J"
	t.optimized("copyMemory0", address+object+"JJ)V", CopyMemory)
	t.optimized("copySwapMemory0", address+object+"JJJ)V", CopySwapped)
	t.optimized("setMemory0", address+"JB)V", SetMemory)

	const none = bytecode.Nop
	// The instructions have no fences. On arm64 a volatile load needs one, as does a compare-and-set without LSE.
	ordered := runtime.GOARCH == "amd64"
	onlyIf := func(safe bool, op bytecode.Op) bytecode.Op {
		if safe {
			return op
		}
		return none
	}
	for _, of := range []struct {
		name, descriptor        string
		get, put, compareAndSet bytecode.Op
	}{
		{"Boolean", "Z", none, none, none},
		{"Byte", "B", bytecode.UnsafeGetI8, bytecode.UnsafePut8, none},
		{"Short", "S", bytecode.UnsafeGetI16, bytecode.UnsafePut16, none},
		{"Char", "C", bytecode.UnsafeGetU16, bytecode.UnsafePut16, none},
		{"Int", "I", bytecode.UnsafeGet32, bytecode.UnsafePut32, bytecode.UnsafeCas32},
		{"Long", "J", bytecode.UnsafeGet64, bytecode.UnsafePut64, bytecode.UnsafeCas64},
		{"Float", "F", none, none, none},
		{"Double", "D", none, none, none},
		{"Reference", object, bytecode.UnsafeGetRef, bytecode.UnsafePutRef, bytecode.UnsafeCasRef},
	} {
		value := of.descriptor
		get, put := address+")"+value, address+value+")V"
		t.add("get"+of.name, get, of.get, RawLoad)
		t.add("get"+of.name+"Volatile", get, onlyIf(ordered, of.get), VolatileLoad)
		t.add("put"+of.name, put, of.put, RawStore)
		t.optimized("put"+of.name+"Volatile", put, VolatileStore)
		t.optimized("put"+of.name+"Release", put, RawStore)
		t.optimized("put"+of.name+"Opaque", put, RawStore)
		if of.compareAndSet != none {
			instruction := onlyIf(ordered || cpu.ARM64.HasATOMICS, of.compareAndSet)
			t.add("compareAndSet"+of.name, address+value+value+")Z", instruction, CompareAndSet)
			t.optimized("compareAndExchange"+of.name, address+value+value+")"+value, CompareAndExchange)
		}
		if value == "I" || value == "J" {
			t.optimized("getAndAdd"+of.name, address+value+")"+value, GetAndAdd)
		}
		if strings.Contains("SCIJ", value) { // amd64 needs no alignment
			t.optimized("get"+of.name+"Unaligned", get, RawLoad)
			t.optimized("put"+of.name+"Unaligned", put, RawStore)
		}
	}
}
