package probe

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/locks"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/tos"
)

// overlap marks the caller's operands that have become the callee's locals, and are now its to change.
func overlap(caller, callee *Frame) {
	for i := range caller.Operands {
		operand := &caller.Operands[i]
		if j := slices.IndexFunc(callee.Locals, func(s Slot) bool { return s.Position == operand.Position }); j >= 0 {
			local := &callee.Locals[j]
			operand.Shared, local.Shared = "the callee's "+local.Name, "the caller's "+operand.Name
			operand.Type, operand.Value = local.Type, local.Value
		}
	}
}

func (r *recorder) position(fp frames.Frame, slot frames.Slot) int {
	return int(r.first.SlotOf(fp)+slot+classes.MethodOf(r.first).Span) / frames.SlotSize
}

// abandoned is the end of a frame that has given up its operands.
const abandoned frames.Slot = -1

// frame reads a frame. Its operands are valid below end.
func (r *recorder) frame(t *vm.Thread, fp frames.Frame, pc int, end frames.Slot, operand locate) Frame {
	m := classes.MethodOf(fp)
	y, locals := typingOf(m), m.Body().MaxLocals
	frame := Frame{Method: r.list(m), Header: r.position(fp, m.Local(locals)), Returns: "returns to toslab"}
	frame.At = slices.IndexFunc(r.Methods[frame.Method].Code, func(in Instruction) bool { return in.PC == pc })
	if fp != r.first {
		frame.Returns = returnAddress(callerOf(fp))
	}
	frame.Monitors = monitorsOf(t, fp)
	kinds := slices.Clone(y.at(fp, pc))
	if end == abandoned {
		kinds = kinds[:locals]
	}
	for index := locals; index < len(kinds); index++ {
		kind, home := kinds[index], y.slot(index)
		slot, bits := Slot{Position: r.position(fp, home), Name: fmt.Sprint("s", index-locals)}, *fp.Word(home)
		if operand != nil && kind != secondHalf {
			var o tos.Operand
			o, bits = operand(index - locals)
			slot.Held, slot.Cached = held(m, o, home), o.Kind != 0 && o.Place == tos.Cached
			if o.Kind == 0 {
				kind = unset
			} else if o.Place == tos.InSlot && o.Slot.IsLocal() {
				// A result can reach its local ahead of the instruction that stores it.
				kinds[o.Slot.Index(locals)] = kind
			}
		}
		if home >= end {
			kind = unset
		}
		frame.Operands = append(frame.Operands, slot.with(t, kind, bits))
	}
	for index, kind := range kinds[:locals] {
		slot := Slot{Position: r.position(fp, m.Local(index)), Name: fmt.Sprint("l", index)}
		name, descriptor := m.File().LocalVariable(&m.Body().Code, index, pc)
		if name != "" && typeNames[kind] != "" {
			slot.Name += " " + printable(name)
		}
		bits := *fp.Word(m.Local(index))
		slot = slot.with(t, kind, bits)
		descriptor = cmp.Or(descriptor, parameterIn(m, index))
		if kind == bytecode.Int && slices.Contains(narrowTypes, descriptor) {
			slot.Type, slot.Value = java.TypeName(descriptor), formatDeclared(descriptor, kind, bits)
		}
		frame.Locals = append(frame.Locals, slot)
	}
	return frame
}

// monitorsOf reads a frame's part of the thread's lock stack.
func monitorsOf(t *vm.Thread, fp frames.Frame) (entered []string) {
	for _, entry := range t.Locks {
		if !entry.In(fp) {
			continue
		}
		manner := "thin lock"
		if !locks.IsThin(locks.WordOf(t.Heap, entry.Object).Load()) {
			manner = "inflated"
		}
		if entry.Reentered() {
			manner += ", entered again"
		}
		entered = append(entered, fmt.Sprintf("%s (%s)", describe(t, entry.Object), manner))
	}
	return entered
}

// parameterIn returns the descriptor of the parameter that arrives in a local, or "".
func parameterIn(m *classes.Method, local int) string {
	next := m.Body().ArgSlots - classfile.ParameterSlots(m.Descriptor)
	for parameter := range classfile.Parameters(m.Descriptor) {
		if next == local {
			return parameter
		}
		next += classfile.Slots(parameter)
	}
	return ""
}

func returnAddress(caller frames.Frame) string {
	m := classes.MethodOf(caller)
	if m.IsNative() {
		return "returns to the native " + nameOf(m)
	}
	return fmt.Sprintf("returns to %s after pc %d", nameOf(m), caller.PC())
}

func held(m *classes.Method, o tos.Operand, home frames.Slot) string {
	switch {
	case o.Kind == 0:
		return "dropped"
	case o.Place == tos.Cached:
		return "cached in register " + o.Format(m)
	case o.Place == tos.Constant:
		return "a constant"
	case o.Slot != home:
		return "read from " + o.Format(m)
	}
	return ""
}

func (s Slot) with(t *vm.Thread, kind bytecode.Kind, bits uint64) Slot {
	s.Type = typeNames[kind]
	switch kind {
	case unset:
	case secondHalf:
		s.Value = "(second half)"
	case bytecode.Ref:
		s.Value, s.Root = describe(t, heap.Ref(bits)), s.Held == ""
	default:
		s.Value = formatNumber(kind, bits)
	}
	return s
}

// describe names an object by its class and its place in the heap.
func describe(t *vm.Thread, r heap.Ref) string {
	if r == 0 {
		return "null"
	}
	defer t.Release(t.Mark())
	class := t.ClassOf(t.Handle(r))
	switch {
	case class.IsArray():
		return printable(fmt.Sprintf("%s@%x, length %d", java.TypeName(class.Name), r, t.Heap.Length(r)))
	case class.Name == "java/lang/String" && !objects.GetObject(t, t.Handle(r), "value").IsNull():
		text := t.Handle(r)
		return quote(objects.CharsBetween(t, text, 0, min(objects.StringLength(t, text), mostChars+1)))
	}
	return printable(fmt.Sprintf("%s@%x", class.JavaName(), r))
}

func (r *recorder) list(m *classes.Method) int {
	if _, ok := r.listed[m]; !ok {
		listing := Listing{Name: nameOf(m), File: fileOf(m), Code: []Instruction{}}
		for in := range bytecode.All(m.Body().Bytes) {
			line := m.Line(in.PC)
			listing.Code = append(listing.Code, Instruction{in.PC, line, disassemble(m, in), r.sources.line(m, line)})
		}
		r.listed[m] = len(r.Methods)
		r.Methods = append(r.Methods, listing)
	}
	return r.listed[m]
}
