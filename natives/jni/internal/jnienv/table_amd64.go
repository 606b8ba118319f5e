package jnienv

import (
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/tosvm/tosvm/internal/runtime/threads"
	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
)

// function is one of the JNIEnv table. It runs on its thread, and its error becomes the pending exception.
type function func(*env, arguments) (uint64, error)

type definer func(name string, f function)

// failed is JNI_ERR.
const failed = ^uint64(0)

// arguments are those of a function. The first is the env.
type arguments struct{ *cabi.Callback }

func (a arguments) int(i int) int              { return int(int32(a.Ints[i])) }
func (a arguments) address(i int) cabi.Address { return cabi.Address(a.Ints[i]) }
func (a arguments) text(i int) string          { return a.address(i).String() }

func truth(b bool) (uint64, error) {
	if b {
		return 1, nil
	}
	return 0, nil
}

// javaType is a type as the names of functions spell it.
type javaType struct {
	name       string
	descriptor byte
	size       int
}

// javaTypes are in the table's order.
func javaTypes() []javaType {
	return []javaType{
		{"Object", 'L', 4}, {"Boolean", 'Z', 1}, {"Byte", 'B', 1}, {"Char", 'C', 2}, {"Short", 'S', 2},
		{"Int", 'I', 4}, {"Long", 'J', 8}, {"Float", 'F', 4}, {"Double", 'D', 8}, {"Void", 'V', 0},
	}
}

func fieldTypes() []javaType     { return javaTypes()[:9] }
func primitiveTypes() []javaType { return javaTypes()[1:9] }

// order is the JNIEnv table. A name with * stands for one of each result type, in
// three forms; with # for one of each field type; with % for one of each primitive type.
const order = `- - - - GetVersion DefineClass FindClass FromReflectedMethod FromReflectedField ToReflectedMethod
	GetSuperclass IsAssignableFrom ToReflectedField Throw ThrowNew ExceptionOccurred ExceptionDescribe ExceptionClear
	FatalError PushLocalFrame PopLocalFrame NewGlobalRef DeleteGlobalRef DeleteLocalRef IsSameObject NewLocalRef
	EnsureLocalCapacity AllocObject NewObject NewObjectV NewObjectA GetObjectClass IsInstanceOf
	GetMethodID Call*Method CallNonvirtual*Method GetFieldID Get#Field Set#Field
	GetStaticMethodID CallStatic*Method GetStaticFieldID GetStatic#Field SetStatic#Field
	NewString GetStringLength GetStringChars ReleaseStringChars NewStringUTF GetStringUTFLength GetStringUTFChars
	ReleaseStringUTFChars GetArrayLength NewObjectArray GetObjectArrayElement SetObjectArrayElement
	New%Array Get%ArrayElements Release%ArrayElements Get%ArrayRegion Set%ArrayRegion
	RegisterNatives UnregisterNatives MonitorEnter MonitorExit GetJavaVM GetStringRegion GetStringUTFRegion
	GetPrimitiveArrayCritical ReleasePrimitiveArrayCritical GetStringCritical ReleaseStringCritical
	NewWeakGlobalRef DeleteWeakGlobalRef ExceptionCheck NewDirectByteBuffer GetDirectBufferAddress
	GetDirectBufferCapacity GetObjectRefType GetModule IsVirtualThread GetStringUTFLengthAsLong`

// slotNames spells order out.
func slotNames() (names []string) {
	for name := range strings.FieldsSeq(order) {
		at := strings.IndexAny(name, "*#%")
		if at < 0 {
			names = append(names, name)
			continue
		}
		for _, each := range map[byte][]javaType{'*': javaTypes(), '#': fieldTypes(), '%': primitiveTypes()}[name[at]] {
			full := name[:at] + each.name + name[at+1:]
			names = append(names, full)
			if name[at] == '*' {
				names = append(names, full+"V", full+"A")
			}
		}
	}
	return names
}

// The JavaVM table takes the last entries.
const firstVMEntry = cabi.FirstLateEntry

type table struct {
	addresses [cabi.Entries]cabi.Address
	functions [firstVMEntry]function
}

// tables are the same for every VM, and are made when the first library is loaded.
var tables func() *table

func init() { tables = sync.OnceValue(newTable) }

func newTable() *table {
	t, names := new(table), slotNames()
	define := func(name string, f function) { t.functions[slices.Index(names, name)] = f }
	groups := []func(definer){
		referenceFunctions, classFunctions, methodFunctions, fieldFunctions,
		exceptionFunctions, stringFunctions, arrayFunctions,
	}
	for _, group := range groups {
		group(define)
	}
	for i := range t.addresses {
		if i >= firstVMEntry+destroyVM || i < firstVMEntry && t.functions[i] != nil {
			t.addresses[i] = cabi.Entry(i)
		}
	}
	t.addShortcuts(names)
	cabi.Handle(func(c *cabi.Callback) {
		if c.Entry >= firstVMEntry {
			c.Return(uint64(serveVM(c.Entry-firstVMEntry, arguments{c})))
		} else {
			cabi.At[env](cabi.Address(c.Ints[0])).serve(t.functions[c.Entry], c)
		}
	})
	return t
}

// serve runs a function for C. A panic halts the VM, and must not unwind C's frames.
func (e *env) serve(f function, c *cabi.Callback) {
	if e.sealed {
		e.abort("a critical function called back into Java")
	}
	if e.critical == 0 {
		e.thread.ToRunning()
	}
	mark, from, grown, panics := e.thread.Mark(), e.from, e.grown, debug.SetPanicOnFault(true)
	e.from, e.grown = c.Place, 0
	if from.Thread == c.Thread {
		e.grown = from.Stack - c.Stack
	}
	defer func() {
		if cause := recover(); cause != nil {
			_ = e.thread.VM.Halt(threads.NewFault(e.thread, cause))
			e.aborted = true
		}
		debug.SetPanicOnFault(panics)
		e.from, e.grown = from, grown
		e.thread.Release(mark)
		if e.critical == 0 {
			e.thread.ToBlocked()
		}
	}()
	result, err := f(e, arguments{c})
	c.Return(result)
	if err != nil {
		e.raise(err)
	}
}
