package libjvm

import (
	"debug/elf"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
)

// versionDefinition is an Elf64_Verdef, with its one Elf64_Verdaux.
type versionDefinition struct {
	Revision, Flags, Index, Names uint16
	Hash, NamesOffset, Next       uint32
	Name, NextName                uint32
}

// The indexes of the two versions: the library's own, and that of its symbols.
const (
	baseVersion = 1 + iota
	symbolVersion
)

// headers start the file, all of which is one segment.
type headers struct {
	File                 elf.Header64
	Load, Dynamic, Stack elf.Prog64
}

// builder gathers the tables of a file.
type builder struct {
	file    []byte
	names   []byte
	dynamic []elf.Dyn64
}

func (b *builder) name(text string) uint32 {
	at := len(b.names)
	b.names = append(append(b.names, text...), 0)
	return uint32(at)
}

func (b *builder) note(tag elf.DynTag, value int) {
	b.dynamic = append(b.dynamic, elf.Dyn64{Tag: int64(tag), Val: uint64(value)})
}

// put appends a table, and returns where it starts.
func put[T any](b *builder, table []T) int {
	b.file = append(b.file, make([]byte, -len(b.file)&7)...)
	start := len(b.file)
	b.file, _ = binary.Append(b.file, binary.LittleEndian, table) // it fails only for types without a fixed size
	return start
}

// image returns a shared library whose symbols have absolute values.
func image(functions map[string]cabi.Address) []byte {
	b := &builder{file: make([]byte, binary.Size(headers{})), names: []byte{0}}
	b.addSymbols(functions)
	b.addVersions()
	b.note(elf.DT_STRTAB, put(b, b.names))
	b.note(elf.DT_STRSZ, len(b.names))
	b.note(elf.DT_NULL, 0)
	b.writeHeaders(uint64(put(b, b.dynamic)))
	return b.file
}

func (b *builder) addSymbols(functions map[string]cabi.Address) {
	count := uint32(1 + len(functions)) // the first symbol is none
	symbols := make([]elf.Sym64, 1, count)
	versions := make([]uint16, 1, count)
	buckets := make([]uint32, count)
	chains := make([]uint32, 1, count)
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		bucket := &buckets[hash(name)%count]
		chains = append(chains, *bucket)
		*bucket = uint32(len(symbols))
		versions = append(versions, symbolVersion)
		symbols = append(symbols, elf.Sym64{
			Name: b.name(name), Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC),
			Shndx: uint16(elf.SHN_ABS), Value: uint64(functions[name]),
		})
	}
	b.note(elf.DT_SYMTAB, put(b, symbols))
	b.note(elf.DT_SYMENT, elf.Sym64Size)
	b.note(elf.DT_VERSYM, put(b, versions))
	b.note(elf.DT_HASH, put(b, slices.Concat([]uint32{count, count}, buckets, chains)))
}

func (b *builder) addVersions() {
	const namesOffset, size = 20, 28
	define := func(index uint16, name string) versionDefinition {
		return versionDefinition{
			Revision: 1, Index: index, Names: 1, Hash: hash(name), NamesOffset: namesOffset, Name: b.name(name),
		}
	}
	base := define(baseVersion, soname)
	base.Flags = uint16(elf.VER_FLG_BASE)
	base.Next = size
	b.note(elf.DT_SONAME, int(base.Name))
	b.note(elf.DT_VERDEF, put(b, []versionDefinition{base, define(symbolVersion, version)}))
	b.note(elf.DT_VERDEFNUM, symbolVersion)
}

func (b *builder) writeHeaders(dynamic uint64) {
	const page, segments = 4096, 3
	segment := func(kind elf.ProgType, start, end, alignment uint64) elf.Prog64 {
		return elf.Prog64{
			Type: uint32(kind), Flags: uint32(elf.PF_R | elf.PF_W),
			Off: start, Vaddr: start, Filesz: end - start, Memsz: end - start, Align: alignment,
		}
	}
	h := headers{
		Load:    segment(elf.PT_LOAD, 0, uint64(len(b.file)), page),
		Dynamic: segment(elf.PT_DYNAMIC, dynamic, uint64(len(b.file)), 8),
		Stack:   segment(elf.PT_GNU_STACK, 0, 0, 16), // without it, the stacks would be made executable
	}
	size := binary.Size(h.File)
	h.File = elf.Header64{
		Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_X86_64), Version: uint32(elf.EV_CURRENT),
		Ehsize: uint16(size), Phoff: uint64(size), Phentsize: uint16(binary.Size(h.Load)), Phnum: segments,
	}
	copy(h.File.Ident[:], elf.ELFMAG)
	h.File.Ident[elf.EI_CLASS] = byte(elf.ELFCLASS64)
	h.File.Ident[elf.EI_DATA] = byte(elf.ELFDATA2LSB)
	h.File.Ident[elf.EI_VERSION] = byte(elf.EV_CURRENT)
	_, _ = binary.Encode(b.file, binary.LittleEndian, h) // the file starts with room for them
}

// hash is the System V ABI's hash of a name.
func hash(name string) (h uint32) {
	for _, c := range []byte(name) {
		h = h<<4 + uint32(c)
		high := h & 0xf0000000
		h = (h ^ high>>24) &^ high
	}
	return h
}
