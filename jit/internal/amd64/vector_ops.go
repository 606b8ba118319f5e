package amd64

import (
	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"
)

// Wide returns the 32-byte form of an SSE register.
func (o Operand) Wide() Operand { return o - X0 + Y0 }

// DoAll emits an instruction with two operands or more.
func (a *Assembler) DoAll(op Op, operands ...Operand) {
	last := len(operands) - 1
	a.Do(op, operands[0], operands[last])
	for _, o := range operands[1:last] {
		a.last.RestArgs = append(a.last.RestArgs, obj.Addr{})
		o.into(&a.last.RestArgs[len(a.last.RestArgs)-1])
	}
}

// The instructions of vectorized loops.
const (
	VADDPD       = x86.AVADDPD
	VADDPS       = x86.AVADDPS
	VANDPS       = x86.AVANDPS
	VBLENDVPS    = x86.AVBLENDVPS
	VCMPPD       = x86.AVCMPPD
	VCMPPS       = x86.AVCMPPS
	VCVTDQ2PD    = x86.AVCVTDQ2PD
	VCVTDQ2PS    = x86.AVCVTDQ2PS
	VCVTPD2PSY   = x86.AVCVTPD2PSY
	VCVTPS2PD    = x86.AVCVTPS2PD
	VCVTTPD2DQY  = x86.AVCVTTPD2DQY
	VCVTTPS2DQ   = x86.AVCVTTPS2DQ
	VDIVPD       = x86.AVDIVPD
	VDIVPS       = x86.AVDIVPS
	VFMADD231PD  = x86.AVFMADD231PD
	VFMADD231PS  = x86.AVFMADD231PS
	VMINPD       = x86.AVMINPD
	VMOVDQA      = x86.AVMOVDQA
	VMULPD       = x86.AVMULPD
	VMULPS       = x86.AVMULPS
	VPABSD       = x86.AVPABSD
	VPADDW       = x86.AVPADDW
	VPANDN       = x86.AVPANDN
	VPBLENDD     = x86.AVPBLENDD
	VPBLENDVB    = x86.AVPBLENDVB
	VPBROADCASTB = x86.AVPBROADCASTB
	VPBROADCASTD = x86.AVPBROADCASTD
	VPBROADCASTQ = x86.AVPBROADCASTQ
	VPCMPEQD     = x86.AVPCMPEQD
	VPCMPEQQ     = x86.AVPCMPEQQ
	VPCMPGTD     = x86.AVPCMPGTD
	VPCMPGTQ     = x86.AVPCMPGTQ
	VPCMPGTW     = x86.AVPCMPGTW
	VPMASKMOVD   = x86.AVPMASKMOVD
	VPMASKMOVQ   = x86.AVPMASKMOVQ
	VPMAXSB      = x86.AVPMAXSB
	VPMAXSD      = x86.AVPMAXSD
	VPMAXSW      = x86.AVPMAXSW
	VPMAXUB      = x86.AVPMAXUB
	VPMAXUW      = x86.AVPMAXUW
	VPMINSB      = x86.AVPMINSB
	VPMINSD      = x86.AVPMINSD
	VPMINSW      = x86.AVPMINSW
	VPMINUB      = x86.AVPMINUB
	VPMINUW      = x86.AVPMINUW
	VPMOVSXBQ    = x86.AVPMOVSXBQ
	VPMOVSXBW    = x86.AVPMOVSXBW
	VPMOVSXDQ    = x86.AVPMOVSXDQ
	VPMOVSXWQ    = x86.AVPMOVSXWQ
	VPMOVZXBQ    = x86.AVPMOVZXBQ
	VPMOVZXWQ    = x86.AVPMOVZXWQ
	VPMULDQ      = x86.AVPMULDQ
	VPMULUDQ     = x86.AVPMULUDQ
	VPSIGND      = x86.AVPSIGND
	VPSLLVD      = x86.AVPSLLVD
	VPSLLVQ      = x86.AVPSLLVQ
	VPSLLW       = x86.AVPSLLW
	VPSRAVD      = x86.AVPSRAVD
	VPSRAW       = x86.AVPSRAW
	VPSRLVD      = x86.AVPSRLVD
	VPSRLVQ      = x86.AVPSRLVQ
	VPSRLW       = x86.AVPSRLW
	VPSUBD       = x86.AVPSUBD
	VPSUBQ       = x86.AVPSUBQ
	VPSUBW       = x86.AVPSUBW
	VPUNPCKLDQ   = x86.AVPUNPCKLDQ
	VROUNDPD     = x86.AVROUNDPD
	VROUNDPS     = x86.AVROUNDPS
	VSHUFPS      = x86.AVSHUFPS
	VSQRTPD      = x86.AVSQRTPD
	VSQRTPS      = x86.AVSQRTPS
	VSUBPD       = x86.AVSUBPD
	VSUBPS       = x86.AVSUBPS
	VXORPS       = x86.AVXORPS
)
