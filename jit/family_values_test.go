package jit_test

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/intrinsic"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/jit/internal/amd64"
)

// family makes the arguments of a method that works on many bytes, which must fit one another to get far.
type family struct {
	*edgeValues
	*rand.Rand
}

// maker returns what makes one case of a row, or nil. Alone says that the values of the pools are not fit for it.
func (f family) maker(row intrinsic.Row) (makeCase func() []java.Value, alone bool) {
	switch row.ID {
	case intrinsic.ArrayEquals, intrinsic.CompareStrings:
		return f.similarTexts, false
	case intrinsic.HashArray, intrinsic.HashString:
		return func() []java.Value { return []java.Value{f.random(f.parameter(0), f.IntN(300))} }, false
	case intrinsic.IndexOfChar, intrinsic.HasNegatives, intrinsic.CountPositives:
		return f.search, false
	case intrinsic.FindString:
		return f.find, false
	case intrinsic.Inflate, intrinsic.Compress, intrinsic.Encode, intrinsic.DecodeASCII:
		return f.recoding, false
	}
	makeCase = map[intrinsic.ID]func() []java.Value{
		intrinsic.CopyMemory: f.memory, intrinsic.CopySwapped: f.memory, intrinsic.SetMemory: f.memory,
		intrinsic.SortRange: f.unsorted, intrinsic.Mismatch: f.mismatch,
		intrinsic.DecodeUTF8: f.utf8, intrinsic.Latin1ToUTF8: f.unicode, intrinsic.UTF16ToUTF8: f.unicode,
		intrinsic.DecimalSize: f.decimal, intrinsic.WriteDecimal: f.decimal,
		intrinsic.EncodeBase64: f.base64, intrinsic.DecodeBase64: f.base64,
		intrinsic.CRC32: f.checksum, intrinsic.CRC32C: f.checksum, intrinsic.Adler32: f.checksum,
		intrinsic.EncryptBlock: f.aesBlock, intrinsic.DecryptBlock: f.aesBlock,
		intrinsic.EncryptECB: f.mode, intrinsic.DecryptECB: f.mode, intrinsic.CryptCTR: f.mode,
		intrinsic.EncryptCBC: f.mode, intrinsic.DecryptCBC: f.mode,
		intrinsic.GHASH: f.ghash, intrinsic.ChaCha20: f.chacha,
		intrinsic.DigestBlock: f.digest, intrinsic.DigestBlocks: f.digest,
		intrinsic.KeccakAbsorb: f.digest, intrinsic.KeccakPermute: f.digest,
		intrinsic.MultiplyInts: f.product, intrinsic.SquareInts: f.square, intrinsic.Montgomery: f.montgomery,
		intrinsic.MultiplyAdd: f.multiplyInto, intrinsic.MultiplySubtract: f.multiplyInto,
		intrinsic.ShiftIntsLeft: f.shift, intrinsic.ShiftIntsRight: f.shift,
	}[row.ID]
	return makeCase, makeCase != nil
}

func pick[T any](f family, choices ...T) T { return choices[f.IntN(len(choices))] }
func (f family) seldom() bool              { return f.IntN(16) == 0 }
func (f family) parameter(i int) string    { return parameters(f.method)[i] }
func integer(n int) java.Value             { return java.Int(int32(n)) }

func (f family) array(descriptor string, length int, element func(i int) int64) java.Value {
	array := f.must(reflection.NewArrayNamed(f.t, descriptor, length))
	for i := range length {
		objects.SetPrimitiveElement(f.t, array.Object(), i, number(descriptor[1], element(i)))
	}
	return array
}

// random returns an array of any bits, or of mostly ones, which carry far.
func (f family) random(descriptor string, length int) java.Value {
	ones := f.IntN(4) == 0
	return f.array(descriptor, length, func(int) int64 {
		if ones && !f.seldom() {
			return -1
		}
		return int64(f.Uint64())
	})
}

// size lies around a multiple of some vectors.
func (f family) size() int {
	return max(pick(f, 0, 16, 32, 64, 128, 256, 384)*f.IntN(4)+pick(f, 0, 0, -1, 1, f.IntN(70)), 0)
}

