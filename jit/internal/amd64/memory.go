package amd64

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ErrFull reports that a Memory has no room left.
var ErrFull = errors.New("the memory for machine code is full")

// Alignment is that of each piece of code.
const Alignment = 64

// Memory holds code. It is one file in memory, mapped once to write and once to execute.
type Memory struct {
	writable, executable []byte

	mu   sync.Mutex
	used int
	free map[int][]int // the starts of freed pieces, by their size
}

// NewMemory reserves size bytes, which cost nothing until they are used.
func NewMemory(size int) (*Memory, error) {
	file, err := unix.MemfdCreate("tosvm-code", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("cannot make a file for machine code: %w", err)
	}
	m := &Memory{free: map[int][]int{}}
	err = unix.Ftruncate(file, int64(size))
	// Under `ulimit -f` the file stays empty, and its mappings only reserve the addresses for Anonymize.
	overLimit := errors.Is(err, unix.EFBIG)
	if overLimit {
		err = nil
	}
	if err == nil {
		m.writable, err = unix.Mmap(file, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err == nil {
		m.executable, err = unix.Mmap(file, 0, size, unix.PROT_READ|unix.PROT_EXEC, unix.MAP_SHARED)
	}
	if err == nil && overLimit {
		err = m.Anonymize()
	}
	err = errors.Join(err, unix.Close(file))
	if err != nil {
		_ = m.Close() // the first failure is the one to report
		return nil, fmt.Errorf("cannot map memory for machine code: %w", err)
	}
	return m, nil
}

// Anonymize replaces the file by memory without a name, at the same addresses. It comes before any code.
func (m *Memory) Anonymize() error {
	writable := unsafe.Pointer(&m.writable[0])
	size := uintptr(len(m.writable))
	const anonymous = unix.MAP_SHARED | unix.MAP_ANON | unix.MAP_FIXED | unix.MAP_NORESERVE
	_, err := unix.MmapPtr(-1, 0, writable, size, unix.PROT_READ|unix.PROT_WRITE, anonymous)
	if err == nil {
		// With an old size of 0 this maps the same pages a second time.
		executable := unsafe.Pointer(&m.executable[0])
		_, err = unix.MremapPtr(writable, 0, executable, size, unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED)
	}
	if err == nil {
		err = unix.Mprotect(m.executable, unix.PROT_READ|unix.PROT_EXEC)
	}
	if err != nil {
		return fmt.Errorf("cannot map machine code without a file: %w", err)
	}
	return nil
}

// Start returns the address that the first code will have.
func (m *Memory) Start() uintptr { return uintptr(unsafe.Pointer(&m.executable[0])) }

// Take returns the address of room for some code, and its bytes to write.
func (m *Memory) Take(size int) (uintptr, []byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	start := m.used
	room := roomFor(size)
	switch freed := m.free[room]; {
	case len(freed) > 0:
		start = freed[len(freed)-1]
		m.free[room] = freed[:len(freed)-1]
	case size > len(m.writable)-start:
		return 0, nil, ErrFull
	default:
		m.used += room
		m.trimWritable(start)
	}
	return m.Start() + uintptr(start), m.writable[start : start+size : start+size], nil
}

// trimWritable unmaps the pages of the writable view each time the code has grown by a stretch since an offset, or
// they would count twice as resident. The code stays, and a patch maps its page again.
func (m *Memory) trimWritable(before int) {
	const stretch = 512 << 10
	if end := m.used / stretch * stretch; end > before {
		_ = unix.Madvise(m.writable[:end], unix.MADV_DONTNEED) // it fails only for locked memory
	}
}

func roomFor(size int) int { return (size + Alignment - 1) &^ (Alignment - 1) }

// Free lets other code of the same size take the place of some that no thread can reach.
func (m *Memory) Free(address uintptr, code []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.free[roomFor(len(code))] = append(m.free[roomFor(len(code))], int(address-m.Start()))
}

// Close unmaps the code.
func (m *Memory) Close() error {
	return errors.Join(unix.Munmap(m.writable), unix.Munmap(m.executable))
}
