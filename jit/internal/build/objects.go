package build

import (
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// accessor builds the accesses of fields and elements, with their checks.
type accessor struct{ b *Builder }

// narrow cuts an int down to the type with a descriptor.
func (a accessor) narrow(v *ssa.Value, descriptor byte) *ssa.Value {
	b := a.b
	if descriptor == 'Z' {
		return b.compute(ssa.And, ssa.Int, v, b.f.Int(1))
	}
	if ssa.MemTypeOf(descriptor) >= ssa.Int32 {
		return v
	}
	v = b.f.NewValue(ssa.Narrow, ssa.Int, v)
	v.MemType = ssa.MemTypeOf(descriptor)
	return b.simplify(v)
}

func (a accessor) accessField(op bytecode.Op, link *linker.Link) {
	b := a.b
	field := link.Field
	kind := bytecode.KindOf(field.Descriptor)
	var args []*ssa.Value
	puts := op == bytecode.Putfield || op == bytecode.Putstatic
	if puts {
		args = append(args, a.narrow(b.pop(kind), field.Descriptor[0]))
	}
	if !field.IsStatic() {
		args = append([]*ssa.Value{b.pop(ssa.Ref)}, args...)
		goesOn := b.nullCheck(args[0])
		if !goesOn {
			return
		}
	}
	if puts {
		a.fieldAccess(ssa.Store, ssa.Void, field, args...)
		if link.Volatile {
			b.add(ssa.Fence, ssa.Void).K = 1
		}
		return
	}
	v := a.knownField(field, args)
	switch {
	case v != nil:
	case isArenaState(field):
		v = b.add(ssa.LoadRaw, kind, args[0], b.f.Long(int64(field.Offset)))
		v.MemType = ssa.Int32
		v.K = int64(ssa.InHeap)
	default:
		v = a.fieldAccess(ssa.Load, kind, field, args...)
	}
	b.push(v)
}

// isArenaState reports whether a field says if an arena is closed. Closing one waits only for the accesses
// that are under way, so each must read the field anew, as a raw load does. It need not order other reads.
func isArenaState(field *classes.Field) bool {
	class := field.Class.Name
	return field.Name == "state" && field.Class.Trusted &&
		(class == "jdk/internal/foreign/MemorySessionImpl" || class == "jdk/internal/foreign/SharedScope")
}

func (a accessor) fieldAccess(op ssa.Op, kind ssa.Kind, field *classes.Field, args ...*ssa.Value) *ssa.Value {
	v := a.b.f.NewValue(op, kind, args...)
	v.K = int64(field.Offset)
	v.MemType = ssa.MemTypeOf(field.Descriptor[0])
	v.Field = field
	if op == ssa.Load {
		v.Type = declaredType(field.Class, field.Descriptor)
	}
	// The collector clears a referent, as another thread might.
	v.Volatile = op == ssa.Load && (field.Flags.Has(classfile.Volatile) || ssa.IsCallSiteTarget(field) ||
		field.Name == "referent" && field.Class.Name == "java/lang/ref/Reference")
	return a.b.simplify(v)
}

// knownField returns the content of a static final field, a constant call site's target, or what one of
// the JDK's objects that was made in this graph has been given for good, such as a lambda's captures.
func (a accessor) knownField(field *classes.Field, object []*ssa.Value) *ssa.Value {
	b := a.b
	c := field.Class
	switch {
	case !b.f.Folds || !field.Flags.Has(classfile.Final):
	case field.IsStatic():
		// The system's streams are final, and yet can be set.
		if bytecode.KindOf(field.Descriptor) != ssa.Ref || !c.Initialized() || !c.SetsFinalsOnce() ||
			c.Name == "java/lang/System" {
			return nil
		}
		v := b.f.ConstObjectOf(c, heap.Root(field.Offset))
		ssa.MarkStable(v, field)
		return v
	case ssa.IsCallSiteTarget(field) && object[0].IsConst() && object[0].K != 0 && b.maySpeculate(profile.Class):
		target := b.f.ReadConstObject(object[0], int64(field.Offset))
		if target != nil {
			b.guard(is(a.fieldAccess(ssa.Load, ssa.Ref, field, object...), ssa.Eq, target), profile.Class)
		}
		return target
	case object[0].Base().Op == ssa.Box && object[0].Base().Field == field:
		return object[0].Base().Args[0].Resolved()
	case object[0].Base().Op == ssa.New && ssa.TrustedFinal(field) && c.Trusted:
		for _, v := range object[0].Base().Block.Values {
			if v.Op == ssa.Store && v.Field == field && v.Args[0].Base() == object[0].Base() {
				return v.Content()
			}
		}
	}
	return nil
}

// elementTypes are the descriptors of the array instructions, in the order of their opcodes.
const elementTypes = "IJFDLBCS"

func (a accessor) rangeCheck(array, index *ssa.Value) *ssa.Value {
	return a.b.check(is(index, ssa.Below, a.b.compute(ssa.Length, ssa.Int, array)), abi.ThrowIndex, array, index)
}

// element builds a Load or a Store for an array of a type.
func (a accessor) element(op ssa.Op, kind ssa.Kind, t ssa.MemType, dep *ssa.Value, args ...*ssa.Value) *ssa.Value {
	v := a.b.f.NewValue(op, kind, args...)
	v.K = heap.ArrayData
	v.MemType = t
	v.Dep = dep
	if class := args[0].Type.Class; kind == ssa.Ref && class != nil {
		v.Type = typeOf(class.Component)
	}
	return a.b.simplify(v)
}

func (a accessor) loadElement(op bytecode.Op, array, index *ssa.Value) {
	if dep := a.rangeCheck(array, index); dep != nil {
		memType := ssa.MemTypeOf(elementTypes[op-bytecode.Iaload])
		a.b.push(a.element(ssa.Load, ssa.Kind(op.Def().Out[0]), memType, dep, array, index))
	}
}

func (a accessor) storeElement(op bytecode.Op, array, index, v *ssa.Value) {
	b := a.b
	dep := a.rangeCheck(array, index)
	descriptor := elementTypes[op-bytecode.Iastore]
	goesOn := dep != nil && (op != bytecode.Aastore || a.storeCheck(array, v))
	switch {
	case !goesOn:
		return
	case op == bytecode.Bastore && !v.Range().Within(ssa.Range{Low: 0, High: 1}):
		class := b.types.classOf(array)
		if array.Type.Exact { // and not null, as it has an element
			class = b.f.ClassWord(array.Type.Class)
		}
		v = b.compute(ssa.And, ssa.Int, v, b.types.metadata(class, heap.BlockByteMask, ssa.Int8))
	}
	a.element(ssa.Store, ssa.Void, ssa.MemTypeOf(descriptor), dep, array, index, a.narrow(v, descriptor))
}

func (a accessor) storeCheck(array, v *ssa.Value) bool {
	b := a.b
	if v.Equals(0) {
		return true
	}
	if !array.Type.Exact {
		if class := b.types.monomorphicClass(); class != nil && class.IsArray() {
			dep := b.guard(is(b.types.classOf(array), ssa.Eq, b.f.ClassWord(class)), profile.Class)
			array = b.types.exactPi(array, class, dep)
		}
	}
	if t := array.Type; t.Exact && t.Class.IsArray() {
		element := t.Class.Component
		return v.Type.Is(element) || b.check(b.types.instanceOf(v, element).or(v), abi.ThrowStore, v) != nil
	}
	return b.check(is(b.compute(ssa.CanStore, ssa.Int, array, v), ssa.Ne, b.f.Int(0)), abi.ThrowStore, v) != nil
}
