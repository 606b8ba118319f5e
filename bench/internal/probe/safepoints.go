package probe

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/interpreters/interp"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/startup/tiers"
	"github.com/tosvm/tosvm/jit"
)

// safepoint is a frame at a place where every engine has it in plain form: a call, a
// method's entry or the head of a loop. It holds nothing that two VMs need differ in.
type safepoint struct {
	place  *place
	values []value
}

// place is where a safepoint is, and what its values are.
type place struct {
	method, file, what string
	pc, line           int
	names              []string
	slots              []frames.Slot
	kinds              []bytecode.Kind
}

// value is a number's bits, or an object's class and an array's length.
type value struct {
	bits  uint64
	class string
	// varies marks a value that two runs on one engine differ in.
	varies bool
}

func (v value) matches(other value) bool { return v.varies || v == other }

func (p *place) is(other *place) bool {
	return p.pc == other.pc && p.what == other.what && p.method == other.method
}

func (s safepoint) equals(other safepoint) bool {
	return s.place.is(other.place) && slices.EqualFunc(s.values, other.values, value.matches)
}

// batchSize keeps the hand-overs between a VM and its reader rare.
const batchSize = 1024

// stream is the safepoints of a subject that runs meanwhile. The last one is its end.
type stream struct {
	session *session
	batches chan []safepoint
	// failure is why the target was never called. It can be read when there are no more safepoints.
	failure error
	unread  []safepoint

	// These belong to the watched thread.
	batch      []safepoint
	last       safepoint
	places     map[placeKey]*place
	classNames map[*classes.Class]string
	// heads has the head of a loop that each frame passed last.
	heads map[frames.Frame]int
	// jump is the instruction that the interpreter was last left to run.
	jump stacks.Site
	// restarting says that the next poll is that of a frame on its way into a newer translation.
	restarting bool
}

type placeKey struct {
	method *classes.Method
	pc     int
	what   string
}

func newStream(subject Subject) (x *stream, err error) {
	x = &stream{
		batches:    make(chan []safepoint, 2),
		places:     map[placeKey]*place{},
		classNames: map[*classes.Class]string{},
		heads:      map[frames.Frame]int{},
	}
	output := new(digest)
	subject.Output = output
	handlers := jit.Observer{Restarted: func(*classes.Method, int) { x.restarting = true }}
	x.session, err = newSession(subject, tiers.Probe{Interpret: x.interpret, Handlers: handlers})
	if err != nil {
		return nil, err
	}
	x.session.watching = (*vm.Thread).RequestPoll
	x.session.VM.Watch.Poll = x.poll
	go func() {
		defer close(x.batches)
		err := x.session.run()
		ending := x.session.outcome()
		if x.session.begun.Load() == nil {
			x.failure = err
		} else if err != nil {
			ending = printable(strings.TrimPrefix(err.Error(), subject.Target.Name+": "))
		}
		x.session.close()
		end := &place{what: "the end", pc: -1}
		end.names = []string{"outcome", "output"}
		end.kinds = []bytecode.Kind{unset, unset}
		x.batches <- append(x.batch, safepoint{end, []value{{class: ending}, {class: output.String()}}})
	}()
	return x, nil
}

func (x *stream) next() (s safepoint, ok bool) {
	if len(x.unread) == 0 {
		x.unread, ok = <-x.batches
		if !ok {
			return s, false
		}
	}
	s, x.unread = x.unread[0], x.unread[1:]
	return s, true
}

// rest yields the safepoints that have not been read.
func (x *stream) rest(yield func(safepoint) bool) {
	for {
		s, ok := x.next()
		if !ok || !yield(s) {
			return
		}
	}
}

func (x *stream) close() {
	_ = x.session.VM.Halt(errEnough) // what it returns is for a Java thread
	for range x.batches {
	}
}

// poll serves the engines that poll at the head of a loop, and every entry.
func (x *stream) poll(t *vm.Thread) {
	fp := t.LastFrame
	m := classes.MethodOf(fp)
	switch {
	case !t.Watched:
		return
	case x.restarting:
		x.restarting = false
	case m == nil || m.IsNative() || fp.Optimized():
	case vm.Entering(fp):
		x.entry(t, fp)
	case interp.Runs(m):
		return // it has yet to jump, and would never get to if it had to poll again
	default:
		x.loopHead(t, fp, fp.PC())
	}
	t.RequestPoll()
}

// interpret serves the interpreters and the strategies, which leave their loops before they jump back.
func (x *stream) interpret(loop interp.Runner) interp.Runner {
	return func(t *vm.Thread, fp, sp frames.Frame, pc int) (frames.Frame, int) {
		if !t.Watched {
			return loop(t, fp, sp, pc)
		}
		m := classes.MethodOf(fp)
		if x.jump.Frame == fp && x.jump.Method == m && pc <= x.jump.PC {
			def := bytecode.Op(m.Body().Bytes[x.jump.PC]).Def()
			if def.Traits.Has(bytecode.Branches) || def.Format == bytecode.Cases {
				x.loopHead(t, fp, pc)
			}
		}
		t.RequestPoll()
		sp, pc = loop(t, fp, sp, pc)
		x.jump = stacks.Site{Method: classes.MethodOf(t.LastFrame), PC: pc, Frame: t.LastFrame}
		return sp, pc
	}
}

