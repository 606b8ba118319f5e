package ssa

import "github.com/tosvm/tosvm/internal/memory/heap"

// Simplify returns a value that is there already and can stand for v, or else v, which it may have rewritten.
func (f *Func) Simplify(v *Value) *Value {
	switch {
	case v.Op == Phi:
		return trivialPhi(v)
	case v.Op == If || v.Op == Guard || v.Op == Test || v.Op == Select:
		f.simplifyComparison(v)
	case v.Op.Commutes() && !v.Kind.Floating() && outOfOrder(v.Args[0], v.Args[1]):
		v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
	case v.Op == Load || v.Op == Store:
		foldIndex(v)
	}
	if !f.Folds {
		return v
	}
	if simpler := f.simplifyObject(v); simpler != nil {
		return simpler
	}
	if Add <= v.Op && v.Op <= Select {
		return f.simplifyNumber(v)
	}
	return v
}

// outOfOrder reports whether two arguments should be exchanged: a constant goes last, and otherwise the newer value.
func outOfOrder(a, b *Value) bool { return a.IsConst() || !b.IsConst() && a.ID > b.ID }

func trivialPhi(v *Value) *Value {
	var only *Value
	for _, arg := range v.Args {
		arg = arg.Resolved()
		if arg != v && arg != only {
			if only != nil {
				return v
			}
			only = arg
		}
	}
	return only
}

// Indexed reports whether a Load, Store or AddressOf has an index.
func (v *Value) Indexed() bool { return len(v.Args) > 2 || len(v.Args) == 2 && v.Op != Store }

func foldIndex(v *Value) {
	const smallIndex = 1 << 20
	if v.Indexed() && v.Args[1].IsConst() && uint64(v.Args[1].K) < smallIndex {
		v.K += v.Args[1].K * v.MemType.Size()
		v.Args = append(v.Args[:1], v.Args[2:]...)
	}
}

// simplifyComparison puts a constant on the right, and looks through the results of other comparisons.
func (f *Func) simplifyComparison(v *Value) {
	if v.Args[0].IsConst() && !v.Args[1].IsConst() {
		v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
		v.Cond = v.Cond.Swapped()
	}
	if v.Op == Guard && len(v.Args) > 2 && v.Args[2].Type.NonNull {
		v.Args = v.Args[:2]
	}
	a, b := v.Args[0], v.Args[1]
	var inner Cond
	add := func(result int64, outcomes Cond) {
		if holds, _ := v.Cond.Decide(f.Outcomes(f.Int(result), b)); holds {
			inner |= outcomes
		}
	}
	switch {
	case a.Op == Test && b.IsConst():
		add(1, a.Cond)
		add(0, a.Cond.Negated(a.Args[0].Kind))
	case a.Op == Compare3 && b.IsConst():
		add(-1, Lt)
		add(0, Eq)
		add(1, Gt)
		if a.Args[0].Kind.Floating() {
			add(a.K, Unordered)
		}
	case a.Op == Mirror && b.Op == Mirror:
		v.Args[0] = a.Args[0]
		v.Args[1] = b.Args[0]
	case a.Op == Mirror && b.IsConst() && b.Type.Class == a.Type.Class:
		v.Args[0] = a.Args[0]
		v.Args[1] = f.Int(f.ReadConst(b, int64(b.Type.Class.InjectedOffset), Int32))
	}
	if ordered := inner & Always; ordered != 0 && ordered != Always {
		v.Cond = inner
		v.Args[0] = a.Args[0].Resolved()
		v.Args[1] = a.Args[1].Resolved()
		f.simplifyComparison(v)
	} else if f.Folds && !a.Kind.Floating() {
		if _, rewritten := f.rewrite(v, f.rules.comparisons[Test]); rewritten {
			f.simplifyComparison(v)
		}
	}
}

// constantClass returns the class word that a value is known to be, or 0.
func constantClass(v *Value) heap.ClassWord {
	if r := v.Range(); r.Low == r.High {
		return heap.ClassWord(r.Low)
	}
	return 0
}

func (f *Func) simplifyObject(v *Value) *Value {
	if len(v.Args) == 0 && v.Op != Load {
		return nil
	}
	switch v.Op {
	case Load:
		return f.constantLoad(v)
	case Pi:
		a := v.Args[0]
		if a.Equals(0) || v.Type.Class != nil && a.Type.implies(v.Type) {
			return a
		}
	case ClassOf:
		if a := v.Args[0]; a.Equals(0) {
			return f.Int(0)
		} else if a.Type.Exact && a.Type.NonNull {
			return f.ClassWord(a.Type.Class)
		}
	case Length:
		switch a := v.Args[0].Base(); {
		case a.Op == New && len(a.Args) == 1:
			return a.Args[0].Resolved()
		case a.IsConst() && a.K != 0 && a.Type.Class.IsArray():
			return f.Int(f.ReadConst(a, heap.ArrayLength, Int32))
		}
	case Metadata:
		// Behind a guard that always fails, the class may be too small for a vtable's entry.
		if class := constantClass(v.Args[0]); class != 0 && v.Kind == Int {
			return f.Int(f.ReadConst(f.Const(Ref, 0), int64(class)+v.K, v.MemType))
		}
	case Mirror:
		if class := constantClass(v.Args[0]); class != 0 {
			return f.MirrorOf(f.VM.ClassAt(class))
		}
	case ClassOfMirror:
		if a := v.Args[0]; a.Op == Mirror {
			return a.Args[0].Resolved()
		} else if a.IsConst() && a.K != 0 {
			return f.Int(f.ReadConst(a, v.K, Int32))
		}
	case IsInstance:
		class := constantClass(v.Args[1])
		t := v.Args[0].Type
		if class != 0 && t.NonNull && t.Is(f.VM.ClassAt(class)) {
			return f.Int(1)
		} else if v.Args[0].Equals(0) || class != 0 && t.Exact && !t.Is(f.VM.ClassAt(class)) {
			return f.Int(0)
		}
	case CanStore:
		array := v.Args[0].Type
		if v.Args[1].Equals(0) || array.Exact && array.Class.IsArray() && v.Args[1].Type.Is(array.Class.Component) {
			return f.Int(1)
		}
	}
	return nil
}

// simplifyNumber folds an operation, or rewrites it by the rules.
func (f *Func) simplifyNumber(v *Value) *Value {
	if v.Op == Test || v.Op == Select {
		return f.decide(v)
	}
	if constant := f.fold(v); constant != nil {
		return constant
	}
	rules := f.rules.integers[v.Op]
	if v.Kind.Floating() || v.Args[0].Kind.Floating() {
		rules = f.rules.floats[v.Op]
	}
	if rules == nil {
		return v
	}
	result, rewritten := f.rewrite(v, rules)
	if rewritten && result == v {
		return f.Simplify(v)
	}
	return result
}

func (f *Func) decide(v *Value) *Value {
	a := v.Args[0]
	holds, known := v.Cond.Decide(f.Outcomes(a, v.Args[1]))
	switch {
	case v.Op == Select && (holds || v.Args[2] == v.Args[3]):
		return v.Args[2]
	case v.Op == Select && known:
		return v.Args[3]
	case holds:
		return f.Int(1)
	case known:
		return f.Int(0)
	case v.Op == Test && v.Cond == Ne && a.Kind == Int && v.Args[1].Equals(0) && a.Range().Within(Range{0, 1}):
		return a
	}
	return v
}
