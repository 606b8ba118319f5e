class Lib {
    static Object[] goneToo;
    int gone, secret, fixed;
    Lib() {}
    Lib(long unused) {}
    void removed(int a, String[] b) {}
    void turned() {}
    void hidden() {}
    Object copy() throws Exception { return null; }
    static void use(Grown grown) {}
    static native void absent();
}
class Plain {}
interface Grown {}
class Old implements Grown {}
