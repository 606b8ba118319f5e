package ssa

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Kernel is what a Vector does in each iteration of a loop, and so in each lane of its vectors.
//
// The Vector's first argument is a long, the iterations that it may do; it is negated if they descend. Its others
// are the invariants, and the address of the first element of each stream: of each array as one index runs over it.
// It does some of those iterations, from the first on, and gives their number.
type Kernel struct {
	// Lanes is the most iterations that are done at once. Each node is done for all of them before the next.
	Lanes int
	// Descends says that each iteration takes the element before that of the last one, in every stream.
	Descends bool
	// Arguments are the kinds of the Vector's.
	Arguments  []Kind
	Nodes      []*Node
	Reductions []Reduction
	Hazards    []Hazard
}

// Node is an operation on each lane. Besides arithmetic, conversions, Narrow and Bitcast, there are these:
//
//	Const   K
//	Param   the Vector's Argument
//	Phi     the iteration's number, from 0
//	Load    a MemType, K bytes from the iteration's element of the stream whose address is Argument
//	Store   writes its first argument there; with a second one, only in the lanes of that mask
//	Test    a mask, whose bits are all set where Cond holds. And, Or, Xor and Convert combine masks.
//	Select  by a mask, its second argument or else its third
//	Guard   ends the Vector before these iterations, if its mask is set in any. No Store comes before it.
type Node struct {
	Op   Op
	Kind Kind
	// Size is the bytes of a lane. Where an int has fewer than four, the others do not matter.
	Size int64
	// Unsigned says how a narrow Min or Max reads its lanes.
	Unsigned bool
	Cond     Cond
	MemType  MemType
	K        int64
	Argument int
	Args     []*Node
	// Range bounds an integer, in the iterations that use it.
	Range Range
}

// IsNaN reports whether a constant float or double is one.
func (n *Node) IsNaN() bool { return math.IsNaN(floatOf(n.Kind, n.K)) }

// Reduction is a number that starts as an argument of the Vector. Each iteration multiplies it by Factor,
// which is 1 unless Op is Add, and joins a node to it. Floats and doubles have only Min and Max, and a Guard
// keeps every NaN from them.
type Reduction struct {
	Op     Op
	Start  int
	Factor int64
	Of     *Node
}

// Identity returns the bits of the number with which a reduction's operation changes nothing.
func (op Op) Identity(kind Kind) int64 {
	if kind.Floating() {
		return floatBits(kind, math.Inf(map[Op]int{Min: 1, Max: -1}[op]))
	}
	whole := MemTypeOf(byte(kind)).Range()
	return map[Op]int64{Mul: 1, And: -1, Min: whole.High, Max: whole.Low}[op]
}

// Hazard keeps a Vector from doing anything if one of its addresses lies Low to High bytes beyond another.
// The lanes would then access an element in another order than the iterations do.
type Hazard struct {
	Base, Other int
	Low, High   int64
}

// Lines returns a listing.
func (k *Kernel) Lines() []string {
	name := func(n *Node) string { return fmt.Sprint("n", slices.Index(k.Nodes, n)) }
	lines := []string{fmt.Sprint(k.Lanes, " lanes")}
	if k.Descends {
		lines[0] += ", descending"
	}
	for _, h := range k.Hazards {
		lines = append(lines, fmt.Sprintf("unless #%d - #%d is in %d..%d", h.Other, h.Base, h.Low, h.High))
	}
	for _, n := range k.Nodes {
		words := []string{fmt.Sprintf("%s:%c%d = %v", name(n), n.Kind, 8*n.Size, n.Op)}
		for i, arg := range n.Args {
			if i == 1 && n.Op == Test {
				words = append(words, n.Cond.String())
			}
			words = append(words, name(arg))
		}
		if n.Op == Param || n.Op == Load || n.Op == Store {
			words = append(words, fmt.Sprint("#", n.Argument))
		}
		if n.K != 0 || n.Op == Const {
			words = append(words, fmt.Sprintf("[%d]", n.K))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	for _, r := range k.Reductions {
		lines = append(lines, fmt.Sprintf("from #%d, times %d, %v %s", r.Start, r.Factor, r.Op, name(r.Of)))
	}
	return lines
}
