package methodgen

import (
	"strconv"
	"strings"
)

// kernel is a loop over long arrays, of a kind that an optimizer vectorizes, peels, unswitches or mines in strips.
type kernel struct {
	*generator
	// types are the first letters of the arrays' elements, and kinds what may be computed with.
	types string
	kinds []kind
	// count is how many elements the loop runs over. The arrays have padding more, which shift is less than.
	count, shift, flag, first *variable
	arrays, invariants, sums  []*variable
	// index is the loop's counter, and cursor another that keeps step with it.
	index, cursor *variable
	end           string
}

// padding is the same as in the driver's World.
const padding = 40

func (g *generator) kernel() {
	k := kernel{generator: g, types: pick(g, "B", "B", "BZ", "S", "C", "BCS", "I", "I", "BCSI", "J", "IJ", "BIJ",
		"F", "F", "D", "FD", "BIF", "BCSIJFD")}
	k.kinds = []kind{kindOf(k.types[len(k.types)-1:])}
	for _, t := range k.types {
		k.kinds = append(k.kinds, kindOf(string(t)))
	}
	k.prepare()
	g.try(k.loop, 0, "java/lang/RuntimeException")
	for _, v := range append(k.arrays, k.sums...) {
		g.load(v)
		g.add(v.kind)
	}
}

// keep stores the value on the stack in a slot that other parts do not see.
func (k *kernel) keep(of kind) *variable {
	v := k.reserve(of)
	k.store(v)
	return v
}

// varying pushes an int that differs from call to call.
func (k *kernel) varying(below int) {
	k.pushInt(k.below(1000))
	k.pushInt(below)
	k.op("invokestatic World varying (II)I")
}

func (k *kernel) prepare() {
	if k.oneIn(8) {
		k.pushInt(pick(k, 8, 17, 32, 40, 100))
	} else {
		k.varying(1000)
		k.op("invokestatic World edgeLength (I)I")
	}
	k.count = k.keep(kInt)
	k.varying(pick(k, 3, 10, padding))
	k.shift = k.keep(kInt)
	k.varying(2)
	k.flag = k.keep(kInt)
	k.op("iconst_1")
	k.first = k.keep(kInt)
	for range 1 + k.below(4) {
		k.array()
	}
	for range pick(k, 1, 2, 3, 10) {
		of := pick(k, k.kinds...)
		k.value(of, 1)
		k.invariants = append(k.invariants, k.keep(of))
	}
	for range pick(k, 1, 1, 2, 3) {
		of := pick(k, kInt, kInt, kLong, pick(k, k.kinds...))
		k.value(of, 0)
		k.sums = append(k.sums, k.keep(of))
	}
}

// array makes one with random elements, which in some calls is an earlier one after all.
func (k *kernel) array() {
	element := string(k.types[k.below(len(k.types))])
	of := kind("[" + element)
	k.load(k.count)
	if k.oneIn(30) { // too short
		k.varying(padding + 8)
		k.op("isub")
	}
	k.varying(1000)
	k.op("invokestatic World sample"+element, "(II)"+string(of))
	v := k.keep(of)
	for _, other := range k.arrays {
		if other.kind == of && k.oneIn(2) {
			apart := k.label()
			k.varying(2)
			k.op("ifeq", apart)
			k.load(other)
			k.store(v)
			k.place(apart)
		}
	}
	k.arrays = append(k.arrays, v)
}

