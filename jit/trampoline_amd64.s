#include "textflag.h"
#include "funcdata.h"
#include "go_asm.h"

// R15 is the thread, which starts with Go's SP, Go's BP and the machine stack's
// SP. Only frameless leaves write SP, so Go never meets one when it walks a stack.

TEXT ·enter(SB), NOSPLIT, $8-80
	NO_LOCAL_POINTERS
	MOVQ t+0(FP), R15
	MOVQ code+8(FP), CX
	MOVQ frame_p+16(FP), BX
	MOVQ result+24(FP), AX
	MOVQ base+32(FP), R12
	MOVQ (TLS), R14
	CALL switchIn<>(SB)
	MOVQ AX, exit+40(FP)
	MOVQ BX, last_p+48(FP)
	MOVQ CX, a+56(FP)
	MOVQ DX, b+64(FP)
	MOVQ SI, callee+72(FP)
	RET

TEXT switchIn<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ SP, 0(R15)
	MOVQ BP, 8(R15)
	MOVQ 16(R15), SP
	CALL CX
	MOVQ SP, 16(R15)
	MOVQ 0(R15), SP
	MOVQ 8(R15), BP
	RET

TEXT toGo<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ BP, DI // a read of BP before the write keeps go vet quiet
	MOVQ SP, 16(R15)
	MOVQ 0(R15), SP
	MOVQ 8(R15), BP
	JMP  callGo<>(SB)

// callGo has the call in AX, the site in SI and the operands in CX and DX. The
// first 48 bytes of its frame are the callee's, for its arguments.
TEXT callGo<>(SB), NOSPLIT, $72-0
	NO_LOCAL_POINTERS
	MOVQ    R15, 48(SP)
	MOVQ    BX, 56(SP)
	MOVQ    16(R15), DI
	MOVQ    DI, 64(SP)
	MOVQ    AX, R8
	MOVQ    CX, DI
	MOVQ    SI, CX
	MOVQ    DX, SI
	MOVQ    ·runtimeClosure(SB), DX
	CMPQ    AX, $const_nativeCall
	CMOVQEQ ·nativeClosure(SB), DX
	MOVQ    R15, AX
	MOVQ    (TLS), R14
	XORPS   X15, X15
	MOVQ    (DX), R12
	CALL    R12
	MOVBLZX BX, CX
	MOVQ    48(SP), R15
	MOVQ    56(SP), BX
	MOVQ    64(SP), DX
	RET     backToCode<>(SB)

TEXT backToCode<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ SP, 0(R15)
	MOVQ BP, 8(R15)
	MOVQ (TLS), R14
	MOVQ DX, SP
	RET

TEXT ·toGoAddress(SB), NOSPLIT, $0-8
	MOVQ $toGo<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

TEXT ·goroutineStack(SB), NOSPLIT, $0-24
	MOVQ (TLS), AX
	MOVQ 0(AX), CX
	MOVQ CX, low+0(FP)
	MOVQ 8(AX), CX
	MOVQ CX, high+8(FP)
	MOVQ 16(AX), CX
	MOVQ CX, guard+16(FP)
	RET
