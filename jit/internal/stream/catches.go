package stream

import (
	"math"
	"sync/atomic"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/handlers"
)

// maxCatches bounds the exception table that machine code searches row by row. The runtime has an index.
const maxCatches = 64

// catchesSize returns the bytes of a method's exception table.
func catchesSize(m *classes.Method) uintptr {
	rows := len(m.Body().Handlers)
	if rows > maxCatches {
		rows = 0
	}
	return uintptr(rows+1) * handlers.CatchSize
}

// catchRow is a row of an exception table, in the heap.
type catchRow struct {
	memory heap.Memory
	offset uintptr
}

func (c *Code) catchRow(m *classes.Method, number int) catchRow {
	return catchRow{m.Class.Heap(), c.Start - uintptr(number+1)*handlers.CatchSize}
}

func (r catchRow) set(field uintptr, value uint32) {
	atomic.StoreUint32(r.memory.Field32(0, r.offset+field), value)
}

// setClass lets machine code decide the row, if one comparison will do.
func (r catchRow) setClass(c *classes.Class) {
	if depth, ok := c.DisplayDepth(); ok {
		r.set(handlers.CatchClass, uint32(c.Word))
		r.set(handlers.CatchDisplay, uint32(heap.BlockDisplay)+4*uint32(depth))
	}
}

// writeCatches writes a whole translation's exception table, with every row left to the runtime.
func (c *Code) writeCatches(m *classes.Method) {
	last := int(catchesSize(m)/handlers.CatchSize) - 1
	for i, h := range m.Body().Handlers[:last] {
		if target, reached := c.Block(h.Target); reached {
			c.catchRow(m, i).set(handlers.CatchRange, uint32(h.Start)|uint32(h.End-h.Start)<<16)
			c.catchRow(m, i).set(handlers.CatchTarget, uint32(target))
		}
	}
	c.catchRow(m, last).set(handlers.CatchRange, math.MaxUint16<<16)
}

// ResolveCatches lets machine code decide the rows of a whole translation's exception table whose classes are
// resolved by now. Threads may be searching it meanwhile.
func (c *Code) ResolveCatches(m *classes.Method) {
	body := m.Body()
	if len(body.Handlers) > maxCatches {
		return
	}
	anything := m.Class
	for anything.Super != nil {
		anything = anything.Super
	}
	for i, h := range body.Handlers {
		if h.CatchType == 0 {
			c.catchRow(m, i).setClass(anything)
		} else if caught := linker.ResolvedClass(m.Version(), h.CatchType); caught != nil {
			c.catchRow(m, i).setClass(caught)
		}
	}
	if !body.Locks {
		c.catchRow(m, len(body.Handlers)).setClass(anything)
	}
}
