#include "native.h"

static jobject global;
static jweak weak;
static jint one(JNIEnv *env, jclass cls) { return 1; }
static jint two(JNIEnv *env, jclass cls) { return 2; }
static void collect(JNIEnv *env, jclass cls) {
    J(CallStaticVoidMethod, cls, J(GetStaticMethodID, cls, "collect", "()V"));
}
JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK || J(GetVersion) < JNI_VERSION_10) return JNI_ERR;
    jclass cls = J(FindClass, "Main");
    J(RegisterNatives, cls, (&(JNINativeMethod){"version", "()I", one}), 1);
    J(SetStaticObjectField, cls, J(GetStaticFieldID, cls, "loaded", "Ljava/lang/String;"), J(NewStringUTF, "yes"));
    return JNI_VERSION_1_8;
}
NATIVE(jint, rebind, jint how) {
    JNINativeMethod m = {how ? "unknown" : "version", "()I", two};
    return how == 2 ? J(UnregisterNatives, cls) : J(RegisterNatives, cls, &m, 1);
}
NATIVE(void, keep, jobject o) {
    global = J(NewGlobalRef, o);
    weak = J(NewWeakGlobalRef, o);
}
NATIVE(jobject, kept) { return global; }
NATIVE(jobject, weak) { return J(IsSameObject, weak, NULL) ? NULL : J(NewLocalRef, weak); }
NATIVE(void, drop) {
    J(DeleteGlobalRef, global);
    J(DeleteGlobalRef, NULL);
}
NATIVE(jintArray, kinds, jobject o) {
    jint k[] = {J(GetObjectRefType, o), J(GetObjectRefType, global), J(GetObjectRefType, weak),
                J(NewGlobalRef, NULL) == NULL};
    jintArray a = J(NewIntArray, 4);
    J(SetIntArrayRegion, a, 0, 4, k);
    return a;
}
NATIVE(jint, locals) {
    jintArray arrays[2000];
    jint sum = 0, x;
    if (J(EnsureLocalCapacity, 2000)) return -1;
    for (jint i = 0; i < 2000; i++) {
        arrays[i] = J(NewIntArray, 1);
        J(SetIntArrayRegion, arrays[i], 0, 1, &i);
    }
    collect(env, cls);
    for (int i = 0; i < 2000; i++) {
        J(GetIntArrayRegion, arrays[i], 0, 1, &x);
        sum += x;
    }
    return sum;
}
NATIVE(jint, churn) {
    jint n;
    for (n = 0; n < 1000; n++) {
        jobject a = J(NewByteArray, 200000);
        if (!a) break;
        J(DeleteLocalRef, a);
    }
    return n;
}
NATIVE(jstring, frames) {
    jobject result = NULL;
    for (int i = 0; i < 1000; i++) {
        if (result) J(DeleteLocalRef, result);
        if (J(PushLocalFrame, 4) || !J(NewByteArray, 200000)) return NULL;
        result = J(PopLocalFrame, J(NewStringUTF, "survivor"));
    }
    collect(env, cls);
    return result;
}
