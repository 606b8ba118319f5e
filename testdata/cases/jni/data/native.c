#include "native.h"

NATIVE(jbyteArray, utf, jstring s) {
    const char *text = J(GetStringUTFChars, s, NULL);
    jsize n = J(GetStringUTFLength, s) + 1;
    jbyteArray bytes = J(NewByteArray, n);
    J(SetByteArrayRegion, bytes, 0, n, (const jbyte *)text);
    J(ReleaseStringUTFChars, s, text);
    return bytes;
}
NATIVE(jstring, made) { return J(NewStringUTF, "x\xc0\x80\xc3\xa9\xed\xa0\xbd\xed\xb8\x80"); }
NATIVE(jstring, reverse, jstring s) {
    jchar out[16];
    jsize n = J(GetStringLength, s);
    const jchar *in = J(GetStringCritical, s, NULL);
    for (int i = 0; i < n; i++) out[i] = in[n - 1 - i];
    J(ReleaseStringCritical, s, in);
    in = J(GetStringChars, s, NULL);
    out[n] = in[0];
    J(ReleaseStringChars, s, in);
    return J(NewString, out, n + 1);
}
NATIVE(jstring, region, jstring s, jint from, jint n) {
    char text[32] = {0};
    J(GetStringUTFRegion, s, from, n, text);
    return J(ExceptionCheck) ? NULL : J(NewStringUTF, text);
}
/* Gives the same result whether the VM copies or pins. */
NATIVE(void, modes, jintArray a) {
    jboolean copy;
    jint *e = J(GetIntArrayElements, a, &copy);
    e[0] = 1;
    J(ReleaseIntArrayElements, a, e, JNI_COMMIT);
    if (copy) e[1] = 2;
    J(ReleaseIntArrayElements, a, e, JNI_ABORT);
    e = J(GetIntArrayElements, a, NULL);
    e[2] = e[0] + 2;
    J(ReleaseIntArrayElements, a, e, 0);
}
NATIVE(void, critical, jdoubleArray to, jshortArray from) {
    jdouble *t = J(GetPrimitiveArrayCritical, to, NULL);
    jshort *f = J(GetPrimitiveArrayCritical, from, NULL);
    for (int i = 0; i < 3; i++) t[i] = f[i] / 2.0;
    J(ReleasePrimitiveArrayCritical, from, f, JNI_ABORT);
    J(ReleasePrimitiveArrayCritical, to, t, 0);
}
NATIVE(jlongArray, slice, jlongArray a, jint from, jint n) {
    jlong part[4];
    J(GetLongArrayRegion, a, from, n, part);
    if (J(ExceptionCheck)) return NULL;
    jlongArray out = J(NewLongArray, n);
    J(SetLongArrayRegion, out, 0, n, part);
    return out;
}
NATIVE(jobjectArray, objects, jobject fill, jobject last) {
    jobjectArray a = J(NewObjectArray, 3, J(FindClass, "java/lang/String"), fill);
    J(SetObjectArrayElement, a, 1, J(GetObjectArrayElement, a, 0));
    J(SetObjectArrayElement, a, 2, last);
    return a;
}
#define BUMP(Type, name, signature, by)                              \
    {                                                                \
        jfieldID id = J(GetFieldID, cls, name, signature);           \
        J(Set##Type##Field, m, id, J(Get##Type##Field, m, id) + by); \
    }
NATIVE(void, fields, jobject m) {
    BUMP(Boolean, "z", "Z", 1)
    BUMP(Byte, "b", "B", -3) BUMP(Char, "c", "C", 65000) BUMP(Short, "s", "S", -300) BUMP(Int, "i", "I", 70000)
            BUMP(Long, "j", "J", (1L << 40)) BUMP(Float, "f", "F", 0.5f) BUMP(Double, "d", "D", 0.25)
                    jfieldID o = J(GetFieldID, cls, "o", "Ljava/lang/Object;"),
                             name = J(GetStaticFieldID, cls, "name", "Ljava/lang/String;"),
                             counter = J(GetStaticFieldID, cls, "counter", "J");
    jobject old = J(GetObjectField, m, o);
    J(SetObjectField, m, o, J(GetStaticObjectField, cls, name));
    J(SetStaticObjectField, cls, name, old);
    J(SetStaticLongField, cls, counter, J(GetStaticLongField, cls, counter) << 50);
}
static char memory[6] = {1, 2};
NATIVE(jobject, wrap) { return J(NewDirectByteBuffer, memory, sizeof memory); }
NATIVE(jlong, poke, jobject b) {
    char *at = J(GetDirectBufferAddress, b);
    if (at) *at = 99;
    return J(GetDirectBufferCapacity, b);
}
