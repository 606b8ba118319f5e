package jit

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/amd64"
)

// makeNotEntrant sends a method back to its baseline code, to be profiled again. The caller holds installing.
func (o *optimized) makeNotEntrant() {
	already := o.notEntrant.Swap(true)
	if m := o.method; !already {
		m.failures.Add(1)
		m.profile.Load().SetBudget(m.warmUp())
		m.current.CompareAndSwap(o, nil)
		m.publish()
	}
}

// retire is makeNotEntrant for a caller that holds no lock.
func (o *optimized) retire() {
	e := o.method.engine
	e.installing.Lock()
	defer e.installing.Unlock()
	o.makeNotEntrant()
}

// invalidate makes code not entrant. A frame that is running it finds out when its call returns or throws.
// The world is stopped, and the caller holds installing.
func (o *optimized) invalidate() {
	o.makeNotEntrant()
	already := o.invalid.Swap(true)
	if already {
		return
	}
	stubs := o.method.engine.stubs
	divert := func(at uint32, to uintptr) {
		if at != 0 {
			amd64.PatchJump(o.Code[at:], o.Address+uintptr(at), to)
		}
	}
	for i := range o.Safepoints {
		divert(o.Safepoints[i].Return, stubs.Invalid)
		divert(o.Safepoints[i].LandingPad, stubs.Rethrow)
	}
}

// Overridden implements [vm.Optimizer].
func (e *Engine) Overridden(m *classes.Method) {
	e.installing.Lock()
	defer e.installing.Unlock()
	for _, o := range e.dependents[m] {
		o.invalidate()
	}
	delete(e.dependents, m)
}

// forgetWhere takes some items out of a table of lists.
func forgetWhere[K comparable, V any](table map[K][]V, gone func(V) bool) {
	for key, list := range table {
		list = slices.DeleteFunc(list, gone)
		if len(list) == 0 {
			delete(table, key)
		} else {
			table[key] = list
		}
	}
}

// orphaned reports whether a class that the code needs has been unloaded. No frame runs such code, since a frame
// keeps those classes loaded.
func (o *optimized) orphaned() bool {
	return o.method.Class.Unloaded() || slices.ContainsFunc(o.unloadable, (*classes.Class).Unloaded)
}

// vacate frees orphaned code and its number, and holds that against no method. The caller holds installing.
func (o *optimized) vacate() {
	m := o.method
	failures := m.failures.Load()
	o.makeNotEntrant()
	m.failures.Store(failures)
	m.engine.memory.Free(o.Address, o.Code)
	vacant := &optimized{Optimized: &abi.Optimized{Version: o.Version}, method: m}
	vacant.notEntrant.Store(true)
	vacant.invalid.Store(true)
	m.setVersion(vacant)
}

// unloaded frees the code of methods that are gone, and that which knew of their classes.
func (e *Engine) unloaded(dead []*classes.Method) {
	e.installing.Lock()
	defer e.installing.Unlock()
	forgetWhere(e.dependents, (*optimized).orphaned)
	forgetWhere(e.callers, func(site directCall) bool { return site.caller.orphaned() })
	for _, o := range e.mortal {
		if o.orphaned() && !o.method.Class.Unloaded() {
			o.vacate()
		}
	}
	e.mortal = slices.DeleteFunc(e.mortal, (*optimized).orphaned)
	for _, m := range dead {
		if !m.Used() || recordOf(m) == nil {
			continue
		}
		for v := recordOf(m).newest.Load(); v != nil; v = v.older {
			e.memory.Free(v.Address, v.Code)
		}
		for _, o := range recordOf(m).allVersions() {
			if o.Code != nil {
				e.memory.Free(o.Address, o.Code)
			}
		}
	}
}
