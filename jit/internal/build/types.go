package build

import (
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// typeChecker builds what asks about or narrows the class of an object.
type typeChecker struct{ b *Builder }

func (tc typeChecker) classOf(object *ssa.Value) *ssa.Value {
	return tc.b.compute(ssa.ClassOf, ssa.Int, object)
}

// metadata reads a part of a class's block.
func (tc typeChecker) metadata(class *ssa.Value, offset uintptr, memType ssa.MemType) *ssa.Value {
	v := tc.b.f.NewValue(ssa.Metadata, ssa.Int, class)
	v.K = int64(offset)
	v.MemType = memType
	if memType == ssa.Int64 {
		v.Kind = ssa.Long
	}
	return tc.b.simplify(v)
}

// instanceOf returns the condition that an object is not null and belongs to a class.
func (tc typeChecker) instanceOf(object *ssa.Value, class *classes.Class) condition {
	b := tc.b
	depth, displayed := class.DisplayDepth()
	switch {
	case object.Type.Is(class):
		return is(object, ssa.Ne, b.null())
	case object.Type.Exact:
		return is(b.f.Int(0), ssa.Ne, b.f.Int(0))
	case hasNoSubtypes(class):
		return is(tc.classOf(object), ssa.Eq, b.f.ClassWord(class))
	case class == b.f.VM.Known.ObjectArray:
		return is(tc.metadata(tc.classOf(object), heap.BlockShape, ssa.Uint8), ssa.Eq, b.f.Int(int64(heap.ObjectArray)))
	case displayed:
		super := tc.metadata(tc.classOf(object), heap.BlockDisplay+uintptr(depth)*4, ssa.Int32)
		return is(super, ssa.Eq, b.f.ClassWord(class))
	}
	return is(b.compute(ssa.IsInstance, ssa.Int, object, b.f.ClassWord(class)), ssa.Ne, b.f.Int(0))
}

func hasNoSubtypes(class *classes.Class) bool { return class.Element().Flags.Has(classfile.Final) }

func (tc typeChecker) pi(object *ssa.Value, t ssa.Type, dep *ssa.Value) *ssa.Value {
	v := tc.b.f.NewValue(ssa.Pi, ssa.Ref, object)
	v.Type = t
	v.Dep = dep
	v.Type.NonNull = t.NonNull || object.Type.NonNull
	return tc.b.simplify(v)
}

// exactPi gives an object that is not null its exact class.
func (tc typeChecker) exactPi(object *ssa.Value, class *classes.Class, dep *ssa.Value) *ssa.Value {
	return tc.pi(object, ssa.Type{Class: class, Exact: true, NonNull: true}, dep)
}

// monomorphicClass returns the one class that the instruction has seen, if it may speculate on that.
func (tc typeChecker) monomorphicClass() *classes.Class {
	b := tc.b
	if b.profile != nil && b.maySpeculate(profile.Class) {
		if seen, complete := b.profile.Classes(b.pc); complete && len(seen) == 1 {
			return b.f.ProfiledClass(seen[0].Class)
		}
	}
	return nil
}

// speculateClass guards that an object has the class seen so far, where a test against another would need a search.
func (tc typeChecker) speculateClass(object *ssa.Value, against *classes.Class) *ssa.Value {
	_, displayed := against.DisplayDepth()
	if displayed || hasNoSubtypes(against) || object.Type.Exact || object.Type.Is(against) {
		return object
	}
	class := tc.monomorphicClass()
	if class == nil {
		return object
	}
	dep := tc.b.guard(is(tc.classOf(object), ssa.Eq, tc.b.f.ClassWord(class)).or(object), profile.Class)
	return tc.pi(object, ssa.Type{Class: class, Exact: true}, dep)
}

func (tc typeChecker) checkCast(object *ssa.Value, class *classes.Class) {
	b := tc.b
	object = tc.speculateClass(object, class)
	if object.Type.Is(class) || object.Equals(0) {
		b.push(object)
		return
	}
	dep := b.check(tc.instanceOf(object, class).or(object), abi.ThrowCast, object, b.f.ClassWord(class))
	if dep != nil {
		b.push(tc.pi(object, ssa.Type{Class: class, Exact: hasNoSubtypes(class)}, dep))
	}
}
