package build

import (
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// These are the shortcuts of Base64. Their arguments are the receiver, source, from, end, target, to and isURL.

func (s shortcut) base64Source() (address, size *ssa.Value) {
	size = s.b.compute(ssa.Sub, ssa.Int, s.args[3], s.args[2])
	s.requireAtMost(size, 2*longestQuick)
	s.require(s.args[1], ssa.Ne, s.args[4])
	return s.elements(s.args[1], s.args[2], size, ssa.Int8), size
}

func (s shortcut) base64Alphabet() *ssa.Value { return s.b.test(is(s.args[6], ssa.Ne, s.b.f.Int(0))) }

func encodeBase64(s shortcut) bool {
	if !routines.EncodeBase64.Available() {
		return false
	}
	b := s.b
	source, size := s.base64Source()
	groups := b.compute(ssa.Div, ssa.Int, size, b.f.Int(3))
	s.require(b.compute(ssa.Mul, ssa.Int, groups, b.f.Int(3)), ssa.Eq, size)
	target := s.elements(s.args[4], s.args[5], b.compute(ssa.Add, ssa.Int, size, groups), ssa.Int8)
	s.routine(routines.EncodeBase64, source, target, size, s.base64Alphabet())
	return true
}

func decodeBase64(s shortcut) bool {
	if !routines.DecodeBase64.Available() {
		return false
	}
	b := s.b
	source, size := s.base64Source()
	target := s.elements(s.args[4], s.args[5], b.f.Int(0), ssa.Int8)
	room := b.compute(ssa.Sub, ssa.Int, b.compute(ssa.Length, ssa.Int, s.args[4]), s.args[5])
	written := s.routine(routines.DecodeBase64, source, target, size, s.base64Alphabet(), room)
	s.require(written, ssa.Ne, b.f.Int(routines.GaveUp))
	return s.gives(written)
}
