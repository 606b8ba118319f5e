#include "textflag.h"
#include "funcdata.h"

// Fields of siginfo_t, at SI.
#define CODE 8(SI)
#define ADDRESS 16(SI)

// The interrupted registers in ucontext_t, at DX.
#define OLD_R14 88(DX)
#define OLD_R15 96(DX)
#define OLD_DI 104(DX)
#define OLD_SI 112(DX)
#define OLD_BP 120(DX)
#define OLD_DX 136(DX)
#define OLD_SP 160(DX)
#define OLD_IP 168(DX)

#define SIGABRT 6
#define SI_TKILL -6
#define RED_ZONE 128

DATA ·ourHandler(SB)/8, $handler<>(SB)
GLOBL ·ourHandler(SB), NOPTR, $8

// handler is called in C's convention, with the signal in DI.
TEXT handler<>(SB), NOSPLIT|NOFRAME, $0
	CMPL CODE, $0
	JGT  locate

	// It was sent, and is no fault unless it is from abort, which aims at its own thread.
	CMPL DI, $SIGABRT
	JNE  pass
	CMPL CODE, $SI_TKILL
	JNE  pass

locate:
	MOVQ OLD_IP, AX
	LEAQ runtime·text(SB), CX
	CMPQ AX, CX
	JB   outside
	LEAQ runtime·etext(SB), CX
	CMPQ AX, CX
	JB   pass

outside:
	// Go's code and compiled code keep the current goroutine in R14. C runs as another.
	MOVQ  (TLS), CX
	TESTQ CX, CX
	JEQ   inC
	CMPQ  CX, OLD_R14
	JNE   inC
	TESTQ AX, AX
	JEQ   pass      // Go has called a nil function

	// The thread starts with Go's SP and BP, as the trampoline saved them.
	MOVQ OLD_R15, CX
	MOVQ 0(CX), AX
	MOVQ AX, OLD_SP
	MOVQ 8(CX), AX
	MOVQ AX, OLD_BP
	LEAQ leave<>(SB), AX
	JMP  resume

inC:
	MOVQ  ·cFunction(SB), AX
	TESTQ AX, AX
	JEQ   pass
	MOVQ  ·cArgument(SB), CX
	MOVQ  CX, OLD_DI
	MOVQ  OLD_SP, CX
	ANDQ  $-16, CX
	SUBQ  $(RED_ZONE+8), CX
	MOVQ  CX, OLD_SP

resume:
	MOVQ AX, OLD_IP
	MOVL DI, AX
	MOVQ AX, OLD_SI
	MOVQ ADDRESS, AX
	MOVQ AX, OLD_DX
	RET

pass:
	MOVQ ·goHandler(SB), AX
	JMP  AX

// leave seems to Go to have been called by the trampoline. BX is the Java frame.
TEXT leave<>(SB), NOSPLIT, $32-0
	NO_LOCAL_POINTERS
	MOVQ R15, 0(SP)
	MOVQ BX, 8(SP)
	MOVQ SI, 16(SP)
	MOVQ DX, 24(SP)
	CALL ·inCompiledCode(SB)
	RET
