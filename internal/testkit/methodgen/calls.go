package methodgen

import (
	"strings"

	"github.com/tosvm/tosvm/internal/loading/classfile"
)

// maxCallCost bounds the work behind one call site, with the loops around it.
const maxCallCost = 1500

// affordable returns one of the earlier methods that fit, or nil.
func (g *generator) affordable(fits func(*callee) bool) *callee {
	first := g.below(8)
	for i := range g.callees {
		if c := g.callees[(first+i)%len(g.callees)]; fits(c) && c.cost*g.trips < maxCallCost {
			return c
		}
	}
	return nil
}

func (g *generator) callFor(k kind, depth int) {
	c := g.affordable(func(c *callee) bool {
		result := kindOf(c.result)
		return result == k || result != "V" && result.numeric() && k.numeric()
	})
	if c == nil {
		g.leaf(k)
		return
	}
	g.call(c, depth)
	g.convert(kindOf(c.result), k)
}

func (g *generator) call(c *callee, depth int) {
	if c.virtual && g.class != batch && g.oneIn(4) {
		g.op("aload 0")
		g.arguments(c, depth)
		g.op("invokespecial Base", c.name, c.descriptor())
		return
	}
	if c.virtual {
		g.holder(kNode, depth)
	}
	g.invoke(c, depth)
}

func (g *generator) arguments(c *callee, depth int) {
	for _, p := range c.parameters {
		g.value(p, min(depth, 4/len(c.parameters)))
	}
	g.cost += c.cost * g.trips
}

// invoke calls a method whose receiver, if it takes one, is on the stack.
func (g *generator) invoke(c *callee, depth int) {
	g.arguments(c, depth)
	how := "invokestatic Batch"
	if c.virtual {
		how = pick(g, "invokevirtual Base", "invokeinterface Face")
	}
	g.op(how, c.name, c.descriptor())
}

func (g *generator) addResult(c *callee) {
	if c.result != "V" {
		g.add(kindOf(c.result))
	}
}

func (g *generator) callStatement() {
	if c := g.affordable(func(*callee) bool { return true }); c != nil {
		g.call(c, 1)
		g.addResult(c)
	}
}

// callOnAll calls a method so that each of its overrides runs.
func (g *generator) callOnAll(c *callee) {
	if !c.virtual {
		g.call(c, 1)
		g.addResult(c)
		return
	}
	counter := g.reserve(kInt)
	head := g.label()
	g.op("iconst_0")
	g.store(counter)
	g.place(head)
	g.op("getstatic World receivers [LNode;")
	g.load(counter)
	g.op("aaload ; checkcast Base")
	g.invoke(c, 1)
	g.addResult(c)
	g.increment(counter, 1)
	g.load(counter)
	g.op("iconst_4 ; if_icmplt", head)
}

// recurse calls the method in hand while World's fuel lasts.
func (g *generator) recurse() {
	end := g.label()
	g.op("getstatic World fuel I ; dup ; iconst_1 ; isub ; putstatic World fuel I ; ifle", end)
	if g.self.virtual {
		g.holder(kNode, 1)
	}
	g.invoke(g.self, 1)
	g.addResult(g.self)
	g.place(end)
}

// library calls a method that a compiler is likely to know. Each has one right result.
func (g *generator) library(k kind, depth int) {
	const math, integer, long = "java/lang/Math ", "java/lang/Integer ", "java/lang/Long "
	var method string
	switch k {
	case kInt:
		method = pick(g,
			math+"min (II)I", math+"max (II)I", math+"abs (I)I", math+"floorMod (II)I",
			math+"addExact (II)I", math+"multiplyExact (II)I", math+"round (F)I",
			integer+"rotateLeft (II)I", integer+"rotateRight (II)I", integer+"bitCount (I)I",
			integer+"numberOfLeadingZeros (I)I", integer+"numberOfTrailingZeros (I)I",
			integer+"reverseBytes (I)I", integer+"compareUnsigned (II)I",
			long+"bitCount (J)I", long+"numberOfLeadingZeros (J)I", long+"numberOfTrailingZeros (J)I",
			"java/lang/Float floatToIntBits (F)I", "java/lang/Double compare (DD)I",
			"java/util/Arrays hashCode ([I)I", "java/util/Arrays equals ([B[B)Z", "java/util/Arrays equals ([I[I)Z",
			"World boxed (II)I", "World sameClass (Ljava/lang/Object;Ljava/lang/Object;)Z", "World letter (I)C")
	case kLong:
		method = pick(g,
			math+"min (JJ)J", math+"max (JJ)J", math+"abs (J)J",
			math+"multiplyHigh (JJ)J", math+"subtractExact (JJ)J", math+"multiplyExact (JJ)J", math+"round (D)J",
			long+"rotateLeft (JI)J", long+"rotateRight (JI)J", long+"reverseBytes (J)J",
			integer+"toUnsignedLong (I)J", "java/lang/Double doubleToLongBits (D)J", "World applied (JI)J")
	case kFloat:
		method = pick(g, math+"min (FF)F", math+"max (FF)F", math+"abs (F)F", "java/lang/Float intBitsToFloat (I)F")
	default:
		method = pick(g, math+"min (DD)D", math+"max (DD)D", math+"abs (D)D", math+"sqrt (D)D", math+"floor (D)D",
			math+"ceil (D)D", math+"rint (D)D", "java/lang/Double longBitsToDouble (J)D")
	}
	for p := range classfile.Parameters(method[strings.IndexByte(method, '('):]) {
		g.value(kind(p), depth)
	}
	g.op("invokestatic", method)
}

// dynamic pushes an int through invokedynamic, where the class may have it.
func (g *generator) dynamic(depth int) {
	g.value(kInt, depth)
	if g.modern && g.oneIn(4) { // linking is slow
		g.value(kLong, depth)
		g.op("invokedynamic link", pick(g, "first", "second"), "(IJ)I")
	}
}
