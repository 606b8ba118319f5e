// Package hprof writes a heap dump in HotSpot's binary format, "JAVA PROFILE 1.0.2".
//
// [Write] streams it at a safepoint: names, classes and stacks first, and then the objects and the roots. Its own
// memory grows with the classes and the threads, and not with the heap. What only the VM refers to appears in fields
// whose names are in angle brackets, so that a reader finds a path to every live object.
package hprof

import (
	"io"
	"math"
	"slices"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// noTrace is the empty stack trace that stands for where each object was allocated.
const noTrace = 1

type dump struct {
	*writer
	t       *vm.Thread
	names   map[string]id
	classes []*class
	byWord  map[heap.ClassWord]*class
	// constants has the array that stands for the roots of each arena that can be unloaded.
	constants map[*heap.Arena]id
	frames    id // the last one's
	truncated int
}

// Write dumps every object in the heap. The thread holds a safepoint. A record has less than 4 GiB, so
// the result counts the arrays that had to be cut short.
func Write(t *vm.Thread, threads []*vm.Thread, out io.Writer) (truncated int, err error) {
	d := &dump{
		writer: newWriter(out), t: t,
		names: map[string]id{}, byWord: map[heap.ClassWord]*class{}, constants: map[*heap.Arena]id{},
	}
	// Some readers expect the records of each kind to lie together.
	d.describeClasses()
	stacks := d.describeStacks(threads)
	d.writeLoadedClasses()
	d.writeTraces(stacks)
	for _, c := range d.classes {
		d.writeClass(c)
	}
	heap.EachObject(t.VM.Heap, d.writeObject)
	d.writeConstants()
	d.writeThreadRoots(stacks)
	d.writePermanentRoots()
	return d.truncated, d.finish()
}

func idOf(r heap.Ref) id { return id(r) * 8 }

// name returns the id of a name, and writes its record the first time.
func (d *dump) name(text string) id {
	known, found := d.names[text]
	if !found {
		known = id(len(d.names) + 1)
		d.names[text] = known
		d.record(tagName, idSize+len(text))
		d.id(known)
		d.text(text)
	}
	return known
}

func (d *dump) writeObject(r heap.Ref) {
	c := d.byWord[d.t.Heap.Class(r)]
	switch {
	case d.err != nil:
	case !c.IsArray():
		if !d.isListedClass(r, c) {
			d.writeInstance(r, c)
		}
	case c.Component.Primitive == 0:
		d.writeObjectArray(r, c)
	default:
		d.writePrimitiveArray(r, typeOf(c.Component.Primitive))
	}
}

// isListedClass reports whether an object is a java.lang.Class that has a class's record in place of an instance's.
func (d *dump) isListedClass(r heap.Ref, c *class) bool {
	if c.Class != d.t.VM.Known.Class {
		return false
	}
	defer d.t.Release(d.t.Mark())
	mirrored := objects.ClassFor(d.t, d.t.Handle(r))
	return mirrored != nil && d.byWord[mirrored.Word] != nil && d.byWord[mirrored.Word].id == idOf(r)
}

func (d *dump) writeInstance(r heap.Ref, c *class) {
	d.subrecord(tagInstance, 2*idSize+8+c.valuesSize)
	d.id(idOf(r))
	d.u4(noTrace)
	d.id(c.id)
	d.u4(c.valuesSize)
	for ; c != nil; c = c.super {
		for _, f := range c.fields {
			d.value(f.size, d.load(r, f))
		}
	}
}

// load reads a field as the dump has it. For a static one, r is null.
func (d *dump) load(r heap.Ref, f field) uint64 {
	switch memory := d.t.Heap; {
	case f.valueType == objectType:
		return uint64(idOf(memory.Load(r, f.offset)))
	case f.size == 1:
		return uint64(*memory.Field8(r, f.offset))
	case f.size == 2:
		return uint64(*memory.Field16(r, f.offset))
	case f.size == 4:
		return uint64(*memory.Field32(r, f.offset))
	default:
		return *memory.Field64(r, f.offset)
	}
}

func (d *dump) writeObjectArray(r heap.Ref, c *class) {
	length := d.lengthOf(r, objectType)
	d.beginArray(idOf(r), c.id, objectType, length)
	for _, element := range heap.Elements[heap.Ref](d.t.Heap, r)[:length] {
		d.id(idOf(element))
		d.flushIfFull()
	}
}

// writePrimitiveArray copies the elements in bulk, and then turns each to big-endian.
func (d *dump) writePrimitiveArray(r heap.Ref, element valueType) {
	length, size := d.lengthOf(r, element), int(element.size)
	d.beginArray(idOf(r), 0, element, length)
	for part := range slices.Chunk(d.t.Heap.Bytes(r, heap.ArrayData, uintptr(length*size)), segmentSize) {
		at := len(d.buffer)
		d.buffer = append(d.buffer, part...)
		for ; size > 1 && at < len(d.buffer); at += size {
			slices.Reverse(d.buffer[at : at+size])
		}
		d.flushIfFull()
	}
}

// lengthOf returns how many of an array's elements a record has room for.
func (d *dump) lengthOf(r heap.Ref, element valueType) int {
	const longestHeader = 32
	length, most := int(d.t.Heap.Length(r)), (math.MaxUint32-longestHeader)/int(element.size)
	if length > most {
		d.truncated++
	}
	return min(length, most)
}

func (d *dump) beginArray(array, class id, element valueType, length int) {
	size := idSize + 8 + length*int(element.size)
	if element == objectType {
		d.subrecord(tagObjectArray, size+idSize)
	} else {
		d.subrecord(tagPrimitiveArray, size+1)
	}
	d.id(array)
	d.u4(noTrace)
	d.u4(length)
	if element == objectType {
		d.id(class)
	} else {
		d.u1(element.code)
	}
}
