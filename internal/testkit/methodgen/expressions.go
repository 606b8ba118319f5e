package methodgen

import "strings"

// value pushes a value. Depth bounds the nesting below it.
func (g *generator) value(k kind, depth int) {
	g.part(func() {
		outer := g.limits
		g.stacked = true
		g.exits = nil
		switch {
		case depth <= 0 || g.oneIn(5):
			g.leaf(k)
		case g.oneIn(3):
			g.compound(k, depth-1)
		case k.numeric():
			g.arithmetic(k, depth-1)
		default:
			g.reference(k, depth-1)
		}
		g.limits = outer
	}, func() { g.plain(k) })
}

// plain pushes a value that needs no variable.
func (e *emitter) plain(k kind) {
	if k.numeric() {
		e.op(k.prefix() + "const_1")
	} else {
		e.shared(k)
	}
}

func (e *emitter) leaf(k kind) {
	escapes := e.oneIn(10)
	v := e.find(func(v *variable) bool { return v.kind == k && (escapes || !v.private) })
	switch {
	case v != nil && !e.oneIn(4):
		e.load(v)
	case !k.numeric():
		e.shared(k)
	case v == nil && e.oneIn(2):
		e.fromOtherVariable(k)
	default:
		e.constant(k)
	}
}

func (e *emitter) fromOtherVariable(k kind) {
	if v := e.find(func(v *variable) bool { return v.kind.numeric() }); v != nil {
		e.load(v)
		e.convert(v.kind, k)
	} else {
		e.op("getstatic World", strings.ToLower(string(k)), string(k))
	}
}

func (e *emitter) convert(from, to kind) {
	if from != to {
		e.op(from.prefix() + "2" + to.prefix())
	}
}

// compound writes the expressions that every kind has.
func (g *generator) compound(k kind, depth int) {
	switch g.below(12) {
	case 0, 1:
		otherwise, end := g.label(), g.label()
		g.branch(otherwise, depth)
		g.value(k, depth)
		g.castToKind(k)
		g.jump(end)
		g.place(otherwise)
		g.value(k, depth)
		g.castToKind(k)
		g.place(end)
	case 2: // the operand that waits may be a variable that now changes
		g.value(k, depth)
		g.block(min(depth, 1))
	case 3:
		g.value(k, depth)
		if v := g.find(func(v *variable) bool { return v.kind == k && !v.fixed && !v.private }); v != nil {
			g.op(dups(k))
			g.store(v)
		}
	case 4, 5, 6:
		g.callFor(k, depth)
	case 7, 8, 9:
		g.readField(k, depth)
	default:
		g.readElement(k, depth)
	}
}

func dups(k kind) string { return []string{"dup", "dup2"}[k.slots()-1] }

func (g *generator) arithmetic(k kind, depth int) {
	integral := k == kInt || k == kLong
	switch n := g.below(20); {
	case n < 2:
		from := g.numberKind()
		g.value(from, depth)
		g.convert(from, k)
	case n < 3:
		g.value(k, depth)
		g.op(k.prefix() + "neg")
	case n < 5:
		g.shuffle(k, depth)
	case n < 7:
		g.library(k, depth)
	case n < 9:
		g.value(k, depth)
		g.value(k, depth)
		if integral && !g.oneIn(4) {
			g.op(k.prefix()+"const_1 ;", k.prefix()+"or")
		}
		if k == kInt && g.oneIn(3) { // both, of the same operands
			g.op("dup2 ;", pick(g, "irem ; dup_x2 ; pop ; idiv", "idiv ; dup_x2 ; pop ; irem"))
			g.combine(k)
			return
		}
		g.op(k.prefix() + pick(g, "div", "rem"))
	case n < 11 && integral:
		g.value(k, depth)
		g.value(kInt, depth)
		g.op(k.prefix() + pick(g, "shl", "shr", "ushr"))
	case n < 14 && k == kInt:
		g.intOnly(depth)
	default:
		g.value(k, depth)
		g.value(k, depth)
		g.combine(k)
	}
}

