package build

import (
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// These are the shortcuts of com.sun.crypto.provider. Their routines leave alone the arrays that only the
// methods' bodies use, to hold a block for a moment.

const (
	aesClass    = "com/sun/crypto/provider/AESCrypt"
	aesBlock    = 16
	chachaBlock = 64
	// leastKeys is the ints in the schedule of the shortest key.
	leastKeys = 44
)

func cryptBlock(r routines.ID) func(shortcut) bool {
	return func(s shortcut) bool {
		if !r.Available() {
			return false
		}
		size := s.b.f.Int(aesBlock)
		source := s.elements(s.args[1], s.args[2], size, ssa.Int8)
		target := s.elements(s.args[3], s.args[4], size, ssa.Int8)
		s.routine(r, source, target, size, s.first(s.own("K"), leastKeys, ssa.Int32))
		return true
	}
}

// texts returns the addresses of the input and the output, for the arguments input, from, size, output and to.
// The output must start after the input's end, or at least a margin before its start.
func (s shortcut) texts(margin int64) (source, target *ssa.Value) {
	size := s.args[3]
	s.requireAtMost(size, longestQuick)
	source = s.elements(s.args[1], s.args[2], size, ssa.Int8)
	target = s.elements(s.args[4], s.args[5], size, ssa.Int8)
	forbidden := s.b.compute(ssa.Max, ssa.Int, s.plus(size, margin-1), s.b.f.Int(0))
	s.requireOutside(target, s.plus(source, 1-margin), forbidden)
	return source, target
}

// modeOfAES returns the first arguments of a mode's routine, or nil. Another block cipher is left to the body.
func (s shortcut) modeOfAES(r routines.ID, margin int64) []*ssa.Value {
	aes := s.b.f.VM.Boot.Loaded(aesClass)
	if aes == nil || !r.Available() {
		return nil
	}
	cipher, other := s.as(s.own("embeddedCipher"), aes)
	*s.declined = append(*s.declined, other)
	keys := s.first(s.load(aes, cipher, "K"), leastKeys, ssa.Int32)
	source, target := s.texts(margin)
	return []*ssa.Value{source, target, s.args[3], keys}
}

func codeBook(r routines.ID) func(shortcut) bool {
	return func(s shortcut) bool {
		args := s.modeOfAES(r, 0)
		if args == nil {
			return false
		}
		s.routine(r, args...)
		return s.gives(s.args[3])
	}
}

// chainBlocks takes a margin for decryption, whose body reads a block again after it has written the output.
func chainBlocks(r routines.ID, margin int64) func(shortcut) bool {
	return func(s shortcut) bool {
		args := s.modeOfAES(r, margin)
		if args == nil {
			return false
		}
		size := s.args[3]
		s.require(s.b.compute(ssa.And, ssa.Int, size, s.b.f.Int(aesBlock-1)), ssa.Eq, s.b.f.Int(0))
		if r == routines.EncryptCBC {
			s.requireAtMost(size, longestSlow)
		}
		s.routine(r, append(args, s.first(s.own("r"), aesBlock, ssa.Int8))...)
		return s.gives(size)
	}
}

func counterMode(s shortcut) bool {
	args := s.modeOfAES(routines.CryptCTR, 0)
	if args == nil {
		return false
	}
	counter := s.first(s.own("counter"), aesBlock, ssa.Int8)
	stream := s.first(s.own("encryptedCounter"), aesBlock, ssa.Int8)
	used := s.own("used")
	s.requireAtMost(used, aesBlock)
	used = s.routine(routines.CryptCTR, append(args, counter, stream, used)...)
	s.require(used, ssa.Ne, s.b.f.Int(routines.GaveUp))
	s.setOwn("used", used)
	return s.gives(s.args[3])
}

// ghash serves the method for several blocks, and the one for a single block, which lacks the count.
func ghash(s shortcut) bool {
	if !routines.GHASH.Available() {
		return false
	}
	size := s.b.f.Int(aesBlock)
	if s.args[2].Kind == ssa.Int {
		s.requireAtMost(s.args[2], longestQuick/aesBlock)
		size = s.b.compute(ssa.Mul, ssa.Int, s.args[2], size)
	}
	state, key := s.args[len(s.args)-2], s.args[len(s.args)-1]
	s.require(state, ssa.Ne, key)
	blocks := s.elements(s.args[0], s.args[1], size, ssa.Int8)
	s.routine(routines.GHASH, blocks, s.first(state, 2, ssa.Int64), size, s.first(key, 2, ssa.Int64))
	return true
}

// chacha uses up the key stream at hand and then takes all whole blocks. The body goes on with the rest.
func chacha(s shortcut) bool {
	if !routines.ChaCha20.Available() {
		return false
	}
	b := s.b
	size := s.args[3]
	stream, used := s.own("keyStream"), s.own("keyStrOffset")
	end := b.compute(ssa.Length, ssa.Int, stream)
	if fieldOf(s.method.Class, "keyStrLimit") != nil {
		end = s.own("keyStrLimit")
	}
	unused := b.compute(ssa.Sub, ssa.Int, end, used)
	atHand := s.elements(stream, used, unused, ssa.Int8)
	source, target := s.texts(0)
	s.requireAtMost(size, 4*longestSlow)
	whole := b.compute(ssa.And, ssa.Int, b.compute(ssa.Sub, ssa.Int, size, unused), b.f.Int(-chachaBlock))
	s.prefer(whole, ssa.Gt, b.f.Int(chachaBlock))
	counter := s.own("counter")
	blocks := b.compute(ssa.Convert, ssa.Long, b.compute(ssa.Div, ssa.Int, whole, b.f.Int(chachaBlock)))
	next := b.compute(ssa.Add, ssa.Long, counter, blocks)
	s.require(next, ssa.Lt, s.own("finalCounterValue"))
	state := s.first(s.own("startState"), chachaBlock/4, ssa.Int32)
	s.routine(routines.ChaCha20, source, target, whole, state, counter, atHand, unused)
	s.setOwn("counter", next)
	s.setOwn("keyStrOffset", end)

	done := b.compute(ssa.Add, ssa.Int, unused, whole)
	b.slots[2] = b.compute(ssa.Add, ssa.Int, s.args[2], done)
	b.slots[3] = b.compute(ssa.Sub, ssa.Int, size, done)
	b.slots[5] = b.compute(ssa.Add, ssa.Int, s.args[5], done)
	s.decline()
	return true
}
