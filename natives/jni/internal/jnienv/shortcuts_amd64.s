#include "textflag.h"
#include "go_asm.h"

// All of this runs on C's stack, in C's convention, with the env in DI and mostly an object in SI.
// It keeps the arguments for the entry that it may fall back on.

#define SHORTCUT(number, name) DATA ·shortcuts+(number*shortcut__size)(SB)/8, $name<>(SB)
#define FALL_BACK(number) MOVQ ·shortcuts+(number*shortcut__size+shortcut_entry)(SB), AX; JMP AX

// OPEN makes the thread run. It leaves the addresses of its state in R8 and of the wish for a
// safepoint in R9, and its earlier state in R10: it runs already if it holds a critical array.
#define OPEN \
	MOVQ (env_gate+gate_Unfenced)(DI), AX; \
	CMPB (AX), $0;                         \
	JEQ  slow;                             \
	MOVQ (env_gate+gate_State)(DI), R8;    \
	MOVQ (env_gate+gate_Wanted)(DI), R9;   \
	MOVL (R8), R10;                        \
	MOVL $const_gateOpen, (R8);            \
	CMPB (R9), $0;                         \
	JNE  slow

// RESOLVE puts the address of the object, which is not null, into R11.
#define RESOLVE \
	MOVQ  SI, AX;                                                \
	ANDL  $const_kindMask, AX;                                   \
	CMPL  AX, $const_localKind;                                  \
	JB    slow;                                                  \
	MOVQ  SI, AX;                                                \
	JA    rooted;                                                \
	SHRQ  $const_kindBits, AX;                                   \
	CMPQ  AX, (env_localFrames+localFrames_locals+8)(DI);        \
	JAE   slow;                                                  \
	MOVQ  (env_localFrames+localFrames_locals)(DI), R11;         \
	MOVL  (R11)(AX*4), AX;                                       \
	JMP   resolved;                                              \
rooted:                                                          \
	ANDQ  $~const_kindMask, AX;                                  \
	ADDQ  env_heap(DI), AX;                                      \
	MOVL  (AX), AX;                                              \
resolved:                                                        \
	TESTL AX, AX;                                                \
	JEQ   slow;                                                  \
	MOVQ  env_heap(DI), R11;                                     \
	LEAQ  (R11)(AX*8), R11

// SHUT undoes OPEN. A thread that waits for a safepoint must be woken, so then Go does it all again.
#define SHUT \
	MOVL R10, (R8); \
	CMPB (R9), $0;  \
	JNE  slow

#define GET_FIELD(number, name, load) \
	SHORTCUT(number, name);               \
	TEXT name<>(SB), NOSPLIT|NOFRAME, $0; \
	TESTQ DX, DX;                         \
	JEQ   slow;                           \
	OPEN;                                 \
	RESOLVE;                              \
	MOVL  fieldRecord_Offset(DX), AX;     \
	load  (R11)(AX*1), AX;                \
	SHUT;                                 \
	MOVQ  AX, X0;                         \
	RET;                                  \
slow:                                     \
	FALL_BACK(number)

GET_FIELD(0, getBoolean, MOVBLZX)
GET_FIELD(1, getByte, MOVBLSX)
GET_FIELD(2, getChar, MOVWLZX)
GET_FIELD(3, getShort, MOVWLSX)
GET_FIELD(4, getInt, MOVL)
GET_FIELD(5, getLong, MOVQ)
GET_FIELD(6, getFloat, MOVL)
GET_FIELD(7, getDouble, MOVQ)

SHORTCUT(8, getLength)
TEXT getLength<>(SB), NOSPLIT|NOFRAME, $0
	OPEN
	RESOLVE
	MOVL const_arrayLength(R11), AX
	SHUT
	RET

slow:
	FALL_BACK(8)

// An array of so many elements is held in place whatever their size. The thread goes on running.
SHORTCUT(9, getCritical)
TEXT getCritical<>(SB), NOSPLIT|NOFRAME, $0
	OPEN
	RESOLVE
	CMPL  const_arrayLength(R11), $const_maxCriticalCopy
	JBE   slow
	INCQ  env_critical(DI)
	LEAQ  const_arrayData(R11), AX
	TESTQ DX, DX
	JEQ   done
	MOVB  $0, (DX)                                       // isCopy

done:
	RET

slow:
	FALL_BACK(9)

SHORTCUT(10, releaseCritical)
TEXT releaseCritical<>(SB), NOSPLIT|NOFRAME, $0
	CMPQ env_critical(DI), $0
	JEQ  slow
	CMPL CX, $const_commitMode
	JEQ  slow
	OPEN
	RESOLVE
	CMPL const_arrayLength(R11), $const_maxCriticalCopy
	JBE  slow
	DECQ env_critical(DI)
	JNE  done
	MOVL $const_gateShut, (R8)
	CMPB (R9), $0
	JEQ  done
	FALL_BACK(11)                                       // any function that does nothing wakes the waiting thread

done:
	RET

slow:
	FALL_BACK(10)

// A collection may move the pending exception, but never makes it null.
SHORTCUT(11, exceptionCheck)
TEXT exceptionCheck<>(SB), NOSPLIT|NOFRAME, $0
	XORL  AX, AX
	CMPL  env_thrown(DI), $0
	SETNE AX
	RET

SHORTCUT(12, exceptionOccurred)
TEXT exceptionOccurred<>(SB), NOSPLIT|NOFRAME, $0
	MOVL  env_thrown(DI), AX
	TESTL AX, AX
	JNE   slow
	RET

slow:
	FALL_BACK(12)

GLOBL ·shortcuts(SB), NOPTR, $(13*shortcut__size)
