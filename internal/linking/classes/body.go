package classes

import (
	"bytes"
	"sync"
	"sync/atomic"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/bytecode/flow"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/runtime/intrinsic"
)

// Body is what is worked out about a method once it is used.
type Body struct {
	classfile.Code
	// Arguments has the kind of each argument, the receiver first.
	Arguments string
	ArgSlots  int
	Result    bytecode.Kind
	// Locks reports whether the method is synchronized or takes monitors.
	Locks bool
	// Subroutines reports whether the code uses jsr.
	Subroutines bool
	// Hidden reports whether stack traces leave the method out.
	Hidden bool
	// Intrinsic is the instruction that can stand for a call, or Nop.
	Intrinsic bytecode.Op
	// Narrows is the descriptor of a result that ireturn must cut down to its type, or 0.
	Narrows byte

	records  [tierCount]atomic.Pointer[struct{}] // each tier's own
	selector atomic.Pointer[Selector]            // through its own interface
	flow     *flow.Flow
	flowLock sync.Mutex
	sites    sync.Map // from the pc of an invokedynamic to its *ResolutionSlot
}

// Body returns the method's code and the facts that follow from it.
func (m *Method) Body() *Body {
	if b := m.body.Load(); b != nil {
		return b
	}
	return m.newBody()
}

// Used reports whether the method has been called, or linked to.
func (m *Method) Used() bool { return m.body.Load() != nil }

func (m *Method) newBody() *Body {
	b := &Body{Result: bytecode.KindOf(classfile.Result(m.Descriptor)), Locks: m.Synchronized()}
	kinds := make([]byte, 0, 16)
	if !m.IsStatic() {
		kinds = append(kinds, byte(bytecode.Ref))
	}
	for parameter := range classfile.Parameters(m.Descriptor) {
		kinds = append(kinds, byte(bytecode.KindOf(parameter)))
	}
	b.Arguments = string(kinds)
	b.ArgSlots = bytecode.Slots(b.Arguments)
	b.Code, _ = m.File().Code(m.Member)
	if len(b.Bytes) == 0 {
		b.MaxLocals = b.ArgSlots
	}
	b.Locks = b.Locks || uses(b.Bytes, bytecode.Monitorenter)
	b.Subroutines = uses(b.Bytes, bytecode.Jsr) || uses(b.Bytes, bytecode.JsrW)
	b.Hidden = m.Class.Hidden || m.HasAnnotation("Ljdk/internal/vm/annotation/Hidden;")
	if result := classfile.Result(m.Descriptor); b.Result == bytecode.Int && result != "I" && !m.version.Trusted {
		b.Narrows = result[0]
	}
	if m.MayBeIntrinsic() && !m.copied {
		b.Intrinsic = intrinsic.Find(m.Class.Name, m.Name, m.Descriptor).Instruction
	}
	m.body.CompareAndSwap(nil, b)
	return m.body.Load()
}

// uses reports whether code has an instruction. It decodes only code that has such a byte.
func uses(code []byte, op bytecode.Op) bool {
	if bytes.IndexByte(code, byte(op)) >= 0 {
		for _, found := range bytecode.Opcodes(code) {
			if found == op {
				return true
			}
		}
	}
	return false
}
