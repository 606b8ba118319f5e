package classes

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// The library parses annotations late, against the one constant pool that it knows for a class. A Method or a Field
// from before a redefinition still holds the old ones. So that pool is the first version's, and after it come the
// constants that the annotations of later versions have needed.

// addedConstants are those constants, each once.
type addedConstants struct {
	list    []addedConstant
	indexes map[constantValue]uint16
}

type addedConstant struct {
	version *Version
	index   uint16
}

// constantValue is a text or a number, which are all that annotations name.
type constantValue struct {
	tag  classfile.Tag
	text string
	bits uint64
}

// Annotations returns the body of an attribute with annotations, or nil, as [Class.ReflectedConstant] reads it.
func (v *Version) Annotations(list classfile.Attributes, attribute string) ([]byte, error) {
	body, _ := list.Find(&v.File.Pool, attribute)
	if v == v.First() {
		return body, nil
	}
	body = slices.Clone(body)
	for _, place := range classfile.AnnotationConstants(attribute, body) {
		index, err := v.addConstant(binary.BigEndian.Uint16(place))
		if err != nil {
			return nil, err
		}
		binary.BigEndian.PutUint16(place, index)
	}
	return body, nil
}

func (v *Version) addConstant(index uint16) (uint16, error) {
	c, pool := v.Class, &v.File.Pool
	if pool.Tag(index) == 0 {
		return 0, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.added == nil {
		c.added = &addedConstants{indexes: map[constantValue]uint16{}}
	}
	value := constantValue{pool.Tag(index), pool.Utf8(index), pool.Bits(index)}
	if known, ok := c.added.indexes[value]; ok {
		return known, nil
	}
	next := c.File.Pool.Len() + len(c.added.list)
	if next > math.MaxUint16 {
		return 0, java.Errorf("java/lang/InternalError", "the versions of %s have too many constants", c)
	}
	c.added.list = append(c.added.list, addedConstant{v, index})
	c.added.indexes[value] = uint16(next)
	return uint16(next), nil
}

// ReflectedConstant returns where an entry of the library's constant pool of the class lies.
func (c *Class) ReflectedConstant(index int32) (*Version, int32) {
	beyond := int(index) - c.File.Pool.Len()
	if beyond < 0 {
		return c.First(), index
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.added == nil || beyond >= len(c.added.list) {
		return c.First(), index
	}
	found := c.added.list[beyond]
	return found.version, int32(found.index)
}
