// Package lang holds the natives that need the VM's insides: java.lang, its
// reflection and method handles, and Unsafe. A Java class has a file, which it
// shares only with classes too small for one of their own.
//
// A function named after a class lists that class's natives. Those that keep
// state for their VM are methods of the value that holds it.
package lang

import (
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// The throwables that several files name.
const (
	illegalArgument = "java/lang/IllegalArgumentException"
	classNotFound   = "java/lang/ClassNotFoundException"
	internalError   = "java/lang/InternalError"
	unsupported     = "java/lang/UnsupportedOperationException"
	outOfBounds     = "java/lang/ArrayIndexOutOfBoundsException"
)

// Array classes.
const (
	objectArray = "[Ljava/lang/Object;"
	classArray  = "[Ljava/lang/Class;"
	stringArray = "[Ljava/lang/String;"
)

// Register adds the package's natives to the table of one VM.
func Register(table *registry.Table, h *registry.Host) {
	env := environment{h}
	memory, signals, walks := new(nativeMemory), &signals{host: h}, new(stackWalks)
	table.OnClose(memory.close)
	table.OnClose(signals.close)
	for name, methods := range map[string]func() registry.Methods{
		"java/io/ObjectStreamClass":                          objectStreamClass,
		"java/lang/Class":                                    env.class,
		"java/lang/ClassLoader":                              env.classLoader,
		"java/lang/Double":                                   double,
		"java/lang/Float":                                    float,
		"java/lang/Module":                                   module,
		"java/lang/NullPointerException":                     env.nullPointerException,
		"java/lang/Object":                                   object,
		"java/lang/Runtime":                                  env.runtime,
		"java/lang/SecurityManager":                          securityManager,
		"java/lang/Shutdown":                                 shutdown,
		"java/lang/StackStreamFactory":                       stackStreamFactory,
		"java/lang/StackStreamFactory$AbstractStackWalker":   walks.abstractStackWalker,
		"java/lang/StackTraceElement":                        stackTraceElement,
		"java/lang/String":                                   javaString,
		"java/lang/StringUTF16":                              stringUTF16,
		"java/lang/System":                                   signals.system,
		"java/lang/Thread":                                   thread,
		"java/lang/Throwable":                                throwable,
		"java/lang/invoke/MethodHandle":                      methodHandle,
		"java/lang/invoke/MethodHandleNatives":               methodHandleNatives,
		"java/lang/invoke/VarHandles":                        varHandles,
		"java/lang/ref/PhantomReference":                     phantomReference,
		"java/lang/ref/Reference":                            reference,
		"java/lang/reflect/Array":                            reflectArray,
		"java/lang/reflect/Executable":                       executable,
		"java/lang/reflect/Field":                            reflectField,
		"java/security/AccessController":                     accessController,
		"java/util/concurrent/atomic/AtomicLong":             atomicLong,
		"jdk/internal/loader/BootLoader":                     bootLoader,
		"jdk/internal/loader/NativeLibraries":                nativeLibraries,
		"jdk/internal/misc/CDS":                              cds,
		"jdk/internal/misc/ScopedMemoryAccess":               scopedMemoryAccess,
		"jdk/internal/misc/Signal":                           signals.signal,
		"jdk/internal/misc/Unsafe":                           memory.unsafe,
		"jdk/internal/misc/VM":                               env.vm,
		"jdk/internal/reflect/ConstantPool":                  constantPool,
		"jdk/internal/reflect/NativeConstructorAccessorImpl": constructorAccessor,
		"jdk/internal/reflect/NativeMethodAccessorImpl":      methodAccessor,
		"jdk/internal/reflect/Reflection":                    callerNatives,
		"jdk/internal/util/SystemProps$Raw":                  env.systemProps,
		"sun/instrument/InstrumentationImpl":                 instrumentation,
	} {
		table.Class(name, methods)
	}
	registerNewer(table)
}

// environment is what a VM was told, and what it found, when it was made.
type environment struct {
	*registry.Host
}

// nothingToSetUp stands for a native that readies the state of a C library, such as registerNatives.
func nothingToSetUp(*vm.Thread) {}

func always[T any](answer T) func(*vm.Thread) T { return func(*vm.Thread) T { return answer } }
