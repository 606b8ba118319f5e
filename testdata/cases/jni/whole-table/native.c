#include "native.h"

NATIVE(jobject, reflect, jobject member, jclass holder, jboolean isField, jboolean isStatic) {
    if (isField) return J(ToReflectedField, holder, J(FromReflectedField, member), isStatic);
    return J(ToReflectedMethod, holder, J(FromReflectedMethod, member), isStatic);
}
NATIVE(jclass, define, jstring name, jobject loader, jbyteArray file) {
    const char *text = name ? J(GetStringUTFChars, name, NULL) : NULL;
    jbyte *bytes = J(GetByteArrayElements, file, NULL);
    jclass defined = J(DefineClass, text, loader, bytes, J(GetArrayLength, file));
    J(ReleaseByteArrayElements, file, bytes, JNI_ABORT);
    if (name) J(ReleaseStringUTFChars, name, text);
    return defined;
}
NATIVE(jobject, module, jclass c) { return J(GetModule, c); }
NATIVE(jstring, greet, jobject g) {
    return J(CallObjectMethod, g, J(GetMethodID, J(FindClass, "Main$Greeter"), "greet", "()Ljava/lang/String;"));
}
#define CALL(Type, name, signature, x) J(CallStatic##Type##Method, cls, J(GetStaticMethodID, cls, name, signature), x)
NATIVE(jstring, results) {
    char text[100];
    snprintf(text, sizeof text, "%d %d %d %d %ld %a", CALL(Boolean, "z", "(Z)Z", 0), CALL(Byte, "b", "(B)B", 5),
             CALL(Char, "c", "(C)C", 65534), CALL(Short, "s", "(S)S", 300), CALL(Long, "j", "(J)J", 1L << 40),
             CALL(Float, "f", "(F)F", 0.1f));
    return J(NewStringUTF, text);
}
/* Moves two values through a region into an array, through its elements, and back. */
#define ARRAY(Type, type, x, y)                                  \
    {                                                            \
        type values[] = {x, y};                                  \
        jarray a = J(New##Type##Array, 4);                       \
        J(Set##Type##ArrayRegion, a, 1, 2, values);              \
        type *elements = J(Get##Type##ArrayElements, a, NULL);   \
        elements[3] = elements[1];                               \
        J(Release##Type##ArrayElements, a, elements, 0);         \
        J(Get##Type##ArrayRegion, a, 2, 1, values);              \
        J(Set##Type##ArrayRegion, a, 0, 1, values);              \
        J(SetObjectArrayElement, all, n++, a);                   \
    }
NATIVE(jobjectArray, arrays) {
    jobjectArray all = J(NewObjectArray, 8, J(FindClass, "java/lang/Object"), NULL);
    int n = 0;
    ARRAY(Boolean, jboolean, 1, 0)
    ARRAY(Byte, jbyte, -1, 2)
    ARRAY(Char, jchar, 'a', 0x20ac)
    ARRAY(Short, jshort, -300, 4)
    ARRAY(Int, jint, -70000, 5)
    ARRAY(Long, jlong, 1L << 50, -6)
    ARRAY(Float, jfloat, 0.5f, -7)
    ARRAY(Double, jdouble, 0.25, -8)
    return all;
}
NATIVE(jint, lock, jobject o) { return J(MonitorEnter, o); }
NATIVE(jint, unlock, jobject o) { return J(MonitorExit, o); }
NATIVE(void, fill, jbyteArray array, jint from, jint to, jbyte value) {
    jbyte *bytes = J(GetPrimitiveArrayCritical, array, NULL);
    memset(bytes + from, value, to - from);
    J(ReleasePrimitiveArrayCritical, array, bytes, 0);
}
NATIVE(jboolean, overlap, jintArray array) {
    jint *a = J(GetPrimitiveArrayCritical, array, NULL), *b = J(GetPrimitiveArrayCritical, array, NULL);
    a[0] = 1;
    b[1] = 2;
    J(ReleasePrimitiveArrayCritical, array, b, 0);
    J(ReleasePrimitiveArrayCritical, array, a, 0);
    return a && b;
}

static JavaVM *vm;
static void *visitor(void *group) {
    JNIEnv *env;
    (*vm)->AttachCurrentThread(vm, (void **)&env, &(JavaVMAttachArgs){JNI_VERSION_1_8, "guest", group});
    jclass cls = J(FindClass, "Main");
    jobject where = J(NewGlobalRef, J(CallStaticObjectMethod, cls, J(GetStaticMethodID, cls, "where", "()Ljava/lang/String;")));
    (*vm)->DetachCurrentThread(vm);
    return where;
}
NATIVE(jstring, attach, jobject group) {
    pthread_t thread;
    void *where;
    J(GetJavaVM, &vm);
    if ((*vm)->DetachCurrentThread(vm) == JNI_OK || (*vm)->GetEnv(vm, &where, 0x7fff0000) != JNI_EVERSION) return NULL;
    pthread_create(&thread, NULL, visitor, J(NewGlobalRef, group));
    pthread_join(thread, &where);
    return where;
}
NATIVE(void, fail, jint how, jobject strings) {
    jchar chars[4];
    if (how == 0) J(GetObjectArrayElement, strings, 1);
    if (how == 1) J(SetObjectArrayElement, strings, 0, cls);
    if (how == 2) J(NewIntArray, -1);
    if (how == 3) J(GetStringRegion, J(NewStringUTF, "abc"), 2, 2, chars);
    if (how == 4) J(FindClass, "java.lang.String");
    if (how == 5) J(GetStaticFieldID, J(FindClass, "Main$Holder"), "count", "I");
    if (how == 6) J(Throw, J(AllocObject, J(FindClass, "java/io/EOFException")));
    if (how == 7) J(ThrowNew, J(FindClass, "java/lang/ArithmeticException"), NULL);
    if (how == 8) {
        J(FindClass, "no/Such");
        J(ExceptionDescribe);
    }
}
NATIVE(jint, heavy, jint depth) {
    volatile char room[40000];
    for (size_t i = 0; i < sizeof room; i += 1000) room[i] = 1;
    return CALL(Int, "deeper", "(I)I", depth) * room[0];
}
