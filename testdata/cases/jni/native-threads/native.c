#include "native.h"

static JavaVM *vm;
static jclass target;
static jint codes[5];
static _Atomic int inside;
static __thread jint mine;
static __thread JNIEnv *myEnv;
static void *visitor(void *daemon) {
    JNIEnv *env, *again;
    JavaVMAttachArgs args = {JNI_VERSION_1_8, "from-c", NULL};
    codes[0] = (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    codes[1] = daemon ? (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, &args)
                      : (*vm)->AttachCurrentThread(vm, (void **)&env, &args);
    (*vm)->AttachCurrentThread(vm, (void **)&again, NULL);
    codes[2] = again == env;
    for (int i = 0; i < 2; i++) J(CallStaticVoidMethod, target, J(GetStaticMethodID, target, "visit", "(I)V"), i);
    codes[3] = (*vm)->DetachCurrentThread(vm);
    codes[4] = (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    return NULL;
}
NATIVE(jintArray, spawn, jboolean daemon) {
    pthread_t thread;
    J(GetJavaVM, &vm);
    target = J(NewGlobalRef, cls);
    pthread_create(&thread, NULL, visitor, daemon ? &thread : NULL);
    pthread_join(thread, NULL);
    jintArray out = J(NewIntArray, 5);
    J(SetIntArrayRegion, out, 0, 5, codes);
    return out;
}
NATIVE(void, set, jint x) {
    mine = x;
    myEnv = env;
}
NATIVE(jboolean, holds, jint x) { return mine == x && myEnv == env; }
NATIVE(void, block) {
    inside = 1;
    for (;;) pause();
}
NATIVE(jboolean, blocked) { return inside; }
NATIVE(void, locked, jobject lock) {
    J(MonitorEnter, lock);
    J(CallStaticVoidMethod, cls, J(GetStaticMethodID, cls, "bump", "()V"));
    J(MonitorExit, lock);
}
