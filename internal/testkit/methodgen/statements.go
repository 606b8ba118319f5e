package methodgen

import (
	"math"
	"slices"
	"strconv"
)

// statements writes some, with blocks nested no deeper than depth.
func (g *generator) statements(count, depth int) {
	for range count {
		g.part(func() {
			if depth > 0 && g.oneIn(2) {
				g.scope(func() { g.structured(depth - 1) })
			} else {
				g.simple()
			}
		}, func() {})
	}
}

func (g *generator) block(depth int) { g.scope(func() { g.statements(1+g.below(3), depth) }) }

func (g *generator) simple() {
	switch n := g.below(32); {
	case n < 4:
		g.declaration()
	case n < 11:
		g.assignment()
	case n < 13:
		if v := g.find(func(v *variable) bool { return v.kind == kInt && !v.fixed }); v != nil {
			g.increment(v, int(g.integer(pick(g, 8, 8, 16))))
		}
	case n < 18:
		g.writeField()
	case n < 23:
		g.writeElement()
	case n < 24:
		g.bulk()
	case n < 26:
		g.callStatement()
	case n < 27 && g.oneIn(3):
		g.recurse()
	case n < 29:
		k := g.anyKind()
		g.value(k, 2)
		g.add(k)
	default:
		g.escape()
	}
}

func (e *emitter) increment(v *variable, step int) {
	e.op("iinc", strconv.Itoa(v.slot), strconv.Itoa(step))
}

func (g *generator) declaration() {
	k := g.anyKind()
	private := !k.numeric() && k != kObject && g.oneIn(2)
	if private {
		g.fresh(k, 1)
	} else {
		g.value(k, 1+g.below(2))
	}
	v := g.declare(k)
	v.private = private
	g.store(v)
}

func (g *generator) assignment() {
	v := g.find(func(v *variable) bool { return !v.fixed })
	switch {
	case v == nil:
		return
	case v.private:
		g.fresh(v.kind, 1)
	case v.kind.numeric() && g.oneIn(2):
		g.load(v)
		g.value(v.kind, 2)
		g.combine(v.kind)
	default:
		g.value(v.kind, 3)
	}
	g.store(v)
}

// escape sometimes leaves by a jump, a throw or a return.
func (g *generator) escape() {
	if len(g.exits) > 0 && !g.oneIn(4) {
		g.branch(pick(g, g.exits...), 1)
		return
	}
	stay := g.label()
	g.mostly(stay)
	if g.enclosed || g.oneIn(2) {
		outer := g.constructing
		g.op("new Boom ; dup")
		g.constructing = true
		g.value(kInt, 1)
		g.constructing = outer
		g.op("invokespecial Boom <init> (I)V ; athrow")
	} else {
		g.leave()
	}
	g.place(stay)
}

// leave returns, and lets the sum be seen.
func (g *generator) leave() {
	k := kindOf(g.self.result)
	if k != "V" {
		g.value(k, 1)
	}
	g.load(g.sum)
	if g.self.result == "I" || g.self.result == "J" {
		g.convert(kInt, k)
		g.op(k.prefix() + "xor")
	} else {
		g.op("getstatic World trace I ; bipush 31 ; imul ; iadd ; putstatic World trace I")
	}
	if k == "V" {
		g.op("return")
	} else {
		g.op(k.prefix() + "return")
	}
}

func (g *generator) structured(depth int) {
	switch n := g.below(32); {
	case n < 5 && !g.stacked && g.trips == 1:
		g.kernel()
	case n < 12 && !g.constructing && g.trips <= maxLength:
		g.loop(depth)
	case n >= 12 && n < 18 && !g.stacked:
		g.try(func() { g.block(depth) }, depth, g.catchable(), g.catchable())
	case n >= 18 && n < 20 && !g.stacked:
		g.synchronized(depth)
	case n >= 20 && n < 23:
		g.selection(depth)
	case n == 23 && !g.modern && !g.stacked && !g.enclosed && g.oneIn(4):
		g.subroutine()
	default:
		otherwise, end := g.label(), g.label()
		for range pick(g, 1, 1, 1, 2) {
			g.branch(otherwise, 1)
		}
		g.block(depth)
		if g.oneIn(2) {
			g.place(otherwise)
			return
		}
		g.jump(end)
		g.place(otherwise)
		g.block(depth)
		g.place(end)
	}
}

