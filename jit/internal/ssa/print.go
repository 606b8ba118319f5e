package ssa

import (
	"fmt"
	"math"
	"strings"
)

func (b *Block) String() string { return fmt.Sprint("b", b.ID) }

// String returns the value as an argument shows it. Addresses, which differ from run to run, are left out.
func (v *Value) String() string {
	switch {
	case v == nil:
		return "_"
	case v.Op != Const:
		return fmt.Sprint("v", v.ID)
	case v.Kind == Float:
		return fmt.Sprint(math.Float32frombits(uint32(v.K)), "f")
	case v.Kind == Double:
		return fmt.Sprint(math.Float64frombits(uint64(v.K)), "d")
	case v.Kind == Ref && v.K == 0:
		return "null"
	case v.Kind == Ref:
		return "<" + v.Type.Class.JavaName() + ">"
	case v.Method != nil:
		return v.Method.String()
	case v.Type.Class != nil:
		return "class:" + v.Type.Class.JavaName()
	}
	return fmt.Sprint(v.K)
}

// Line returns the whole value.
func (v *Value) Line() string {
	var words []string
	add := func(format string, args ...any) { words = append(words, fmt.Sprintf(format, args...)) }
	if v.Kind != Void {
		add("%v:%c =", v, v.Kind)
	}
	add("%v", v.Op)
	for i, arg := range v.Args {
		if i == 1 && v.Cond != 0 {
			add("%v", v.Cond)
		}
		add("%v", arg)
	}
	switch {
	case v.Field != nil:
		add("%s.%s", v.Field.Class, v.Field.Name)
	case v.Selector != nil:
		add("%s", v.Selector.Method.Name)
	case v.Type.Class != nil:
		add("%s", v.Type.Class)
	case v.K != 0 && v.Op != Guard || v.Op == Param:
		add("[%d]", v.K)
	}
	if s := v.State; s != nil {
		add("@ %s:%d", s.Method.Name, s.PC)
	}
	if v.Trap != 0 {
		add("(%v)", v.Trap)
	}
	return strings.Join(words, " ")
}

// String returns a listing.
func (f *Func) String() string {
	var lines []string
	for _, b := range f.Blocks {
		head := fmt.Sprintf("%v:", b)
		if len(b.Preds) > 0 {
			head += fmt.Sprintf(" from %v", b.Preds)
		}
		lines = append(lines, head)
		b.Each(func(v *Value) {
			lines = append(lines, "  "+v.Line())
			if v.Op == Vector {
				lines = append(lines, "    "+strings.Join(v.Kernel.Lines(), "\n    "))
			}
		})
		if len(b.Succs) > 0 {
			lines[len(lines)-1] += fmt.Sprintf(" -> %v", b.Succs)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
