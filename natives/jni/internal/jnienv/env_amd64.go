package jnienv

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
)

// stackReserve is the native stack that any C function may count on.
const stackReserve = 96 << 10

// env is what a JNIEnv pointer points to. Its thread keeps it alive.
type env struct {
	table  *[cabi.Entries]cabi.Address // first, for C
	thread *vm.Thread
	linker *Linker
	// These are for the shortcuts.
	gate gate
	heap uintptr

	call cabi.Call
	localFrames
	thrown   heap.Ref        // the pending exception
	loader   *classes.Loader // for FindClass; nil on a thread made in C, outside any native
	critical int             // arrays that C holds in place. While there are any, the thread counts as running.
	copies   []criticalCopy
	aborted  bool // the thread is to unwind, once C returns
	sealed   bool // C runs in a critical downcall, and must not call back

	// from is where C called the innermost function of the table, and grown how
	// far below the one before. Both are zero while no such call is under way.
	from     cabi.Place
	grown    cabi.Address
	stackEnd cabi.Place
}

func (l *Linker) envOf(t *vm.Thread) *env {
	if e, ok := t.Foreign.(*env); ok {
		return e
	}
	e := &env{table: &tables().addresses, thread: t, linker: l, gate: gate(t.Gate()), heap: t.Heap.Base()}
	t.Foreign = e
	l.changeEnvs(func(envs []*env) []*env { return append(envs, e) })
	return e
}

func (l *Linker) changeEnvs(change func([]*env) []*env) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.envs.Store(new(change(slices.Clone(*l.envs.Load()))))
}

// Close implements [vm.Foreign].
func (e *env) Close() {
	e.linker.changeEnvs(func(envs []*env) []*env {
		return slices.DeleteFunc(envs, func(other *env) bool { return other == e })
	})
}

// VisitRoots implements [vm.Foreign].
func (e *env) VisitRoots(visit func(*heap.Ref)) {
	visit(&e.thrown)
	for i := range e.locals {
		visit(&e.locals[i])
	}
	for i := range e.copies {
		visit(&e.copies[i].array)
	}
}

// caller is the state of an env that a call into C saves.
type caller struct {
	frame  localFrame
	pushed int
	loader *classes.Loader
}

// begin starts a call into C, with a frame of its own for local references.
func (e *env) begin(loader *classes.Loader) caller {
	outer := caller{e.openFrame(), e.ownPushed, e.loader}
	e.ownPushed = len(e.pushed)
	e.loader = loader
	return outer
}

func (e *env) end(outer caller) {
	if len(e.pushed) > e.ownPushed { // C has not popped them
		e.frame = e.pushed[e.ownPushed]
		e.pushed = e.pushed[:e.ownPushed]
	}
	e.closeFrame(outer.frame)
	e.ownPushed = outer.pushed
	e.loader = outer.loader
}

// run makes the call, and fails with the exception that it leaves pending.
func (e *env) run() error {
	if e.from.Thread != 0 && e.stackIsFull() {
		return &java.Exception{Class: "java/lang/StackOverflowError"}
	}
	// The JDK's own libraries call Java while they hold an array that they are done with.
	critical, copies := e.critical, len(e.copies)
	e.critical = 0
	e.thread.ToBlocked()
	e.call.Run()
	e.thread.ToRunning()
	e.critical = critical
	if len(e.copies) > copies {
		e.endCriticals(copies)
	}
	if e.thrown != 0 || e.aborted {
		return e.takeFailure()
	}
	return nil
}

func (e *env) takeFailure() (err error) {
	if e.thrown != 0 {
		err = e.thread.Throw(e.thread.Handle(e.thrown))
	}
	if e.aborted && e.thread.Aborting() != nil {
		err = e.thread.Aborting()
	}
	e.thrown = 0
	e.aborted = false
	return err
}

// callC calls a function of integers, in which FindClass uses a loader.
func (e *env) callC(function cabi.Address, loader *classes.Loader, args ...cabi.Address) (int32, error) {
	defer e.end(e.begin(loader))
	words := e.call.Begin(function, 0)
	for i, arg := range args {
		words[i] = uint64(arg)
	}
	err := e.run()
	return int32(e.call.Results[cabi.IntResult]), err
}

// stackIsFull reports whether the native stack lacks room for another round like the last.
func (e *env) stackIsFull() bool {
	if e.stackEnd.Thread != e.from.Thread {
		e.stackEnd = cabi.Place{Thread: e.from.Thread, Stack: cabi.StackEnd(e.from.Thread)}
	}
	return e.from.Stack < e.stackEnd.Stack+stackReserve+e.grown
}

// fromC cuts an integer register down to a Java type, as a slot holds it.
func fromC(bits uint64, descriptor byte) uint64 {
	switch descriptor {
	case 'Z':
		return uint64(min(uint8(bits), 1))
	case 'I', 'F':
		return uint64(uint32(bits))
	}
	return java.Narrow(bits, descriptor)
}
