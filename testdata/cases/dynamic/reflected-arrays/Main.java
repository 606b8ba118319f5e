import java.lang.reflect.Array;
import java.lang.reflect.Method;

/** Conversions in java.lang.reflect.Array and in reflective calls, and what arraycopy refuses. */
public class Main extends Check {
    static final Class<?>[] TYPES = {boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class, Number.class};
    static final Object[] VALUES = {true, (byte) -2, '\ufff0', (short) -300, -16777217, Long.MIN_VALUE + 1, -1.5f, 2.25, "text", null};

    static boolean echo(boolean x) { return x; }
    static byte echo(byte x) { return x; }
    static char echo(char x) { return x; }
    static short echo(short x) { return x; }
    static int echo(int x) { return x; }
    static long echo(long x) { return x; }
    static float echo(float x) { return x; }
    static double echo(double x) { return x; }
    static Number echo(Number x) { return x; }

    static String attempt(Value code) {
        try {
            return show(code.run());
        } catch (Throwable e) {
            return "!" + (e.getCause() instanceof RuntimeException c && !(e instanceof RuntimeException) ? c : e).getClass().getSimpleName().charAt(0);
        }
    }

    static void copy(Object source, int from, Object target, int to, int length) {
        try {
            System.arraycopy(source, from, target, to, length);
            p("copied", new Object[] {target});
        } catch (RuntimeException e) {
            p("refused", e, e instanceof NullPointerException ? "" : e.getMessage(), target);
        }
    }

    public static void main(String[] args) throws Exception {
        for (Class<?> type : TYPES) {
            Method echo = Main.class.getDeclaredMethod("echo", type);
            StringBuilder calls = new StringBuilder(), stores = new StringBuilder(), typed = new StringBuilder();
            Object array = Array.newInstance(type, 2);
            for (Object value : VALUES) {
                calls.append(' ').append(attempt(() -> echo.invoke(null, value)));
                stores.append(' ').append(attempt(() -> { Array.set(array, 1, value); return Array.get(array, 1); }));
            }
            for (int i = 0; i < 8; i++) {
                String name = Character.toUpperCase(TYPES[i].getName().charAt(0)) + TYPES[i].getName().substring(1);
                Method get = Array.class.getMethod("get" + name, Object.class, int.class), set = Array.class.getMethod("set" + name, Object.class, int.class, TYPES[i]);
                Object value = VALUES[i];
                typed.append(' ').append(attempt(() -> { set.invoke(null, array, 0, value); return Array.get(array, 0); }));
                typed.append('/').append(attempt(() -> get.invoke(null, array, 1)));
            }
            p(type.getName(), calls, "|", stores, "|", typed);
        }
        t("outside", () -> Array.get(new int[1], 1));
        t("no array", () -> Array.getLength("x"));
        t("null", () -> Array.getInt(null, 0));
        t("void", () -> Array.newInstance(void.class, 1));
        t("negative", () -> Array.newInstance(int.class, 1, -1));
        t("no dimensions", () -> Array.newInstance(int.class));
        t("255", () -> Array.newInstance(int.class, new int[255]).getClass().getName().length());
        t("256", () -> Array.newInstance(int[].class, new int[255]));
        t("grid", () -> Array.newInstance(char[].class, 2, 1));

        copy(null, 0, new int[1], 0, 0);
        copy(new int[1], 0, null, 0, 0);
        copy("x", 0, new int[1], 0, 0);
        copy(new int[1], 0, "x", 0, 0);
        copy(new int[1], 0, new long[1], 0, 0);
        copy(new int[1], 0, new Object[1], 0, 0);
        copy(new Object[1], 0, new byte[1], 0, 0);
        copy(new int[1], -1, new int[1], 0, 0);
        copy(new String[1], 0, new String[1], -1, 0);
        copy(new int[1], 0, new int[1], 0, -1);
        copy(new char[2], Integer.MAX_VALUE, new char[2], 0, Integer.MAX_VALUE);
        copy(new Object[3], 0, new Object[2], 1, 2);
        copy(new Object[] {"a", null, 1, "b"}, 0, new String[4], 0, 4);
        copy(new Integer[] {null, 1}, 0, new String[2], 0, 2);
        copy(new int[][] {{1}}, 0, new Cloneable[2], 1, 1);
        copy(new long[1], 1, new long[1], 1, 0);
        short[] overlap = {1, 2, 3, 4, 5};
        copy(overlap, 0, overlap, 1, 4);
        copy(overlap, 2, overlap, 0, 3);
    }
}
