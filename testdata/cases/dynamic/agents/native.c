#include <jni.h>

JNIEXPORT jint JNICALL Java_Wrapped_11_found(JNIEnv *env, jclass c) { return 1; }

static jint registered(JNIEnv *env, jclass c) { return 2; }

JNIEXPORT void JNICALL Java_Wrapped_11_register(JNIEnv *env, jclass c) {
    JNINativeMethod method = {"registered", "()I", registered};
    (*env)->RegisterNatives(env, c, &method, 1);
}
