package jnienv

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/crash"
	"github.com/tosvm/tosvm/internal/runtime/threads"
	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
)

// javaVM is what a JavaVM pointer points to. It outlives its VM, since C may keep it for good.
type javaVM struct {
	table  cabi.Address
	linker atomic.Pointer[Linker] // nil once the VM is closed
}

func newJavaVM(l *Linker) *javaVM {
	j := cabi.Permanent[javaVM]()
	j.table = cabi.AddressOf(&tables().addresses[firstVMEntry])
	j.linker.Store(l)
	crash.ReportC(uintptr(cabi.Entry(firstVMEntry+reportCrash)), uintptr(cabi.AddressOf(j)))
	created.Lock()
	defer created.Unlock()
	created.vms = append(created.vms, j)
	return j
}

func (j *javaVM) close() {
	j.linker.Store(nil)
	created.Lock()
	defer created.Unlock()
	created.vms = slices.DeleteFunc(created.vms, func(other *javaVM) bool { return other == j })
}

// created lists the process's open VMs that have loaded a library, oldest first.
var created struct {
	sync.Mutex
	vms []*javaVM
}

func createdVMs() []*javaVM {
	created.Lock()
	defer created.Unlock()
	return slices.Clone(created.vms)
}

// getCreatedVMs is JNI_GetCreatedJavaVMs. A library takes the first for its own, so that is the calling thread's.
func getCreatedVMs(c *cabi.Callback) {
	a, vms := arguments{c}, createdVMs()
	for i, j := range vms {
		if l := j.linker.Load(); l != nil && l.envOn(c.Thread) != nil {
			vms[0], vms[i] = vms[i], vms[0]
		}
	}
	if count := cabi.At[int32](a.address(2)); count != nil {
		*count = int32(len(vms))
	}
	list := cabi.Slice[cabi.Address](a.address(0), min(len(vms), max(a.int(1), 0)))
	for i := range list {
		list[i] = cabi.AddressOf(vms[i])
	}
	c.Return(statusOK)
}

// The JavaVM table's slots.
const (
	reportCrash = 2 + iota // the last reserved one, which C does not see
	destroyVM
	attachThread
	detachThread
	getEnv
	attachDaemon
)

// Its results.
const (
	statusOK       = 0
	statusError    = -1
	statusDetached = -2
	statusVersion  = -3
	statusExists   = -5
)

// attachArguments is JavaVMAttachArgs.
type attachArguments struct {
	version int32
	name    cabi.Address
	group   reference
}

func serveVM(slot int, a arguments) int32 {
	l := cabi.At[javaVM](a.address(0)).linker.Load()
	if l == nil || slot == destroyVM { // the VM's end is up to its command or its embedder
		return statusError
	}
	e := l.envOn(a.Thread)
	if slot == reportCrash {
		l.crashed(e, a)
	}
	if slot == detachThread {
		return e.detach()
	}
	result := cabi.At[cabi.Address](a.address(1))
	*result = 0
	switch {
	case slot == getEnv && e == nil:
		return statusDetached
	case slot == getEnv && !l.supports(int32(a.int(2))):
		return statusVersion
	case e == nil:
		e = l.attach(a.Thread, l.wishesAt(a.address(2)), slot == attachDaemon)
		if e == nil {
			return statusError
		}
	}
	*result = cabi.AddressOf(e)
	return statusOK
}

// envOn returns the env that is innermost on the calling OS thread, or nil.
func (l *Linker) envOn(thread cabi.Address) (innermost *env) {
	for _, e := range *l.envs.Load() {
		if e.call.IsOn(thread) && (innermost == nil || e.call.Stack < innermost.call.Stack) {
			innermost = e
		}
	}
	return innermost
}

func (l *Linker) wishesAt(address cabi.Address) attachArguments {
	if given := cabi.At[attachArguments](address); given != nil && l.supports(given.version) {
		return *given
	}
	return attachArguments{}
}

// attach gives the calling OS thread a Java thread. It returns nil if it cannot.
func (l *Linker) attach(thread cabi.Address, wishes attachArguments, daemon bool) *env {
	var group heap.Root
	if wishes.group&kindMask == globalKind {
		group = heap.Root(wishes.group &^ kindMask)
	}
	t, err := threads.AttachIn(l.vm, group, fromModified(wishes.name.String()), daemon)
	if err != nil {
		return nil
	}
	e := l.envOf(t)
	e.call.Move(cabi.Place{Thread: thread, Stack: ^cabi.Address(0)})
	t.ToBlocked()
	return e
}

func (e *env) detach() int32 {
	switch {
	case e == nil:
		return statusOK
	case e.thread.LastFrame != e.thread.Stack.Bottom():
		return statusError
	}
	var failure error
	e.thread.ToRunning()
	if e.thrown != 0 {
		failure, e.thrown = e.thread.Throw(e.thread.Handle(e.thrown)), 0
	}
	threads.End(e.thread, failure)
	return statusOK
}
