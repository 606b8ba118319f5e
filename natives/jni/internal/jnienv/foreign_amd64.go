package jnienv

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
)

// The class library does most of java.lang.foreign. It takes structs apart, checks and holds arenas, and
// assigns each primitive its storage. What is left is to move those primitives, and to cross.

// foreignCalls keeps alive the calls that Java and C know by address. The linker's lock guards it.
type foreignCalls struct {
	downcalls map[int64]*downcall
	upcalls   map[int64]*upcall
	// detaching has a value on each thread that an upcall has attached. It is made with the first upcall.
	detaching *cabi.Key
}

func (f *foreignCalls) close() {
	for _, u := range f.upcalls {
		u.retire()
	}
	if f.detaching != nil {
		f.detaching.Delete()
	}
	*f = foreignCalls{}
}

// ofForeign returns the native behind a method of java.lang.foreign's implementation, or nil.
func (l *Linker) ofForeign(m *classes.Method) vm.Func {
	switch m.Class.Name {
	case "jdk/internal/vm/ForeignLinkerSupport":
		return func(*vm.Thread) bool { return true }
	case "java/lang/invoke/MethodHandle":
		if m.Name == "linkToNative" {
			return l.linkToNative(m)
		}
	case "jdk/internal/foreign/abi/NativeEntryPoint", "jdk/internal/foreign/abi/UpcallLinker",
		"jdk/internal/foreign/abi/UpcallStubs":
		return map[string]vm.Func{
			"registerNatives":   l.start,
			"makeDowncallStub":  l.makeDowncall,
			"freeDowncallStub0": l.freeDowncall,
			"makeUpcallStub":    l.makeUpcall,
			"freeUpcallStub0":   l.freeUpcall,
		}[m.Name]
	}
	return nil
}

// storage is a VMStorage: where the library has put a value.
type storage struct {
	kind  storageKind
	index int // of a register, or an offset in the stack
}

// storageKind is X86_64Architecture.StorageType.
type storageKind int32

const (
	noStorage storageKind = iota - 1 // the library has null for the offset of a heap segment
	intStorage
	vectorStorage
	_ // the x87's registers, which the library never assigns
	stackStorage
	placeholderStorage
)

// The numbers of the integer registers, as instructions encode them.
const (
	rax = 0
	rcx = 1
	rdx = 2
	rsi = 6
	rdi = 7
	r8  = 8
	r9  = 9
)

// These stand for what the VM needs itself, and vectorCount for what a variadic function is told.
var (
	targetAddress = storage{placeholderStorage, 0}
	returnBuffer  = storage{placeholderStorage, 1}
	capturedState = storage{placeholderStorage, 2}
	vectorCount   = storage{intStorage, rax}
)

// storagesIn reads a VMStorage[].
func storagesIn(t *vm.Thread, array java.Object) []storage {
	storages := make([]storage, objects.Length(t, array))
	for i := range storages {
		storages[i].kind = noStorage
		if o := objects.Element(t, array, i); !o.IsNull() {
			storages[i].kind = storageKind(objects.Get(t, o, "type").Int())
			storages[i].index = int(objects.Get(t, o, "indexOrOffset").Int())
		}
	}
	return storages
}

func (s storage) unknown() error {
	return java.Errorf("java/lang/UnsupportedOperationException",
		"the System V ABI passes nothing in storage of type %d with index %d", s.kind, s.index)
}

// location is for an argument.
func (s storage) location() (cabi.Location, error) {
	register := slices.Index([]int{rdi, rsi, rdx, rcx, r8, r9}, s.index)
	switch {
	case s.kind == intStorage && register >= 0:
		return cabi.FirstInt + cabi.Location(register), nil
	case s.kind == vectorStorage && cabi.FirstFloat+cabi.Location(s.index) < cabi.FirstStack:
		return cabi.FirstFloat + cabi.Location(s.index), nil
	case s.kind == stackStorage && s.index%8 == 0:
		return cabi.FirstStack + cabi.Location(s.index/8), nil
	}
	return 0, s.unknown()
}

// resultPart is a register of a result, with its place in the return buffer if there are several.
type resultPart struct {
	register int // in cabi.Results
	offset   cabi.Address
}

// resultPartsIn reads the VMStorage[] of a result.
func resultPartsIn(t *vm.Thread, array java.Object) (parts []resultPart, _ error) {
	var offset cabi.Address
	for _, s := range storagesIn(t, array) {
		switch s {
		case storage{intStorage, rax}, storage{intStorage, rdx}:
			parts = append(parts, resultPart{cabi.IntResult + s.index/rdx, offset})
			offset += 8
		case storage{vectorStorage, 0}, storage{vectorStorage, 1}:
			parts = append(parts, resultPart{cabi.FloatResult + s.index, offset})
			offset += 16
		default:
			return nil, s.unknown()
		}
	}
	return parts, nil
}

// descriptorOf returns that of a MethodType.
func descriptorOf(t *vm.Thread, methodType java.Object) (string, error) {
	text, err := t.CallVirtual(methodType, "toMethodDescriptorString", "()Ljava/lang/String;")
	if err != nil {
		return "", err
	}
	return objects.String(t, text.Object()), nil
}