func (e *emitter) combine(k kind) {
	if k == kInt || k == kLong {
		e.op(k.prefix() + pick(e, "add", "add", "sub", "sub", "mul", "and", "or", "xor"))
	} else {
		e.op(k.prefix() + pick(e, "add", "sub", "mul"))
	}
}

func (g *generator) intOnly(depth int) {
	switch g.below(6) {
	case 0, 1:
		g.value(kInt, depth)
		g.op(pick(g, "i2b", "i2c", "i2s"))
	case 2:
		g.compare(depth)
	case 3:
		g.value(g.arrayKind(), depth)
		g.op("arraylength")
	case 4:
		g.typeTest(depth)
	default:
		g.dynamic(depth)
	}
}

func (g *generator) compare(depth int) {
	k := pick(g, kLong, kFloat, kDouble)
	g.value(k, depth)
	g.value(k, depth)
	if k == kLong {
		g.op("lcmp")
	} else {
		g.op(k.prefix() + pick(g, "cmpl", "cmpg"))
	}
}

func (g *generator) typeTest(depth int) {
	g.value(pick(g, kNode, kObject), depth)
	g.op("instanceof", pick(g, base, left, left, right, right, face, "Node",
		"[I", "[LNode;", "[LLeft;", "[Ljava/lang/Object;",
		"java/lang/Number", "java/lang/Comparable", "java/lang/Cloneable"))
}

// shuffle uses one form of a stack instruction, and combines all that it leaves.
func (g *generator) shuffle(k kind, depth int) {
	// A form is the instruction, the sizes of the values taken, and the positions of those left.
	form := strings.Fields(pick(g, "pop 11 0", "pop2 111 0", "pop2 12 0", "swap 11 10", "dup 1 00", "dup_x1 11 101",
		"dup_x2 111 2012", "dup_x2 21 101", "dup2 11 0101", "dup2 2 00", "dup2_x1 111 12012", "dup2_x1 12 101",
		"dup2_x2 1111 230123", "dup2_x2 112 2012", "dup2_x2 211 12012", "dup2_x2 22 101"))
	var taken []kind
	for _, size := range form[1] {
		operand := pick(g, kInt, kInt, kFloat, kInts)
		if size == '2' {
			operand = pick(g, kLong, kDouble)
		}
		g.value(operand, depth-1)
		taken = append(taken, operand)
	}
	g.op(form[0])
	var top kind
	for i := len(form[2]) - 1; i >= 0; i-- {
		next := taken[form[2][i]-'0']
		switch {
		case top == "" && next == kInts:
			g.op("arraylength")
			next = kInt
		case top == "":
		case next == kInts:
			g.convert(top, kInt)
			g.op("swap ; arraylength ; isub")
			next = kInt
		default:
			g.convert(top, next)
			g.op(next.prefix() + pick(g, "sub", "add"))
		}
		top = next
	}
	g.convert(top, k)
}

// branch jumps to a label, or not.
func (g *generator) branch(label string, depth int) {
	relation := pick(g, "eq", "ne", "lt", "ge", "gt", "le")
	switch g.below(12) {
	case 0, 1:
		g.compare(depth)
		g.op("if"+relation, label)
	case 2:
		g.value(pick(g, kNode, kObject, kInts), depth)
		g.op(pick(g, "ifnull", "ifnonnull"), label)
	case 3:
		g.value(kNode, depth)
		g.value(pick(g, kNode, kObject), depth)
		g.op(pick(g, "if_acmpeq", "if_acmpne"), label)
	case 4:
		g.typeTest(depth)
		g.op(pick(g, "ifeq", "ifne"), label)
	case 5, 6:
		g.value(kInt, depth)
		g.op("if"+relation, label)
	case 7:
		g.mostly(label)
	default:
		g.value(kInt, depth)
		g.value(kInt, depth)
		g.op("if_icmp"+relation, label)
	}
}

// mostly jumps to a label, unless a number has one of a few values.
func (g *generator) mostly(label string) {
	if g.oneIn(2) {
		g.op("getstatic World i I") // differs from call to call
	} else {
		g.value(kInt, 1)
	}
	g.op("bipush 7 ; iand")
	g.pushInt(g.below(8))
	g.op("if_icmpne", label)
}
