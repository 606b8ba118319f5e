// A NullPointerException says what could not be done and what was null. The message of an exception made by hand or by
// a native method says neither.
import java.util.List;

public class Main extends Check {
    static Main shared;
    static String text;
    static int[] numbers = {0, 1};
    Main next;
    Main[] children;
    long wide;
    int narrow;

    static Main none() { return null; }
    static int zero() { return 0; }
    Main take(int[][] a, String b, StringBuilder c, long d, Object[] e, List<?> f, boolean g) { return null; }
    private void secret() {}

    static void m(String label, Action a) {
        try {
            a.run();
            p(label, "nothing thrown");
        } catch (NullPointerException e) {
            p(label, e.getMessage());
        } catch (Throwable e) {
            p(label, e);
        }
    }

    void parameter(long first, String second) { second.length(); }
    static void reassigned(String s) {
        s = text;
        s.length();
    }
    static void reassignedOnOnePath(String s, boolean b) {
        if (b) s = "";
        s.length();
    }
    static void reassignedLater(String s) {
        for (int i = 0; i < 2; i++) {
            s.length();
            s = "";
        }
    }
    static void inHandler(String s) {
        try {
            s = null;
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            s.length();
        }
    }
    static void either(boolean b, String x, String y) { (b ? x : y).length(); }
    static void element(Main[][] grid, int i) { grid[i][numbers[i]].narrow = 1; }
    void own() { next.next = this; }

    static Main chain() {
        Main m = new Main();
        Main last = m;
        for (int i = 0; i < 6; i++) last = last.next = new Main();
        return m;
    }

    public static void main(String[] args) {
        m("load int", () -> { int[] a = null; int x = a[0]; });
        m("load long", () -> { long[] a = null; long x = a[0]; });
        m("load float", () -> { float[] a = null; float x = a[0]; });
        m("load double", () -> { double[] a = null; double x = a[0]; });
        m("load object", () -> { String[] a = null; String x = a[0]; });
        m("load boolean", () -> { boolean[] a = null; boolean x = a[0]; });
        m("load char", () -> { char[] a = null; char x = a[0]; });
        m("load short", () -> { short[] a = null; short x = a[0]; });
        m("store byte", () -> { byte[] a = null; a[0] = 1; });
        m("store double", () -> { double[] a = null; a[0] = 1; });
        m("store object", () -> { Object[] a = null; a[0] = a; });
        m("increment", () -> { long[] a = null; a[0]++; });
        m("length", () -> { int n = new Main().children.length; });
        m("throw", () -> { throw null; });
        m("lock", () -> { synchronized (shared) { zero(); } });
        m("read", () -> { int n = shared.narrow; });
        m("assign", () -> { none().wide = 1; });
        m("invoke", () -> shared.take(null, "", null, 1, null, null, true));
        m("result", () -> new Main().take(null, "", null, 1, null, null, true).hashCode());
        m("private", () -> shared.secret());
        m("interface", () -> ((List<?>) (Object) text).size());
        m("array method", () -> new Main().children.clone());
        m("unbox", () -> { Integer i = null; int n = i; });
        m("switch", () -> { switch (text) { case "": zero(); } });
        m("this", () -> new Main().own());
        m("parameter", () -> new Main().parameter(1, null));
        m("reassigned", () -> reassigned(""));
        m("reassigned on one path", () -> reassignedOnOnePath(null, false));
        m("reassigned later", () -> reassignedLater(null));
        m("in a handler", () -> inHandler(""));
        m("either", () -> either(true, null, ""));
        m("element", () -> element(new Main[1][1], 0));
        m("constant indexes", () -> { Main[][][] a = new Main[6][101][1001]; a[5][100][1000].secret(); });
        m("computed index", () -> { Main[] a = new Main[2]; a[zero() + 1].secret(); });
        m("returned index", () -> { Main[] a = new Main[1]; a[zero()].secret(); });
        m("new array", () -> (new Main[1])[0].secret());
        m("long chain", () -> chain().next.next.next.next.next.next.next.secret());
        m("deep array", () -> { Main[][][][][][] a = new Main[1][1][1][1][1][1]; a[0][0][0][0][0][0].secret(); });
        m("by hand", () -> { throw new NullPointerException(); });
        m("with a text", () -> { throw new NullPointerException("mine"); });
        m("native", () -> System.arraycopy(null, 0, numbers, 0, 1));
        m("wide local", () -> Odd.wide());
        m("swapped", () -> Odd.swapped(null));
        m("unlock", () -> Odd.unlock());
        m("after a subroutine", () -> Odd.afterSubroutine());
    }
}
