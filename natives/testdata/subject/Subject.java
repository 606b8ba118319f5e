import java.io.IOException;

public class Subject {
    static class Early {
        static final int VALUE = value();
        static native int value();
    }

    int count;
    static Throwable last;

    static native void empty();
    static native int add(int a, int b);
    static native String mixed(byte a, long b, float c, boolean d, double e, char f, short g);
    static native double numbers(byte a, long b, float c, boolean d, double e, char f, short g);
    static native byte narrow(int x);
    static native String[] words(String text, int[] lengths);
    native Object touch(byte[] bytes);
    static native void fail(String how) throws IOException;
    static native int down(int depth);
    static native void block();
    static native void unbound();

    static String caught(String how) {
        try {
            fail(how);
            return "nothing";
        } catch (Throwable t) {
            return t + (t == last ? " again" : "") + (t.getCause() == null ? "" : " from " + t.getCause());
        }
    }

    static void raise() throws Throwable { throw last = new ArithmeticException("of Java"); }

    static int up(int depth) {
        if (depth == 0) throw new IllegalStateException("bottom");
        return down(depth - 1) + 1;
    }

    static native float few(byte a, long b, float c, double d);

    static int sum(int n) {
        int total = 0;
        for (int i = 0; i < n; i++) total = add(total, i);
        return total;
    }

    static void repeat(int n) {
        for (int i = 0; i < n; i++) empty();
    }

    static void askLibrary(int n) {
        for (int i = 0; i < n; i++) Runtime.getRuntime().availableProcessors();
    }

    static void blockElsewhere() { new Thread(Subject::block).start(); }
}
