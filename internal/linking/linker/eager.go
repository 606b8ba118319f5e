package linker

import (
	"strings"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// Eager resolution lets a decoder or a compiler link what has not run yet. It goes only as far as it can without
// loading, allocating or throwing, so no program can tell, and any goroutine may do it. A failure is met again,
// and thrown, by the thread that runs the instruction.

// Linked returns an instruction's link, if that can be had by eager resolution.
func Linked(m *classes.Method, in bytecode.Instruction) (Link, bool) {
	r, ok := eagerOperand(m, in)
	if !ok {
		return Link{}, false
	}
	link, err := linkOf(m, in, r)
	return link, err == nil
}

// Getter returns the field access that is all that a method does, if it only
// returns a field of its receiver and that is linked.
func Getter(m *classes.Method) (Link, bool) {
	code := m.Body().Bytes
	if len(code) != 5 || m.Body().ArgSlots != 1 || m.IsStatic() || m.Synchronized() ||
		bytecode.Op(code[0]) != bytecode.Aload0 || bytecode.Op(code[1]) != bytecode.Getfield ||
		!bytecode.Op(code[4]).Def().Traits.Has(bytecode.Returns) {
		return Link{}, false
	}
	link, ok := Linked(m, bytecode.Decode(code, 1))
	if !ok {
		return link, false
	}
	result := classfile.Result(m.Descriptor)
	return link, link.Field.Descriptor == result || java.IsReference(result)
}

// eagerOperand is the eager form of resolveOperand.
func eagerOperand(m *classes.Method, in bytecode.Instruction) (classes.Resolution, bool) {
	c := m.Version()
	index := uint16(in.Index)
	switch operandOf(c, in) {
	case noOperand:
		return classes.Resolution{}, true
	case classOperand:
		class := ResolvedClass(c, index)
		return classes.Resolution{Class: class}, class != nil
	case arrayOperand:
		component := ResolvedClass(c, index)
		if component == nil || component.KnownArray() == nil {
			return classes.Resolution{}, false
		}
		return classes.Resolution{Class: component.KnownArray()}, true
	case memberOperand:
		return eagerly(c.Constant(index), func() (classes.Resolution, bool) { return eagerMember(c, index) })
	case siteOperand:
		return known(m.CallSite(in.PC))
	}
	return known(c.Constant(index))
}

// ResolvedClass returns the class that a constant resolves to eagerly, or nil.
func ResolvedClass(c *classes.Version, index uint16) *classes.Class {
	r, _ := eagerly(c.Constant(index), func() (classes.Resolution, bool) {
		if own := ownClass(c, index); own != nil {
			return classes.Resolution{Class: own}, true
		}
		target := loadedClass(c.Loader, c.File.Pool.ClassName(index))
		usable := target != nil && !loaders.NeedsPackageCheck(c.Loader, c.Class, target) && c.CanAccess(target)
		return classes.Resolution{Class: target}, usable
	})
	return r.Class
}

// loadedClass returns the class or the array class that a loader has already under a name, or nil.
func loadedClass(l *classes.Loader, name string) *classes.Class {
	descriptor, isArray := strings.CutPrefix(name, "[")
	if !isArray {
		return l.Loaded(name)
	}
	var component *classes.Class
	switch {
	case len(descriptor) == 1:
		component = l.Registry.PrimitiveClass(descriptor[0])
	case strings.HasPrefix(descriptor, "["):
		component = loadedClass(l, descriptor)
	case strings.HasPrefix(descriptor, "L"):
		component = l.Loaded(strings.TrimSuffix(descriptor[1:], ";"))
	}
	if component == nil {
		return nil
	}
	return component.KnownArray()
}

func eagerMember(version *classes.Version, index uint16) (classes.Resolution, bool) {
	from, pool := version.Class, &version.File.Pool
	classIndex, name, descriptor := pool.Member(index)
	via := ResolvedClass(version, classIndex)
	if via == nil {
		return classes.Resolution{}, false
	}
	if pool.Tag(index) == classfile.TagFieldref {
		f, err := via.LookupField(name, descriptor)
		return classes.Resolution{Class: via, Field: f}, err == nil && admitsEagerly(from, via, f.Class, f.Member)
	}
	m, err := via.LookupMethod(name, descriptor, pool.Tag(index) == classfile.TagInterfaceMethodref)
	if err != nil || m.NeedsAppendix() {
		return classes.Resolution{}, false
	}
	admitted := m.IsPolymorphicInstance() || admitsEagerly(from, via, m.Class, m.Member)
	return classes.Resolution{Class: via, Method: m}, admitted
}

// admitsEagerly is the eager form of admit.
func admitsEagerly(from, via, holder *classes.Class, member *classfile.Member) bool {
	host := from.KnownNestHost()
	nestmates := host != nil && host == holder.KnownNestHost()
	allowed := mayAccess(from, via, holder, member) || member.Flags.Has(classfile.Private) && nestmates
	return allowed && from.Registry.Constrain(from, holder, member) == nil
}

// eagerly is once for a resolution that may have to wait for a thread.
func eagerly(slot *classes.ResolutionSlot, resolve func() (classes.Resolution, bool)) (classes.Resolution, bool) {
	if slot.Load() == nil {
		r, ok := resolve()
		if !ok {
			return classes.Resolution{}, false
		}
		slot.Offer(r)
	}
	return known(slot)
}

// known returns the resolution in a slot, if it has been made and has not failed.
func known(slot *classes.ResolutionSlot) (classes.Resolution, bool) {
	if r := slot.Load(); r != nil && r.Err == nil {
		return *r, true
	}
	return classes.Resolution{}, false
}
