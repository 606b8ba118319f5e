package cabi

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// Stub is a C function that calls a Go function. Unlike the entries, stubs have no fixed number.
type Stub struct {
	code     Address
	function atomic.Pointer[func(*Callback)]
}

// Stubs are made a page at a time, and their code never changes. The page starts with the address of enter.
const (
	stubPage = 4096
	stubSize = 16
)

var stubs struct {
	sync.Mutex
	pages [][]Stub // keeps those alive that only C points to
	free  []*Stub
}

// NewStub makes a stub, after Handle. The function must not panic.
func NewStub(function func(*Callback)) (*Stub, error) {
	stubs.Lock()
	defer stubs.Unlock()
	if len(stubs.free) == 0 {
		if err := addStubs(); err != nil {
			return nil, fmt.Errorf("no executable memory for a call from C: %w", err)
		}
	}
	s := stubs.free[0]
	stubs.free = stubs.free[1:]
	s.function.Store(&function)
	return s, nil
}

// Address returns the C function.
func (s *Stub) Address() Address { return s.code }

// Free lets the stub be used again, after those that were freed before it. Until then it calls what it did.
func (s *Stub) Free() {
	stubs.Lock()
	defer stubs.Unlock()
	stubs.free = append(stubs.free, s)
}

func addStubs() error {
	memory, err := unix.Mmap(-1, 0, stubPage, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return err
	}
	binary.LittleEndian.PutUint64(memory, uint64(enterThunk))
	page := make([]Stub, stubPage/stubSize-1)
	for i := range page {
		start := (i + 1) * stubSize
		page[i].code = AddressOf(&memory[start])
		code := append(memory[start:start], 0x48, 0xb8) // MOVQ $stub, AX
		code = binary.LittleEndian.AppendUint64(code, uint64(AddressOf(&page[i])))
		code = append(code, 0xff, 0x25) // JMP through the page's first word
		binary.LittleEndian.AppendUint32(code, uint32(-(start + stubSize)))
	}
	if err := unix.Mprotect(memory, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		return errors.Join(err, unix.Munmap(memory))
	}
	stubs.pages = append(stubs.pages, page)
	for i := range page {
		stubs.free = append(stubs.free, &page[i])
	}
	return nil
}
