package spin

import (
	"cmp"
	"math"
	"strings"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/loading/classfile"
)

const (
	concatName = "concat"

	// In a recipe these stand for the next argument and the next constant.
	argumentTag = "\x01"
	constantTag = "\x02"

	maxConcatSlots = 200 // the library's limit

	// The library's own concatenation calls this class too, so stack traces agree.
	concatHelper = "java/lang/StringConcatHelper"
	byteArray    = "[B"
)

// piece is a literal text, or else an argument.
type piece struct {
	text         string
	argumentType string
	slot         int
}

func plainRecipe(site signature) string { return strings.Repeat(argumentTag, len(site.parameters)) }

// parseRecipe splits a recipe, and joins the literals that touch.
func parseRecipe(recipe string, site signature, constants *arguments) (pieces []piece, ok bool) {
	if strings.Count(recipe, argumentTag) != len(site.parameters) {
		return nil, false
	}
	slot := 0
	for i, between := range strings.Split(recipe, argumentTag) {
		var text strings.Builder
		for j, literal := range strings.Split(between, constantTag) {
			if j > 0 {
				text.WriteString(constants.text())
			}
			text.WriteString(literal)
			if text.Len() > math.MaxUint16 {
				return nil, false
			}
		}
		if text.Len() > 0 {
			pieces = append(pieces, piece{text: text.String()})
		}
		if i < len(site.parameters) {
			pieces = append(pieces, piece{argumentType: site.parameters[i], slot: slot})
			slot += classfile.Slots(site.parameters[i])
		}
	}
	return pieces, constants.exact() && slot <= maxConcatSlots
}

func linkConcat(className string, site signature, recipe string, constants *arguments) (Site, bool) {
	pieces, ok := parseRecipe(recipe, site, constants)
	if !ok || site.result != javaString || len(site.parameters) == 0 {
		return Site{}, false
	}
	c := code{class: classfile.NewBuilder(classFlags, className, classfile.ObjectName)}
	c.locals = classfile.ParameterSlots(site.descriptor)
	switch first, last := pieces[0], pieces[len(pieces)-1]; {
	case len(pieces) == 1 && isPrimitive(first.argumentType):
		c.push(first)
		c.static(nameOf(javaString), "valueOf", "("+printedAs(first.argumentType)+")"+javaString)
	case len(pieces) <= 2 && !isPrimitive(first.argumentType) && !isPrimitive(last.argumentType):
		if len(pieces) == 1 {
			last = piece{}
		}
		c.push(first)
		c.push(last)
		c.static(concatHelper, "simpleConcat", "("+object+object+")"+javaString)
	default:
		c.concatenate(pieces)
	}
	c.finish(entryFlags, concatName, site.descriptor)
	class, err := c.class.Bytes()
	return Site{Class: class, Method: concatName}, err == nil
}

func (c *code) push(p piece) {
	if p.argumentType == "" {
		c.text(p.text)
	} else {
		c.load(p.argumentType, p.slot)
	}
}

// printedAs is the parameter type of the library method that prints a primitive type.
func printedAs(t string) string {
	if t == "B" || t == "S" {
		return "I"
	}
	return t
}

// concatenate measures the pieces, and then writes them from the last into an array of just that size. The helper's
// methods pass on one long, which holds the length or the position, and the coder.
func (c *code) concatenate(pieces []piece) {
	for i, p := range pieces {
		pieces[i] = c.printable(p)
	}
	c.static(concatHelper, "initialCoder", "()J")
	for _, p := range pieces {
		c.push(p)
		c.static(concatHelper, "mix", "(J"+p.helperType()+")J")
	}
	c.emit(bytecode.Dup2, 2)
	c.static(concatHelper, "newArray", "(J)"+byteArray)
	array := c.save(byteArray)
	for len(pieces) > 0 {
		last, prefix := pieces[len(pieces)-1], piece{}
		pieces = pieces[:len(pieces)-1]
		if n := len(pieces); n > 0 && pieces[n-1].argumentType == "" {
			prefix = pieces[n-1]
			pieces = pieces[:n-1]
		}
		c.load(byteArray, array)
		c.push(last)
		c.push(prefix)
		c.static(concatHelper, "prepend", "(J"+byteArray+last.helperType()+javaString+")J")
	}
	c.load(byteArray, array)
	c.emit(bytecode.DupX2, 1)
	c.emit(bytecode.Pop, -1)
	c.static(concatHelper, "newString", "("+byteArray+"J)"+javaString)
}

// printable replaces an argument that the helper cannot measure with its text.
func (c *code) printable(p piece) piece {
	switch t := p.argumentType; {
	case t == "F" || t == "D":
		c.push(p)
		c.static(nameOf(javaString), "valueOf", "("+t+")"+javaString)
	case t != "" && !isPrimitive(t):
		c.push(p)
		c.static(concatHelper, "stringOf", "("+object+")"+javaString)
	default:
		return p
	}
	c.store(javaString, p.slot)
	return piece{argumentType: javaString, slot: p.slot}
}

func (p piece) helperType() string { return cmp.Or(printedAs(p.argumentType), javaString) }
