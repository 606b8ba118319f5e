package build

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/jit/internal/passes"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// What is inlined. A method's size is in bytes of bytecode, and a graph's in values.
const (
	trivialSize, smallSize, hotSize = 8, 35, 325
	// A method that is small is inlined at a call that runs for some of the entries, and a larger one at a common call.
	smallFrequency, hotFrequency = 0.005, 0.1
	// A call that is rare beside the method's hottest loop waits until that has been built, or is left for good.
	waitingShare, negligibleShare = 0.02, 0.001
	// largeCode is the bytes of a method's own optimized code from which it is called instead.
	largeCode = 2500
	// Up to each size of graph, what is hot, what is small and what the JDK insists on is inlined.
	hotGraph, smallGraph, forcedGraph = 2500, 4000, 8000
	maxDepth, maxForcedDepth          = 18, 48
	maxRecursion                      = 2
	// maxFrame keeps the plain frames of one optimized frame within the slack behind a stack's limit.
	maxFrame = 256
)

// inlining is the builder's account of what it inlines in one Func.
type inlining struct {
	sites map[*ssa.Value]site
	// peak is the frequency of the method's own commonest block.
	peak float64
	// gone counts the values that were made and are not in the graph.
	gone int
	// late is set once the passes have seen the graph.
	late bool
}

func (s *scope) peakFrequency() float64 {
	peak := 1.0
	for _, block := range s.blocks {
		peak = max(peak, s.blockCount(block.pc())*s.scale)
	}
	return peak
}

// passesAllocation reports whether an argument was made in this graph, and so might not have to be if the callee
// were inlined.
func (c call) passesAllocation() bool {
	return slices.ContainsFunc(c.args, func(arg *ssa.Value) bool {
		made := arg.Base()
		return (made.Op == ssa.New || made.Op == ssa.Box) && made.Block.Frequency >= c.b.peak*waitingShare
	})
}

// mattersNow reports whether the call runs often enough beside the rest of the method.
func (c call) mattersNow() bool {
	share := waitingShare
	if c.b.late || !c.b.Off.On(passes.Late) {
		share = negligibleShare
	}
	return c.b.block.Frequency >= share*c.b.peak
}

// shouldInline reports whether a method is to be inlined at this call.
func (c call) shouldInline(m *classes.Method) bool {
	b := c.b
	body := m.Body()
	size := len(body.Bytes)
	graph := b.f.Size() - b.gone
	frequency := b.block.Frequency
	if !b.Off.On(passes.Inline) || size == 0 {
		return false
	}
	if graph > forcedGraph || b.f.Size() > 2*forcedGraph || b.depth >= maxForcedDepth {
		return false
	}
	recursion := 0
	for p := &b.position; p != nil; p = p.caller {
		if p.method == m {
			recursion++
		}
	}
	large := largeCode
	if c.passesAllocation() {
		large *= 2
	}
	var worth bool
	switch forced := m.HasAnnotation("Ljdk/internal/vm/annotation/ForceInline;"); {
	case body.MaxLocals+body.MaxStack > maxFrame || m.HasAnnotation("Ljdk/internal/vm/annotation/DontInline;"):
	case forced && frequency >= smallFrequency, size <= trivialSize && recursion == 0:
		worth = true
	case b.depth >= maxDepth && !b.body.Hidden || recursion > maxRecursion || recursion > 0 && graph > hotGraph/8:
	case size <= smallSize && b.CodeSize(m) < large:
		worth = frequency >= smallFrequency && graph < smallGraph
	default:
		hot := frequency >= hotFrequency && c.mattersNow() && b.Profile(m) != nil
		worth = hot && size <= hotSize && graph < hotGraph && b.CodeSize(m) < large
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
