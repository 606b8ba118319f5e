package classfile

import "strings"

// maxAnnotationDepth bounds recursion. An annotation type cannot contain itself,
// so real ones nest a few levels deep.
const maxAnnotationDepth = 256

// HasAnnotation reports whether a run-time visible annotation of the given type,
// such as "Ljava/lang/Deprecated;", is among the attributes.
func (f *File) HasAnnotation(a Attributes, descriptor string) bool {
	r, _ := f.attribute(a, "RuntimeVisibleAnnotations", Java5)
	for n := r.u2(); n > 0 && !r.short; n-- {
		if f.Pool.Utf8(r.u2()) == descriptor {
			return true
		}
		r.visitElements(0, func([]byte) {})
	}
	return false
}

// AnnotationConstants returns the two bytes of each pool index in the body of an attribute with annotations of
// any kind, as far as that is well formed.
func AnnotationConstants(attribute string, body []byte) (places [][]byte) {
	r := reader{rest: body}
	visit := func(place []byte) { places = append(places, place) }
	lists := 1
	switch {
	case attribute == "AnnotationDefault":
		r.visitValue(0, visit)
		return places
	case strings.HasSuffix(attribute, "ParameterAnnotations"):
		lists = int(r.u1())
	}
	for range lists {
		for n := r.u2(); n > 0 && !r.short; n-- {
			if strings.HasSuffix(attribute, "TypeAnnotations") {
				r.skipTypeTarget()
			}
			r.visitIndex(visit)
			r.visitElements(0, visit)
		}
	}
	return places
}

// skipTypeTarget steps over what says which type is annotated, outside code (JVMS 4.7.20).
func (r *reader) skipTypeTarget() {
	switch r.u1() {
	case 0x13, 0x14, 0x15: // a field, a result or a receiver
	case 0x00, 0x01, 0x16: // a type parameter or a formal one
		r.u1()
	case 0x10, 0x11, 0x12, 0x17: // a supertype, a bound or a thrown type
		r.u2()
	default:
		r.fail()
	}
	r.bytes(2 * int(r.u1()))
}

func (r *reader) visitIndex(visit func(place []byte)) {
	if place := r.bytes(2); !r.short {
		visit(place)
	}
}

// visitElements steps over an annotation's named values.
func (r *reader) visitElements(depth int, visit func(place []byte)) {
	for n := r.u2(); n > 0 && !r.short; n-- {
		r.visitIndex(visit)
		r.visitValue(depth, visit)
	}
}

func (r *reader) visitValue(depth int, visit func(place []byte)) {
	if depth > maxAnnotationDepth {
		r.fail()
	}
	switch r.u1() {
	case 'B', 'C', 'D', 'F', 'I', 'J', 'S', 'Z', 's', 'c':
		r.visitIndex(visit)
	case 'e':
		r.visitIndex(visit)
		r.visitIndex(visit)
	case '@':
		r.visitIndex(visit)
		r.visitElements(depth+1, visit)
	case '[':
		for n := r.u2(); n > 0 && !r.short; n-- {
			r.visitValue(depth+1, visit)
		}
	default:
		r.fail()
	}
}
