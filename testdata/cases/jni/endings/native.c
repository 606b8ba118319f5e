#include "native.h"

extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *);
extern void *__dso_handle;

static JavaVM *vm;
static pthread_key_t key;
static _Atomic int finished;

static void destructor(void *unused) {
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) == JNI_EDETACHED && (*vm)->AttachCurrentThread(vm, (void **)&env, NULL) == JNI_OK) {
        jclass cls = J(FindClass, "Main");
        J(CallStaticVoidMethod, cls, J(GetStaticMethodID, cls, "visit", "()V"));
        (*vm)->DetachCurrentThread(vm);
    }
    finished++;
}
JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *loading, void *reserved) {
    vm = loading;
    pthread_key_create(&key, destructor);
    return JNI_VERSION_1_8;
}
NATIVE(void, leaveWork, jboolean asInCPlusPlus) {
    if (asInCPlusPlus) __cxa_thread_atexit_impl(destructor, NULL, &__dso_handle);
    else pthread_setspecific(key, vm);
}
NATIVE(jint, finished) { return finished; }

static void farewell(void) { puts("at exit"); }
NATIVE(void, print) {
    puts("left in C's buffer");
    atexit(farewell);
}