func (k *kernel) loop() {
	counter := pick(k, kInt, kInt, kInt, kInt, kLong)
	stride := pick(k, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3)
	holds := pick(k, "lt", "lt", "lt", "le")
	if stride == 1 && k.oneIn(8) {
		holds = "ne"
	}
	from, to := func() { k.pushInt(pick(k, 0, 0, 0, 1)) }, func() { k.load(k.count) }
	if holds == "ne" {
		from = func() { k.pushInt(0) }
	}
	if k.oneIn(4) {
		from, to = to, from
		stride = -stride
		holds = map[string]string{"lt": "gt", "le": "ge", "ne": "ne"}[holds]
	}
	from()
	k.op("dup")
	k.cursor = k.keep(kInt)
	k.convert(kInt, counter)
	k.index = k.keep(counter)
	to()
	limit := k.limit(counter)
	meets := stride == 1 && holds != "ne" && k.oneIn(12)

	head := k.label()
	k.end = k.label()
	testLast := holds != "ne" && k.oneIn(8)
	k.place(head)
	if !testLast {
		k.compareAndJump(k.index, limit, relation(holds, true), k.end)
	}
	for range pick(k, 1, 1, 1, 2, 2, 3) {
		k.part(func() { k.statement(2) }, func() {})
	}
	if holds != "ne" && k.oneIn(12) {
		k.advanceByFlag(stride)
	} else {
		k.advance(k.index, stride)
	}
	k.advance(k.cursor, stride/max(stride, -stride))
	if meets {
		k.advance(limit, -1)
	}
	if testLast {
		k.compareAndJump(k.index, limit, holds, head)
	} else {
		k.jump(head)
	}
	k.place(k.end)
	k.load(k.index)
	k.add(counter)
}

// limit keeps the int on the stack, now and then as a long although the counter is none.
func (k *kernel) limit(counter kind) *variable {
	of := pick(k, counter, counter, counter, counter, counter, counter, counter, kLong)
	k.convert(kInt, of)
	return k.keep(of)
}

func (k *kernel) advance(v *variable, step int) {
	k.load(v)
	k.pushInt(step)
	k.convert(kInt, v.kind)
	k.op(v.kind.prefix() + "add")
	k.store(v)
}

// advanceByFlag moves the index by a stride, or in some calls by twice that.
func (k *kernel) advanceByFlag(stride int) {
	k.load(k.index)
	k.pushInt(stride)
	k.load(k.flag)
	k.op("ishl")
	k.convert(kInt, k.index.kind)
	k.op(k.index.kind.prefix() + "add")
	k.store(k.index)
}

func (k *kernel) compareAndJump(a, b *variable, relation, label string) {
	k.load(a)
	k.convert(a.kind, b.kind)
	k.load(b)
	k.jumpIf(b.kind, relation, label)
}

// jumpIf compares the two values on the stack.
func (k *kernel) jumpIf(of kind, relation, label string) {
	switch of {
	case kInt:
		k.op("if_icmp"+relation, label)
	case kLong:
		k.op("lcmp ; if"+relation, label)
	default:
		k.op(of.prefix()+pick(k, "cmpl", "cmpg"), "; if"+relation, label)
	}
}

func (k *kernel) statement(depth int) {
	switch n := k.below(23); {
	case n == 20 && depth > 0:
		k.modes(depth - 1)
	case n >= 20:
		k.updateCell()
	case n < 8:
		k.storeLane(pick(k, k.arrays...), k.below(16))
	case n < 13:
		k.reduction(pick(k, k.sums...))
	case n < 15: // each way stores to one place
		array, place := pick(k, k.arrays...), k.below(16)
		k.either(func() { k.storeLane(array, place) }, func() { k.storeLane(array, place) })
	case n < 16:
		k.seldom(k.end)
	case depth == 0:
	case n < 19:
		k.either(func() { k.statement(depth - 1) }, func() {})
	default:
		k.either(func() { k.statement(depth - 1) }, func() { k.statement(depth - 1) })
	}
}

// modes switches on an invariant.
func (k *kernel) modes(depth int) {
	first, second, end := k.label(), k.label(), k.label()
	k.load(k.shift)
	k.op("iconst_3 ; iand ; tableswitch", end, "0", first, second, pick(k, second, end))
	k.place(first)
	k.statement(depth)
	k.jump(end)
	k.place(second)
	k.statement(depth)
	k.place(end)
}

