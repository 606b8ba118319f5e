#include "native.h"
#include <errno.h>

typedef struct { int32_t a, b, c; } Ints;
typedef struct { float x, y, z; } Floats;
typedef struct { double d; int64_t l; } Mixed;
typedef struct { char bytes[3]; } Odd;
typedef struct { int64_t values[5]; } Large;

int counter = 7;

Ints turnInts(Ints s) { return (Ints){s.b, s.c, s.a}; }
Floats turnFloats(Floats s) { return (Floats){s.y, s.z, s.x}; }
Mixed turnMixed(Mixed s) { return (Mixed){s.l, s.d}; }
Odd turnOdd(Odd s) { return (Odd){{s.bytes[1], s.bytes[2], s.bytes[0]}}; }
Large turnLarge(Large s) { return (Large){{s.values[1], s.values[2], s.values[3], s.values[4], s.values[0]}}; }

signed char narrow(_Bool z, signed char b, uint16_t c, short s) { return z + b + c + s; }

/* More of both kinds than there are registers, and a struct that no longer fits in them. */
void many(char *to, long a, long b, long c, long d, Ints s, int e, int f, float g, double h, double i, double j,
          double k, double l, double m, double n, float o, double p) {
    sprintf(to, "%ld %ld %ld %ld %d %d %d %d %d %g %g %g %g %g %g %g %g %g %g", a, b, c, d, s.a, s.b, s.c, e, f, g, h,
            i, j, k, l, m, n, o, p);
}

int fail(int code) {
    errno = code;
    return -1;
}

void addTo(int *to, const int *from, int count) {
    while (count--) to[count] += from[count];
    errno = EDOM;
}

void await(volatile int *flags) {
    for (flags[0] = 1; !flags[1];) usleep(1000);
}
