package ssa

import (
	"math"
	"math/rand/v2"
	"testing"
)

// instance makes a value of a kind that has a pattern's shape. Its variables are often of a small range.
func (e *expressions) instance(p *pattern, kind Kind, slots *[slotCount]*Value) *Value {
	switch {
	case p.op == Const && p.slot == noSlot:
		return e.f.Const(kind, p.k)
	case len(p.args) == 0:
		if slots[p.slot] == nil {
			slots[p.slot] = e.leaf(p, kind)
		}
		return slots[p.slot]
	}
	v := e.f.NewValue(p.op, kind)
	switch p.op {
	case Convert:
		v.Kind = p.to
		kind = p.from
	case Narrow:
		v.Kind = Int
		v.MemType = MemType(e.IntN(int(Int32)))
		kind = Int
	case Bitcast:
		kind = map[Kind]Kind{Int: Float, Float: Int, Long: Double, Double: Long}[kind]
	case Test:
		v.Kind = Int
		v.Cond = conds[e.IntN(len(conds))]
	default:
	}
	for _, arg := range p.args {
		v.Args = append(v.Args, e.instance(arg, kind, slots))
		kind = v.Args[0].Kind
		if Shl <= p.op && p.op <= Rotl {
			kind = Int
		}
	}
	return v
}

func (e *expressions) leaf(p *pattern, kind Kind) *Value {
	if p.op == Const && kind.Floating() {
		return e.f.Const(kind, floatBits(kind, math.Ldexp(float64(e.IntN(9)-4), e.IntN(300)-150)))
	}
	if p.op == Const {
		return e.f.Const(kind, e.number())
	}
	v := e.f.NewValue(Param, kind)
	v.K = int64(p.slot)
	if kind.Floating() || e.IntN(2) == 0 {
		return v
	}
	v = e.f.NewValue(And, kind, v, e.f.Const(kind, e.number()))
	return e.f.NewValue(Add, kind, v, e.f.Const(kind, e.number()*int64(e.IntN(2))))
}

// applies tries a rule on an instance of it, and checks the result if the rule's condition holds.
func (e *expressions) applies(r rule, kind Kind) bool {
	v := e.instance(r.from, kind, new([slotCount]*Value))
	divisor := v.Args[len(v.Args)-1]
	if (v.Op == Div || v.Op == Rem) && divisor.Equals(0) {
		return false
	}
	original := e.f.Copy(v)
	var alone ruleSet
	alone.add(r)
	result, rewritten := e.f.rewrite(v, &alone)
	for i := 0; rewritten && i < 8; i++ {
		params := []int64{e.number(), e.number(), e.number()}
		if want, got := evaluate(original, params), evaluate(result, params); got != want || result.Kind != v.Kind {
			e.Fatalf("%s is %d for %d, but became %s, which is %d", original.Line(), want, params, result.Line(), got)
		}
	}
	return rewritten
}

func TestEachRuleKeepsMeaning(t *testing.T) {
	const enough, patience = 40, 20000
	e := expressions{T: t, Rand: rand.New(rand.NewPCG(3, 4))}
	var arena Arena
	for _, table := range []struct {
		name  string
		rules []rule
		kinds [2]Kind
	}{
		{"integers", integerRules, [2]Kind{Int, Long}},
		{"floats", floatRules, [2]Kind{Float, Double}},
		{"comparisons", comparisonRules, [2]Kind{Int, Long}},
	} {
		for number, r := range table.rules {
			forms := indexOf([]rule{r})[r.from.op].rules
			applied := 0
			for try := 0; try < patience && applied < enough; try++ {
				e.f = arena.Adopt(&Func{Folds: true})
				if e.applies(forms[e.IntN(len(forms))], table.kinds[e.IntN(2)]) {
					applied++
				}
			}
			if applied < enough {
				t.Errorf("rule %d for %s, on %s, applies only %d times", number, table.name, r.from.op, applied)
			}
		}
	}
}
