package ssa

// Op is what a value does. Arithmetic is Java's, on the value's kind.
type Op uint8

// The operations.
const (
	Nop     Op = iota // holds the place of a guard that was proved needless
	Const             // K is the number, a float's bits, or a reference's handle
	Param             // K is the local that holds it on entry
	Phi               // an argument for each predecessor
	Pi                // a pi node: its argument with a better Type, which Dep has made true
	Virtual           // an object that is not allocated; K is an array's length

	Add
	Sub
	Mul
	Div
	Rem
	Neg
	And
	Or
	Xor
	Shl
	Shr
	Ushr
	Rotl
	Min
	Max
	Abs
	Sqrt
	Round // to a whole number, in the processor's mode K
	Fma
	MathCall // strictmath.Functions[K], of two arguments
	MulHigh
	LeadingZeros
	TrailingZeros
	BitCount
	SwapBytes
	Convert
	Narrow   // to MemType
	Bitcast  // the same bits as another kind
	Compare3 // -1, 0 or 1, and K if unordered
	Test     // 1 if Cond holds of two arguments
	Select   // the third argument if Cond holds of the first two, else the fourth

	ClassOf       // the class word, 0 for null
	Length        // 0 for null
	Metadata      // a MemType that never changes, at K from a class word or another offset in the heap
	Mirror        // the Class object of a class word
	ClassOfMirror // the class word of a Class object, which holds it at K
	IsInstance    // 1 if an object belongs to the class word that follows
	CanStore      // 1 if an array may hold an object
	Lookup        // the method that Selector picks for an object, or 0

	Load            // at K in an object, or at K from the heap's base; with an index, that many elements further on
	Store           // the arguments of Load, and then the value
	LoadRaw         // Unsafe's: an object or null, and an offset. K is a RawBase
	StoreRaw        // the arguments of LoadRaw, and then the value
	CompareExchange // the arguments of LoadRaw, the expected value and the new one; it gives the old one
	FetchAdd        // the arguments of LoadRaw, and what to add
	Fence           // orders accesses; the processor's too if K is 1
	Thread          // the current thread
	IsInitialized   // 1 if the class of Type is initialised, or this thread is at it
	KeepAlive       // its argument is reachable up to here
	AddressOf       // that of a Load. No safepoint lies between it and its use
	Uncompress      // the address of an array, which only the back end makes
	Routine         // calls the routines.ID K, which may read and write arrays
	PureRoutine     // the same for one that is pure
	Vector          // runs its Kernel
	VectorResult    // the reduction K of the Vector before it, with only others of its sort between
	ExceptionObject // the throwable at the start of a Catch's second successor
	Checkpoint      // a state at which an allocation could be made, until escape analysis is done
	LoopEntry       // ends a loop's preheader, with the state for the guards that move there
	Guard           // Cond holds of two arguments, or else the third is null. K is a Pruned
	Poll            // the safepoint poll
	New             // an instance of Type, or an array of it with a length
	Box             // valueOf of a number, which Field holds, with the cache that follows. It is no effect
	Lock            // takes a monitor
	ElidedLock      // stands in states for the monitor of a Virtual
	Unlock          // releases the monitor of Dep, the last one taken
	Call            // a method's address and its arguments
	RuntimeCall     // leaves the instruction at its pc to the runtime
	Throw           // K is the abi.Exit

	Goto
	If
	Switch
	Catch // follows a Call, RuntimeCall or Throw: to the first successor if that returns, else to the second
	Return
	Deopt
	Unreachable
)

type trait uint8

const (
	pure     trait = 1 << iota // its result follows from its arguments alone
	commutes                   // its two arguments may be exchanged
	effect                     // it must run even if its result is not used
	barrier                    // it may change any memory, or make another thread's changes seen
	calls                      // no register survives it
)

