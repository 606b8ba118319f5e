#include "native.h"

NATIVE(jboolean, not, jboolean x) { return !x; }
NATIVE(jbyte, nextByte, jbyte x) { return (jbyte)(x + 1); }
NATIVE(jchar, nextChar, jchar x) { return x + 1; }
NATIVE(jshort, nextShort, jshort x) { return (jshort)(x + 1); }
NATIVE(jlong, nextLong, jlong x) { return (jlong)((uint64_t)x + 1); }
NATIVE(jfloat, halfFloat, jfloat x) { return x / 2; }
NATIVE(jdouble, halfDouble, jdouble x) { return x / 2; }
/* The ABI leaves the upper bits of a narrow result unspecified. */
NATIVE(jint, dirtyByte) { return 0x12345680; }
NATIVE(jstring, mixed, jbyte a, jfloat b, jchar c, jdouble d, jshort e, jfloat f, jint g, jdouble h, jlong i, jfloat j,
       jboolean k, jdouble l, jstring m, jfloat n, jbyte o, jdouble p, jlong q, jfloat r, jintArray s, jdouble t) {
    char text[400];
    snprintf(text, sizeof text, "%d %a %d %a %d %a %d %a %ld %a %d %a %d %a %d %a %ld %a %d %a", a, b, c, d, e, f, g, h,
             i, j, k, l, J(GetStringLength, m), n, o, p, q, r, J(GetArrayLength, s), t);
    return J(NewStringUTF, text);
}
NATIVE(jint, over__I, jint x) { return x + 100; }
NATIVE(jint, over__Ljava_lang_String_2_3_3I, jstring s, jobjectArray a) {
    return J(GetStringLength, s) * J(GetArrayLength, a);
}
NATIVE(jint, over__) { return -1; }
NATIVE(jint, under_1score) { return 5; }
NATIVE(jint, caf_000e9_00024) { return 6; }
JNIEXPORT jboolean JNICALL Java_Main_00024Inner_same(JNIEnv *env, jobject self, jobject o) {
    return J(IsSameObject, self, o);
}
NATIVE(jclass, owner) { return cls; }
