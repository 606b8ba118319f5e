package nativecall

import (
	"slices"
	"strings"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// An agent wraps a native by putting a prefix before its name, and giving that name to a method that calls it.
// The function keeps its own name.

func prefixes(jvm *vm.VM) []string {
	if jvm.Agents == nil {
		return nil
	}
	return jvm.Agents.NativePrefixes()
}

// wrapperOf returns the method that has taken a native's own name, or nil.
func wrapperOf(jvm *vm.VM, m *classes.Method) *classes.Method {
	name := m.Name
	for _, prefix := range slices.Backward(prefixes(jvm)) {
		name = strings.TrimPrefix(name, prefix)
	}
	wrapper := m.Class.Method(name, m.Descriptor)
	if wrapper == nil || wrapper.IsNative() || wrapper.IsStatic() != m.IsStatic() {
		return nil
	}
	return wrapper
}

// Unwrap returns the native that agents have wrapped in a method, or else that method.
func Unwrap(jvm *vm.VM, wrapper *classes.Method) *classes.Method {
	m := wrapper
	for _, prefix := range prefixes(jvm) {
		if inner := m.Class.Method(prefix+m.Name, m.Descriptor); inner != nil && !m.IsNative() {
			m = inner
		}
	}
	if !m.IsNative() {
		return wrapper
	}
	return m
}
