#include "native.h"

NATIVE(jstring, created) {
    JavaVM *own, *found[2];
    jsize count = -1;
    J(GetJavaVM, &own);
    int status = JNI_GetCreatedJavaVMs(found, 2, &count);
    JavaVMInitArgs args = {.version = JNI_VERSION_1_8};
    void *other;
    char text[64];
    sprintf(text, "%d %d %d %d", status, count, found[0] == own, JNI_CreateJavaVM(&found[1], &other, &args));
    return J(NewStringUTF, text);
}

int jio_vsnprintf(char *to, size_t room, const char *format, va_list values);

static int format(char *to, size_t room, const char *form, ...) {
    va_list values;
    va_start(values, form);
    int length = jio_vsnprintf(to, room, form, values);
    va_end(values);
    return length;
}

NATIVE(jstring, formatted, jint room) {
    char part[32] = "untouched", text[64];
    int length = format(part, room, "%s %d %.1f", "ab", 12, 0.5);
    sprintf(text, "%d <%s>", length, part);
    return J(NewStringUTF, text);
}
