// Package amd64 emits machine code through golang-asm, and keeps it in memory
// that is never writable and executable at one address.
//
// Instructions take their operands in the order of Go's assembler: the source
// first, except that CMP reads as it is written. No move changes the flags.
package amd64

import (
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"
	"github.com/twitchyliquid64/golang-asm/objabi"

	"github.com/tosvm/tosvm/internal/memory/raw"
	"github.com/tosvm/tosvm/jit/internal/amd64/shield"
)

func init() { shield.Lift() }

// tables guards the first set-up of golang-asm's own tables.
var tables sync.Mutex

const (
	slabSize  = 256
	keptSlabs = 32
)

// Assembler builds one piece of code at a time, and reuses its memory. It panics on an invalid instruction.
type Assembler struct {
	link        *obj.Link
	slabs       []*[slabSize]obj.Prog
	used        int
	first, last *obj.Prog
	far         []farJump
	sites       []CallSite
	offsets     []codeOffset
	aligned     Label
}

// farJump is a call of an address, or a jump to one. golang-asm has none, so it is patched in.
type farJump struct {
	offset *obj.Prog
	target uintptr
}

// Label is a place in the code being built. The zero Label is none.
type Label struct{ p *obj.Prog }

// Offset returns where the label lies, once the code is placed and until the assembler is reset.
func (l Label) Offset() uintptr { return uintptr(l.p.Pc) }

// NewAssembler returns an empty assembler.
func NewAssembler() *Assembler {
	link := obj.Linknew(&x86.Linkamd64)
	link.Headtype = objabi.Hlinux
	link.IsAsm = true
	link.DiagFunc = func(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
	tables.Lock()
	defer tables.Unlock()
	x86.Linkamd64.Init(link)
	a := &Assembler{link: link}
	a.Reset()
	return a
}

// Reset starts a new piece of code.
func (a *Assembler) Reset() {
	if len(a.slabs) > keptSlabs { // what one huge method needed is not kept
		for _, slab := range a.slabs {
			clear(slab[:]) // or one label that is left over would hold them all
		}
		a.slabs = nil
	}
	a.used = 0
	a.far = a.far[:0]
	a.sites = a.sites[:0]
	a.offsets = a.offsets[:0]
	a.aligned = Label{}
	a.first = a.newProg(obj.ANOP)
	a.last = a.first
}

func (a *Assembler) newProg(op Op) *obj.Prog {
	if a.used == len(a.slabs)*slabSize {
		a.slabs = append(a.slabs, new([slabSize]obj.Prog))
	}
	p := &a.slabs[a.used/slabSize][a.used%slabSize]
	a.used++
	*p = obj.Prog{Ctxt: a.link, As: op}
	return p
}

func (a *Assembler) add(op Op) *obj.Prog {
	a.last.Link = a.newProg(op)
	a.last = a.last.Link
	return a.last
}

// Do emits an instruction. One with a single operand takes it as to, apart from PUSH, MUL and DIV.
func (a *Assembler) Do(op Op, from, to Operand) {
	p := a.add(op)
	from.into(&p.From)
	to.into(&p.To)
}

// Do3 emits an instruction with three operands.
func (a *Assembler) Do3(op Op, first, second, to Operand) {
	a.Do(op, first, to)
	a.last.RestArgs = make([]obj.Addr, 1)
	second.into(&a.last.RestArgs[0])
}

// Plain emits an instruction without operands.
func (a *Assembler) Plain(op Op) { a.add(op) }

// Load puts 64 bits in a general register.
func (a *Assembler) Load(bits uint64, to Operand) {
	a.Do(MOVQ, Imm(0), to)
	a.last.From.Offset = int64(bits)
}

// NewLabel returns a label that is still to be bound.
func (a *Assembler) NewLabel() Label { return Label{a.newProg(obj.ANOP)} }

// Bind puts a label before the next instruction.
func (a *Assembler) Bind(l Label) { a.last.Link, a.last = l.p, l.p }

// Here returns a label before the next instruction.
func (a *Assembler) Here() Label { return Label{a.add(obj.ANOP)} }

// Insert emits code at a label that is bound.
func (a *Assembler) Insert(at Label, emit func()) {
	last, rest := a.last, at.p.Link
	a.last = at.p
	emit()
	a.last.Link = rest
	if rest != nil {
		a.last = last
	}
}

// Pad emits bytes that trap.
func (a *Assembler) Pad(bytes int) {
	for range bytes {
		a.Do(x86.ABYTE, Imm(trapOpcode), None)
	}
}

// Jump emits JMP or a conditional jump.
func (a *Assembler) Jump(op Op, to Label) {
	p := a.add(op)
	p.To.Type = obj.TYPE_BRANCH
	p.To.SetTarget(to.p)
}

// Far emits a CALL of an address in the same Memory, or a JMP to one.
func (a *Assembler) Far(op Op, target uintptr) {
	opcode := callOpcode
	if op == JMP {
		opcode = jumpOpcode
	}
	a.Do(x86.ABYTE, Imm(opcode), None)
	a.Do(x86.ALONG, Imm(0), None)
	a.far = append(a.far, farJump{a.last, target})
}

// Install assembles the code into a memory, and returns its address and its bytes there.
func (a *Assembler) Install(m *Memory) (uintptr, []byte, error) {
	raw.RacePublish()
	symbol := &obj.LSym{Func: &obj.FuncInfo{Text: a.first}}
	x86.Linkamd64.Assemble(a.link, symbol, func() *obj.Prog { return a.newProg(obj.ANOP) })
	shift := a.shift()
	address, code, err := m.Take(shift + len(symbol.P))
	if err != nil {
		return 0, nil, err
	}
	for i := range shift {
		code[i] = trapOpcode
	}
	copy(code[shift:], symbol.P)
	for _, site := range a.sites {
		site.fill(code)
	}
	for _, o := range a.offsets {
		binary.LittleEndian.PutUint32(code[o.after.Offset()-4:], uint32(address-m.Start()+o.label.Offset()))
	}
	for _, jump := range a.far {
		binary.LittleEndian.PutUint32(code[jump.offset.Pc:], uint32(jump.target-(address+uintptr(jump.offset.Pc)+4)))
	}
	return address, code, nil
}
