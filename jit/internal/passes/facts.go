package passes

import "github.com/tosvm/tosvm/jit/internal/ssa"

// facts are what the guards and branches above a place have shown.
type facts struct {
	f         *ssa.Func
	relations map[pair]relation
	undo      []change
}

// pair is two values, the lower ID first.
type pair struct{ a, b int32 }

// relation is the outcomes that a pair cannot have, and the last guard that has said so.
type relation struct {
	excluded, byGuard ssa.Cond
	guard             *ssa.Value
}

// change is what a relation, or else a value's range, was before.
type change struct {
	pair     pair
	relation relation
	value    *ssa.Value
	known    *ssa.Range
}

// ordered returns the pair of two values, and a comparison of them as the pair has it.
func ordered(cond ssa.Cond, a, b *ssa.Value) (pair, ssa.Cond) {
	a = a.Base()
	b = b.Base()
	if a.ID > b.ID {
		return pair{b.ID, a.ID}, cond.Swapped()
	}
	return pair{a.ID, b.ID}, cond
}

func (s *facts) outcomes(a, b *ssa.Value) ssa.Cond {
	key, _ := ordered(0, a, b)
	_, excluded := ordered(s.relations[key].excluded, a, b)
	return s.f.Outcomes(a, b) &^ excluded
}

// prover returns a guard that by itself shows that a comparison holds, or nil.
func (s *facts) prover(cond ssa.Cond, a, b *ssa.Value) *ssa.Value {
	key, cond := ordered(cond, a, b)
	if r := s.relations[key]; r.byGuard&^cond == 0 {
		return r.guard
	}
	return nil
}

// learn notes a comparison that its source, a Guard or an If, has shown to hold.
func (s *facts) learn(cond ssa.Cond, a, b, source *ssa.Value) {
	key, held := ordered(cond, a, b)
	r := s.relations[key]
	s.undo = append(s.undo, change{pair: key, relation: r})
	r.excluded |= held.Negated(a.Kind)
	if source.Op == ssa.Guard {
		r.guard = source
		r.byGuard = held
	}
	s.relations[key] = r
	if a.Kind == ssa.Int || a.Kind == ssa.Long {
		s.narrow(cond, a, b, source)
		s.narrow(cond.Swapped(), b, a, source)
	}
}

// narrow bounds a value by what it is compared with.
func (s *facts) narrow(cond ssa.Cond, v, other, source *ssa.Value) {
	if v.IsConst() {
		return
	}
	old := v.Range()
	bound := other.Range()
	r := old
	if cond&ssa.Above == 0 && bound.Low >= 0 {
		r.Low = max(r.Low, 0)
		cond = cond & ssa.Le
	}
	strict := int64(1 - cond&ssa.Eq)
	if cond&ssa.Gt == 0 && bound.High > r.Low {
		r.High = min(r.High, bound.High-strict)
	}
	if cond&ssa.Lt == 0 && bound.Low < r.High {
		r.Low = max(r.Low, bound.Low+strict)
	}
	if cond == ssa.Eq && bound.Low == bound.High {
		r = bound
	}
	// What is above an index is no less than 1 if it is not negative.
	if r.Low == 0 && (cond == ssa.Above || cond == ssa.Ne && other.Equals(0)) && r.High > 0 {
		r.Low = 1
	}
	if r != old && r.Low <= r.High {
		s.undo = append(s.undo, change{value: v, known: v.KnownRange})
		v.KnownRange = new(r)
	}
	if r.Low > 0 || v.Op == ssa.Lookup && cond == ssa.Ne && other.Equals(0) {
		s.learnObject(v, source)
	}
}

// learnObject notes that an object is not null, from a number that would be 0 if it were.
func (s *facts) learnObject(positive, source *ssa.Value) {
	if positive.Op == ssa.Metadata {
		positive = positive.Args[0].Resolved()
	}
	if op := positive.Op; op == ssa.ClassOf || op == ssa.Length || op == ssa.IsInstance || op == ssa.Lookup {
		s.learn(ssa.Ne, positive.Args[0], s.f.Const(ssa.Ref, 0), source)
	}
}

// forget goes back to when undo had a length.
func (s *facts) forget(length int) {
	for len(s.undo) > length {
		c := s.undo[len(s.undo)-1]
		s.undo = s.undo[:len(s.undo)-1]
		switch {
		case c.value != nil:
			c.value.KnownRange = c.known
		case c.relation == relation{}:
			delete(s.relations, c.pair)
		default:
			s.relations[c.pair] = c.relation
		}
	}
}