// updateCell changes a field or an element that is the same in each iteration.
func (k *kernel) updateCell() {
	if k.oneIn(2) {
		of := pick(k, kInt, kLong)
		field := "World " + strings.ToLower(string(of)) + " " + string(of)
		k.op("getstatic", field)
		k.lane(of, 1)
		k.combine(of)
		k.op("putstatic", field)
		return
	}
	array := pick(k, k.arrays...)
	element := array.kind[1:]
	k.load(array)
	k.load(k.shift)
	k.op("dup2 ;", element.prefix()+"aload")
	k.lane(kindOf(string(element)), 1)
	k.combine(kindOf(string(element)))
	k.op(element.prefix() + "astore")
}

// either writes two ways, and a condition that chooses between them.
func (k *kernel) either(one, other func()) {
	otherwise, end := k.label(), k.label()
	for range pick(k, 1, 1, 1, 2) {
		k.condition(otherwise)
	}
	one()
	k.jump(end)
	k.place(otherwise)
	other()
	k.place(end)
}

func (k *kernel) condition(label string) {
	relation := pick(k, "eq", "ne", "lt", "lt", "ge", "gt", "gt", "le")
	switch k.below(10) {
	case 0:
		k.load(k.flag)
		k.op("ifeq", label)
	case 1:
		k.load(k.first)
		k.op("ifeq", label, "; iconst_0")
		k.store(k.first)
	case 2:
		k.indexAsInt()
		k.pushInt(k.below(3))
		k.jumpIf(kInt, relation, label)
	default:
		of := pick(k, k.kinds...)
		k.lane(of, 1)
		k.lane(of, 0)
		k.jumpIf(of, relation, label)
	}
}

// seldom jumps for about one element in fifty.
func (k *kernel) seldom(label string) {
	k.element(kInt)
	k.op("bipush 63 ; iand")
	k.pushInt(k.below(64))
	k.op("if_icmpeq", label)
}

func (k *kernel) indexAsInt() {
	k.load(k.index)
	k.convert(k.index.kind, kInt)
}

// subscript pushes one of sixteen indices, most of which go with the loop's.
func (k *kernel) subscript(place int) {
	switch place {
	case 0:
		k.load(k.cursor)
	case 1:
		k.load(k.count)
		k.indexAsInt()
		k.op("isub")
	case 2, 3, 4:
		k.load(k.shift)
		k.indexAsInt()
		k.op("iadd")
	case 5, 6, 7, 8:
		k.indexAsInt()
		k.pushInt([]int{1, 2, 8, 33}[place-5])
		k.op("iadd")
	default:
		k.indexAsInt()
	}
}

func (k *kernel) storeLane(array *variable, place int) {
	element := array.kind[1:]
	k.load(array)
	k.subscript(place)
	k.lane(kindOf(string(element)), pick(k, 1, 2, 2, 3))
	k.op(element.prefix() + "astore")
}

func (k *kernel) reduction(sum *variable) {
	of := sum.kind
	p := of.prefix()
	math := "invokestatic java/lang/Math "
	twoToOne := " (" + strings.Repeat(string(of), 2) + ")" + string(of)
	switch n := k.below(8); {
	case n == 0: // if (v > sum) sum = v
		skip := k.label()
		k.lane(of, 1)
		v := k.keep(of)
		k.compareAndJump(v, sum, pick(k, "le", "lt", "ge", "gt"), skip)
		k.load(v)
		k.store(sum)
		k.place(skip)
		return
	case n == 1:
		k.load(sum)
		k.lane(of, 1)
		k.op(math + pick(k, "min", "max") + twoToOne)
	case n == 3 && k.oneIn(3):
		k.lane(of, 1)
	case n == 2:
		k.load(sum)
		k.constant(of)
		k.op(p + "mul")
		k.lane(of, 1)
		k.op(p + pick(k, "add", "sub"))
	default:
		k.load(sum)
		k.lane(of, 2)
		k.combine(of)
	}
	if of == kInt && k.oneIn(6) {
		k.op(pick(k, "i2b", "i2c", "sipush 1023 ; iand"))
	}
	k.store(sum)
}

