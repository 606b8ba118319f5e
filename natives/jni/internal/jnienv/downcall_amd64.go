package jnienv

import (
	"slices"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
)

// downcall is how to call the C functions of one shape. A NativeEntryPoint has its address.
type downcall struct {
	primitives moves
	pointers   []pointerMove
	stacked    int
	target     frames.Slot
	buffer     frames.Slot // has the return buffer, if the result has several parts
	state      *pointer    // where errno goes, if it is captured
	parts      []resultPart
	result     byte
	critical   bool
}

// pointer is an address among the arguments. With a base it is an offset in that array, unless the base is null.
type pointer struct {
	base, offset frames.Slot
	hasBase      bool
}

type pointerMove struct {
	from pointer
	to   cabi.Location
}

// in returns the address, which lasts until the next collection.
func (p pointer) in(t *vm.Thread, arguments frames.Frame) cabi.Address {
	offset := *arguments.Word(p.offset)
	if !p.hasBase {
		return cabi.Address(offset)
	}
	return cabi.AddressOf((*byte)(t.Heap.Raw(heap.Ref(*arguments.Half(p.base)), int64(offset))))
}

// makeDowncall is NativeEntryPoint.makeDowncallStub.
func (l *Linker) makeDowncall(
	t *vm.Thread, methodType, _, argumentStorages, resultStorages java.Object, _ bool, _ int32, transition bool,
) (int64, error) {
	descriptor, err := descriptorOf(t, methodType)
	if err != nil {
		return 0, err
	}
	d := &downcall{result: classfile.Result(descriptor)[0], critical: !transition}
	d.parts, err = resultPartsIn(t, resultStorages)
	if err != nil {
		return 0, err
	}
	storages, depth := storagesIn(t, argumentStorages), 0
	for i, parameter := range slices.Collect(classfile.Parameters(descriptor)) {
		from := pointer{offset: frames.Operand(depth)}
		if java.IsReference(parameter) {
			from = pointer{base: frames.Operand(depth), offset: frames.Operand(depth + 1), hasBase: true}
		}
		if err := d.add(from, storages[i]); err != nil {
			return 0, err
		}
		depth += slotsOf(parameter)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.foreign.downcalls == nil {
		l.foreign.downcalls = map[int64]*downcall{}
	}
	address := int64(cabi.AddressOf(d))
	l.foreign.downcalls[address] = d
	return address, nil
}

func (d *downcall) add(from pointer, to storage) error {
	switch to {
	case storage{kind: noStorage}, vectorCount: // the base before it has the offset, and every call bounds the count
	case targetAddress:
		d.target = from.offset
	case returnBuffer:
		d.buffer = from.offset
	case capturedState:
		d.state = &from
	default:
		location, err := to.location()
		if err != nil {
			return err
		}
		d.stacked = max(d.stacked, int(location-cabi.FirstStack)+1)
		if from.hasBase {
			d.pointers = append(d.pointers, pointerMove{from, location})
		} else {
			d.primitives = append(d.primitives, move{from.offset, location})
		}
	}
	return nil
}

func (l *Linker) freeDowncall(_ *vm.Thread, address int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	known := l.foreign.downcalls[address] != nil
	delete(l.foreign.downcalls, address)
	return known
}

// linkToNative returns the body of that method for one descriptor. Its last argument is a NativeEntryPoint.
func (l *Linker) linkToNative(m *classes.Method) vm.InPlace {
	last := frames.Operand(m.Body().ArgSlots - 1)
	entryPoint := m.Class.Loader.Loaded("jdk/internal/foreign/abi/NativeEntryPoint")
	field := uintptr(entryPoint.Field("downcallStubAddress").Offset)
	return func(t *vm.Thread, arguments frames.Frame) (uint64, error) {
		address := *t.Heap.Field64(heap.Ref(*arguments.Half(last)), field)
		return cabi.At[downcall](cabi.Address(address)).call(l.envOf(t), arguments)
	}
}

func (d *downcall) call(e *env, arguments frames.Frame) (_ uint64, err error) {
	words := e.call.Begin(cabi.Address(*arguments.Word(d.target)), d.stacked)
	d.primitives.make(arguments, words)
	if d.critical {
		for _, each := range d.pointers {
			words[each.to] = uint64(each.from.in(e.thread, arguments))
		}
		e.sealed = true
		e.call.Run()
		e.sealed = false
	} else {
		outer := e.begin(e.loader) // C may use JNI too
		err = e.run()
		e.end(outer)
	}
	if err != nil {
		return 0, err
	}
	if d.state != nil {
		*cabi.At[int32](d.state.in(e.thread, arguments)) = e.call.Errno
	}
	if len(d.parts) == 1 {
		return fromC(e.call.Results[d.parts[0].register], d.result), nil
	}
	for _, part := range d.parts {
		*cabi.At[uint64](cabi.Address(*arguments.Word(d.buffer)) + part.offset) = e.call.Results[part.register]
	}
	return 0, nil
}
