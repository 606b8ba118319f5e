package jshell

import (
	"encoding/binary"
	"errors"
	"io"
)

// errorCode is one of JDWP's.
type errorCode uint16

const (
	none            errorCode = 0
	invalidThread   errorCode = 10
	invalidObject   errorCode = 20
	invalidClass    errorCode = 21
	invalidField    errorCode = 25
	invalidFrame    errorCode = 30
	schemaChange    errorCode = 64
	notImplemented  errorCode = 99
	illegalArgument errorCode = 103
	outOfMemory     errorCode = 110
	internal        errorCode = 113
)

// id names an object, a class, a member or a frame. Zero is null.
type id uint64

const (
	idSize     = 8
	headerSize = 11
	// longestPacket is far above the class files of one snippet.
	longestPacket = 64 << 20
)

// request is a command, with the part of its data that is still to be read.
type request struct {
	number  uint32
	command command
	data    []byte
	short   bool // more was read than there is
}

func readRequest(from io.Reader) (*request, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(header[:])
	if size < headerSize || size > longestPacket {
		return nil, errors.New("a packet's length is impossible")
	}
	r := &request{
		number:  binary.BigEndian.Uint32(header[4:]),
		command: command(binary.BigEndian.Uint16(header[9:])),
		data:    make([]byte, size-headerSize),
	}
	_, err := io.ReadFull(from, r.data)
	return r, err
}

func (r *request) take(size int) []byte {
	if size > len(r.data) {
		r.short = true
		return make([]byte, idSize)
	}
	taken := r.data[:size]
	r.data = r.data[size:]
	return taken
}

func (r *request) boolean() bool { return r.take(1)[0] != 0 }
func (r *request) count() int    { return int(binary.BigEndian.Uint32(r.take(4))) }
func (r *request) id() id        { return id(binary.BigEndian.Uint64(r.take(idSize))) }
func (r *request) bytes() []byte { return r.take(r.count()) }

func (r *request) success(data reply) []byte { return append(r.header(len(data), none), data...) }

func (r *request) failure(code errorCode) []byte { return r.header(0, code) }

func (r *request) header(size int, code errorCode) []byte {
	const isReply = 0x80
	header := binary.BigEndian.AppendUint32(nil, uint32(headerSize+size))
	header = binary.BigEndian.AppendUint32(header, r.number)
	return binary.BigEndian.AppendUint16(append(header, isReply), uint16(code))
}

// reply is the data of an answer.
type reply []byte

func (r *reply) tag(tag byte) { *r = append(*r, tag) }
func (r *reply) count(n int)  { *r = binary.BigEndian.AppendUint32(*r, uint32(n)) }
func (r *reply) id(n id)      { *r = binary.BigEndian.AppendUint64(*r, uint64(n)) }

func (r *reply) boolean(b bool) {
	if b {
		r.tag(1)
	} else {
		r.tag(0)
	}
}

func (r *reply) text(text string) {
	r.count(len(text))
	*r = append(*r, text...)
}