// place returns an array and an offset in it, at which there are some elements. Seldom there are not.
func (f family) place(descriptor string, count int) (array, offset java.Value) {
	from := pick(f, 0, 0, 1, 3, 16, 17, f.IntN(40))
	array = f.random(descriptor, from+count+pick(f, 0, 0, 1, 40))
	if f.seldom() {
		return pick(f, array, array, java.Value{}), integer(pick(f, -1, from+1, from+41, 1<<31-1))
	}
	return array, integer(from)
}

// transfer returns the arguments input, from, size, output and to, which may overlap.
func (f family) transfer(size int) []java.Value {
	if f.IntN(4) == 0 {
		both := f.random("[B", size+80)
		distance := pick(f, 0, 0, 1, 16, -1, -15, -16, -40)
		return []java.Value{both, integer(40), integer(size), both, integer(40 + distance)}
	}
	input, from := f.place("[B", size)
	output, to := f.place("[B", size)
	return []java.Value{input, from, integer(size), output, to}
}

// construct calls a constructor, and send a method, of any access.
func (f family) construct(class, descriptor string, args ...java.Value) java.Value {
	return f.must(loaders.Construct(f.t, class, descriptor, args...))
}

func (f family) send(receiver java.Value, name, descriptor string, args ...java.Value) {
	m := f.t.ClassOf(receiver.Object()).Method(name, descriptor)
	_, err := f.t.Call(m, append([]java.Value{receiver}, args...)...)
	f.must(java.Object{}, err)
}

// text returns an array for a parameter with some characters, as UTF-16 if it is wide.
func (f family) text(descriptor string, wide bool, chars []uint16) java.Value {
	if wide && descriptor == "[B" {
		return f.array(descriptor, 2*len(chars), func(i int) int64 { return int64(chars[i/2] >> (i % 2 * 8)) })
	}
	return f.array(descriptor, len(chars), func(i int) int64 { return int64(chars[i]) })
}

// codings reports whether the method's first and second texts are UTF-16.
func (f family) codings() (first, second bool) {
	first = strings.HasSuffix(f.method.Class.Name, "UTF16")
	return first, strings.HasSuffix(f.method.Name, "UTF16") || first && !strings.HasSuffix(f.method.Name, "Latin1")
}

// letters returns text of two letters, with another character here or there.
func (f family) letters() []uint16 {
	chars := make([]uint16, pick(f, f.IntN(20), f.IntN(200)))
	for i := range chars {
		chars[i] = pick[uint16](f, 'a', 'b')
	}
	for range min(f.IntN(3), len(chars)) {
		chars[f.IntN(len(chars))] = f.oddCharacter()
	}
	return chars
}

func (f family) oddCharacter() uint16 {
	return pick[uint16](f, 0, 0x7f, 0x80, 0xff, 0x100, 0x161, 0x6100, 0xffff)
}

func (f family) similarTexts() []java.Value {
	first, second := f.codings()
	x := f.letters()
	y := slices.Clone(x[:pick(f, len(x), len(x), f.IntN(len(x)+1))])
	if len(y) > 0 && f.IntN(3) > 0 {
		y[pick(f, len(y)-1, f.IntN(len(y)))] = f.oddCharacter()
	}
	if f.IntN(2) == 0 {
		x, y = y, x
	}
	return []java.Value{f.text(f.parameter(0), first, x), f.text(f.parameter(1), second, y)}
}

// stretch returns a start and a count within a length.
func (f family) stretch(length int) (from, count int) {
	from = pick(f, 0, f.IntN(length+1)/4)
	return from, pick(f, length-from, f.IntN(length-from+1))
}

func (f family) search() []java.Value {
	wide, _ := f.codings()
	chars := f.letters()
	from, count := f.stretch(len(chars))
	if f.method.Name != "indexOfChar" {
		return []java.Value{f.text("[B", wide, chars), integer(from), integer(count)}
	}
	sought := slices.Max(append(chars, 'c'))
	if !wide {
		sought &= 0xff
	}
	return []java.Value{f.text("[B", wide, chars), integer(int(sought)), integer(from), integer(from + count)}
}

