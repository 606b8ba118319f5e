package routines

import (
	"sync"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// Library has the routines that lie in one memory for code.
type Library struct {
	memory *x.Memory

	mu        sync.Mutex
	addresses [count]uintptr
}

// NewLibrary returns a library that has assembled nothing yet.
func NewLibrary(memory *x.Memory) *Library { return &Library{memory: memory} }

// Address returns where a routine is. It fails only if the memory is full.
func (l *Library) Address(id ID) (address uintptr, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.addresses[id] == 0 {
		a := x.NewAssembler()
		id.Descriptor().emit(a)
		l.addresses[id], _, err = a.Install(l.memory)
	}
	return l.addresses[id], err
}
