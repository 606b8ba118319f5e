package routines

import (
	"bytes"
	"encoding/binary"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// assembler builds one routine, and collects its constants.
type assembler struct {
	*x.Assembler

	constants []byte
	base      x.Operand // holds their address
	loads     []addressLoad
}

// addressLoad is a place where a register is to get the address of the constants.
type addressLoad struct {
	at       x.Label
	register x.Operand
}

// constantsIn makes a register the base of the constants from here on.
func (a *assembler) constantsIn(register x.Operand) {
	a.base = register
	a.loads = append(a.loads, addressLoad{a.Here(), register})
}

// constant returns where some bytes will be. Vectors are aligned.
func (a *assembler) constant(content []byte) x.Operand {
	alignment := min(len(content)&-len(content), int(ymm))
	offset := 0
	for offset < len(a.constants) && !bytes.HasPrefix(a.constants[offset:], content) {
		offset += alignment
	}
	if offset >= len(a.constants) {
		a.constants = append(a.constants, make([]byte, offset-len(a.constants))...)
		a.constants = append(a.constants, content...)
	}
	return x.Mem(a.base, offset)
}

// repeated returns a constant vector that repeats a pattern.
func (a *assembler) repeated(w width, pattern ...byte) x.Operand {
	return a.constant(bytes.Repeat(pattern, int(w)/len(pattern)))
}

func (a *assembler) placeConstants(memory *x.Memory) error {
	if len(a.constants) == 0 {
		return nil
	}
	address, room, err := memory.Take(len(a.constants))
	if err != nil {
		return err
	}
	copy(room, a.constants)
	for _, load := range a.loads {
		a.Insert(load.at, func() { a.Load(uint64(address), load.register) })
	}
	return nil
}

func dwords(list ...uint32) (content []byte) {
	for _, n := range list {
		content = binary.LittleEndian.AppendUint32(content, n)
	}
	return content
}

func qwords(list ...uint64) (content []byte) {
	for _, n := range list {
		content = binary.LittleEndian.AppendUint64(content, n)
	}
	return content
}

// swapping returns the pattern with which PSHUFB reverses the bytes of each word of a size.
func swapping(size int) []byte {
	pattern := make([]byte, xmm)
	for i := range pattern {
		pattern[i] = byte(i ^ (size - 1))
	}
	return pattern
}

// width is the bytes of a vector.
type width int

const (
	xmm width = 16
	ymm width = 32
)

// widthWith returns the width to use, where the greater one needs some features.
func widthWith(needs features) width {
	if has(needs) {
		return ymm
	}
	return xmm
}

// downward lists the widths from this one down.
func (w width) downward() []width {
	if w == ymm {
		return []width{ymm, xmm}
	}
	return []width{xmm}
}

func (w width) register(n int) x.Operand {
	if w == ymm {
		return x.Y0 + x.Operand(n)
	}
	return x.X0 + x.Operand(n)
}

// inBothHalves loads 16 bytes into each half of a vector.
func (a *assembler) inBothHalves(w width, from x.Operand, n int) {
	if w == ymm {
		a.Do(x.VBROADCASTI128, from, w.register(n))
	} else {
		a.Do(x.VMOVDQU, from, w.register(n))
	}
}

// foldHalves combines the halves of vector n in its lower one. It changes the vector spare.
func (a *assembler) foldHalves(w width, op x.Op, n, spare int) {
	if w == ymm {
		a.Do3(x.VEXTRACTI128, x.Imm(1), ymm.register(n), xmm.register(spare))
		a.Do3(op, xmm.register(spare), xmm.register(n), xmm.register(n))
	}
}

// sumInts adds up the ints of vector n in a general register.
func (a *assembler) sumInts(w width, n, spare int, to x.Operand) {
	a.foldHalves(w, x.VPADDD, n, spare)
	for _, order := range []int{0b01_00_11_10, 0b10_11_00_01} {
		a.Do3(x.VPSHUFD, x.Imm(order), xmm.register(n), xmm.register(spare))
		a.Do3(x.VPADDD, xmm.register(spare), xmm.register(n), xmm.register(n))
	}
	a.Do(x.VMOVD, xmm.register(n), to)
}

// narrow ends the use of vectors of a width. SSE code would be slow while their upper halves hold anything.
func (a *assembler) narrow(w width) {
	if w == ymm {
		a.Plain(x.VZEROUPPER)
	}
}

// leave returns from a routine that has used vectors of a width.
func (a *assembler) leave(w width) {
	a.narrow(w)
	a.Plain(x.RET)
}

func (a *assembler) leaveWith(w width, result int) {
	a.Do(x.MOVL, x.Imm(result), x.AX)
	a.leave(w)
}

// consume emits a loop that takes some units off CX while that many are left, and moves pointers on by as many.
// Body may jump out.
func (a *assembler) consume(units int, body func(), pointers ...x.Operand) {
	a.ifAtLeast(units, func() {
		again := a.Here()
		body()
		for _, p := range pointers {
			a.Do(x.ADDQ, x.Imm(units), p)
		}
		a.Do(x.SUBQ, x.Imm(units), x.CX)
		a.Do(x.CMPQ, x.CX, x.Imm(units))
		a.Jump(x.JCC, again)
	})
}

// ifAtLeast emits code that runs if CX has some units.
func (a *assembler) ifAtLeast(units int, body func()) {
	a.Do(x.CMPQ, x.CX, x.Imm(units))
	a.unless(x.JCS, body)
}

// unless emits code that a conditional jump skips.
func (a *assembler) unless(jump x.Op, body func()) {
	done := a.NewLabel()
	a.Jump(jump, done)
	body()
	a.Bind(done)
}

// scan emits a loop that moves AX on by some units while that many of CX are left. It changes DX. Body may jump out.
func (a *assembler) scan(units int, body func()) {
	again := a.Here()
	a.Do(x.LEAQ, x.Mem(x.AX, units), x.DX)
	a.Do(x.CMPQ, x.DX, x.CX)
	a.unless(x.JHI, func() {
		body()
		a.Do(x.ADDQ, x.Imm(units), x.AX)
		a.Jump(x.JMP, again)
	})
}

// at is where a scan has got to from an address.
func at(base x.Operand) x.Operand { return x.Mem(base, 0).Plus(x.AX, 1) }

// withStack emits code that has some bytes from SP on. At least 4 KiB of the machine stack are free.
func (a *assembler) withStack(size int, body func()) {
	a.Do(x.SUBQ, x.Imm(size), x.SP)
	body()
	a.Do(x.ADDQ, x.Imm(size), x.SP)
}

// past returns the memory some bytes further on.
func past(memory x.Operand, bytes int) x.Operand {
	return memory + x.Mem(x.None, bytes) - x.Mem(x.None, 0)
}