func (f family) find() []java.Value {
	first, second := f.codings()
	chars := f.letters()
	start := f.IntN(len(chars) + 1)
	pattern := slices.Clone(chars[start:min(start+pick(f, 1, 2, 3, 9, 40), len(chars))])
	if len(pattern) == 0 || f.IntN(4) == 0 {
		pattern = slices.Insert(pattern, f.IntN(len(pattern)+1), 'b')
	}
	if f.IntN(100) == 0 { // so many places almost fit that the routine gives up
		pattern = slices.Repeat([]uint16{'a'}, 1500)
		pattern[len(pattern)-2] = 'b'
		chars = append(slices.Repeat([]uint16{'a'}, 3000), pattern...)
	}
	text, sought := f.text("[B", first, chars), f.text("[B", second, pattern)
	if len(parameters(f.method)) == 2 {
		return []java.Value{text, sought}
	}
	from, count := f.stretch(len(chars))
	return []java.Value{text, integer(from + count), sought, integer(len(pattern)), integer(from)}
}

func (f family) recoding() []java.Value {
	inflates := f.method.Name == "inflate" || f.method.Name == "decodeASCII"
	chars := f.letters()
	from, count := f.stretch(len(chars))
	to := f.IntN(5)
	target := f.text(f.parameter(2), inflates, slices.Repeat([]uint16{0x5555}, to+count+f.IntN(3)))
	return []java.Value{f.text(f.parameter(0), !inflates, chars), integer(from), target, integer(to), integer(count)}
}

// runes returns text that is mostly ASCII or mostly not, with the first and last code points of each length.
func (f family) runes() []rune {
	runes := make([]rune, pick(f, f.IntN(20), f.IntN(150)))
	rarity := pick(f, 1, 3, 40, 1000)
	for i := range runes {
		runes[i] = f.Int32N(0x80)
		if f.IntN(rarity) == 0 {
			runes[i] = pick(f, 0x80, 0xff, 0x100, 0x7ff, 0x800, 0x8041, 0xd7ff, 0xe000, 0xffff, 0x10000, 0x10ffff,
				f.Int32N(0x800), f.Int32N(0xd800), 0x10000+f.Int32N(1<<20))
		}
	}
	return runes
}

func (f family) utf8() []java.Value {
	bytes := []byte(string(f.runes()))
	replaces := f.IntN(2)
	if replaces == 1 {
		bytes = slices.Insert(bytes, f.IntN(len(bytes)+1), []byte(pick(f, "\x80", "\xc1\xbf", "\xc3", "\xe0\x9f\xbf",
			"\xe2\x82", "\xed\xa0\x80", "\xf0\x8f\xbf\xbf", "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80"))...)
	}
	from, to := f.IntN(3), f.IntN(3)
	source := f.array("[B", from+len(bytes)+1, func(i int) int64 {
		if i < from || i >= from+len(bytes) {
			return 0x80
		}
		return int64(bytes[i-from])
	})
	chars := f.random("[B", 2*(to+len(bytes)))
	return []java.Value{source, integer(from), integer(from + len(bytes)), chars, integer(to), integer(replaces)}
}

func (f family) unicode() []java.Value {
	chars := utf16.Encode(f.runes())
	if f.IntN(4) == 0 {
		chars = slices.Insert(chars, pick(f, len(chars), f.IntN(len(chars)+1)), pick[uint16](f, 0xd800, 0xdbff, 0xdc00))
	}
	if f.parameter(0) == "[B" {
		return []java.Value{f.text("[B", true, chars), integer(f.IntN(2))}
	}
	coder := pick(f, 0, 0, 0, 1)
	return []java.Value{integer(coder), f.text("[B", coder == 1, chars), integer(f.IntN(2))}
}

// decimal has numbers around the powers of ten and of two. Later releases trust that there is room for them.
func (f family) decimal() []java.Value {
	power := int64(math.Pow10(f.IntN(19)))
	n := pick(f, power, power-1, int64(1)<<f.IntN(64), f.Int64()>>f.IntN(64), pick(f, edgeLongs...))
	value := number(f.parameter(0)[0], n*pick[int64](f, 1, -1))
	end := 20
	if f.t.VM.JDK.Feature <= 21 {
		end = pick(f, 20, 20, f.IntN(23)-1)
	}
	return []java.Value{value, integer(end), f.random("[B", 20+f.IntN(2))}[:len(parameters(f.method))]
}

// outsideWords is the size of the memory outside the heap, in a case that needs some.
const outsideWords = 256

// outsideAddress returns that of memory outside the heap.
func (f family) outsideAddress() int64 {
	if f.outside == nil {
		f.outside = make([]int64, outsideWords)
	}
	return int64(amd64.AddressOf(&f.outside[0]))
}

