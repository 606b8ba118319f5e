package main

// The opcodes that the loop knows, from chapter 7 of the JVM specification.
const (
	nop = iota
	_
	iconstM1
	iconst0
	iconst1
	iconst2
	iconst3
	iconst4
	iconst5
	lconst0
	lconst1
)

const (
	bipush, sipush, ldc2W            = 0x10, 0x11, 0x14
	iload, lload, aload              = 0x15, 0x16, 0x19
	iload0, lload0, aload0           = 0x1a, 0x1e, 0x2a
	iaload, baload                   = 0x2e, 0x33
	istore, lstore, astore           = 0x36, 0x37, 0x3a
	istore0, lstore0, astore0        = 0x3b, 0x3f, 0x4b
	iastore, bastore                 = 0x4f, 0x54
	pop, dup, dup2                   = 0x57, 0x59, 0x5c
	iadd, ladd, isub, imul, lmul     = 0x60, 0x61, 0x64, 0x68, 0x69
	idiv, irem, ishl, ishr, iushr    = 0x6c, 0x70, 0x78, 0x7a, 0x7c
	iand, ior, ixor, iinc, i2l, lcmp = 0x7e, 0x80, 0x82, 0x84, 0x85, 0x94
	arraylength                      = 0xbe
)

const (
	ifeq = 0x99 + iota
	ifne
	iflt
	ifge
	ifgt
	ifle
	ifIcmpeq
	ifIcmpne
	ifIcmplt
	ifIcmpge
	ifIcmpgt
	ifIcmple
	_
	_
	jump // goto
)
