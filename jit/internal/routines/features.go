package routines

import (
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/cpu"
)

// features is a set of extensions of the instruction set.
type features uint16

const (
	sse42 features = 1 << iota
	avx
	avx2
	bmi // both of its parts
	adx
	fma
	aes
	clmul
	sha
	wideAES   // on 32 bytes
	wideClmul // the same
)

func has(wanted features) bool { return present()&wanted == wanted }

// present obeys GODEBUG. Package cpu does not know the last three, which go off with those that they extend.
var present = sync.OnceValue(func() (set features) {
	const shaBit, wideAESBit, wideClmulBit = 1 << 29, 1 << 9, 1 << 10
	c := &cpu.X86
	var ebx, ecx uint32
	if c.HasAES || c.HasPCLMULQDQ {
		ebx, ecx = extendedFeatures()
	}
	shaOff := slices.Contains(strings.Split(os.Getenv("GODEBUG"), ","), "cpu.sha=off")
	wide := c.HasAVX && c.HasAVX2
	for feature, found := range map[features]bool{
		sse42: c.HasSSE42, avx: c.HasAVX, avx2: wide, bmi: c.HasBMI1 && c.HasBMI2, adx: c.HasADX,
		fma: c.HasFMA, aes: c.HasAES, clmul: c.HasPCLMULQDQ,
		sha:       c.HasAES && ebx&shaBit != 0 && !shaOff,
		wideAES:   c.HasAES && wide && ecx&wideAESBit != 0,
		wideClmul: c.HasPCLMULQDQ && wide && ecx&wideClmulBit != 0,
	} {
		if found {
			set |= feature
		}
	}
	return set
})