func (f family) memory() []java.Value {
	size := f.size()
	array := f.random("[B", size+40)
	outside := f.outsideAddress()
	side := func() []java.Value {
		return pick(f, []java.Value{array, java.Long(heap.ArrayData + f.Int64N(41))},
			[]java.Value{{}, java.Long(outside + f.Int64N(41))})
	}
	args := append(f.pool(f.parameter(0)), side()...)
	if f.method.Name == "setMemory0" {
		return append(args, java.Long(int64(size)), number('B', f.Int64()))
	}
	args = append(args, side()...)
	if f.method.Name == "copySwapMemory0" {
		element := pick(f, 2, 4, 8)
		return append(args, java.Long(int64(size&-element)), java.Long(int64(element)))
	}
	return append(args, java.Long(int64(size)))
}

// mismatch takes whole longs, since the method may leave a shorter tail to its caller.
func (f family) mismatch() []java.Value {
	outside := f.outsideAddress()
	longs := pick(f, f.IntN(4), f.IntN(30))
	side := func() []java.Value {
		differing, bit := f.IntN(2*longs+1), int64(1)<<f.IntN(64)
		array := f.array("[J", longs, func(i int) int64 {
			if i == differing {
				return outsideWord(i) ^ bit
			}
			return outsideWord(i)
		})
		return pick(f, []java.Value{array, java.Long(heap.ArrayData)}, []java.Value{{}, java.Long(outside)})
	}
	scale := f.IntN(4)
	return slices.Concat(side(), side(), []java.Value{integer(8 * longs >> scale), integer(scale)})
}

// unsorted has numbers that are random, few, in runs, or in an order that makes the routine's pivots poor.
func (f family) unsorted() []java.Value {
	descriptor := f.parameter(1)
	length := pick(f, f.IntN(20), f.IntN(100), f.IntN(400))
	keys := make([]int64, length)
	shape := f.IntN(5)
	for i := range keys {
		keys[i] = [...]int64{int64(f.Uint64()), f.Int64N(4) - 2, pick(f, edgeLongs...), int64(i % 50), 0}[shape]
	}
	from, count := f.stretch(length)
	if shape == 4 {
		poorPivots(keys[from:][:count])
	}
	array := f.must(reflection.NewArrayNamed(f.t, descriptor, length))
	for i, key := range keys {
		element := map[string]java.Value{"[F": java.Float(float32(key)), "[D": java.Double(float64(key))}[descriptor]
		if descriptor == "[I" || descriptor == "[J" {
			element = number(descriptor[1], key)
		}
		objects.SetPrimitiveElement(f.t, array.Object(), i, element)
	}
	return []java.Value{{}, array, integer(0), integer(from), integer(from + count)}
}

// poorPivots follows the routine's partitions, and gives the least keys that are left to the places that it samples.
func poorPivots(keys []int64) {
	places := make([]int, len(keys))
	for i := range keys {
		places[i] = i
		keys[i] = int64(2*len(keys) + i%2)
	}
	for least := int64(0); len(places) > 4; least += 2 {
		quarter := len(places) / 4
		keys[places[2*quarter]] = min(keys[places[2*quarter]], least+1)
		keys[places[quarter]] = min(keys[places[quarter]], least)
		pivot := max(keys[places[quarter]], keys[places[2*quarter]])
		boundary := 0
		for i, place := range places {
			places[i], places[boundary] = places[boundary], place
			if keys[place] < pivot {
				boundary++
			}
		}
		places = places[boundary:]
	}
}

// checksum passes only good ranges, since the methods trust their callers.
func (f family) checksum() []java.Value {
	sum := integer(int(f.Uint32()))
	if strings.HasSuffix(f.method.Class.Name, "Adler32") {
		sum = integer(pick(f, 65520, f.IntN(65521))<<16 | pick(f, 65520, f.IntN(65521)))
	}
	from, size := f.IntN(20), f.size()
	bytes := java.Long(f.outsideAddress())
	if f.parameter(1) == "[B" {
		if f.seldom() {
			size += 4096 * f.IntN(3)
		}
		bytes = f.random("[B", from+size)
	}
	if strings.HasSuffix(f.method.Class.Name, "C") {
		size += from
	}
	return []java.Value{sum, bytes, integer(from), integer(size)}
}

