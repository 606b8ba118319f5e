package routines

import (
	"fmt"
	"slices"
	"sync"

	"github.com/tosvm/tosvm/jit/internal/abi"
	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// Library has the routines that lie in one memory for code.
type Library struct {
	memory *x.Memory

	mu        sync.Mutex
	plain     *x.Assembler
	addresses [count]uintptr
}

// NewLibrary returns a library that has assembled nothing yet.
func NewLibrary(memory *x.Memory) *Library { return &Library{memory: memory} }

// Address returns where a routine is. It fails only if the memory is full.
func (l *Library) Address(id ID) (address uintptr, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.addresses[id] == 0 {
		l.addresses[id], err = l.assemble(id)
	}
	return l.addresses[id], err
}

func (l *Library) assemble(id ID) (uintptr, error) {
	if l.plain == nil {
		l.plain = x.NewAssembler()
	}
	l.plain.Reset()
	a := &assembler{Assembler: l.plain}
	d := id.Descriptor()
	d.emit(a)
	if err := a.placeConstants(l.memory); err != nil {
		return 0, err
	}
	for r := range a.Registers() {
		if r != x.SP && r != abi.Heap && r != abi.Thread && !slices.Contains(d.Changes, r) {
			panic(fmt.Sprintf("routine %d uses register %d, which its descriptor lacks", id, r))
		}
	}
	address, _, err := a.Install(l.memory)
	return address, err
}
