#include "textflag.h"
#include "go_asm.h"

// All of this runs on C's stack, in C's convention.

DATA ·callThunk(SB)/8, $call<>(SB)
GLOBL ·callThunk(SB), NOPTR, $8
DATA ·firstEntry(SB)/8, $entries<>(SB)
GLOBL ·firstEntry(SB), NOPTR, $8
DATA ·forgetThunk(SB)/8, $forget<>(SB)
GLOBL ·forgetThunk(SB), NOPTR, $8

// forget clears the thread's current goroutine.
TEXT forget<>(SB), NOSPLIT|NOFRAME, $0
	XORL AX, AX
	MOVQ AX, (TLS)
	RET

// call loads the arguments of the Call at DI, and stores the results over the first ones.
TEXT call<>(SB), NOSPLIT|NOFRAME, $0
	PUSHQ BP
	MOVQ  SP, BP
	PUSHQ BX
	MOVQ  DI, BX
	MOVQ  0(FS), AX
	MOVQ  SP, (Call_Place+Place_Stack)(BX)
	MOVQ  AX, (Call_Place+Place_Thread)(BX)

	MOVQ (Call_stacked+8)(BX), CX
	MOVQ CX, AX
	SHLQ $3, AX
	SUBQ AX, SP
	ANDQ $-16, SP
	MOVQ Call_stacked(BX), SI
	JMP  more

copy:
	MOVQ (SI)(CX*8), AX
	MOVQ AX, (SP)(CX*8)

more:
	DECQ CX
	JGE  copy

	MOVQ (Call_ints+0)(BX), DI
	MOVQ (Call_ints+8)(BX), SI
	MOVQ (Call_ints+16)(BX), DX
	MOVQ (Call_ints+24)(BX), CX
	MOVQ (Call_ints+32)(BX), R8
	MOVQ (Call_ints+40)(BX), R9
	MOVQ (Call_floats+0)(BX), X0
	MOVQ (Call_floats+8)(BX), X1
	MOVQ (Call_floats+16)(BX), X2
	MOVQ (Call_floats+24)(BX), X3
	MOVQ (Call_floats+32)(BX), X4
	MOVQ (Call_floats+40)(BX), X5
	MOVQ (Call_floats+48)(BX), X6
	MOVQ (Call_floats+56)(BX), X7
	MOVQ Call_function(BX), R11
	CALL R11
	MOVQ AX, Call_ints(BX)
	MOVQ X0, Call_floats(BX)

	LEAQ -8(BP), SP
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

// enter makes a Callback, whose size keeps the stack aligned to 16 bytes, and hands it to serve.
TEXT enter<>(SB), NOSPLIT|NOFRAME, $0
	LEAQ  8(SP), R11
	ADJSP $Callback__size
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
	MOVQ  $0, Callback_Result(SP)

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

	MOVQ  Callback_Result(SP), AX
	MOVQ  AX, X0
	ADJSP $-Callback__size
	RET
