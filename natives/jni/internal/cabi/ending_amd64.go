package cabi

import (
	"fmt"
	"syscall"

	"github.com/ebitengine/purego"
)

// When Go ends an OS thread, libc goes on to run the thread's destructors, and
// libraries detach from the JVM in those. Go has left a dead goroutine in the
// thread's storage by then, and would crash on it. So such a thread is marked, and
// forgets the goroutine before it calls back: Go then takes it for a thread of C's.
// The mark is a key's value. Libc clears it among the destructors, so its own forgets too.

// FirstLateEntry is the first of the entries that a thread may call in its destructors. It may call any Stub.
const FirstLateEntry = Entries - 8

// The thunks read these, and the linker sets the last.
var (
	endingKey                Key
	getSpecific, setSpecific uintptr //nolint:unused // assembly reads them
	forgetThunk              uintptr
)

func makeEndingKey() {
	var err error
	endingKey, err = NewKey(Address(forgetThunk))
	if err != nil {
		panic(err)
	}
	// Where pthread_key_create is, so are these.
	getSpecific, _ = purego.Dlsym(purego.RTLD_DEFAULT, "pthread_getspecific")
	setSpecific, _ = purego.Dlsym(purego.RTLD_DEFAULT, "pthread_setspecific")
}

// ThreadEnds comes last on a goroutine that takes its locked OS thread with it, and after Handle.
func ThreadEnds() { endingKey.Set(1) }

// Key is a pthread_key_t: a variable of which each OS thread has its own.
type Key uint32

// NewKey makes a key. As a thread ends, the destructor is called with the value that it has set.
func NewKey(destructor Address) (Key, error) {
	var create func(key *Key, destructor Address) int32
	purego.RegisterLibFunc(&create, purego.RTLD_DEFAULT, "pthread_key_create")
	key := new(Key)
	if status := create(key, destructor); status != 0 {
		return 0, fmt.Errorf("pthread_key_create: %w", syscall.Errno(status))
	}
	return *key, nil
}

// Set gives the key a value on the calling OS thread. It comes after Handle.
func (k Key) Set(value Address) { purego.SyscallN(setSpecific, uintptr(k), uintptr(value)) }

// Delete gives the key back. Its destructor is called no more.
func (k Key) Delete() {
	var remove func(Key) int32
	purego.RegisterLibFunc(&remove, purego.RTLD_DEFAULT, "pthread_key_delete")
	remove(k)
}

// Exit ends the process through libc, which runs exit handlers and flushes C's streams.
func Exit(status int) { loadLibc().exit(int32(status)) }
