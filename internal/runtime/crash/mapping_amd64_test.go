package crash

import (
	"math/rand/v2"
	"testing"

	"golang.org/x/arch/x86/x86asm"
)

// TestDecodeAccess holds the handler's decoder to a disassembler, on every way to write an address.
func TestDecodeAccess(t *testing.T) {
	forms := []struct {
		prefix, opcode string
		loads          bool
	}{
		{"", "\x8b", true}, {"", "\x0f\xb6", true}, {"", "\x0f\xb7", true}, {"", "\x0f\xbe", true},
		{"", "\x0f\xbf", true}, {"", "\x88", false}, {"", "\x89", false}, {"\x66", "\x89", false},
		{"", "\xc6", false}, {"", "\xc7", false}, {"\x66", "\xc7", false}, {"\xf2", "\x0f\x10", false},
		{"\xf3", "\x0f\x11", false}, {"\xf0", "\x0f\xb1", false}, {"\xf0", "\x0f\xc1", false},
		{"\xf3", "\x0f\x6f", false}, {"\xf3", "\x0f\x7f", false},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, form := range forms {
		for range 1000 {
			rex, modRM := byte(0x40+random.IntN(16)), byte(random.IntN(0xc0))
			if form.prefix == "\x66" {
				rex &^= 8
			}
			if form.opcode[0] >= 0xc6 { // there is no register, and the field must be 0
				modRM &^= 0x38
			}
			var code instruction
			copy(code[:], form.prefix+string([]byte{rex})+form.opcode+string([]byte{modRM, byte(random.Uint32())}))
			want, err := x86asm.Decode(code[:], 64)
			if err != nil {
				t.Fatalf("% x: %v", code, err)
			}
			register := noRegister
			if form.loads {
				register = int(want.Args[0].(x86asm.Reg)-x86asm.EAX) % 16
			}
			if length, loaded := decodeAccess(&code); length != want.Len || loaded != register {
				t.Fatalf("%v: got %d bytes and register %d, want %d and %d", want, length, loaded, want.Len, register)
			}
		}
	}
	for _, move := range []string{
		"\xc5\xfe\x6f\x04\x06", "\xc5\xfe\x7f\x4c\x0f\xe0", "\xc4\xc1\x7e\x6f\x80\x00\x01\x00\x00",
	} {
		var code instruction
		copy(code[:], move)
		if length, loaded := decodeAccess(&code); length != len(move) || loaded != noRegister {
			t.Errorf("the VMOVDQU % x: got %d bytes and register %d", move, length, loaded)
		}
	}
	if length, _ := decodeAccess(&instruction{0xff, 0x10}); length != 0 {
		t.Errorf("a call is taken for an access of %d bytes", length)
	}
}