func (f family) base64() []java.Value {
	forURLs := f.IntN(2)
	receiver := objects.GetField(f.t, java.Object{}, f.method.Class.Field("RFC4648"))
	size := f.size() / 4
	if f.method.Name == "encodeBlock" {
		if !f.seldom() {
			size *= 3
		}
		source, from := f.place("[B", size)
		target, to := f.place("[B", size/3*4)
		return []java.Value{receiver, source, from, integer(int(from.Int()) + size), target, to, integer(forURLs)}
	}
	digits := "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789" + [...]string{"+/", "-_"}[forURLs]
	from := f.IntN(5)
	stranger := f.IntN(2*size + 1)
	source := f.array("[B", from+size, func(i int) int64 {
		if i == stranger {
			return pick(f, f.Int64(), int64(pick(f, []byte("=+/-_,.:@[`{\r")...)))
		}
		return int64(digits[f.IntN(64)])
	})
	target, to := f.place("[B", max(size/4*3-pick(f, 0, 0, 0, 1, 20), 0))
	return []java.Value{receiver, source, integer(from), integer(from + size), target, to, integer(forURLs), integer(0)}
}

const ciphers = "com/sun/crypto/provider/"

func (f family) blockCipher(algorithm string, keySize int) java.Value {
	cipher := f.construct(ciphers+algorithm+"Crypt", "()V")
	decrypts := java.Bool(strings.Contains(f.method.Name, "Decrypt"))
	name := f.must(alloc.NewString(f.t, algorithm))
	f.send(cipher, "init", "(ZLjava/lang/String;[B)V", decrypts, name, f.random("[B", keySize))
	return cipher
}

func (f family) aesBlock() []java.Value {
	return append([]java.Value{f.blockCipher("AES", pick(f, 16, 24, 32))}, slices.Delete(f.transfer(16), 2, 3)...)
}

func (f family) mode() []java.Value {
	cipher, block := f.blockCipher("AES", pick(f, 16, 24, 32)), 16
	if f.seldom() {
		cipher = f.blockCipher("DES", 8)
		block = 8
	}
	mode := f.construct(f.method.Class.Name, "(L"+ciphers+"SymmetricCipher;)V", cipher)
	size := f.size()
	for _, name := range []string{"r", "counter", "encryptedCounter"} {
		if f.method.Class.Field(name) != nil {
			objects.Set(f.t, mode.Object(), name, f.random("[B", block))
		}
	}
	if f.method.Class.Field("used") != nil {
		objects.Set(f.t, mode.Object(), "used", integer(pick(f, block, f.IntN(block))))
	} else if !f.seldom() {
		size &^= block - 1
	}
	return append([]java.Value{mode}, f.transfer(size)...)
}

func (f family) ghash() []java.Value {
	blocks := []java.Value{integer(pick(f, f.IntN(20), f.IntN(70), 128+f.IntN(40)))}
	size := 16 * int(blocks[0].Int())
	if f.method.Name == "processBlock" {
		blocks = nil
		size = 16
	}
	data, from := f.place("[B", size)
	return slices.Concat([]java.Value{data, from}, blocks, []java.Value{f.random("[J", 2), f.random("[J", 18)})
}

// chacha starts in mid-stream, and sometimes near the end of the counter.
func (f family) chacha() []java.Value {
	cipher := f.construct(ciphers+"ChaCha20Cipher$ChaCha20Only", "()V")
	set := func(name string, v java.Value) { objects.Set(f.t, cipher.Object(), name, v) }
	counter := pick(f, 1, 1<<32-3, f.Int64N(1<<32))
	set("startState", f.random("[I", 16))
	set("counter", java.Long(counter))
	set("finalCounterValue", java.Long(counter+pick(f, 1<<32, 1<<32, f.Int64N(20))))
	set("keyStrOffset", integer(pick(f, 0, 64, f.IntN(64))))
	if f.method.Class.Field("keyStrLimit") != nil {
		set("keyStrLimit", integer(64))
	}
	stream := objects.Elements[byte](f.t, objects.GetObject(f.t, cipher.Object(), "keyStream"))
	for i := range stream {
		stream[i] = byte(f.Uint32())
	}
	return append([]java.Value{cipher}, f.transfer(f.size())...)
}

