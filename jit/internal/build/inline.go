package build

import (
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/jit/internal/passes"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// What is inlined. A method's size is in bytes of bytecode, and a graph's in values.
const (
	trivialSize, smallSize, hotSize = 8, 35, 325
	// A method that is small is inlined at a call that runs for some of the entries, and a larger one at a common call.
	smallFrequency, hotFrequency = 0.005, 0.1
	// largeCode is the bytes of a method's own optimized code from which it is called instead.
	largeCode = 2500
	// Up to each size of graph, what is hot, what is small and what the JDK insists on is inlined.
	hotGraph, smallGraph, forcedGraph = 3000, 5000, 9000
	maxDepth, maxForcedDepth          = 14, 48
	maxRecursion                      = 2
	// maxFrame keeps the plain frames of one optimized frame within the slack behind a stack's limit.
	maxFrame = 256
)

// shouldInline reports whether a method is to be inlined at this call.
func (c call) shouldInline(m *classes.Method) bool {
	b := c.b
	body := m.Body()
	size := len(body.Bytes)
	graph := b.f.Size()
	frequency := b.block.Frequency
	if !b.Off.On(passes.Inline) || size == 0 {
		return false
	}
	if graph > forcedGraph || b.depth >= maxForcedDepth || body.MaxLocals+body.MaxStack > maxFrame {
		return false
	}
	recursion := 0
	for p := &b.position; p != nil; p = p.caller {
		if p.method == m {
			recursion++
		}
	}
	var worth bool
	switch forced := m.HasAnnotation("Ljdk/internal/vm/annotation/ForceInline;"); {
	case m.HasAnnotation("Ljdk/internal/vm/annotation/DontInline;"):
	case forced && frequency >= smallFrequency, size <= trivialSize && recursion == 0:
		worth = true
	case b.depth >= maxDepth && !b.body.Hidden || recursion > maxRecursion || recursion > 0 && graph > hotGraph/8:
	case size <= smallSize && b.CodeSize(m) < largeCode:
		worth = frequency >= smallFrequency && graph < smallGraph
	default:
		hot := frequency >= hotFrequency && b.Profile(m) != nil
		worth = hot && size <= hotSize && graph < hotGraph && b.CodeSize(m) < largeCode
	}
	return worth && b.flowGraphOf(m).bailout == "" && (!body.Locks || c.hasBalancedMonitors(m))
}

// hasBalancedMonitors reports whether a method is known to take and release its monitors in pairs: any
// that is only synchronized, or that is the JDK's.
func (c call) hasBalancedMonitors(m *classes.Method) bool {
	return m.Version().Trusted || m.Synchronized() || c.b.CodeSize(m) > 0
}

func (c call) inline() {
	b := c.b
	caller := b.position
	outer := b.stateOf(ssa.During)
	b.open(c.method)
	callee := b.scope
	callee.caller = &caller
	callee.outer = outer
	callee.depth = caller.depth + 1
	b.setArguments(c.args)
	b.runMethod()
	end := b.merge(callee.returns)
	b.position = caller
	b.block = end.block
	if len(end.slots) > 0 {
		b.push(end.slots[0])
	}
}
