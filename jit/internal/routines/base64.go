package routines

import (
	"bytes"
	"slices"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

const commonDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// tablesOfAlphabet points R9 at the tables of the alphabet that DX picks: RFC 4648's first, or the one for URLs.
func (a *assembler) tablesOfAlphabet(tablesOf func(digits string) []byte) {
	plain, forURLs := tablesOf(commonDigits+"+/"), tablesOf(commonDigits+"-_")
	a.constantsIn(x.BP)
	a.Do3(x.IMUL3L, x.Imm(len(plain)), x.DX, x.DX)
	a.Do(x.LEAQ, a.constant(slices.Concat(plain, forURLs)).Plus(x.DX, 1), x.R9)
}

// encodingTables returns what turns a value of each class into its digit, and then the digits.
// The classes are the capitals, the small letters, and each other digit by itself.
func encodingTables(digits string) []byte {
	offsets := make([]byte, xmm)
	for value, digit := range []byte(digits) {
		class := max(value-51, 0)
		if value > 25 {
			class++
		}
		offsets[class] = digit - byte(value)
	}
	return append(offsets, digits...)
}

func emitEncodeBase64(a *assembler) {
	const source, target, tables = x.SI, x.DI, x.R9
	widest := widthWith(avx2)
	a.tablesOfAlphabet(encodingTables)
	// Each half is loaded from four bytes before its twelve, since the array may end right after those.
	const early = 4
	var spreading []byte
	for first := byte(early); first < byte(xmm); first += 3 {
		spreading = append(spreading, first+1, first, first+2, first+1)
	}
	const offsets, order, highMask, highFactors, lowMask, lowFactors, lastLetter, lastCapital = 3, 4, 5, 6, 7, 8, 9, 10
	a.inBothHalves(widest, x.Mem(tables, 0), offsets)
	for i, pattern := range [][]byte{
		spreading, dwords(0x0fc0fc00), dwords(1<<26 | 1<<6), dwords(0x003f03f0), dwords(1<<24 | 1<<4), {51}, {25},
	} {
		a.Do(x.VMOVDQU, a.repeated(widest, pattern...), widest.register(order+i))
	}
	for _, w := range widest.downward() {
		v := w.register
		a.consume(int(w)/4*3, func() {
			a.Do(x.VMOVDQU, x.Mem(source, -early), x.X0)
			if w == ymm {
				a.Do4(x.VINSERTI128, x.Imm(1), x.Mem(source, 12-early), x.Y0, x.Y0)
			}
			// Multiplications shift each six bits into a byte of their own.
			a.Do3(x.VPSHUFB, v(order), v(0), v(0))
			a.Do3(x.VPAND, v(highMask), v(0), v(1))
			a.Do3(x.VPMULHUW, v(highFactors), v(1), v(1))
			a.Do3(x.VPAND, v(lowMask), v(0), v(0))
			a.Do3(x.VPMULLW, v(lowFactors), v(0), v(0))
			a.Do3(x.VPOR, v(1), v(0), v(0))

			a.Do3(x.VPSUBUSB, v(lastLetter), v(0), v(1))
			a.Do3(x.VPCMPGTB, v(lastCapital), v(0), v(2))
			a.Do3(x.VPSUBB, v(2), v(1), v(1))
			a.Do3(x.VPSHUFB, v(1), v(offsets), v(1))
			a.Do3(x.VPADDB, v(1), v(0), v(0))
			a.Do(x.VMOVDQU, v(0), x.Mem(target, 0))
			a.Do(x.ADDQ, x.Imm(int(w)), target)
		}, source)
	}
	a.consume(3, func() {
		a.Do(x.MOVL, x.Mem(source, -1), x.AX)
		a.Do(x.BSWAPL, x.None, x.AX)
		for i := 3; i >= 0; i-- {
			a.Do(x.MOVL, x.AX, x.DX)
			a.Do(x.ANDL, x.Imm(63), x.DX)
			a.Do(x.MOVBLZX, x.Mem(tables, int(xmm)).Plus(x.DX, 1), x.DX)
			a.Do(x.MOVB, x.DX, x.Mem(target, i))
			a.Do(x.SHRL, x.Imm(6), x.AX)
		}
		a.Do(x.ADDQ, x.Imm(4), target)
	}, source)
	a.leave(widest)
}

// The vectors among the tables for decoding. The value of each byte, or -1, follows them.
const (
	validRows      = iota // by a byte's low half: a bit for each high half that makes it a digit
	rowOffsets            // by its high half: what turns it into its value
	lastDigit             // the only one that its row's offset does not fit
	lastCorrection        // what it needs besides
	decodingVectors
)

func decodingTables(digits string) []byte {
	var vectors [decodingVectors][]byte
	vectors[validRows] = make([]byte, xmm)
	vectors[rowOffsets] = make([]byte, xmm)
	values := bytes.Repeat([]byte{0xff}, 256)
	for value, digit := range slices.Backward([]byte(digits)) {
		vectors[validRows][digit&15] |= 1 << (digit >> 4)
		vectors[rowOffsets][digit>>4] = byte(value) - digit
		values[digit] = byte(value)
	}
	last := digits[63]
	vectors[lastDigit] = bytes.Repeat([]byte{last}, int(xmm))
	vectors[lastCorrection] = bytes.Repeat([]byte{63 - last - vectors[rowOffsets][last>>4]}, int(xmm))
	return append(slices.Concat(vectors[:]...), values...)
}

// emitDecodeBase64 stops before the first four bytes that are not all digits.
func emitDecodeBase64(a *assembler) {
	const source, target, end, tables, start = x.SI, x.DI, x.R8, x.R9, x.R10
	widest := widthWith(avx2)
	a.tablesOfAlphabet(decodingTables)
	a.Do(x.MOVQ, target, start)
	a.Do(x.ADDQ, target, end)
	const lowHalf, rowBits, pairFactors, quadFactors, packing = 4, 5, 6, 7, 8
	const work, zero, gathering = 9, 13, 14
	for n := range decodingVectors {
		a.inBothHalves(widest, x.Mem(tables, n*int(xmm)), n)
	}
	for i, pattern := range [][]byte{
		{15}, qwords(0x8040201008040201, 0), {1 << 6, 1}, dwords(1<<16 | 1<<12),
		{2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0},
	} {
		a.Do(x.VMOVDQU, a.repeated(widest, pattern...), widest.register(lowHalf+i))
	}
	a.Do3(x.VPXOR, xmm.register(zero), xmm.register(zero), xmm.register(zero))
	if widest == ymm {
		a.Do(x.VMOVDQU, a.constant(dwords(0, 1, 2, 4, 5, 6, 0, 0)), ymm.register(gathering))
	}
	// makeRoom puts the end of some more bytes in DX, and jumps if the target lacks them.
	makeRoom := func(size int, full x.Label) {
		a.Do(x.LEAQ, x.Mem(target, size), x.DX)
		a.Do(x.CMPQ, x.DX, end)
		a.Jump(x.JHI, full)
	}
	for _, w := range widest.downward() {
		v := w.register
		digits, rows, t, u := v(work), v(work+1), v(work+2), v(work+3)
		narrower := a.NewLabel()
		a.consume(int(w), func() {
			makeRoom(int(w)/4*3, narrower)
			a.Do(x.VMOVDQU, x.Mem(source, 0), digits)
			a.Do3(x.VPSRLD, x.Imm(4), digits, rows)
			a.Do3(x.VPAND, v(lowHalf), rows, rows)
			a.Do3(x.VPSHUFB, digits, v(validRows), t) // a byte past ASCII gets 0
			a.Do3(x.VPSHUFB, rows, v(rowBits), u)
			a.Do3(x.VPAND, u, t, t)
			a.Do3(x.VPCMPEQB, v(zero), t, t)
			a.Do(x.VPMOVMSKB, t, x.AX)
			a.Do(x.TESTL, x.AX, x.AX)
			a.Jump(x.JNE, narrower)

			a.Do3(x.VPCMPEQB, v(lastDigit), digits, t)
			a.Do3(x.VPAND, v(lastCorrection), t, t)
			a.Do3(x.VPSHUFB, rows, v(rowOffsets), rows)
			a.Do3(x.VPADDB, rows, digits, digits)
			a.Do3(x.VPADDB, t, digits, digits)
			a.Do3(x.VPMADDUBSW, v(pairFactors), digits, digits)
			a.Do3(x.VPMADDWD, v(quadFactors), digits, digits)
			a.Do3(x.VPSHUFB, v(packing), digits, digits)
			low := xmm.register(work)
			if w == ymm {
				a.Do3(x.VPERMD, digits, v(gathering), digits)
				a.Do(x.VMOVDQU, low, x.Mem(target, 0))
				a.Do3(x.VEXTRACTI128, x.Imm(1), digits, low)
				a.Do(x.VMOVQ, low, x.Mem(target, 16))
			} else {
				a.Do(x.VMOVQ, low, x.Mem(target, 0))
				a.Do3(x.VPEXTRD, x.Imm(2), low, x.Mem(target, 8))
			}
			a.Do(x.MOVQ, x.DX, target)
		}, source)
		a.Bind(narrower)
	}
	done, full := a.NewLabel(), a.NewLabel()
	a.consume(4, func() {
		a.Do(x.XORL, x.AX, x.AX)
		for i := range 4 {
			a.Do(x.MOVBLZX, x.Mem(source, i), x.DX)
			a.Do(x.MOVBLSX, x.Mem(tables, decodingVectors*int(xmm)).Plus(x.DX, 1), x.DX)
			a.Do(x.SHLL, x.Imm(6), x.AX)
			a.Do(x.ORL, x.DX, x.AX)
		}
		a.Jump(x.JMI, done)
		makeRoom(3, full)
		for i := 2; i >= 0; i-- {
			a.Do(x.MOVB, x.AX, x.Mem(target, i))
			a.Do(x.SHRL, x.Imm(8), x.AX)
		}
		a.Do(x.MOVQ, x.DX, target)
	}, source)
	a.Bind(done)
	a.Do(x.SUBQ, start, target)
	a.Do(x.MOVL, target, x.AX)
	a.leave(widest)
	a.Bind(full)
	a.leaveWith(widest, GaveUp)
}
