package vm

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// Agents are the Java agents of a VM, as class loading and the binding of natives see them.
type Agents interface {
	// Transform passes the file of a class that is being loaded through the transformers. It may call Java.
	Transform(t *Thread, file ClassFile) (Transformed, error)
	// NativePrefixes returns those that agents put before the names of the natives that they wrap, in that order.
	NativePrefixes() []string
}

// ClassFile is a class file, with what a transformer is told of it.
type ClassFile struct {
	Loader *classes.Loader
	Name   string // empty if the loader has not said
	Domain java.Object
	Bytes  []byte
}

// Transformed is a class file as the transformers have left it.
type Transformed struct {
	Bytes []byte
	// Base is what those that can retransform were given, and so where a retransformation starts.
	Base []byte
}

// Relinker is the engines' part in a redefinition. A call of an obsolete method is passed on, but code that has
// inlined one must be left.
type Relinker interface {
	// PauseCompilers waits until none runs in the background. None does before resume is called.
	PauseCompilers() (resume func())
	// DiscardOptimizedCode deoptimizes all frames, at a safepoint. What stays hot is optimized again.
	DiscardOptimizedCode()
	// Relink gives a method code whose calls are linked anew, at a safepoint.
	Relink(m *classes.Method) error
	// LeaveStaleCode makes each frame between top and floor go on in its method's newest code when its call returns.
	LeaveStaleCode(top, floor frames.Frame)
}
