#include "native.h"

typedef struct { float x, y, z; } Floats;
typedef struct { int64_t l; double d; } Mixed;
typedef struct { int64_t a, b; } Longs;
typedef struct { int64_t values[3]; } Large;

void structs(char *to, Floats (*floats)(Floats), Mixed (*mixed)(Mixed), Longs (*longs)(Longs), Large (*large)(Large)) {
    Floats f = floats((Floats){1, 2, 3});
    Mixed m = mixed((Mixed){4, 5});
    Longs l = longs((Longs){6, 7});
    Large g = large((Large){{8, 9, 10}});
    sprintf(to, "%g %g %g, %ld %g, %ld %ld, %ld %ld %ld", f.x, f.y, f.z, m.l, m.d, l.a, l.b, g.values[0], g.values[1],
            g.values[2]);
}

float many(float (*f)(_Bool, signed char, uint16_t, short, int, long, int, long, float, double, double, double, double,
                      double, double, double, float, double)) {
    return f(1, -2, 0xfffd, -4, -5, 6L << 40, -7, 8, .5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 9.5);
}

int apply(int (*f)(int), int x) { return f(x); }

static void *twice(void *f) { return (void *)(intptr_t)(apply(f, 1) + apply(f, 2)); }

int elsewhere(int (*f)(int), int unused) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, twice, f);
    pthread_join(thread, &result);
    return (intptr_t)result;
}
