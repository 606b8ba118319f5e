#include "native.h"

NATIVE(jint, add, jint a, jint b) { return a + b; }

/* Counts the empty slots of both tables, as this JDK's header declares them. */
static int empty(const void *table, size_t size) {
    int n = 0;
    for (size_t i = 0; i < size / sizeof(void *); i++) n += ((void *const *)table)[i] == NULL;
    return n;
}
NATIVE(jstring, slots) {
    JavaVM *vm;
    char text[40];
    J(GetJavaVM, &vm);
    snprintf(text, sizeof text, "%d %d", empty(*env, sizeof **env), empty(*vm, sizeof **vm));
    return J(NewStringUTF, text);
}

NATIVE(jint, inC, jint depth) { return J(CallStaticIntMethod, cls, J(GetStaticMethodID, cls, "inGo", "(I)I"), depth); }
NATIVE(void, callForever) { J(CallStaticVoidMethod, cls, J(GetStaticMethodID, cls, "spin", "()V")); }

static _Atomic int staying;
NATIVE(void, stay) { for (staying = 1; staying; ) usleep(1000); }
NATIVE(jint, staying) { return staying; }
NATIVE(void, leave) { staying = 0; }

jlong JVM_NanoTime(JNIEnv *env, jclass cls);

NATIVE(void, askHotSpot) { JVM_NanoTime(env, cls); }

NATIVE(jint, readField, jint times) {
    jfieldID field = J(GetFieldID, J(GetObjectClass, cls), "field", "I");
    jint sum = 0;
    while (times--) sum += J(GetIntField, cls, field);
    return sum;
}
