import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntToLongFunction;

/** The library methods that a compiler replaces, at every small length and offset, and then with bad arguments. */
public class Main {
    static final double[] DOUBLES = {0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 1e300, -1e-300, 4503599627370497.0, Double.NaN, Double.NEGATIVE_INFINITY};
    static final long[] LONGS = {0, 1, -1, Long.MIN_VALUE, Long.MAX_VALUE, Integer.MIN_VALUE, 0x0102030405060708L};
    static final Object[] THINGS = {null, "s", 1, new int[1], new String[1], new Object[1][], new StringBuilder()};
    static final Class<?>[] CLASSES = {Object.class, CharSequence.class, Number.class, int[].class, Object[].class, int.class, Comparable[].class};
    static final VarHandle LONG_VIEW = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(64);

    static byte[] bytes(int n) {
        byte[] a = new byte[n];
        for (int i = 0; i < n; i++) a[i] = (byte) (i * 7 % 100 + 1);
        return a;
    }

    static long copy(int i) {
        int n = i % 80, from = i / 80 % 9, to = i / 720 % 9;
        byte[] b = bytes(90);
        System.arraycopy(b, from, b, to, n);
        long[] l = new long[30];
        Object[] o = new Object[90];
        Integer[] boxes = new Integer[90];
        for (int k = 0; k < 90; k++) l[k / 3] = (Integer) (o[k] = boxes[89 - k] = k * 1000);
        System.arraycopy(l, from, l, to, n / 4);
        System.arraycopy(o, from, o, to, n);
        System.arraycopy(boxes, to, o, 0, from);
        System.arraycopy(o, 0, boxes, from, to);
        return Arrays.hashCode(b.clone()) + Arrays.hashCode(l.clone()) * 3L + Arrays.hashCode(o.clone()) * 5L + Arrays.hashCode(boxes);
    }

    static long badCopy(int i) {
        Object from = THINGS[i % THINGS.length], to = THINGS[i / 7 % THINGS.length];
        int[] edges = {0, 1, -1, Integer.MAX_VALUE, Integer.MIN_VALUE};
        System.arraycopy(from, edges[i / 49 % 5], to, edges[i / 245 % 5], edges[i / 1225 % 5]);
        return 1;
    }

    static long fill(int i, int slack) {
        int n = i % 70, from = i / 70 % 5 - slack, to = n + 4 + 2 * slack;
        byte[] b = new byte[n + 5];
        char[] c = new char[n + 5];
        int[] w = new int[n + 5];
        long[] l = new long[n];
        boolean[] z = new boolean[n];
        Arrays.fill(l, -i * 0x123456789L);
        Arrays.fill(z, i % 3 == 0);
        Arrays.fill(b, from, to, (byte) -i);
        Arrays.fill(c, from, to, (char) -i);
        Arrays.fill(w, from, to, -i);
        return Arrays.hashCode(new int[] {Arrays.hashCode(b), Arrays.hashCode(c), Arrays.hashCode(w), Arrays.hashCode(l), Arrays.hashCode(z)});
    }

    static long compare(int i) {
        int n = i % 70, at = i / 70 % 72;
        byte[] a = bytes(n), b = bytes(n + i / 5040 % 2);
        int[] x = new int[n], y = new int[n];
        if (at < n) y[at] = (b[at] ^= 0x80) << 16;
        String s = new String(a, StandardCharsets.ISO_8859_1), t = new String(b, StandardCharsets.ISO_8859_1);
        return Arrays.hashCode(new int[] {Arrays.mismatch(a, b), Arrays.mismatch(x, y), Arrays.compare(a, b), s.compareTo(t), t.compareTo(s), t.hashCode(),
            Arrays.equals(a, b) ? 1 : 0, Arrays.equals(x, y) ? 1 : 0, s.equals(t) ? 1 : 0, Arrays.equals(i > 7000 ? null : a, a) ? 1 : 0,
            t.indexOf(at * 7 % 100 + 129), t.indexOf(at + 1, i % 5), t.indexOf(i > 7000 ? 0x101 : 1, i > 7500 ? 99 : 0),
            new String(b, StandardCharsets.UTF_8).hashCode(), t.getBytes(StandardCharsets.UTF_8).length});
    }

    static long recode(int i) {
        int n = i % 40, at = i / 40 % 50;
        char[] chars = new String(bytes(n), StandardCharsets.ISO_8859_1).toCharArray(), wider = new char[n + 3];
        if (at < n) chars[at] = i % 3 == 0 ? '\u00ff' : '\u0100';
        String s = new String(chars);
        s.getChars(n / 3, n, wider, i % 3);
        StringBuilder text = new StringBuilder("\u20ac").append(s).reverse();
        text.setCharAt(0, (char) i);
        return s.hashCode() + Arrays.hashCode(wider) * 31L + text.toString().hashCode() + (s.equals(new String(chars)) ? 1 : 0);
    }

