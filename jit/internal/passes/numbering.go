package passes

import (
	"math/bits"
	"sync"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// simplify is global value numbering. It walks down the dominator tree. It folds constants, gives equal values
// one name, and decides the checks and branches that earlier ones have answered.
func simplify(f *ssa.Func, off Set) {
	n := numberings.Get().(*numbering)
	n.start(f, off)
	type open struct {
		*ssa.Block
		facts int
		// gain is how much more often the block runs for the branches that have been decided above it.
		gain float64
	}
	var path []open
	var unreachable *ssa.Block
	for _, b := range f.DominatorOrder() {
		if b.Index > 0 && len(b.Preds) == 0 && (unreachable == nil || !unreachable.Dominates(b)) {
			unreachable = b
		}
		if unreachable != nil && unreachable.Dominates(b) { // the Phis further on are simpler without it
			b.Disconnect()
			continue
		}
		for len(path) > 0 && !path[len(path)-1].Dominates(b) {
			n.facts.forget(path[len(path)-1].facts)
			path = path[:len(path)-1]
		}
		gain := 1.0
		if len(b.Preds) == 1 && b.Preds[0].End.Op == ssa.Goto && b.Frequency > 0 {
			gain = b.Preds[0].Frequency / b.Frequency
		} else if len(path) > 0 {
			gain = path[len(path)-1].gain
		}
		b.Frequency *= gain
		path = append(path, open{b, len(n.facts.undo), gain})
		if len(b.Preds) == 1 && b.Preds[0].End.Op == ssa.If && off.On(Checks) {
			branch := b.Preds[0].End
			cond := branch.Cond
			if b != b.Preds[0].Succs[0] {
				cond = cond.Negated(branch.Args[0].Kind)
			}
			n.facts.learn(cond, branch.Args[0], branch.Args[1], branch)
		}
		b.Each(n.visit)
	}
	n.facts.forget(0)
	numberings.Put(n) // only now that it knows nothing
	cleanUp(f)
}

type numbering struct {
	f   *ssa.Func
	off Set
	// seen is a hash table of the last value with each signature. Its length is a power of two.
	seen  []*ssa.Value
	facts facts
	// lenient is the last guard that lets null pass.
	lenient *ssa.Value
}

// numberings keeps their memory, as the pass runs many times for each method.
var numberings = sync.Pool{New: func() any { return &numbering{facts: facts{relations: map[pair]relation{}}} }}

func (n *numbering) start(f *ssa.Func, off Set) {
	values := 0
	for _, b := range f.Blocks {
		values += len(b.Values)
	}
	n.f = f
	n.off = off
	n.seen = append(n.seen[:0], make([]*ssa.Value, 2<<bits.Len(uint(values)))...)
	n.facts.f = f
	n.lenient = nil
}

// signature is the same for values that give the same result.
type signature struct {
	k        int64
	class    *classes.Class
	selector *classes.Selector
	args     [4]int32
	op       ssa.Op
	kind     ssa.Kind
	cond     ssa.Cond
	memType  ssa.MemType
	dep      int32
}

func (s *signature) hash() int {
	const golden = 0x9e3779b97f4a7c15
	h := uint64(s.op) + uint64(s.k)<<8
	for _, arg := range s.args {
		h = (h + uint64(arg)) * golden
	}
	return int(h >> 33)
}

func signatureOf(v *ssa.Value) signature {
	s := signature{
		k: v.K, class: v.Type.Class, selector: v.Selector,
		op: v.Op, kind: v.Kind, cond: v.Cond, memType: v.MemType,
	}
	for i, arg := range v.Args {
		if v.Op >= ssa.ClassOf {
			arg = arg.Base()
		}
		s.args[i] = arg.ID + 1
	}
	if v.Dep != nil {
		s.dep = v.Dep.ID + 1
	}
	return s
}

func (n *numbering) visit(v *ssa.Value) {
	v.ResolveArgs()
	if v.Op == ssa.Phi && v.Kind == ssa.Ref && n.f.Folds {
		inferType(v)
	}
	simpler := n.f.Simplify(v)
	if v.Op == ssa.Lookup && n.f.Folds {
		simpler = foldLookup(n.f, v)
	}
	if simpler != v {
		if simpler != nil { // a Phi in a block that has lost its predecessors
			v.Replace(simpler)
		}
		return
	}
	switch {
	case v.Op == ssa.ClassOf && v.Args[0].Type.Exact && n.f.Folds && n.isObject(v.Args[0]):
		v.Replace(n.f.ClassWord(v.Args[0].Type.Class))
	case v.Op == ssa.If:
		n.branch(v)
	case v.Op == ssa.Switch && v.Args[0].IsConst():
		way, _ := wayFor(n.f, v.Block, v.Args[0])
		v.Block.KeepOnly(way)
	case v.Op == ssa.Guard && n.off.On(Checks):
		n.guard(v)
	case v.Op.Pure() && n.off.On(Numbering):
		n.share(v)
	}
}

func (n *numbering) isObject(v *ssa.Value) bool {
	return n.facts.outcomes(v, n.f.Const(ssa.Ref, 0))&ssa.Eq == 0
}

func (n *numbering) share(v *ssa.Value) (shared bool) {
	s := signatureOf(v)
	mask := len(n.seen) - 1
	at := s.hash() & mask
	for n.seen[at] != nil && (n.seen[at].Op != v.Op || signatureOf(n.seen[at]) != s) {
		at = (at + 1) & mask
	}
	if old := n.seen[at]; old != nil && old.Block.Dominates(v.Block) {
		v.Replace(old)
		return true
	}
	n.seen[at] = v
	return false
}

func (n *numbering) branch(v *ssa.Value) {
	if holds, known := v.Cond.Decide(n.facts.outcomes(v.Args[0], v.Args[1])); holds {
		v.Block.KeepOnly(v.Block.Succs[0])
	} else if known {
		v.Block.KeepOnly(v.Block.Succs[1])
	} else {
		return
	}
	v.Cond = 0
}

func (n *numbering) guard(v *ssa.Value) {
	a, b := v.Args[0], v.Args[1]
	holds, _ := v.Cond.Decide(n.facts.outcomes(a, b))
	if len(v.Args) > 2 {
		null := n.facts.outcomes(v.Args[2], n.f.Const(ssa.Ref, 0))
		holds = holds || null == ssa.Eq
		if null&ssa.Eq == 0 {
			v.Args = v.Args[:2]
		}
	}
	switch prover := n.facts.prover(v.Cond, a, b); {
	case prover != nil:
		v.Replace(prover)
	case holds:
		removeGuard(v)
	case len(v.Args) > 2:
		shared := n.share(v)
		if !shared {
			n.lenient = v
		}
	case n.subsumesNullCheck(v):
		n.lenient.Args = n.lenient.Args[:2]
		v.Replace(n.lenient)
		n.facts.learn(n.lenient.Cond, n.lenient.Args[0], n.lenient.Args[1], n.lenient)
	default:
		n.facts.learn(v.Cond, a, b, v)
	}
}

// subsumesNullCheck reports whether a guard only refuses the null that the last cast has let pass. Null has no class,
// so the cast can refuse it for nothing. If that fails, the cast is a branch the next time, or makes no speculation.
func (n *numbering) subsumesNullCheck(v *ssa.Value) bool {
	cast := n.lenient
	if cast == nil || cast.Block != v.Block || len(cast.Args) < 3 || v.Trap != profile.Fault {
		return false
	}
	isNullCheck := v.Cond == ssa.Ne && v.Args[1].Equals(0) && v.Args[0].Base() == cast.Args[2].Base()
	return isNullCheck && (cast.Trap == profile.Fault || cast.Trap == profile.Class)
}

// removeGuard leaves in a guard's place what keeps the values that depend on it from moving up.
func removeGuard(guard *ssa.Value) {
	guard.Become(ssa.Nop)
	guard.Cond = 0
	guard.Trap = 0
	guard.K = 0
}
