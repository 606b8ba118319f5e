package lir

import (
	"fmt"
	"strings"
)

// NameOf returns a location's name.
func (f *Func) NameOf(l Location) string {
	switch {
	case l.IsRegister():
		return f.Registers.Name(l)
	case l.IsSlot():
		return fmt.Sprint("slot", int(l-FirstSlot))
	}
	return "constant"
}

// String returns a listing of allocated code.
func (f *Func) String() string {
	var out strings.Builder
	moves := func(prefix string, list []Move) {
		for _, m := range list {
			fmt.Fprintf(&out, "  %s%s <- %s (%v)\n", prefix, f.NameOf(m.To), f.NameOf(m.From), m.Value)
		}
	}
	for _, b := range f.Blocks {
		fmt.Fprintf(&out, "%v:", b.Block)
		for _, p := range b.Entry {
			fmt.Fprintf(&out, " %v@%s", p.Value, f.NameOf(p.At))
		}
		out.WriteByte('\n')
		for _, in := range b.Instructions {
			moves("", in.Moves)
			fmt.Fprintf(&out, "  %s\n", f.Line(in))
		}
		for i, edge := range b.Edges {
			moves(fmt.Sprintf("to %v: ", b.Succs[i]), edge)
		}
	}
	return out.String()
}

// Line returns an instruction with its operands' locations.
func (f *Func) Line(in *Instruction) string {
	var words []string
	if in.Result != nil {
		words = append(words, fmt.Sprintf("%v@%s =", in.Result.Value, f.NameOf(in.Result.At)))
	}
	name := in.Source.Op.String()
	for _, folded := range in.Folded {
		name += "+" + folded.Op.String()
	}
	words = append(words, name)
	for _, o := range in.Inputs {
		words = append(words, fmt.Sprintf("%v@%s", o.Value, f.NameOf(o.At)))
	}
	for _, o := range in.Temporaries {
		words = append(words, "temporary@"+f.NameOf(o.At))
	}
	return strings.Join(words, " ")
}
