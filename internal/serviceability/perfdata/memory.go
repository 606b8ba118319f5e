// Package perfdata keeps the counters by which jps finds and describes a VM, in the format of HotSpot's files
// /tmp/hsperfdata_USER/PID.
//
// A [Memory] is a prologue followed by named entries. [Publish] maps it from the process's file, and [Private]
// keeps it from other processes. [Open] finds the file of another VM, for a tool that runs on this one.
package perfdata

import (
	"encoding/binary"
	"errors"
	"sync"

	"github.com/tosvm/tosvm/internal/memory/raw"
)

// size is that of a Memory: a whole number of pages of any size that Linux uses.
const size = 64 << 10

// prologue begins the memory. Its numbers are in the machine's order.
type prologue struct {
	magic               [4]byte
	byteOrder           byte
	version             [2]byte
	accessible          byte
	used, overflow      uint32
	_                   uint64 // the time of the last change
	firstEntry, entries uint32
}

// entry begins a counter. Its offsets count from itself.
type entry struct {
	length, nameOffset, vectorLength uint32
	kind                             byte
	_                                byte // whether it is a supported interface
	units                            Units
	variability                      byte
	dataOffset                       uint32
}

// Units says what a counter measures, with the numbers of sun.management.counter.Units.
type Units byte

// The units that the VM's own counters have.
const (
	NoUnits Units = 1
	Text    Units = 5
	Hertz   Units = 6
)

// Constant is the variability of every counter here.
const Constant = 1

// ErrFull is why a counter could not be added.
var ErrFull = errors.New("the memory for performance counters is full")

// Memory holds the counters of one VM. Any goroutine may use it.
type Memory struct {
	mu    sync.Mutex
	bytes []byte
	file  *file // if it is published
}

// Private returns an empty memory that only this process can read.
func Private() *Memory { return format(make([]byte, size)) }

func format(zeros []byte) *Memory {
	const littleEndian = 1
	m := &Memory{bytes: zeros}
	start := uint32(raw.SizeOf[prologue]())
	*m.prologue() = prologue{
		magic: [4]byte{0xca, 0xfe, 0xc0, 0xc0}, byteOrder: littleEndian, version: [2]byte{2, 0},
		used: start, firstEntry: start,
	}
	return m
}

func (m *Memory) prologue() *prologue { return raw.Record[prologue](m.bytes) }

// Bytes returns the whole memory.
func (m *Memory) Bytes() []byte { return m.bytes }

// Ready ends the wait of the tools that have found the file.
func (m *Memory) Ready() { m.prologue().accessible = 1 }

// AddLong adds a number, and returns its place in the memory.
func (m *Memory) AddLong(name string, units Units, value int64) ([]byte, error) {
	return m.add(name, entry{kind: 'J', units: units}, binary.NativeEndian.AppendUint64(nil, uint64(value)))
}

// AddText adds a text that ends in a zero byte, and returns its place in the memory.
func (m *Memory) AddText(name string, text []byte) ([]byte, error) {
	return m.add(name, entry{kind: 'B', units: Text, vectorLength: uint32(len(text))}, text)
}

func (m *Memory) add(name string, e entry, data []byte) ([]byte, error) {
	align := func(n int) int { return (n + 7) &^ 7 }
	nameOffset := raw.SizeOf[entry]()
	dataOffset := align(nameOffset + len(name) + 1)
	length := align(dataOffset + len(data))

	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.prologue()
	free := m.bytes[p.used:]
	if length > len(free) {
		p.overflow += uint32(length)
		return nil, ErrFull
	}
	e.nameOffset, e.dataOffset = uint32(nameOffset), uint32(dataOffset)
	e.variability = Constant
	header := raw.Record[entry](free)
	*header = e
	copy(free[nameOffset:], name)
	copy(free[dataOffset:], data)
	raw.Atomic32(&header.length).Store(uint32(length)) // readers take an entry without a length for the end
	p.used += uint32(length)
	raw.Atomic32(&p.entries).Add(1)
	return free[dataOffset:][:len(data)], nil
}