func (x *stream) loopHead(t *vm.Thread, fp frames.Frame, pc int) {
	// Machine code also polls on its way into a loop.
	last, looped := x.heads[fp]
	x.heads[fp] = pc
	if x.session.Engine.Compiles() && fp.Compiled() && (!looped || last < pc) {
		return
	}
	// Only some engines tell a jump to a handler from a throw.
	startsHere := func(h classfile.Handler) bool { return int(h.Target) == pc }
	if !slices.ContainsFunc(classes.MethodOf(fp).Body().Handlers, startsHere) {
		x.add(t, fp, pc, "the head of a loop", math.MaxInt32)
	}
}

func (x *stream) entry(t *vm.Thread, fp frames.Frame) {
	m := classes.MethodOf(fp)
	caller := fp.Caller()
	delete(x.heads, fp)
	// Some engines put a getter or an intrinsic in the place of its call.
	code := m.Body().Bytes
	isGetter := len(code) == 5 && bytecode.Op(code[1]) == bytecode.Getfield
	if len(code) == 0 || m.Body().Intrinsic != bytecode.Nop || isGetter {
		return
	}
	if from := classes.MethodOf(caller); from != nil && !from.IsNative() && !caller.Optimized() {
		x.add(t, caller, caller.PC(), "a call", caller.SlotOf(fp)-m.Span)
	}
	x.add(t, fp, 0, "the entry", 0)
}

// add records a frame's live slots below end.
func (x *stream) add(t *vm.Thread, fp frames.Frame, pc int, what string, end frames.Slot) {
	key := placeKey{classes.MethodOf(fp), pc, what}
	if x.places[key] == nil {
		x.places[key] = x.newPlace(key, end)
	}
	s := safepoint{x.places[key], make([]value, len(x.places[key].slots))}
	for i, slot := range s.place.slots {
		s.values[i] = x.valueOf(t, s.place.kinds[i], *fp.Word(slot))
	}
	// A frame that moves to another tier polls in both.
	if x.last.place != nil && s.equals(x.last) {
		return
	}
	x.last = s
	x.batch = append(x.batch, s)
	if len(x.batch) == batchSize {
		t.Block(func() { x.batches <- x.batch })
		x.batch = make([]safepoint, 0, batchSize)
	}
}

func (x *stream) newPlace(key placeKey, end frames.Slot) *place {
	m := key.method
	y := typingOf(m)
	locals := m.Body().MaxLocals
	p := &place{file: fileOf(m), what: key.what, pc: key.pc, line: m.Line(key.pc)}
	p.method = x.className(m.Class) + "." + printable(m.Name+m.Descriptor)
	for index, kind := range y.kinds[key.pc] {
		name := fmt.Sprint("operand ", index-locals)
		if index < locals {
			declared := printable(m.File().LocalName(&m.Body().Code, index, key.pc))
			name = strings.TrimSpace(fmt.Sprint("local ", index, " ", declared))
		}
		// A subroutine may have put a number where a reference was.
		uncertain := kind == bytecode.Ref && m.Body().Subroutines
		if typeNames[kind] != "" && !uncertain && y.slot(index) < end && (index >= locals || y.live[key.pc][index]) {
			p.names = append(p.names, name)
			p.slots = append(p.slots, y.slot(index))
			p.kinds = append(p.kinds, kind)
		}
	}
	return p
}

// className leaves out what tells hidden classes apart.
func (x *stream) className(c *classes.Class) string {
	name, ok := x.classNames[c]
	if !ok {
		name = c.JavaName()
		if c.Hidden {
			name, _, _ = strings.Cut(name, "/")
			name = strings.TrimRight(name, "0123456789")
		} else if c.IsArray() {
			name = java.TypeName(c.Name)
		}
		name = printable(name)
		x.classNames[c] = name
	}
	return name
}

func (x *stream) valueOf(t *vm.Thread, kind bytecode.Kind, bits uint64) value {
	if kind.Slots() == 1 {
		bits = uint64(uint32(bits))
	}
	switch {
	case kind == bytecode.Float && math.IsNaN(float64(math.Float32frombits(uint32(bits)))):
		return value{class: "NaN"} // Java leaves its bits open
	case kind == bytecode.Double && math.IsNaN(math.Float64frombits(bits)):
		return value{class: "NaN"}
	case kind != bytecode.Ref:
		return value{bits: bits}
	case bits == 0:
		return value{class: "null"}
	}
	class := t.VM.ClassAt(t.Heap.Class(heap.Ref(bits)))
	if class.IsArray() {
		return value{bits: uint64(t.Heap.Length(heap.Ref(bits))), class: x.className(class)}
	}
	return value{class: x.className(class)}
}

func (v value) format(kind bytecode.Kind) string {
	switch {
	case kind == bytecode.Ref && strings.HasSuffix(v.class, "[]"):
		return fmt.Sprintf("%s of length %d", v.class, v.bits)
	case v.class != "":
		return v.class
	}
	return formatNumber(kind, v.bits)
}
