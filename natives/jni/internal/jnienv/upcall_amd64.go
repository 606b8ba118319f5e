package jnienv

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
)

// upcall is a C function that calls a method handle.
type upcall struct {
	stub *cabi.Stub
	// target is nil once the stub is freed or the VM closed. C may still have the address.
	target atomic.Pointer[upcallTarget]
}

type upcallTarget struct {
	linker     *Linker
	handle     java.Object     // global; its type has primitives alone
	invoker    *classes.Method // invokeBasic, for that type
	parameters []upcallParameter
	parts      []resultPart
	detaching  cabi.Key
}

type upcallParameter struct {
	from       cabi.Location
	descriptor byte
	isBuffer   bool // it is the return buffer's address
}

// makeUpcall is UpcallLinker.makeUpcallStub.
func (l *Linker) makeUpcall(t *vm.Thread, handle, _, storages java.Object, _ bool, _ int64) (int64, error) {
	target, err := planUpcall(t, handle, storages)
	if err != nil {
		return 0, err
	}
	target.linker = l
	target.handle, err = t.Global(handle)
	if err != nil {
		return 0, err
	}
	address, err := l.addUpcall(target)
	if err != nil {
		t.Free(target.handle)
		return 0, java.Errorf(java.OutOfMemoryError, "cannot make an upcall stub: %v", err)
	}
	return address, nil
}

func planUpcall(t *vm.Thread, handle, storages java.Object) (*upcallTarget, error) {
	descriptor, err := descriptorOf(t, objects.GetObject(t, handle, "type"))
	if err != nil {
		return nil, err
	}
	basic := strings.NewReplacer("Z", "I", "B", "I", "C", "I", "S", "I").Replace(descriptor)
	u := &upcallTarget{
		invoker: t.VM.Boot.Loaded("java/lang/invoke/MethodHandle").PolymorphicMethod("invokeBasic", basic),
	}
	parameters := slices.Collect(classfile.Parameters(descriptor))
	for i, s := range storagesIn(t, objects.GetObject(t, storages, "argRegs")) {
		p := upcallParameter{descriptor: parameters[i][0], isBuffer: s == returnBuffer}
		if !p.isBuffer {
			p.from, err = s.location()
			if err != nil {
				return nil, err
			}
		}
		u.parameters = append(u.parameters, p)
	}
	u.parts, err = resultPartsIn(t, objects.GetObject(t, storages, "retRegs"))
	return u, err
}

func (l *Linker) addUpcall(target *upcallTarget) (_ int64, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f := &l.foreign
	if f.detaching == nil {
		key, err := cabi.NewKey(cabi.Entry(firstVMEntry + detachThread))
		if err != nil {
			return 0, err
		}
		f.detaching = &key
		f.upcalls = map[int64]*upcall{}
	}
	target.detaching = *f.detaching
	u := new(upcall)
	u.target.Store(target)
	u.stub, err = cabi.NewStub(u.serve)
	if err != nil {
		return 0, err
	}
	address := int64(u.stub.Address())
	f.upcalls[address] = u
	return address, nil
}

func (l *Linker) freeUpcall(t *vm.Thread, address int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	u := l.foreign.upcalls[address]
	if u == nil {
		return false
	}
	delete(l.foreign.upcalls, address)
	t.Free(u.retire().handle)
	u.stub.Free()
	return true
}

// retire makes the stub return zero at once, and returns what it called.
func (u *upcall) retire() *upcallTarget { return u.target.Swap(nil) }

func (u *upcall) serve(c *cabi.Callback) {
	target := u.target.Load()
	if target == nil {
		return
	}
	e := target.linker.envOn(c.Thread)
	if e == nil {
		e = target.attach(c.Thread)
	}
	if e == nil || e.aborted {
		return
	}
	e.serve(target.call, c)
	switch len(target.parts) {
	case 0:
		c.Return(c.Ints[0]) // if a struct is returned in memory, this is its address
	case 1:
	default:
		for _, part := range target.parts {
			c.Results[part.register] = c.Buffer[part.offset/8]
		}
	}
}

// attach makes a daemon of a thread made in C, until that ends. If it cannot, it ends the VM and returns nil.
func (u *upcallTarget) attach(thread cabi.Address) *env {
	l := u.linker
	e := l.attach(thread, attachArguments{}, true)
	if e == nil {
		_ = l.vm.Halt(errors.New("no Java thread could be made for an upcall"))
		return nil
	}
	u.detaching.Set(cabi.AddressOf(l.javaVM))
	return e
}

func (u *upcallTarget) call(e *env, a arguments) (uint64, error) {
	values := append(make([]java.Value, 0, 2*fewArguments), u.handle.Value())
	for _, p := range u.parameters {
		bits := uint64(cabi.AddressOf(&a.Buffer))
		if !p.isBuffer {
			bits = fromC(a.Argument(p.from), p.descriptor)
		}
		values = append(values, java.Value{Bits: bits})
	}
	result, err := e.thread.Call(u.invoker, values...)
	if _, unwinds := errors.AsType[java.Aborted](err); err != nil && !unwinds {
		// The library ends the program for what the target throws. This came before its handler, or from it.
		e.abort(fmt.Sprint("an upcall cannot throw ", objects.Describe(e.thread, err)))
	}
	return result.Bits, err
}
