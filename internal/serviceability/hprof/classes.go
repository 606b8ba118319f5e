package hprof

import (
	"math"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
)

// class is what the dump says of a class.
type class struct {
	*classes.Class
	id, name   id
	serial     int
	super      *class
	fields     []field // those of an instance that the class itself declares
	statics    []static
	valuesSize int // of an instance's fields in the dump, inherited ones too
}

type field struct {
	name id
	valueType
	offset uintptr
}

type static struct {
	name id
	valueType
	bits uint64
}

func (d *dump) describeClasses() {
	for _, c := range d.t.VM.Classes() {
		if c.Primitive == 0 {
			d.describe(c)
		}
	}
}

func (d *dump) describe(c *classes.Class) *class {
	if known := d.byWord[c.Word]; known != nil {
		return known
	}
	described := &class{Class: c, id: idOf(c.Mirror().Ref()), name: d.name(c.Name)}
	if described.id == 0 { // it is being defined
		described.id = id(c.Word)
	}
	if c.Super != nil {
		described.super = d.describe(c.Super)
		described.valuesSize = described.super.valuesSize
	}
	d.describeFields(described)
	d.addReferencesOfVM(described)
	for _, f := range described.fields {
		described.valuesSize += int(f.size)
	}
	d.classes = append(d.classes, described)
	described.serial = len(d.classes)
	d.byWord[c.Word] = described
	return described
}

func (d *dump) describeFields(c *class) {
	for i := range c.Fields {
		declared := &c.Fields[i]
		f := field{d.name(declared.Name), typeOf(declared.Descriptor[0]), uintptr(declared.Offset)}
		if declared.IsStatic() {
			c.statics = append(c.statics, static{f.name, f.valueType, d.load(0, f)})
		} else {
			c.fields = append(c.fields, f)
		}
	}
}

// addReferencesOfVM shows what the format has no place for: a virtual thread's frames, the fields of a
// java.lang.Class, and the constants of a class that can be unloaded.
func (d *dump) addReferencesOfVM(c *class) {
	if c.Name == classes.StackChunk && c.Loader == d.t.VM.Boot {
		c.fields = append(c.fields, field{d.name("<frames>"), objectType, uintptr(c.InjectedOffset)})
	}
	add := func(name string, object id) {
		if object != 0 && len(c.statics) < math.MaxUint16 {
			c.statics = append(c.statics, static{d.name("<" + name + ">"), objectType, uint64(object)})
		}
	}
	if c.Unloadable() {
		if d.constants[c.Arena] == 0 {
			d.constants[c.Arena] = id(c.Word) + 8 // within the class's block, where no object lies
		}
		add("resolved_references", d.constants[c.Arena])
	}
	mirror, ofMirror := c.Mirror().Ref(), d.t.VM.Known.Class.Fields
	for i := range ofMirror {
		if f := &ofMirror[i]; mirror != 0 && !f.IsStatic() && java.IsReference(f.Descriptor) {
			add(f.Name, idOf(heap.Ref(objects.LoadField(d.t.Heap, mirror, f))))
		}
	}
}

func (d *dump) writeLoadedClasses() {
	for _, c := range d.classes {
		d.record(tagLoadClass, 2*idSize+8)
		d.u4(c.serial)
		d.id(c.id)
		d.u4(noTrace)
		d.id(c.name)
	}
}

func (d *dump) writeClass(c *class) {
	size := 7*idSize + 14 + (idSize+1)*(len(c.statics)+len(c.fields))
	for _, s := range c.statics {
		size += int(s.size)
	}
	var super id
	if c.super != nil {
		super = c.super.id
	}
	d.subrecord(tagClass, size)
	d.id(c.id)
	d.u4(noTrace)
	d.id(super)
	d.id(idOf(c.Loader.Object.Ref()))
	d.id(idOf(c.Signers.Ref()))
	d.id(idOf(c.Domain.Ref()))
	d.id(0) // reserved
	d.id(0)
	d.u4(c.valuesSize)
	d.u2(0) // entries of the constant pool
	d.u2(len(c.statics))
	for _, s := range c.statics {
		d.id(s.name)
		d.u1(s.code)
		d.value(s.size, s.bits)
	}
	d.u2(len(c.fields))
	for _, f := range c.fields {
		d.id(f.name)
		d.u1(f.code)
	}
}
