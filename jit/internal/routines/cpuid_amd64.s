#include "textflag.h"

TEXT ·extendedFeatures(SB), NOSPLIT, $0-8
	XORL AX, AX
	CPUID
	XORL BX, BX
	XORL CX, CX
	CMPL AX, $7
	JCS  done
	MOVL $7, AX
	CPUID

done:
	MOVL BX, ebx+0(FP)
	MOVL CX, ecx+4(FP)
	RET