func (s *stream) catchable() string {
	return pick(s, "any", "Boom", "java/lang/RuntimeException", "java/lang/RuntimeException",
		"java/lang/ArithmeticException", "java/lang/NullPointerException",
		"java/lang/IndexOutOfBoundsException", "java/lang/ClassCastException")
}

func (g *generator) try(body func(), depth int, classes ...string) {
	start := g.place(g.label())
	finish := g.label()
	end := g.label()
	g.op("nop") // a range cannot be empty
	g.scope(body)
	g.place(finish)
	for _, class := range slices.Compact(classes) {
		g.jump(end)
		g.op("catch", start, finish, g.place(g.label()), class)
		switch n := g.below(8); {
		case n == 0:
			g.op("pop")
		case n == 1 && len(classes) > 1: // like finally
			thrown := g.reserve("Ljava/lang/Throwable;")
			g.store(thrown)
			g.block(0)
			g.load(thrown)
			g.op("athrow")
			g.place(end)
			return
		default:
			g.add(kObject)
		}
		if g.oneIn(3) {
			g.block(depth)
		}
	}
	g.place(end)
}

func (g *generator) synchronized(depth int) {
	g.holder(pick(g, kNode, kNode, kInts), 1)
	lock := g.reserve(kObject)
	g.op("dup")
	g.store(lock)
	g.op("monitorenter")
	g.exits = nil
	g.enclosed = true
	start := g.place(g.label())
	finish := g.label()
	handler := g.label()
	end := g.label()
	g.block(depth)
	g.load(lock)
	g.op("monitorexit")
	g.place(finish)
	g.jump(end)
	g.op("catch", start, finish, g.place(handler), "any")
	g.load(lock)
	g.op("monitorexit ; athrow")
	g.place(end)
}

func (g *generator) subroutine() {
	entry, end := g.label(), g.label()
	g.op("jsr", entry)
	g.op(pick(g, "jsr", "jsr_w"), entry)
	g.jump(end)
	g.place(entry)
	address := g.reserve(kObject)
	g.store(address)
	g.exits = nil
	g.enclosed = true
	g.block(0)
	g.op("ret", strconv.Itoa(address.slot))
	g.place(end)
}

// selector pushes what a switch tests, which is mostly near its lowest key.
func (g *generator) selector(low int) {
	if g.oneIn(4) { // a constant on one path, for jump threading
		other, chosen := g.label(), g.label()
		g.branch(other, 1)
		g.pushInt(low)
		g.jump(chosen)
		g.place(other)
		g.value(kInt, 1)
		g.place(chosen)
		return
	}
	g.value(kInt, 1)
	if !g.oneIn(4) {
		g.op("bipush 7 ; iand")
		g.pushInt(low)
		g.op("iadd")
	}
}

// selection writes a switch. Its arms share keys, and some fall through.
func (g *generator) selection(depth int) {
	arms := make([]string, 1+g.below(3))
	for i := range arms {
		arms[i] = g.label()
	}
	end := g.label()
	count := len(arms) + g.below(6)
	target := func(i int) string {
		if i < len(arms) {
			return arms[i]
		}
		return pick(g, end, pick(g, arms...))
	}
	low := pick(g, 0, 0, 0, 1, -3, math.MinInt32, math.MaxInt32-count+1)
	g.selector(low)
	words := []string{"tableswitch", pick(g, end, arms[0]), strconv.Itoa(low)}
	sparse := g.oneIn(2)
	if sparse {
		words = []string{"lookupswitch", words[1]}
	}
	for i, key := 0, low; i < count; i++ {
		if sparse {
			words = append(words, strconv.Itoa(key))
			key = min(key+pick(g, 1, 1, 2, 3, 1000, 1<<30), math.MaxInt32-(count-i-2))
		}
		words = append(words, target(i))
	}
	g.op(words...)
	for _, arm := range arms {
		g.place(arm)
		g.scope(func() { g.statements(1, depth) })
		if !g.oneIn(4) {
			g.jump(end)
		}
	}
	g.place(end)
}
