package posix

import (
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// NewDirectBuffer makes a ByteBuffer over memory that it does not own.
func NewDirectBuffer(t *vm.Thread, address, capacity int64) (java.Object, error) {
	constructor := "(JJ)V"
	if t.VM.JDK.Feature < 21 {
		constructor = "(JI)V"
	}
	return loaders.Construct(t, "java/nio/DirectByteBuffer", constructor, java.Long(address), java.Long(capacity))
}
