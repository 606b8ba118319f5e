package build

import (
	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/intrinsic"
	"github.com/tosvm/tosvm/jit/internal/passes"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/routines"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// shortcut is an intrinsic that stands at the start of its own method, and returns from it. So it serves
// every caller once the method is hot, which a method that works on much at a time is long before they are.
// It branches to the method's body with whatever it does not cover.
type shortcut struct {
	libraryCall
	declined *[]path
}

// shortcuts has the code of each. One returns false, before it has added anything, to leave the method alone.
var shortcuts = [intrinsic.Count]func(shortcut) bool{
	intrinsic.EncryptBlock:     cryptBlock(routines.EncryptECB),
	intrinsic.DecryptBlock:     cryptBlock(routines.DecryptECB),
	intrinsic.EncryptECB:       codeBook(routines.EncryptECB),
	intrinsic.DecryptECB:       codeBook(routines.DecryptECB),
	intrinsic.EncryptCBC:       chainBlocks(routines.EncryptCBC, 0),
	intrinsic.DecryptCBC:       chainBlocks(routines.DecryptCBC, aesBlock),
	intrinsic.CryptCTR:         counterMode,
	intrinsic.GHASH:            ghash,
	intrinsic.ChaCha20:         chacha,
	intrinsic.DigestBlock:      digestBlock,
	intrinsic.DigestBlocks:     digestBlocks,
	intrinsic.KeccakAbsorb:     keccak,
	intrinsic.KeccakPermute:    keccak,
	intrinsic.EncodeBase64:     encodeBase64,
	intrinsic.DecodeBase64:     decodeBase64,
	intrinsic.MultiplyInts:     multiplyInts,
	intrinsic.SquareInts:       squareInts,
	intrinsic.Montgomery:       montgomery,
	intrinsic.MultiplyAdd:      multiplyAdd,
	intrinsic.MultiplySubtract: multiplySubtract,
	intrinsic.ShiftIntsLeft:    shiftIntsLeft,
	intrinsic.ShiftIntsRight:   shiftIntsRight,
	intrinsic.SortRange:        sortRange,
	intrinsic.DecodeUTF8:       decodeUTF8,
	intrinsic.Latin1ToUTF8:     latin1ToUTF8,
	intrinsic.UTF16ToUTF8:      utf16ToUTF8,

	// These are expansions too.
	intrinsic.CRC32C:      guarded(crc32c),
	intrinsic.HashArray:   guarded(hashArray),
	intrinsic.HashString:  guarded(hashString),
	intrinsic.IndexOfChar: guarded(indexOfChar),
	intrinsic.FindString:  guarded(findString),
	intrinsic.Inflate:     guarded(inflate),
	intrinsic.Encode:      guarded(encode),

	intrinsic.DecodeASCII:    guarded(decodeASCII),
	intrinsic.HasNegatives:   guarded(hasNegatives),
	intrinsic.CountPositives: guarded(countPositives),
}

// guarded makes a shortcut of an expansion that never calls the method.
func guarded(expand expansion) func(shortcut) bool {
	return func(s shortcut) bool { return expand(s.libraryCall) }
}

// HasShortcut reports whether a method's own optimized code starts with its intrinsic.
func HasShortcut(id intrinsic.ID) bool { return shortcuts[id] != nil }

// A routine is no safepoint. These bound its input, in bytes, to what takes a few milliseconds.
const longestQuick, longestSlow = 16 << 20, 2 << 20

// takeShortcut builds the shortcut of the method that has just been opened, if it has one. No block may be left.
func (b *Builder) takeShortcut() {
	m := b.method
	if !m.MayBeIntrinsic() || !b.Off.On(passes.Intrinsics) {
		return
	}
	take := shortcuts[intrinsic.Find(m.Class.Name, m.Name, m.Descriptor).ID]
	if take == nil || b.f.HasTrapped(m, 0, profile.Intrinsic) {
		return
	}
	s := shortcut{libraryCall{call{b: b, method: m, result: b.body.Result}}, new([]path)}
	for _, v := range b.slots {
		if v != nil {
			s.args = append(s.args, v)
		}
	}
	b.before = b.slots
	entered := b.block.Frequency
	if !take(s) {
		return
	}
	if b.block != nil {
		var result []*ssa.Value
		if s.result != ssa.Void {
			result = append(result, b.pop(s.result))
		}
		b.buildReturn(result)
	}
	b.path = b.merge(*s.declined)
	if b.block != nil && entered > 0 {
		b.scale *= b.block.Frequency / entered
	}
}

// branch goes on where a condition holds, and returns the other way. Later passes drop a way that cannot be taken.
func (s shortcut) branch(c condition, probability float64) path {
	b := s.b
	v, _, _ := b.comparison(ssa.If, c)
	v.Probability = float32(probability)
	yes := b.f.NewBlock(b.block.Frequency * probability)
	no := b.fork(b.f.NewBlock(b.block.Frequency * (1 - probability)))
	b.block.Finish(v, yes, no.block)
	b.block = yes
	return no
}

// require leaves the call to the body unless a condition holds.
func (s shortcut) require(a *ssa.Value, cond ssa.Cond, other *ssa.Value) {
	*s.declined = append(*s.declined, s.branch(is(a, cond, other), 1-rare))
}

// prefer is require for a condition that often fails, so that the body must be good code too.
func (s shortcut) prefer(a *ssa.Value, cond ssa.Cond, other *ssa.Value) {
	*s.declined = append(*s.declined, s.branch(is(a, cond, other), 0.5))
}

// decline leaves the call to the body, with its locals as they are now.
func (s shortcut) decline() {
	*s.declined = append(*s.declined, s.b.path)
	s.b.block = nil
}

func (s shortcut) requireAtMost(n *ssa.Value, most int64) { s.require(n, ssa.BelowEq, s.b.f.Int(most)) }

// requireRange is [libraryCall.expectRange] for a shortcut.
func (s shortcut) requireRange(array, from, count *ssa.Value) {
	s.require(array, ssa.Ne, s.b.null())
	length := s.b.compute(ssa.Length, ssa.Int, array)
	s.require(from, ssa.BelowEq, length)
	s.require(count, ssa.BelowEq, s.b.compute(ssa.Sub, ssa.Int, length, from))
}

// elements returns the address of some that an array is required to have.
func (s shortcut) elements(array, from, count *ssa.Value, memType ssa.MemType) *ssa.Value {
	s.requireRange(array, from, count)
	return s.addressOf(array, from, memType)
}

// first is elements for a known number at the start.
func (s shortcut) first(array *ssa.Value, count int64, memType ssa.MemType) *ssa.Value {
	return s.elements(array, s.b.f.Int(0), s.b.f.Int(count), memType)
}

// start returns the address of an array's first element.
func (s shortcut) start(array *ssa.Value) *ssa.Value {
	return s.addressOf(array, s.b.f.Int(0), ssa.Int8)
}

// requireOutside requires that an address is not among some bytes from another on.
func (s shortcut) requireOutside(address, start, size *ssa.Value) {
	s.require(s.b.compute(ssa.Sub, ssa.Long, address, start), ssa.AboveEq, s.b.compute(ssa.Convert, ssa.Long, size))
}

// fieldOf returns a field that a class declares or inherits, or nil.
func fieldOf(class *classes.Class, name string) *classes.Field {
	for ; class != nil; class = class.Super {
		if f := class.Field(name); f != nil {
			return f
		}
	}
	return nil
}

// load reads a field of an object of a class.
func (s shortcut) load(class *classes.Class, object *ssa.Value, name string) *ssa.Value {
	f := fieldOf(class, name)
	return s.b.memory.fieldAccess(ssa.Load, bytecode.KindOf(f.Descriptor), f, object)
}

// own reads a field of the receiver, and setOwn writes one.
func (s shortcut) own(name string) *ssa.Value { return s.load(s.method.Class, s.args[0], name) }

func (s shortcut) setOwn(name string, v *ssa.Value) {
	s.b.memory.fieldAccess(ssa.Store, ssa.Void, fieldOf(s.method.Class, name), s.args[0], v)
}

// as returns an object as one of a class, and the way for any other object.
func (s shortcut) as(object *ssa.Value, class *classes.Class) (*ssa.Value, path) {
	other := s.branch(s.b.types.instanceOf(object, class), 0.5)
	return s.b.types.pi(object, ssa.Type{Class: class, NonNull: true}, s.b.anchor()), other
}
