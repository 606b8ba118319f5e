package routines

import (
	"math"
	"math/big"
	"slices"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// These are the compression functions of RFC 1321 and FIPS 180-4. The blocks are at SI and the state at DI.

const digestBlock = 64

// rotated returns some registers as they are named after the next step, in which the last becomes the first.
func rotated(registers []x.Operand) []x.Operand {
	last := len(registers) - 1
	return slices.Concat(registers[last:], registers[:last])
}

func emitMD5(a *assembler) {
	const t = x.R10
	shifts := [4][4]int{{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}}
	words := []x.Operand{x.AX, x.DX, x.R8, x.R9}
	for i, word := range words {
		a.Do(x.MOVL, x.Mem(x.DI, 4*i), word)
	}
	a.consume(digestBlock, func() {
		for i := range 64 {
			sum, b, c, d := words[0], words[1], words[2], words[3]
			a.Do(x.ADDL, x.Mem(x.SI, [...]int{i, 5*i + 1, 3*i + 5, 7 * i}[i/16]%16*4), sum)
			a.Do(x.ADDL, x.Imm(uint32(math.Abs(math.Sin(float64(i+1)))*(1<<32))), sum)
			// Each function takes b last, since that is what the step before has made.
			a.Do(x.MOVL, d, t)
			switch i / 16 {
			case 0:
				a.Do(x.XORL, c, t)
				a.Do(x.ANDL, b, t)
				a.Do(x.XORL, d, t)
			case 1:
				a.Do(x.NOTL, x.None, t)
				a.Do(x.ANDL, c, t)
				a.Do(x.ADDL, t, sum)
				a.Do(x.MOVL, d, t)
				a.Do(x.ANDL, b, t)
			case 2:
				a.Do(x.XORL, c, t)
				a.Do(x.XORL, b, t)
			default:
				a.Do(x.NOTL, x.None, t)
				a.Do(x.ORL, b, t)
				a.Do(x.XORL, c, t)
			}
			a.Do(x.ADDL, t, sum)
			a.Do(x.ROLL, x.Imm(shifts[i/16][i%4]), sum)
			a.Do(x.ADDL, b, sum)
			words = rotated(words)
		}
		for i, word := range words {
			a.Do(x.ADDL, x.Mem(x.DI, 4*i), word)
			a.Do(x.MOVL, word, x.Mem(x.DI, 4*i))
		}
	}, x.SI)
	a.Plain(x.RET)
}

// messageWords returns the vector that holds the nth four words of the schedule.
func messageWords(n int) x.Operand { return xmm.register(8 + n%4) }

func (a *assembler) loadMessageWords(n, size int) {
	a.Do(x.VMOVDQU, x.Mem(x.SI, n*int(xmm)), messageWords(n))
	a.Do3(x.VPSHUFB, a.constant(swapping(size)), messageWords(n), messageWords(n))
}

func emitSHA1(a *assembler) {
	const abcd, savedABCD, savedE = x.X0, x.X3, x.X4
	const reversed = 0b00_01_10_11
	e := []x.Operand{x.X1, x.X2}
	a.constantsIn(x.AX)
	a.Do3(x.VPSHUFD, x.Imm(reversed), x.Mem(x.DI, 0), abcd)
	a.Do(x.VMOVD, x.Mem(x.DI, 16), savedE)
	a.Do3(x.VPSHUFD, x.Imm(reversed), savedE, savedE)
	a.consume(digestBlock, func() {
		a.Do(x.VMOVDQU, abcd, savedABCD)
		for n := range 20 {
			words := messageWords(n)
			if n < 4 {
				a.loadMessageWords(n, int(xmm))
			} else {
				a.Do(x.SHA1MSG1, messageWords(n+1), words)
				a.Do3(x.VPXOR, messageWords(n+2), words, words)
				a.Do(x.SHA1MSG2, messageWords(n+3), words)
			}
			if n == 0 {
				a.Do3(x.VPADDD, words, savedE, e[0])
			} else {
				a.Do(x.SHA1NEXTE, words, e[0])
			}
			a.Do(x.VMOVDQU, abcd, e[1])
			a.Do3(x.SHA1RNDS4, x.Imm(n/5), e[0], abcd)
			e = rotated(e)
		}
		a.Do(x.SHA1NEXTE, savedE, e[0])
		a.Do(x.VMOVDQU, e[0], savedE)
		a.Do3(x.VPADDD, savedABCD, abcd, abcd)
	}, x.SI)
	a.Do3(x.VPSHUFD, x.Imm(reversed), abcd, abcd)
	a.Do(x.VMOVDQU, abcd, x.Mem(x.DI, 0))
	a.Do3(x.VPEXTRD, x.Imm(3), savedE, x.Mem(x.DI, 16))
	a.Plain(x.RET)
}

// roundConstants returns the first 64 bits of the fractions of the cube roots of the first primes.
func roundConstants(rounds int) (list []uint64) {
	for p := big.NewInt(2); len(list) < rounds; p.Add(p, big.NewInt(1)) {
		if !p.ProbablyPrime(0) {
			continue
		}
		scaled := new(big.Int).Lsh(p, 3*64)
		var root, cube big.Int
		var fraction uint64
		for bit := 64 + 2; bit >= 0; bit-- {
			root.SetBit(&root, bit, 1)
			cube.Mul(&root, &root)
			if cube.Mul(&cube, &root).Cmp(scaled) > 0 {
				root.SetBit(&root, bit, 0)
			}
			fraction = fraction<<1 | uint64(root.Bit(bit))
		}
		list = append(list, fraction)
	}
	return list
}

func emitSHA256(a *assembler) {
	const input, abef, cdgh, savedABEF, savedCDGH = x.X0, x.X1, x.X2, x.X3, x.X4
	const swapPairs = 0b10_11_00_01
	var constants []uint32
	for _, k := range roundConstants(64) {
		constants = append(constants, uint32(k>>32))
	}
	a.constantsIn(x.AX)
	a.Do(x.VMOVDQU, x.Mem(x.DI, 16), cdgh)
	a.Do3(x.VPUNPCKLQDQ, x.Mem(x.DI, 0), cdgh, abef)
	a.Do3(x.VPUNPCKHQDQ, x.Mem(x.DI, 0), cdgh, cdgh)
	a.Do3(x.VPSHUFD, x.Imm(swapPairs), abef, abef)
	a.Do3(x.VPSHUFD, x.Imm(swapPairs), cdgh, cdgh)
	a.consume(digestBlock, func() {
		a.Do(x.VMOVDQU, abef, savedABEF)
		a.Do(x.VMOVDQU, cdgh, savedCDGH)
		for n := range 4 {
			a.loadMessageWords(n, 4)
		}
		for n := range 16 {
			words := messageWords(n)
			a.Do3(x.VPADDD, a.constant(dwords(constants[4*n:][:4]...)), words, input)
			a.Do3(x.SHA256RNDS2, input, abef, cdgh)
			a.Do3(x.VPSHUFD, x.Imm(swapHalves), input, input)
			a.Do3(x.SHA256RNDS2, input, cdgh, abef)
			if n < 12 {
				a.Do(x.SHA256MSG1, messageWords(n+1), words)
				a.Do4(x.VPALIGNR, x.Imm(4), messageWords(n+2), messageWords(n+3), x.X5)
				a.Do3(x.VPADDD, x.X5, words, words)
				a.Do(x.SHA256MSG2, messageWords(n+3), words)
			}
		}
		a.Do3(x.VPADDD, savedABEF, abef, abef)
		a.Do3(x.VPADDD, savedCDGH, cdgh, cdgh)
	}, x.SI)
	a.Do3(x.VPSHUFD, x.Imm(swapPairs), abef, abef)
	a.Do3(x.VPSHUFD, x.Imm(swapPairs), cdgh, cdgh)
	for i, op := range []x.Op{x.VPUNPCKHQDQ, x.VPUNPCKLQDQ} {
		a.Do3(op, cdgh, abef, input)
		a.Do(x.VMOVDQU, input, x.Mem(x.DI, 16*i))
	}
	a.Plain(x.RET)
}

// sha512 keeps the working variables in general registers, which leaves none for a pointer, and sixteen words
// of the schedule in the first eight vectors. The stack has those words with their constants added.
type sha512 struct {
	*assembler
	words []x.Operand
	// carried has b^c, and the other two are free between rounds.
	carried, t, u x.Operand
}

const sha512Block = 128

func (s *sha512) round(n int) {
	a, b, d, e, f, g, h := s.words[0], s.words[1], s.words[3], s.words[4], s.words[5], s.words[6], s.words[7]
	addRotations := func(of x.Operand, bits ...int) {
		s.Do3(x.RORXQ, x.Imm(bits[0]), of, s.t)
		for _, n := range bits[1:] {
			s.Do3(x.RORXQ, x.Imm(n), of, s.u)
			s.Do(x.XORQ, s.u, s.t)
		}
		s.Do(x.ADDQ, s.t, h)
	}
	s.Do(x.ADDQ, x.Mem(x.SP, 8*n), h)
	s.Do(x.MOVQ, f, s.t)
	s.Do(x.XORQ, g, s.t)
	s.Do(x.ANDQ, e, s.t)
	s.Do(x.XORQ, g, s.t)
	s.Do(x.ADDQ, s.t, h)
	addRotations(e, 14, 18, 41)
	s.Do(x.ADDQ, h, d)
	s.Do(x.MOVQ, a, s.t)
	s.Do(x.XORQ, b, s.t)
	s.Do(x.ANDQ, s.t, s.carried)
	s.Do(x.XORQ, b, s.carried)
	s.Do(x.ADDQ, s.carried, h)
	s.carried, s.t = s.t, s.carried
	addRotations(a, 28, 34, 39)
	s.words = rotated(s.words)
}

// schedule replaces the nth pair of words by the one that comes sixteen words later.
func (s *sha512) schedule(n int) {
	const mixed, part, straddling = x.X8, x.X9, x.X10
	pair := func(later int) x.Operand { return xmm.register((n + later) % 8) }
	addMixed := func(of x.Operand, shift int, rotations ...int) {
		s.Do3(x.VPSRLQ, x.Imm(shift), of, mixed)
		for _, bits := range rotations {
			s.Do3(x.VPSRLQ, x.Imm(bits), of, part)
			s.Do3(x.VPXOR, part, mixed, mixed)
			s.Do3(x.VPSLLQ, x.Imm(64-bits), of, part)
			s.Do3(x.VPXOR, part, mixed, mixed)
		}
		s.Do3(x.VPADDQ, mixed, pair(0), pair(0))
	}
	s.Do4(x.VPALIGNR, x.Imm(8), pair(0), pair(1), straddling)
	addMixed(straddling, 7, 1, 8)
	s.Do4(x.VPALIGNR, x.Imm(8), pair(4), pair(5), straddling)
	s.Do3(x.VPADDQ, straddling, pair(0), pair(0))
	addMixed(pair(7), 6, 19, 61)
}

// offer puts the nth pair of words on the stack, with the constants that u points to.
func (s *sha512) offer(n int) {
	s.Do3(x.VPADDQ, x.Mem(s.u, n*int(xmm)), xmm.register(n), x.X8)
	s.Do(x.VMOVDQU, x.X8, x.Mem(x.SP, n*int(xmm)))
}

func emitSHA512(a *assembler) {
	slot := func(n int) x.Operand { return x.Mem(x.SP, sha512Block+8*n) }
	blocks, state, left, constants, turns := slot(0), slot(1), slot(2), slot(3), slot(4)
	s := &sha512{a, generalRegisters[:8], x.R13, x.BP, x.AX}
	a.withStack(sha512Block+8*5, func() {
		a.Do(x.MOVQ, x.SI, blocks)
		a.Do(x.MOVQ, x.DI, state)
		a.Do(x.MOVQ, x.CX, left)
		a.Do(x.MOVQ, x.DI, s.u)
		for i, word := range s.words {
			a.Do(x.MOVQ, x.Mem(s.u, 8*i), word)
		}
		nextBlock := a.Here()
		a.constantsIn(s.u)
		a.Do(x.VMOVDQU, a.constant(swapping(8)), x.X9)
		a.Do(x.LEAQ, a.constant(qwords(roundConstants(80)...)), s.u)
		a.Do(x.MOVQ, s.u, constants)
		a.Do(x.MOVQ, blocks, s.t)
		for n := range 8 {
			a.Do(x.VMOVDQU, x.Mem(s.t, n*int(xmm)), xmm.register(n))
			a.Do3(x.VPSHUFB, x.X9, xmm.register(n), xmm.register(n))
			s.offer(n)
		}
		a.Do(x.MOVQ, s.words[1], s.carried)
		a.Do(x.XORQ, s.words[2], s.carried)
		a.Do(x.MOVQ, x.Imm(4), turns)
		again := a.Here()
		a.Do(x.ADDQ, x.Imm(sha512Block), constants)
		for n := range 8 {
			s.round(2 * n)
			s.schedule(n)
			s.round(2*n + 1)
			a.Do(x.MOVQ, constants, s.u)
			s.offer(n)
		}
		a.Do(x.DECQ, x.None, turns)
		a.Jump(x.JNE, again)
		for n := range 16 {
			s.round(n)
		}
		a.Do(x.MOVQ, state, s.u)
		for i, word := range s.words {
			a.Do(x.ADDQ, x.Mem(s.u, 8*i), word)
			a.Do(x.MOVQ, word, x.Mem(s.u, 8*i))
		}
		a.Do(x.ADDQ, x.Imm(sha512Block), blocks)
		a.Do(x.SUBQ, x.Imm(sha512Block), left)
		a.Jump(x.JHI, nextBlock)
	})
	a.Plain(x.RET)
}