func (f family) digest() []java.Value {
	const provider = "sun/security/provider/"
	names := strings.Fields("MD5 SHA SHA2$SHA224 SHA2$SHA256 SHA5$SHA384 SHA5$SHA512 SHA3$SHA224 SHA3$SHA512")
	if class := strings.TrimPrefix(f.method.Class.Name, provider); class != "DigestBase" {
		names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name+"$", class+"$") })
	}
	digest := f.construct(provider+pick(f, names...), "()V")
	state := objects.GetObject(f.t, digest.Object(), "state")
	objects.Set(f.t, digest.Object(), "state", f.random(f.t.ClassOf(state).Name, objects.Length(f.t, state)))
	block := int(objects.Get(f.t, digest.Object(), "blockSize").Int())
	span := pick(f, 0, f.IntN(4*block))
	data, from := f.place("[B", span+block)
	return []java.Value{digest, data, from, integer(int(from.Int()) + span)}[:len(parameters(f.method))]
}

func (f family) ints() int { return pick(f, 1+f.IntN(10), 1+f.IntN(10), 1+f.IntN(70), f.IntN(70)) }

// factorInts is ints, and seldom about the most that a routine takes.
func (f family) factorInts() int {
	if f.seldom() {
		return 254 + f.IntN(5)
	}
	return f.ints()
}

func (f family) product() []java.Value {
	m, n := f.factorInts(), f.factorInts()
	product := f.random("[I", m+n+f.IntN(2))
	if f.t.VM.JDK.Feature <= 21 { // later the caller has made sure of the array
		product = pick(f, product, java.Value{}, f.random("[I", m))
	}
	return []java.Value{f.random("[I", m+f.IntN(2)), integer(m), f.random("[I", n), integer(n), product}
}

func (f family) square() []java.Value {
	n := f.factorInts()
	square := f.random("[I", 2*n+pick(f, 0, 0, 0, 1))
	return []java.Value{f.random("[I", n+f.IntN(2)), integer(n), square, integer(2 * n)}
}

func (f family) montgomery() []java.Value {
	n := max(f.factorInts()&^1, 2)
	number := func(ones bool) *big.Int {
		bytes := make([]byte, 4*n)
		for i := range bytes {
			bytes[i] = byte(f.Uint32())
			if ones && i < len(bytes)-1 {
				bytes[i] = 0xff
			}
		}
		return new(big.Int).SetBytes(bytes)
	}
	magnitude := func(x *big.Int) java.Value {
		bytes := x.FillBytes(make([]byte, 4*n))
		return f.array("[I", n, func(i int) int64 { return int64(binary.BigEndian.Uint32(bytes[4*i:])) })
	}
	modulus := number(f.IntN(3) == 0)
	modulus.SetBit(modulus.Rsh(modulus, pick[uint](f, 0, 0, 1, 40)), 0, 1)
	factor := func() java.Value {
		return magnitude(pick(f, new(big.Int).Mod(number(false), modulus), new(big.Int).Sub(modulus, big.NewInt(1))))
	}
	inverse := new(big.Int).ModInverse(modulus, new(big.Int).Lsh(big.NewInt(1), 64)).Uint64()
	product := f.random("[I", pick(f, n, 2*n))
	args := []java.Value{factor(), factor(), magnitude(modulus), integer(n), java.Long(-int64(inverse)), product}
	return args[len(args)-len(parameters(f.method)):]
}

func (f family) multiplyInto() []java.Value {
	n := f.ints()
	x, factor := f.random("[I", n+f.IntN(2)), integer(pick(f, 0, -1, int(f.Int32()), -int(f.Int32())))
	sum, from := f.place("[I", n)
	if f.method.IsStatic() {
		return []java.Value{sum, x, from, integer(n), factor}
	}
	receiver := f.construct(f.method.Class.Name, "()V")
	return []java.Value{receiver, sum, x, factor, integer(n), integer(int(from.Int()) - 1)}
}

func (f family) shift() []java.Value {
	n := f.ints()
	x := f.random("[I", n+pick(f, 1, 1, 3, 0))
	result := pick(f, x, f.random("[I", n+2))
	return []java.Value{result, x, integer(pick(f, 0, 1, 0, 1, 2)), integer(pick(f, 1, 31, f.IntN(33))), integer(n)}
}