func (k *kernel) element(of kind) {
	array := pick(k, k.arrays...)
	element := array.kind[1:]
	k.load(array)
	switch k.below(40) {
	case 0:
		k.load(k.shift)
	case 1:
		k.pushInt(k.below(4))
	case 2:
		k.indexAsInt()
		k.op(pick(k, "iconst_1 ; ishr", "iconst_3 ; idiv"))
	default:
		k.subscript(k.below(16))
	}
	k.op(element.prefix() + "aload")
	if element == "B" && k.oneIn(2) {
		k.op("sipush 255 ; iand")
	}
	k.convert(kindOf(string(element)), of)
}

// lane pushes a value that depends on the iteration, and on no earlier one.
func (k *kernel) lane(of kind, depth int) {
	k.part(func() {
		switch n := k.below(12); {
		case depth > 0 && n < 11:
			k.operation(of, depth-1)
		case n < 2:
			k.constant(of)
		case n < 4:
			v := pick(k, k.invariants...)
			k.load(v)
			k.convert(v.kind, of)
		case n == 4 && k.oneIn(2):
			k.load(k.index)
			k.convert(k.index.kind, of)
		default:
			k.element(of)
		}
	}, func() { k.plain(of) })
}

func (k *kernel) operation(of kind, depth int) {
	p := of.prefix()
	switch n := k.below(16); {
	case n < 1:
		from := pick(k, k.kinds...)
		k.lane(from, depth)
		k.convert(from, of)
	case n < 3:
		k.either(func() { k.lane(of, depth) }, func() { k.lane(of, depth) })
	case n < 6:
		k.call(of, depth)
	case n < 10 && (of == kInt || of == kLong):
		k.lane(of, depth)
		k.integerOperation(of)
	case n < 7:
		k.lane(of, depth)
		k.lane(of, depth)
		k.op(p + "div")
	case n < 8:
		k.lane(of, depth)
		k.op(p + "neg")
	default:
		k.lane(of, depth)
		k.lane(of, depth)
		k.combine(of)
	}
}

// integerOperation changes the integer on the stack.
func (k *kernel) integerOperation(of kind) {
	p := of.prefix()
	shift := p + pick(k, "shl", "shr", "ushr")
	switch n := k.below(8); {
	case n < 3:
		k.pushInt(pick(k, 1, 2, 4, 7, 8, 9, 15, 16, 31, 32, 63))
		k.op(shift)
	case n == 3 && k.oneIn(2):
		k.load(k.shift)
		k.op(shift)
	case n == 3:
		k.element(kInt)
		k.op(shift)
	case of == kLong:
		k.op(pick(k, "lneg", "l2i ; i2l"))
	case n < 6:
		k.op(pick(k, "i2b", "i2c", "i2s", "ineg", "sipush 255 ; iand", "bipush 15 ; iand"))
	default:
		divisor := pick(k, 2, 3, 7, 8, 9, 10, 255, 1000, 65521, 1<<30, 1<<31-1)
		k.op("ldc", strconv.Itoa(divisor), ";", pick(k, "idiv", "irem"))
	}
}

func (k *kernel) call(of kind, depth int) {
	const math, integer, long = "java/lang/Math ", "java/lang/Integer ", "java/lang/Long "
	methods := []string{math + "min (XX)X", math + "max (XX)X", math + "min (XX)X", math + "abs (X)X"}
	methods = append(methods, map[kind][]string{
		kInt:    {integer + "bitCount (I)I", integer + "reverseBytes (I)I", integer + "rotateLeft (II)I"},
		kLong:   {long + "reverseBytes (J)J", long + "rotateRight (JI)J", "World ones (J)J"},
		kFloat:  {math + "fma (FFF)F", "World root (F)F"},
		kDouble: {math + "fma (DDD)D", math + "sqrt (D)D", math + "floor (D)D", math + "rint (D)D"},
	}[of]...)
	method := strings.ReplaceAll(pick(k, methods...), "X", string(of))
	for i, parameter := range method[strings.IndexByte(method, '(')+1 : strings.IndexByte(method, ')')] {
		if i == 1 && strings.Contains(method, "rotate") {
			k.load(k.shift)
		} else {
			k.lane(kind(parameter), depth)
		}
	}
	k.op("invokestatic", method)
}
