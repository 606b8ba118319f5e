class Lib {
    private int secret;
    final int fixed = "".length();
    static void turned() {}
    private void hidden() {}
    Object copy() throws Exception { return clone(); }
    static void use(Grown grown) { grown.added(); }
    static native void absent();
}
abstract class Plain {}
interface Grown { void added(); }
