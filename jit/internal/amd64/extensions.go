package amd64

import (
	"iter"

	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"
)

// More instructions, most of them from extensions that not every processor has.
const (
	ADCQ   = x86.AADCQ
	ADCXQ  = x86.AADCXQ
	ADOXQ  = x86.AADOXQ
	CRC32B = x86.ACRC32B
	CRC32Q = x86.ACRC32Q
	DIVL   = x86.ADIVL
	JMI    = x86.AJMI
	JPC    = x86.AJPC
	MULQ   = x86.AMULQ
	MULXQ  = x86.AMULXQ
	NOTL   = x86.ANOTL
	NOTQ   = x86.ANOTQ
	SBBQ   = x86.ASBBQ
	XCHGQ  = x86.AXCHGQ
	XORB   = x86.AXORB

	PAND        = x86.APAND
	PCMPEQW     = x86.APCMPEQW
	PDEPQ       = x86.APDEPQ
	PEXTQ       = x86.APEXTQ
	PSUBUSW     = x86.APSUBUSW
	PSUBW       = x86.APSUBW
	PUNPCKHBW   = x86.APUNPCKHBW
	SHA1MSG1    = x86.ASHA1MSG1
	SHA1MSG2    = x86.ASHA1MSG2
	SHA1NEXTE   = x86.ASHA1NEXTE
	SHA1RNDS4   = x86.ASHA1RNDS4
	SHA256MSG1  = x86.ASHA256MSG1
	SHA256MSG2  = x86.ASHA256MSG2
	SHA256RNDS2 = x86.ASHA256RNDS2

	VAESDEC        = x86.AVAESDEC
	VAESDECLAST    = x86.AVAESDECLAST
	VAESENC        = x86.AVAESENC
	VAESENCLAST    = x86.AVAESENCLAST
	VANDPD         = x86.AVANDPD
	VBLENDVPD      = x86.AVBLENDVPD
	VBROADCASTI128 = x86.AVBROADCASTI128
	VCMPSD         = x86.AVCMPSD
	VEXTRACTI128   = x86.AVEXTRACTI128
	VFNMADD231SD   = x86.AVFNMADD231SD
	VINSERTI128    = x86.AVINSERTI128
	VMOVAPD        = x86.AVMOVAPD
	VMOVD          = x86.AVMOVD
	VMOVQ          = x86.AVMOVQ
	VMOVSD         = x86.AVMOVSD
	VORPD          = x86.AVORPD
	VPACKUSWB      = x86.AVPACKUSWB
	VPADDB         = x86.AVPADDB
	VPADDD         = x86.AVPADDD
	VPADDQ         = x86.AVPADDQ
	VPALIGNR       = x86.AVPALIGNR
	VPAND          = x86.AVPAND
	VPBROADCASTW   = x86.AVPBROADCASTW
	VPCLMULQDQ     = x86.AVPCLMULQDQ
	VPCMPEQB       = x86.AVPCMPEQB
	VPCMPEQW       = x86.AVPCMPEQW
	VPCMPGTB       = x86.AVPCMPGTB
	VPERM2I128     = x86.AVPERM2I128
	VPERMD         = x86.AVPERMD
	VPERMQ         = x86.AVPERMQ
	VPEXTRD        = x86.AVPEXTRD
	VPEXTRQ        = x86.AVPEXTRQ
	VPINSRD        = x86.AVPINSRD
	VPMADDUBSW     = x86.AVPMADDUBSW
	VPMADDWD       = x86.AVPMADDWD
	VPMOVMSKB      = x86.AVPMOVMSKB
	VPMOVSXBD      = x86.AVPMOVSXBD
	VPMOVSXWD      = x86.AVPMOVSXWD
	VPMOVZXBD      = x86.AVPMOVZXBD
	VPMOVZXBW      = x86.AVPMOVZXBW
	VPMOVZXWD      = x86.AVPMOVZXWD
	VPMULHUW       = x86.AVPMULHUW
	VPMULLD        = x86.AVPMULLD
	VPMULLW        = x86.AVPMULLW
	VPOR           = x86.AVPOR
	VPSADBW        = x86.AVPSADBW
	VPSHUFB        = x86.AVPSHUFB
	VPSHUFD        = x86.AVPSHUFD
	VPSLLD         = x86.AVPSLLD
	VPSLLDQ        = x86.AVPSLLDQ
	VPSLLQ         = x86.AVPSLLQ
	VPSRAD         = x86.AVPSRAD
	VPSRLD         = x86.AVPSRLD
	VPSRLQ         = x86.AVPSRLQ
	VPSUBB         = x86.AVPSUBB
	VPSUBUSB       = x86.AVPSUBUSB
	VPTEST         = x86.AVPTEST
	VPUNPCKHQDQ    = x86.AVPUNPCKHQDQ
	VPUNPCKLQDQ    = x86.AVPUNPCKLQDQ
	VPXOR          = x86.AVPXOR
	VROUNDSD       = x86.AVROUNDSD
	VSQRTSD        = x86.AVSQRTSD
	VUCOMISD       = x86.AVUCOMISD
	VXORPD         = x86.AVXORPD
)

// Do4 emits an instruction with four operands.
func (a *Assembler) Do4(op Op, first, second, third, to Operand) {
	a.Do(op, first, to)
	a.last.RestArgs = make([]obj.Addr, 2)
	second.into(&a.last.RestArgs[0])
	third.into(&a.last.RestArgs[1])
}

// Registers yields each that the code names, a wide one as its lower half.
func (a *Assembler) Registers() iter.Seq[Operand] {
	return func(yield func(Operand) bool) {
		named := map[int16]bool{}
		for p := a.first; p != nil; p = p.Link {
			for _, operand := range append([]obj.Addr{p.From, p.To}, p.RestArgs...) {
				named[operand.Reg] = true
				named[operand.Index] = true
			}
		}
		for r := AX; r <= X15; r++ {
			if (named[r.register()] || r >= X0 && named[(r-X0+Y0).register()]) && !yield(r) {
				return
			}
		}
	}
}
