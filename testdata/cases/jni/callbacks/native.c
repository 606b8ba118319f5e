#include "native.h"

#define VALUES 1, -2, 65535, -4, 5, -6L, 7.5f, 8.25, text, 1.5f, 2.0, 3.5f, 4.0, 5.5f, 6.0, 0.5f, 1L << 62
static jdouble viaList(JNIEnv *env, jclass cls, jmethodID id, ...) {
    va_list list;
    va_start(list, id);
    jdouble r = J(CallStaticDoubleMethodV, cls, id, list);
    va_end(list);
    return r;
}
NATIVE(jdouble, forms) {
    jmethodID id = J(GetStaticMethodID, cls, "many", "(ZBCSIJFDLjava/lang/String;FDFDFDFJ)D");
    jstring text = J(NewStringUTF, "text");
    jvalue v[17];
    memset(v, 0x55, sizeof v);
    v[0].z = 0;
    v[1].b = -2;
    v[2].c = 65535;
    v[3].s = -4;
    v[4].i = 5;
    v[5].j = -6;
    v[6].f = 7.5f;
    v[7].d = 8.25;
    v[8].l = NULL;
    v[9].f = 1;
    v[10].d = 2;
    v[11].f = 3;
    v[12].d = 4;
    v[13].f = 5;
    v[14].d = 6;
    v[15].f = 7;
    v[16].j = 8;
    jdouble sum = J(CallStaticDoubleMethod, cls, id, VALUES);
    sum += viaList(env, cls, id, VALUES);
    return sum + J(CallStaticDoubleMethodA, cls, id, v);
}
NATIVE(jobjectArray, objects) {
    jclass derived = J(FindClass, "Main$Derived"), base = J(GetSuperclass, derived);
    jmethodID who = J(GetMethodID, base, "who", "()Ljava/lang/String;");
    jobject o = J(NewObject, derived, J(GetMethodID, derived, "<init>", "(J)V"), 1L << 35);
    jobjectArray out = J(NewObjectArray, 4, J(FindClass, "java/lang/Object"), NULL);
    J(SetObjectArrayElement, out, 0, J(CallObjectMethod, o, who));
    J(SetObjectArrayElement, out, 1, J(CallNonvirtualObjectMethod, o, base, who));
    J(SetObjectArrayElement, out, 2, J(CallObjectMethod, J(AllocObject, derived), who));
    jfloat scaled = J(CallFloatMethod, o, J(GetMethodID, derived, "scale", "(F)F"), 1.25f);
    char text[64];
    snprintf(text, sizeof text, "%a %d %d %d", scaled, J(IsInstanceOf, o, base), J(IsInstanceOf, NULL, base),
             J(IsAssignableFrom, base, derived));
    J(SetObjectArrayElement, out, 3, J(NewStringUTF, text));
    return out;
}
NATIVE(jint, passes) {
    J(CallStaticVoidMethod, cls, J(GetStaticMethodID, cls, "fail", "()V"));
    return 1;
}
NATIVE(jthrowable, caught) {
    Java_Main_passes(env, cls);
    jthrowable e = J(ExceptionOccurred);
    J(ExceptionClear);
    return e;
}
NATIVE(void, raise, jstring name) {
    char text[64] = {0};
    J(GetStringUTFRegion, name, 0, J(GetStringLength, name), text);
    jclass type = J(FindClass, text);
    if (type) J(ThrowNew, type, "from C");
}
NATIVE(void, lookup, jint which) {
    if (which == 0) J(GetMethodID, cls, "fail", "()V");
    if (which == 1) J(GetStaticMethodID, cls, "up", "(J)I");
    if (which == 2) J(GetFieldID, cls, "none", "I");
    if (which == 3) J(AllocObject, J(FindClass, "java/lang/Number"));
}
NATIVE(jint, down, jint n) {
    static jmethodID up;
    if (!up) up = J(GetStaticMethodID, cls, "up", "(I)I");
    volatile jint mine = n;
    jint result = J(CallStaticIntMethod, cls, up, n);
    return mine == n ? result : -1000;
}
