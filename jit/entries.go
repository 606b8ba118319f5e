package jit

import (
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// directCall is a call in optimized code that follows its callee's register entry.
type directCall struct {
	caller       *optimized
	displacement uintptr
}

// linkCalls gives the direct calls of new code their targets. The caller holds installing.
func (e *Engine) linkCalls(o *optimized) {
	for _, call := range o.Calls {
		site := directCall{o, o.Address + call.Offset}
		e.memory.Retarget(site.displacement, call.Callee.RegisterEntry.Load())
		e.callers[call.Callee] = append(e.callers[call.Callee], site)
	}
	o.Calls = nil
}

// setRegisterEntry changes where optimized code calls a method. The caller holds installing.
func (m *method) setRegisterEntry(entry uintptr) {
	if m.RegisterEntry.Swap(entry) == entry {
		return
	}
	for _, site := range m.engine.callers[m.Method] {
		m.engine.memory.Retarget(site.displacement, entry)
	}
}

// publish points a method's entries at its best code. The caller holds installing.
func (m *method) publish() {
	if m.Obsolete() { // its calls are passed on
		return
	}
	if o := m.current.Load(); o != nil {
		m.MachineEntry.Store(o.Entry)
		m.setRegisterEntry(o.RegisterEntry)
		vm.EntryLabel(m.Method).Set(o.entry.Op())
	} else if v := m.newest.Load(); v != nil {
		m.MachineEntry.Store(v.Address)
		m.setRegisterEntry(m.engine.stubs.SpillArguments)
		vm.EntryLabel(m.Method).Set(v.enter)
	}
}
