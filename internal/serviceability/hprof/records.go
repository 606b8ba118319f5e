package hprof

import (
	"encoding/binary"
	"io"
	"time"
)

// The tags of records.
const (
	tagName      = 0x01
	tagLoadClass = 0x02
	tagFrame     = 0x04
	tagTrace     = 0x05
	tagSegment   = 0x1c
	tagEnd       = 0x2c
)

// The tags of the subrecords of a segment.
const (
	tagLocalHandle    = 0x02
	tagFrameRoot      = 0x03
	tagPermanentClass = 0x05
	tagThread         = 0x08
	tagClass          = 0x20
	tagInstance       = 0x21
	tagObjectArray    = 0x22
	tagPrimitiveArray = 0x23
	tagOtherRoot      = 0xff
)

// id names an object, a name or a frame. An object's is its offset in the heap, and 0 is null.
type id uint64

const idSize = 8

// valueType is the type of a field or of an array's elements.
type valueType struct{ code, size uint8 }

var objectType = valueType{2, idSize}

func typeOf(descriptor byte) valueType {
	switch descriptor {
	case 'Z':
		return valueType{4, 1}
	case 'C':
		return valueType{5, 2}
	case 'F':
		return valueType{6, 4}
	case 'D':
		return valueType{7, 8}
	case 'B':
		return valueType{8, 1}
	case 'S':
		return valueType{9, 2}
	case 'I':
		return valueType{10, 4}
	case 'J':
		return valueType{11, 8}
	}
	return objectType
}

// segmentSize is how much is gathered before it is written.
const segmentSize = 1 << 20

// writer streams records. A record begins with its length, so small subrecords are gathered into a segment in the
// buffer, and a large one is a segment of its own. After a failure it writes nothing more.
type writer struct {
	out    io.Writer
	buffer []byte
	// lengthAt is where in the buffer the length of the segment that is being gathered belongs, or 0.
	lengthAt int
	err      error
}

func newWriter(out io.Writer) *writer {
	w := &writer{out: out, buffer: make([]byte, 0, 2*segmentSize)}
	w.text("JAVA PROFILE 1.0.2\x00")
	w.u4(idSize)
	w.value(8, uint64(time.Now().UnixMilli()))
	return w
}

func (w *writer) u1(v uint8)    { w.buffer = append(w.buffer, v) }
func (w *writer) u2(v int)      { w.buffer = binary.BigEndian.AppendUint16(w.buffer, uint16(v)) }
func (w *writer) u4(v int)      { w.buffer = binary.BigEndian.AppendUint32(w.buffer, uint32(v)) }
func (w *writer) id(v id)       { w.buffer = binary.BigEndian.AppendUint64(w.buffer, uint64(v)) }
func (w *writer) text(s string) { w.buffer = append(w.buffer, s...) }

// value writes the low bytes of a number.
func (w *writer) value(size uint8, bits uint64) {
	end := len(w.buffer) + int(size)
	w.buffer = binary.BigEndian.AppendUint64(w.buffer, bits<<(64-8*size))[:end]
}

// record begins a record with a body of some length.
func (w *writer) record(tag uint8, length int) {
	w.endSegment()
	w.flushIfFull()
	w.u1(tag)
	w.u4(0) // microseconds since the header's time
	w.u4(length)
}

// subrecord begins a part of a segment, with some length after its tag.
func (w *writer) subrecord(tag uint8, length int) {
	switch {
	case length >= segmentSize:
		w.record(tagSegment, 1+length)
	case w.lengthAt == 0 || len(w.buffer) >= segmentSize:
		w.record(tagSegment, 0)
		w.lengthAt = len(w.buffer) - 4
	}
	w.u1(tag)
}

func (w *writer) endSegment() {
	if w.lengthAt != 0 {
		binary.BigEndian.PutUint32(w.buffer[w.lengthAt:], uint32(len(w.buffer)-w.lengthAt-4))
		w.lengthAt = 0
	}
}

// flushIfFull may be called within a subrecord.
func (w *writer) flushIfFull() {
	if w.lengthAt == 0 && len(w.buffer) >= segmentSize {
		w.flush()
	}
}

func (w *writer) flush() {
	if w.err == nil {
		_, w.err = w.out.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
}

func (w *writer) finish() error {
	w.record(tagEnd, 0)
	w.flush()
	return w.err
}
