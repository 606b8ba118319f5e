package verify

import (
	"slices"

	"github.com/tosvm/tosvm/internal/classfile"
)

func (v *verifier) lookup(name string) Type {
	const cost = 16
	v.spend(cost)
	if f := v.file; name == f.Name {
		return Type{f.Name, f.Super, f.Flags.Has(classfile.Interface)}
	}
	t, err := v.hierarchy.Lookup(name)
	v.check(err)
	return t
}

// assignable reports whether a slot of one type may stand where another is expected.
func (v *verifier) assignable(from, to vtype) bool {
	return from == to || to == top || v.widens(from, to)
}

func (v *verifier) widens(from, to vtype) bool {
	if to.tag() != reference || !from.isInitialized() {
		return false
	}
	return from == null || to == v.object || v.classAssignable(v.name(from), v.name(to))
}

// classAssignable loads as little as it can, and the target first: programs
// rely on that when they mention classes that are absent.
func (v *verifier) classAssignable(from, to string) bool {
	switch {
	case from == to || to == classfile.ObjectName:
		return true
	case isArray(to):
		fromElement, fromOK := component(from)
		toElement, toOK := component(to)
		return fromOK && toOK && v.classAssignable(fromElement, toElement)
	}
	target := v.lookup(to)
	switch {
	case target.IsInterface:
		lenient := v.inferring && len(from) == len("[I") // HotSpot's old verifier is, with arrays of primitives
		return !isArray(from) || lenient || to == "java/lang/Cloneable" || to == "java/io/Serializable"
	case isArray(from):
		return false
	}
	return v.extends(from, target.Name)
}

// extends climbs from a class to another. Far up it asks a set instead, which is made once.
func (v *verifier) extends(class, super string) bool {
	const near = 16
	for range near {
		if class == super || class == classfile.ObjectName || class == "" {
			return class == super
		}
		class = v.lookup(class).Super
	}
	if v.above[class] == nil {
		set := map[string]bool{class: true}
		for _, name := range v.superclasses(class) {
			v.spend(8 * keepCost)
			set[name] = true
		}
		if len(v.above) == near || v.above == nil { // to bound the memory
			v.above = map[string]map[string]bool{}
		}
		v.above[class] = set
	}
	return v.above[class][super]
}

// superclasses lists those of a class, nearest first.
func (v *verifier) superclasses(name string) []string {
	var supers []string
	for name != classfile.ObjectName && name != "" {
		name = v.lookup(name).Super
		supers = append(supers, name)
	}
	return supers
}

// join is the most exact type that both can be assigned to.
func (v *verifier) join(a, b vtype) vtype {
	switch {
	case a == b:
		return a
	case !a.isInitialized() || !b.isInitialized():
		return top
	case a == null:
		return b
	case b == null:
		return a
	}
	return v.named(v.commonClass(v.name(a), v.name(b)))
}

// commonClass gives Object for an interface, which loses nothing, since any
// object passes for any interface.
func (v *verifier) commonClass(a, b string) string {
	switch {
	case a == b:
		return a
	case a == classfile.ObjectName || b == classfile.ObjectName:
		return classfile.ObjectName
	case isArray(a) || isArray(b):
		aElement, aOK := component(a)
		bElement, bOK := component(b)
		if aOK && bOK {
			return arrayOf(v.commonClass(aElement, bElement))
		}
		return classfile.ObjectName
	case v.lookup(a).IsInterface:
		return classfile.ObjectName
	}
	above := append(v.superclasses(a), a)
	for !slices.Contains(above, b) {
		b = v.lookup(b).Super
	}
	return b
}

// checkProtected allows a protected member that is inherited from another
// package to be used only on objects of the verified class.
func (v *verifier) checkProtected(m *member, receiver vtype) {
	if receiver == v.this || receiver == null || m.class == v.this {
		return
	}
	if v.supers == nil {
		v.supers = v.superclasses(v.file.Name)
	}
	class := v.name(m.class)
	if !slices.Contains(v.supers, class) {
		return
	}
	if m.class == v.object && m.name == "clone" && isArray(v.name(receiver)) {
		return // an array's clone is public
	}
	protected, err := v.hierarchy.ProtectedElsewhere(class, m.name, m.descriptor)
	v.check(err)
	// Here alone, Object does not pass for an interface.
	if protected && (receiver == v.object || !v.assignable(receiver, v.this)) {
		v.fail("Bad access to protected member %s.%s of %s", class, m.name, v.describe(receiver))
	}
}