    static long math(int i) {
        double d = DOUBLES[i % DOUBLES.length], e = DOUBLES[i / 12 % DOUBLES.length];
        long a = LONGS[i % LONGS.length], b = LONGS[i / 7 % LONGS.length];
        return Arrays.hashCode(new double[] {Math.floor(d), Math.ceil(d), Math.rint(d), Math.fma(d, e, 0.1), Math.fma((float) d, (float) e, 0.1f), Math.abs((float) d)})
            + Math.multiplyHigh(a, b) + Math.abs(a) * 3 + Math.abs((int) a) * 5L + Long.reverseBytes(a) + Integer.reverseBytes((int) b);
    }

    static long types(int i) {
        Object o = THINGS[i % THINGS.length];
        boolean[] answers = {CLASSES[i / 7 % CLASSES.length].isInstance(o), CharSequence.class.isInstance(o), int.class.isInstance(o),
            o != null && o.getClass() == String.class, int[].class.isArray(), Runnable.class.isInterface(), int.class.isPrimitive(),
            Object.class.isAssignableFrom(int.class), Number.class.isAssignableFrom(Long.class), System.identityHashCode(o) == 0,
            new WeakReference<>(o).refersTo(THINGS[1])};
        Object made = new Object();
        int hash = made.hashCode();
        synchronized (made) {
            hash -= System.identityHashCode(made);
        }
        return Arrays.hashCode(answers) + hash + ((String[]) Array.newInstance(String.class, i > 7000 ? -1 : 2)).length + Objects.checkIndex(i, 7500);
    }

    static long raw(int i) {
        AtomicInteger word = new AtomicInteger(i);
        AtomicLong pair = new AtomicLong(-i);
        AtomicReferenceArray<Object> things = new AtomicReferenceArray<>(THINGS);
        byte[] b = bytes(20);
        LONG_VIEW.set(b, i % 12, i * 0x0101010101010101L);
        DIRECT.putFloat(i % 9, i).putDouble(20 + i % 9, i).put(40, (byte) -i).putChar(41, (char) -i);
        return word.getAndAdd(-7) + word.compareAndExchange(i - 7 + i % 2, 5) + word.get() + pair.addAndGet(1L << 40) + (pair.compareAndSet(i, 1) ? 1 : 0)
            + (things.compareAndSet(1, THINGS[i % 3], "new") ? 9 : 0) + things.get(1).hashCode() + (long) LONG_VIEW.get(b, i % 5)
            + DIRECT.getLong(i % 30) + DIRECT.get(40) + DIRECT.getShort(41) + ByteBuffer.wrap(b).getInt(i % 16);
    }

    static long functions(int i) {
        double x = i % 3 == 0 ? DOUBLES[i / 3 % DOUBLES.length] : i * 0.37 - 900, y = i % 5 == 0 ? DOUBLES[i / 5 % DOUBLES.length] : 7.0 / i;
        return Arrays.hashCode(new double[] {StrictMath.sin(x), StrictMath.cos(x), StrictMath.sin(y), StrictMath.log(x), StrictMath.tanh(y),
            StrictMath.atan2(x, y), StrictMath.atan2(y, x), StrictMath.IEEEremainder(x, y), x % y, (float) y % (float) x});
    }

    static class Asker {
        static Class<?> direct() { return MethodHandles.lookup().lookupClass(); }

        static Class<?> reflective() {
            try {
                return ((MethodHandles.Lookup) LOOKUP.invoke(null)).lookupClass();
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }

        static final Method LOOKUP = Arrays.stream(MethodHandles.class.getMethods()).filter(m -> m.getName().equals("lookup")).findAny().get();
    }

    static long callers(int i) {
        return (MethodHandles.lookup().lookupClass() == Main.class ? 1 : 0) + (Asker.direct() == Asker.class ? 2 : 0) + (Asker.reflective() == Asker.class ? 4 : 0);
    }

    static void check(String name, IntToLongFunction f) {
        long sum = 0;
        for (int i = 0; i < 8000; i++) {
            try {
                sum = sum * 31 + f.applyAsLong(i);
            } catch (RuntimeException e) {
                sum = sum * 37 + e.getClass().getName().hashCode();
            }
        }
        System.out.println(name + ": " + sum);
    }

    public static void main(String[] args) {
        check("copy", Main::copy);
        check("bad copy", Main::badCopy);
        check("fill", i -> fill(i, i > 7000 ? 1 : 0));
        check("compare", Main::compare);
        check("recode", Main::recode);
        check("math", Main::math);
        check("functions", Main::functions);
        check("callers", Main::callers);
        check("types", Main::types);
        check("raw", Main::raw);
    }
}
