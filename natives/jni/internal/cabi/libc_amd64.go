package cabi

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

type libc struct {
	stackOf  func(thread Address, attributes unsafe.Pointer) int32
	getStack func(attributes unsafe.Pointer, low, size *Address) int32
	destroy  func(attributes unsafe.Pointer) int32
	calloc   func(count, size uintptr) Address
	exit     func(status int32)
}

var loadLibc = sync.OnceValue(func() (c libc) {
	purego.RegisterLibFunc(&c.stackOf, purego.RTLD_DEFAULT, "pthread_getattr_np")
	purego.RegisterLibFunc(&c.getStack, purego.RTLD_DEFAULT, "pthread_attr_getstack")
	purego.RegisterLibFunc(&c.destroy, purego.RTLD_DEFAULT, "pthread_attr_destroy")
	purego.RegisterLibFunc(&c.calloc, purego.RTLD_DEFAULT, "calloc")
	purego.RegisterLibFunc(&c.exit, purego.RTLD_DEFAULT, "exit")
	return c
})

// StackEnd returns the lowest address of a live thread's stack, or 0 if the system does not tell.
func StackEnd(thread Address) (low Address) {
	var attributes [8]uint64 // a pthread_attr_t
	var size Address
	c := loadLibc()
	at := unsafe.Pointer(&attributes)
	if c.stackOf(thread, at) == 0 {
		c.getStack(at, &low, &size)
		c.destroy(at)
	}
	return low
}

// Permanent returns a zero T that is never freed, and in which Go's collector sees no pointers.
func Permanent[T any]() *T { return At[T](loadLibc().calloc(1, unsafe.Sizeof(*new(T)))) }

// errnoOffset is the distance from a thread's address to its errno, which is the same for all threads.
var errnoOffset Address //nolint:unused // assembly reads it

func findErrno() {
	var errno, self func() Address
	purego.RegisterLibFunc(&errno, purego.RTLD_DEFAULT, "__errno_location")
	purego.RegisterLibFunc(&self, purego.RTLD_DEFAULT, "pthread_self")
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	errnoOffset = errno() - self()
}
