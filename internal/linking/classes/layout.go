package classes

import (
	"slices"

	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/memory/raw"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// manyMembers is the count from which a class's methods, or its fields, are found through a map.
const manyMembers = 512

// StackChunk is the class whose injected word refers to a continuation's frozen frames.
const StackChunk = "jdk/internal/vm/StackChunk"

// LayOut gives a class its methods, its vtable, its fields' offsets and its block.
func (c *Class) LayOut() error {
	makeMethods(c)
	makeFields(c)
	if err := makeVTable(c); err != nil {
		return err
	}
	refs := placeInstanceFields(c)
	if err := placeStaticFields(c); err != nil {
		return err
	}
	b, err := newBlock(c, refs)
	if err == nil && c.Loader == c.Registry.Boot {
		describeToCollector(c, b)
	}
	return err
}

func makeMethods(c *Class) {
	c.Methods = make([]Method, len(c.File.Methods))
	c.first.methods = c.Methods
	if len(c.Methods) >= manyMembers {
		c.methodsByName = make(map[memberKey]*Method, len(c.Methods))
	}
	for i := range c.Methods {
		m := &c.Methods[i]
		m.setUp(c.First(), i, memberToRun(c, &c.File.Methods[i]))
		if c.methodsByName != nil {
			c.methodsByName[memberKey{m.Name, m.Descriptor}] = m
		}
	}
}

// memberToRun makes a native of the one method of the library that takes the base of a static field
// for the field's Class. Here that base is null.
func memberToRun(c *Class, m *classfile.Member) *classfile.Member {
	if m.Name != "getStaticFieldFromBaseAndOffset" || c.Loader != c.Registry.Boot ||
		c.Registry.Release.HandlesKeepClasses {
		return m
	}
	return &classfile.Member{Flags: m.Flags | classfile.Native, Name: m.Name, Descriptor: m.Descriptor}
}

func makeFields(c *Class) {
	c.Fields = make([]Field, len(c.File.Fields))
	if len(c.Fields) >= manyMembers {
		c.fieldsByName = make(map[memberKey]*Field, len(c.Fields))
	}
	for i := range c.Fields {
		f := &c.Fields[i]
		*f = Field{Member: &c.File.Fields[i], Class: c}
		if c.fieldsByName != nil {
			c.fieldsByName[memberKey{f.Name, f.Descriptor}] = f
		}
	}
}

// placeInstanceFields puts the class's own fields after the inherited ones, widest first. It returns the offsets of
// all the references that the collector is to follow in an instance.
func placeInstanceFields(c *Class) (refs []uint32) {
	c.fieldsEnd = heap.HeaderSize
	if c.Super != nil {
		h := c.Heap()
		c.fieldsEnd = c.Super.fieldsEnd
		c.InjectedOffset = c.Super.InjectedOffset
		refs = slices.Clone(h.RefOffsets(h.Block(c.Super.Word)))
	}
	boot := c.Loader == c.Registry.Boot
	if boot && hasInjectedWord(c.Name) {
		c.InjectedOffset = (c.fieldsEnd + 7) &^ 7
		c.fieldsEnd = c.InjectedOffset + 8
		if c.Name == StackChunk {
			refs = append(refs, c.InjectedOffset)
		}
	}
	var byShift [4][]*Field
	for i := range c.Fields {
		if f := &c.Fields[i]; !f.IsStatic() {
			shift := java.ShiftOf(f.Descriptor[0])
			byShift[shift] = append(byShift[shift], f)
		}
	}
	place := func(fields []*Field, size uint32) {
		for _, f := range fields {
			f.Offset = (c.fieldsEnd + size - 1) &^ (size - 1)
			c.fieldsEnd = f.Offset + size
			isReferent := boot && c.Name == referenceClass && f.Name == "referent" // the collector's to decide
			if java.IsReference(f.Descriptor) && !isReferent {
				refs = append(refs, f.Offset)
			}
		}
	}
	if c.fieldsEnd%8 != 0 && c.fieldsEnd%8 <= 4 && len(byShift[2]) > 0 { // fill the gap before a long
		place(byShift[2][:1], 4)
		byShift[2] = byShift[2][1:]
	}
	for shift := 3; shift >= 0; shift-- {
		place(byShift[shift], 1<<shift)
	}
	c.Size = (c.fieldsEnd + 7) &^ 7
	return refs
}

// hasInjectedWord reports whether a class's instances carry a word that ties them to the VM's own record.
func hasInjectedWord(name string) bool {
	switch name {
	case "java/lang/Class", "java/lang/ClassLoader", "java/lang/Module", "java/lang/invoke/MemberName",
		"java/lang/invoke/ResolvedMethodName", StackChunk:
		return true
	}
	return false
}

// placeStaticFields gives each static reference a root, and each primitive a word of metadata.
func placeStaticFields(c *Class) error {
	var primitives []*Field
	for i := range c.Fields {
		switch f := &c.Fields[i]; {
		case !f.IsStatic():
		case java.IsReference(f.Descriptor):
			root, err := c.NewRoot(0)
			if err != nil {
				return err
			}
			f.Offset = uint32(root)
		default:
			primitives = append(primitives, f)
		}
	}
	offset, err := c.NewMetadata(uintptr(len(primitives)) * 8)
	for i, f := range primitives {
		f.Offset = uint32(offset) + uint32(i)*8
	}
	return err
}

// newBlock gives a class its block in the heap, for instances with references at some offsets.
func newBlock(c *Class, refs []uint32) (*heap.Block, error) {
	h := c.Registry.Heap
	var err error
	c.Word, err = h.NewBlock(c.Arena, len(c.VTable), refs)
	if err != nil {
		return nil, err
	}
	c.MirrorRoot, err = c.NewRoot(0)
	if err != nil {
		return nil, err
	}
	b := h.Block(c.Word)
	b.Size = c.Size
	b.Mirror = c.MirrorRoot
	b.Owner = raw.AddressOf(c)
	if c.Super != nil {
		super := h.Block(c.Super.Word)
		b.Display = super.Display
		b.Shape = super.Shape
		b.Anchor = super.Anchor
	}
	if depth, ok := c.DisplayDepth(); ok {
		b.Display[depth] = c.Word
	}
	c.writeVTable()
	return b, nil
}

const referenceClass = "java/lang/ref/Reference"

// describeToCollector marks the blocks of the boot classes that the collector treats specially. Subclasses inherit it.
func describeToCollector(c *Class, b *heap.Block) {
	switch c.Name {
	case referenceClass:
		layout := &c.Registry.Heap.Reference
		layout.Referent = uintptr(c.Field("referent").Offset)
		layout.Next = uintptr(c.Field("next").Offset)
		layout.Discovered = uintptr(c.Field("discovered").Offset)
		b.Shape = heap.WeakReference
	case "java/lang/ref/SoftReference":
		b.Shape = heap.SoftReference
	case "java/lang/ref/FinalReference":
		b.Shape = heap.FinalReference
	case "java/lang/ref/PhantomReference":
		b.Shape = heap.PhantomReference
	case "java/lang/Class", "java/lang/ClassLoader":
		b.Anchor = c.InjectedOffset + 4 // the upper half of the word
	}
}
