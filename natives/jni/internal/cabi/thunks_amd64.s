#include "textflag.h"
#include "go_asm.h"

// All of this runs on C's stack, in C's convention.

DATA ·callThunk(SB)/8, $call<>(SB)
GLOBL ·callThunk(SB), NOPTR, $8
DATA ·firstEntry(SB)/8, $entries<>(SB)
GLOBL ·firstEntry(SB), NOPTR, $8
DATA ·enterThunk(SB)/8, $enter<>(SB)
GLOBL ·enterThunk(SB), NOPTR, $8
DATA ·forgetThunk(SB)/8, $forget<>(SB)
GLOBL ·forgetThunk(SB), NOPTR, $8

// forget clears the thread's current goroutine.
TEXT forget<>(SB), NOSPLIT|NOFRAME, $0
	XORL AX, AX
	MOVQ AX, (TLS)
	RET

#define ARGUMENT(location) (8*(location))(R10)

// call makes the Call at DI.
TEXT call<>(SB), NOSPLIT|NOFRAME, $0
	PUSHQ BP
	MOVQ  SP, BP
	PUSHQ BX
	MOVQ  DI, BX
	PUSHQ (Call_Place+Place_Stack)(BX)
	PUSHQ (Call_Place+Place_Thread)(BX)
	MOVQ  0(FS), AX
	MOVQ  SP, (Call_Place+Place_Stack)(BX)
	MOVQ  AX, (Call_Place+Place_Thread)(BX)

	MOVQ Call_words(BX), R10
	MOVQ (Call_words+8)(BX), CX
	SUBQ $const_FirstStack, CX
	MOVQ CX, AX
	SHLQ $3, AX
	SUBQ AX, SP
	ANDQ $-16, SP
	JMP  more

copy:
	MOVQ (8*const_FirstStack)(R10)(CX*8), AX
	MOVQ AX, (SP)(CX*8)

more:
	DECQ CX
	JGE  copy

	MOVQ ARGUMENT(0), DI
	MOVQ ARGUMENT(1), SI
	MOVQ ARGUMENT(2), DX
	MOVQ ARGUMENT(3), CX
	MOVQ ARGUMENT(4), R8
	MOVQ ARGUMENT(5), R9
	MOVQ ARGUMENT(6), X0
	MOVQ ARGUMENT(7), X1
	MOVQ ARGUMENT(8), X2
	MOVQ ARGUMENT(9), X3
	MOVQ ARGUMENT(10), X4
	MOVQ ARGUMENT(11), X5
	MOVQ ARGUMENT(12), X6
	MOVQ ARGUMENT(13), X7
	MOVL $const_floatRegisters, AX // a variadic function needs an upper bound of those in use
	MOVQ Call_function(BX), R11
	CALL R11
	MOVQ AX, (Call_Results+0)(BX)
	MOVQ DX, (Call_Results+8)(BX)
	MOVQ X0, (Call_Results+16)(BX)
	MOVQ X1, (Call_Results+24)(BX)
	MOVQ 0(FS), AX
	ADDQ ·errnoOffset(SB), AX
	MOVL (AX), AX
	MOVL AX, Call_Errno(BX)

	LEAQ -24(BP), SP
	POPQ (Call_Place+Place_Thread)(BX)
	POPQ (Call_Place+Place_Stack)(BX)
	POPQ BX
	POPQ BP
	RET

// Each entry is ten bytes: MOVL $number, AX in its long form, and a jump.
#define ENTRY(n) BYTE $0xB8; LONG $(n); JMP enter<>(SB)
#define FOUR(n) ENTRY(n); ENTRY(n+1); ENTRY(n+2); ENTRY(n+3)
#define SIXTEEN(n) FOUR(n); FOUR(n+4); FOUR(n+8); FOUR(n+12)
#define SIXTYFOUR(n) SIXTEEN(n); SIXTEEN(n+16); SIXTEEN(n+32); SIXTEEN(n+48)

TEXT entries<>(SB), NOSPLIT|NOFRAME, $0
	SIXTYFOUR(0)
	SIXTYFOUR(64)
	SIXTYFOUR(128)
	SIXTYFOUR(192)

// With the return address, this keeps the stack aligned to 16 bytes.
#define FRAME (Callback__size|8)

// enter makes a Callback, and hands it to serve.
TEXT enter<>(SB), NOSPLIT|NOFRAME, $0
	LEAQ  8(SP), R11
	ADJSP $FRAME
	MOVQ  DI, (Callback_Ints+0)(SP)
	MOVQ  SI, (Callback_Ints+8)(SP)
	MOVQ  DX, (Callback_Ints+16)(SP)
	MOVQ  CX, (Callback_Ints+24)(SP)
	MOVQ  R8, (Callback_Ints+32)(SP)
	MOVQ  R9, (Callback_Ints+40)(SP)
	MOVQ  X0, (Callback_floats+0)(SP)
	MOVQ  X1, (Callback_floats+16)(SP)
	MOVQ  X2, (Callback_floats+32)(SP)
	MOVQ  X3, (Callback_floats+48)(SP)
	MOVQ  X4, (Callback_floats+64)(SP)
	MOVQ  X5, (Callback_floats+80)(SP)
	MOVQ  X6, (Callback_floats+96)(SP)
	MOVQ  X7, (Callback_floats+112)(SP)
	MOVQ  R11, Callback_stacked(SP)
	MOVQ  AX, Callback_Entry(SP)
	MOVQ  0(FS), AX
	MOVQ  AX, (Callback_Place+Place_Thread)(SP)
	MOVQ  SP, (Callback_Place+Place_Stack)(SP)
	MOVQ  $0, (Callback_Results+0)(SP)
	MOVQ  $0, (Callback_Results+16)(SP)

	CMPQ  Callback_Entry(SP), $const_FirstLateEntry
	JB    ready
	MOVL  ·endingKey(SB), DI
	MOVQ  ·getSpecific(SB), AX
	CALL  AX
	TESTQ AX, AX
	JEQ   ready
	MOVL  ·endingKey(SB), DI
	XORL  SI, SI
	MOVQ  ·setSpecific(SB), AX
	CALL  AX
	CALL  forget<>(SB)

ready:
	MOVQ ·serve(SB), DI
	MOVQ (DI), DI
	MOVQ SP, SI
	XORL CX, CX
	CALL crosscall2(SB)

	MOVQ  (Callback_Results+0)(SP), AX
	MOVQ  (Callback_Results+8)(SP), DX
	MOVQ  (Callback_Results+16)(SP), X0
	MOVQ  (Callback_Results+24)(SP), X1
	ADJSP $-FRAME
	RET
