package build

import (
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// These are the intrinsics of the digests and the checksums. The digests' routines need no array for the schedule.

// digest is a class whose field state a routine can work on.
type digest struct {
	class        string
	routine      routines.ID
	block, words int64
	word         ssa.MemType
}

var digests = []digest{
	{"sun/security/provider/SHA2", routines.SHA256, 64, 8, ssa.Int32},
	{"sun/security/provider/SHA", routines.SHA1, 64, 5, ssa.Int32},
	{"sun/security/provider/SHA5", routines.SHA512, 128, 8, ssa.Int64},
	{"sun/security/provider/MD5", routines.MD5, 64, 4, ssa.Int32},
}

// compress takes in some bytes from the arguments' array and offset.
func (d digest) compress(s shortcut, class *classes.Class, receiver, size *ssa.Value) {
	blocks := s.elements(s.args[1], s.args[2], size, ssa.Int8)
	s.routine(d.routine, blocks, s.first(s.load(class, receiver, "state"), d.words, d.word), size)
}

func digestBlock(s shortcut) bool {
	d := digests[slices.IndexFunc(digests, func(d digest) bool { return d.class == s.method.Class.Name })]
	if d.routine.Available() {
		d.compress(s, s.method.Class, s.args[0], s.b.f.Int(d.block))
	}
	return d.routine.Available()
}

// digestBlocks takes the blocks that start no later than a limit, for each of the classes that are in use so far.
func digestBlocks(s shortcut) bool {
	b := s.b
	from := s.args[2]
	span := b.compute(ssa.Sub, ssa.Int, s.args[3], from)
	s.requireAtMost(span, longestSlow)
	for _, d := range digests {
		class := b.f.VM.Boot.Loaded(d.class)
		if class == nil || !d.routine.Available() {
			continue
		}
		receiver, other := s.as(s.args[0], class)
		size := s.plus(b.compute(ssa.And, ssa.Int, span, b.f.Int(-d.block)), d.block)
		d.compress(s, class, receiver, size)
		b.buildReturn([]*ssa.Value{b.compute(ssa.Add, ssa.Int, from, size)})
		b.path = other
	}
	s.decline()
	return true
}

// keccak serves the permutation, and the method that first adds a block. The state is bytes or longs, by release.
func keccak(s shortcut) bool {
	if !routines.Keccak.Available() {
		return false
	}
	lane := ssa.MemTypeOf(fieldOf(s.method.Class, "state").Descriptor[1])
	state := s.first(s.own("state"), routines.KeccakState/lane.Size(), lane)
	block, size := state, s.b.f.Int(0)
	if len(s.args) > 1 {
		size = s.own("blockSize")
		s.requireAtMost(size, routines.KeccakState)
		block = s.elements(s.args[1], s.args[2], size, ssa.Int8)
	}
	s.routine(routines.Keccak, block, state, size)
	return true
}

// checksum runs a routine for the arguments sum, array or address, and offset.
func (c libraryCall) checksum(r routines.ID, size *ssa.Value) bool {
	bytes, from := c.args[1], c.args[2]
	if bytes.Kind == ssa.Ref {
		c.expectRange(bytes, from, size)
		bytes = c.addressOf(bytes, from, ssa.Int8)
	} else {
		c.expect(from, ssa.Ge, c.b.f.Int(0))
		c.expect(size, ssa.Ge, c.b.f.Int(0))
		bytes = c.b.compute(ssa.Add, ssa.Long, bytes, c.b.compute(ssa.Convert, ssa.Long, from))
	}
	return c.gives(c.routine(r, bytes, c.args[0], size))
}

func checksum(r routines.ID) expansion {
	return func(c libraryCall) bool { return r.Available() && c.checksum(r, c.args[3]) }
}

func crc32c(c libraryCall) bool {
	const r = routines.CRC32C
	return r.Available() && c.checksum(r, c.b.compute(ssa.Sub, ssa.Int, c.args[3], c.args[2]))
}

func crc32OfByte(c libraryCall) bool {
	return c.gives(c.routine(routines.CRC32Byte, c.args[1], c.args[0]))
}

func adler32OfByte(c libraryCall) bool {
	b := c.b
	addModulo := func(x, y *ssa.Value) *ssa.Value {
		return b.compute(ssa.Rem, ssa.Int, b.compute(ssa.Add, ssa.Int, x, y), b.f.Int(65521))
	}
	half := b.f.Int(16)
	low := addModulo(b.memory.narrow(c.args[0], 'C'), b.compute(ssa.And, ssa.Int, c.args[1], b.f.Int(0xff)))
	high := addModulo(b.compute(ssa.Ushr, ssa.Int, c.args[0], half), low)
	return c.gives(b.compute(ssa.Or, ssa.Int, b.compute(ssa.Shl, ssa.Int, high, half), low))
}
