package jdktools

import (
	"encoding/binary"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/serviceability/attach"
	"github.com/tosvm/tosvm/internal/serviceability/perfdata"
	"github.com/tosvm/tosvm/natives/internal/platform/posix"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// perf shares only the constant counters, such as the management agent's address. The others are the library's
// own timings, which it makes while it boots and loads classes.
func (ts tools) perf() registry.Methods {
	origin := time.Now()
	return registry.Methods{
		"registerNatives":  posix.NoSetUp,
		"highResCounter":   func(*vm.Thread, java.Object) int64 { return int64(time.Since(origin)) },
		"highResFrequency": func(*vm.Thread, java.Object) int64 { return int64(time.Second) },
		"createLong":       ts.createLong,
		"createByteArray":  ts.createText,
		"attach0": func(t *vm.Thread, _ java.Object, pid int32) (java.Object, error) {
			return ts.attach(t, pid)
		},
		"attach(Ljava/lang/String;II)Ljava/nio/ByteBuffer;": ts.attachWithMode,
		"detach": ts.detach,
	}
}

func (ts tools) createLong(t *vm.Thread, _, name java.Object, variability, units int32, value int64,
) (java.Object, error) {
	if variability == perfdata.Constant {
		counters := ts.host.Diagnostics.Counters()
		if shared, err := counters.AddLong(objects.String(t, name), perfdata.Units(units), value); err == nil {
			return view(t, shared)
		}
	}
	return wrap(t, binary.NativeEndian.AppendUint64(nil, uint64(value)))
}

func (ts tools) createText(t *vm.Thread, _, name java.Object, variability, _ int32, value java.Object, size int32,
) (java.Object, error) {
	content := make([]byte, max(size, 1))
	copy(content, objects.Elements[byte](t, value))
	if variability == perfdata.Constant {
		if shared, err := ts.host.Diagnostics.Counters().AddText(objects.String(t, name), content); err == nil {
			return view(t, shared)
		}
	}
	return wrap(t, content)
}

func view(t *vm.Thread, memory []byte) (java.Object, error) {
	return posix.NewDirectBuffer(t, posix.AddressOf(memory), int64(len(memory)))
}

func wrap(t *vm.Thread, content []byte) (java.Object, error) {
	array, err := alloc.NewBytes(t, content)
	if err != nil {
		return array, err
	}
	buffer, err := loaders.CallStatic(t, "java/nio/ByteBuffer", "wrap", "([B)Ljava/nio/ByteBuffer;", array.Value())
	return buffer.Object(), err
}

func (ts tools) attachWithMode(t *vm.Thread, _, _ java.Object, pid, mode int32) (java.Object, error) {
	const readOnly = 0
	if mode != readOnly && pid != 0 {
		return java.Object{}, java.Errorf(posix.IllegalArgument, "the counters of a VM can only be read")
	}
	return ts.attach(t, pid)
}

// attach maps the counters of a process. 0 is this one.
func (ts tools) attach(t *vm.Thread, pid int32) (java.Object, error) {
	if pid == 0 {
		counters := ts.host.Diagnostics.Counters()
		counters.Ready()
		return view(t, counters.Bytes())
	}
	var file *os.File
	var size int64
	var err error
	t.Block(func() { file, size, err = perfdata.Open(attach.Folder, int(pid)) })
	if err != nil {
		return java.Object{}, java.Errorf(posix.IllegalArgument, "%d: %v", pid, err)
	}
	defer file.Close()
	address, err := ts.system.Map(posix.Descriptor(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return java.Object{}, posix.IO(err)
	}
	return posix.NewDirectBuffer(t, address, size)
}

// detach is never called for the VM's own counters.
func (ts tools) detach(t *vm.Thread, _, buffer java.Object) error {
	address, size := objects.Get(t, buffer, "address").Long(), objects.Get(t, buffer, "capacity").Int()
	return posix.IO(ts.system.Unmap(address, int64(size)))
}
