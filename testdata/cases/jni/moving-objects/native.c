#include "native.h"

/* Reads the object's fields and its array again and again, and counts the wrong answers. */
NATIVE(jint, check, jobject local, jintArray array, jint rounds) {
    jfieldID z = J(GetFieldID, cls, "z", "Z"), b = J(GetFieldID, cls, "b", "B"), c = J(GetFieldID, cls, "c", "C"),
             s = J(GetFieldID, cls, "s", "S"), i = J(GetFieldID, cls, "i", "I"), j = J(GetFieldID, cls, "j", "J"),
             f = J(GetFieldID, cls, "f", "F"), d = J(GetFieldID, cls, "d", "D");
    jobject references[] = {local, J(NewGlobalRef, local), J(NewWeakGlobalRef, local)};
    int wrong = 0;
    while (rounds--) {
        jobject o = references[rounds % 3];
        wrong += J(GetBooleanField, o, z) != 1 || J(GetByteField, o, b) != -2 || J(GetCharField, o, c) != 0xfffd;
        wrong += J(GetShortField, o, s) != -4 || J(GetIntField, o, i) != -5 || J(GetLongField, o, j) != -(6L << 40);
        wrong += J(GetFloatField, o, f) != 7.5f || J(GetDoubleField, o, d) != -8.25;
        jint last = J(GetArrayLength, array) - 1;
        jboolean isCopy = JNI_TRUE;
        jint *outer = J(GetPrimitiveArrayCritical, array, &isCopy), *inner = J(GetPrimitiveArrayCritical, array, NULL);
        inner[last]++;
        J(ReleasePrimitiveArrayCritical, array, inner, 0);
        wrong += isCopy || J(GetIntField, o, i) != -5; /* as the JDK's own libraries do, though JNI forbids it */
        outer[0]++;
        J(ReleasePrimitiveArrayCritical, array, outer, 0);
        wrong += J(ExceptionCheck) || J(ExceptionOccurred);
    }
    J(DeleteGlobalRef, references[1]);
    J(DeleteWeakGlobalRef, references[2]);
    J(FindClass, "Absent");
    wrong += !J(ExceptionCheck) || !J(ExceptionOccurred);
    J(ExceptionClear);
    return wrong;
}