var ops = [...]struct {
	name   string
	traits trait
}{
	Nop:             {"nop", 0},
	Const:           {"const", 0},
	Param:           {"param", 0},
	Phi:             {"phi", 0},
	Pi:              {"pi", pure},
	Virtual:         {"virtual", 0},
	Add:             {"add", pure | commutes},
	Sub:             {"sub", pure},
	Mul:             {"mul", pure | commutes},
	Div:             {"div", pure},
	Rem:             {"rem", pure},
	Neg:             {"neg", pure},
	And:             {"and", pure | commutes},
	Or:              {"or", pure | commutes},
	Xor:             {"xor", pure | commutes},
	Shl:             {"shl", pure},
	Shr:             {"shr", pure},
	Ushr:            {"ushr", pure},
	Rotl:            {"rotl", pure},
	Min:             {"min", pure | commutes},
	Max:             {"max", pure | commutes},
	Abs:             {"abs", pure},
	Sqrt:            {"sqrt", pure},
	Round:           {"round", pure},
	Fma:             {"fma", pure},
	MathCall:        {"math-call", pure},
	MulHigh:         {"mul-high", pure | commutes},
	LeadingZeros:    {"leading-zeros", pure},
	TrailingZeros:   {"trailing-zeros", pure},
	BitCount:        {"bit-count", pure},
	SwapBytes:       {"swap-bytes", pure},
	Convert:         {"convert", pure},
	Narrow:          {"narrow", pure},
	Bitcast:         {"bitcast", pure},
	Compare3:        {"compare3", pure},
	Test:            {"test", pure},
	Select:          {"select", pure},
	ClassOf:         {"class-of", pure},
	Length:          {"length", pure},
	Metadata:        {"metadata", pure},
	Mirror:          {"mirror", pure},
	ClassOfMirror:   {"class-of-mirror", pure},
	IsInstance:      {"is-instance", pure},
	CanStore:        {"can-store", pure},
	Lookup:          {"lookup", pure},
	Load:            {"load", 0},
	Store:           {"store", effect},
	LoadRaw:         {"load-raw", 0},
	StoreRaw:        {"store-raw", effect | barrier},
	CompareExchange: {"compare-exchange", effect | barrier},
	FetchAdd:        {"fetch-add", effect | barrier},
	Fence:           {"fence", effect | barrier},
	Thread:          {"thread", 0},
	IsInitialized:   {"is-initialized", 0},
	KeepAlive:       {"keep-alive", effect},
	AddressOf:       {"address-of", 0},
	Uncompress:      {"uncompress", 0},
	Routine:         {"routine", effect},
	PureRoutine:     {"pure-routine", pure},
	Vector:          {"vector", effect},
	VectorResult:    {"vector-result", 0},
	ExceptionObject: {"exception-object", effect},
	Checkpoint:      {"checkpoint", effect},
	LoopEntry:       {"loop-entry", effect},
	Guard:           {"guard", effect},
	Poll:            {"poll", effect},
	New:             {"new", effect},
	Box:             {"box", 0},
	Lock:            {"lock", effect | barrier},
	ElidedLock:      {"elided-lock", 0},
	Unlock:          {"unlock", effect},
	Call:            {"call", effect | barrier | calls},
	RuntimeCall:     {"runtime-call", effect | barrier | calls},
	Throw:           {"throw", effect | barrier | calls},
	Goto:            {"goto", effect},
	If:              {"if", effect},
	Switch:          {"switch", effect},
	Catch:           {"catch", effect},
	Return:          {"return", effect},
	Deopt:           {"deopt", effect},
	Unreachable:     {"unreachable", effect},
}

func (op Op) String() string { return ops[op].name }

// Pure reports whether equal arguments give equal results.
func (op Op) Pure() bool { return ops[op].traits&pure != 0 }

// Commutes reports whether the two arguments may be exchanged.
func (op Op) Commutes() bool { return ops[op].traits&commutes != 0 }

// Calls reports whether other Java code runs, after which no register holds what it did.
func (op Op) Calls() bool { return ops[op].traits&calls != 0 }

// HasEffect reports whether the value must run even if nothing uses it.
func (v *Value) HasEffect() bool { return ops[v.Op].traits&effect != 0 || v.Volatile }

// Barrier reports whether nothing that was read before the value is known after it.
func (v *Value) Barrier() bool { return ops[v.Op].traits&barrier != 0 || v.Volatile }
