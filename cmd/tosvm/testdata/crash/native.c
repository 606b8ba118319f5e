#include "native.h"

static void *store(void *address) {
    *(volatile int *)address = 1;
    return NULL;
}

NATIVE(void, crash, jint how) {
    pthread_t thread;
    void (*volatile nothing)(void) = NULL;
    if (how == 0) store((void *)16);
    if (how == 1) abort();
    if (how == 2 && pthread_create(&thread, NULL, store, (void *)16) == 0) pthread_join(thread, NULL);
    if (how == 3) nothing();
}
