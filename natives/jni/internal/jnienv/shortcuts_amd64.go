package jnienv

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
)

// The way from C into Go costs many times what the most frequent functions of the table do. So those
// have a shortcut in assembly, which leaves whatever is unusual to the function in Go.

// shortcut has the address of the assembly, and the entry that it falls back on.
type shortcut struct{ code, entry cabi.Address }

// shortcuts are in the order of shortcutNames. The linker sets their code.
var shortcuts [len(shortcutNames)]shortcut

var shortcutNames = [...]string{
	"GetBooleanField", "GetByteField", "GetCharField", "GetShortField", "GetIntField", "GetLongField",
	"GetFloatField", "GetDoubleField", "GetArrayLength", "GetPrimitiveArrayCritical",
	"ReleasePrimitiveArrayCritical", "ExceptionCheck", "ExceptionOccurred",
}

// addShortcuts puts them in the place of their entries.
func (t *table) addShortcuts(names []string) {
	for i, name := range shortcutNames {
		slot := &t.addresses[slices.Index(names, name)]
		shortcuts[i].entry = *slot
		*slot = shortcuts[i].code
	}
}

// Assembly sees only the types and constants of its own package.
type (
	gate        vm.Gate
	fieldRecord classes.Field //nolint:unused // assembly reads it
)

//nolint:unused // assembly reads them
const (
	gateOpen    = vm.GateOpen
	gateShut    = vm.GateShut
	arrayLength = heap.ArrayLength
	arrayData   = heap.ArrayData
)
