import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;
import java.util.function.*;

/** Hot calls with many arguments, throws through several frames, clones, and classes that come and go. */
public class Main {
    interface Wide {
        double of(int a, double b, long c, float d, Object e, long f, double g, int h, int i, long j, float k,
                double l, double m, double n, double o, float p, int q);
    }

    static double wide(int a, double b, long c, float d, Object e, long f, double g, int h, int i, long j, float k,
            double l, double m, double n, double o, float p, int q) {
        return a + 2 * b + 3 * c + 4 * d + e.hashCode() + 5 * f + 6 * g + 7 * h + 8 * i + 9 * j + 10 * k + 11 * l
                + 12 * m + 13 * n + 14 * o + 15 * p + 16 * q;
    }

    static final class Quiet extends RuntimeException {
        Quiet() { super(null, null, false, false); }
    }

    static int unwound;

    static int descend(int depth, int i) {
        if (depth == 0) {
            if (i % 3 == 0) throw new Quiet();
            return 100 / (i % 5);
        }
        if (depth == 7) {
            synchronized (Main.class) { return descend(depth - 1, i) + 1; }
        }
        return depth == 12 ? guarded(depth, i) : descend(depth - 1, i) + 1;
    }

    static int guarded(int depth, int i) {
        try {
            return descend(depth - 1, i);
        } catch (ArithmeticException e) {
            return -1;
        } finally {
            unwound++;
        }
    }

    static int element(int[] array, int i) { return array[i]; }

    /** Only one of these handlers looks at what it catches. */
    static int faults(int[] array, Object number, int i) {
        int sum = 0;
        try {
            sum += 10;
            sum += element(array, i % 5);
        } catch (ArrayIndexOutOfBoundsException e) {
            sum += 100;
        } catch (NullPointerException e) {
            sum += e.getStackTrace() == null ? 0 : 200;
        }
        try {
            synchronized (Main.class) { sum += (Integer) number / (i % 3); }
        } catch (RuntimeException e) {
            sum += 1000;
        }
        try {
            return sum + (Integer) number % (i % 7);
        } catch (ArithmeticException | ClassCastException e) {
            return -sum;
        }
    }

    static class Sheep implements Cloneable {
        byte age = 3;
        volatile long wool = -1;
        Object name = "Dolly";

        Sheep copy() throws CloneNotSupportedException { return (Sheep) clone(); }
    }

    static final class Lamb extends Sheep {
        double weight = 2.5;
    }

    static class Goat {
        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    interface Meter { int read(); }

    static class Base implements Meter {
        public int read() { return 1; }
    }

    static class First extends Base {}
    static class Second extends Base {}

    static class Third extends Base {
        @Override public int read() { return 20; }
    }

    static class Stranger implements Meter {
        public int read() { return 300; }
    }

    static long readAll(Meter[] meters) {
        long sum = 0;
        for (int i = 0; i < 30_000; i++) sum += meters[i % meters.length].read();
        return sum;
    }

    public static final class Plugin implements Comparator<Integer> {
        static final Integer[] PIVOT = {50};

        public int compare(Integer a, Integer b) { return Integer.compare(a ^ PIVOT[0], b ^ PIVOT[0]); }
    }

    /** The JDK's sort inlines the plug-in's comparator, and must not keep its loader alive. */
    @SuppressWarnings("unchecked")
    static WeakReference<ClassLoader> sortWithPlugin() throws Exception {
        URL[] path = {Main.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            var order = (Comparator<Integer>) loader.loadClass("Main$Plugin").getConstructor().newInstance();
            Integer[] numbers = new Integer[100];
            for (int round = 0; round < 150; round++) {
                Arrays.setAll(numbers, i -> i * 37 % 100);
                Arrays.sort(numbers, order);
            }
            Check.p("sorted", numbers[0], numbers[99]);
            return new WeakReference<>(loader);
        }
    }

    static String copies(Sheep sheep, Object[] array, Class<?> type, int i) throws Exception {
        Sheep twin = sheep.copy();
        Object[] same = array.clone();
        Object made = Array.newInstance(type, i % 3);
        int[][] rows = new int[2][i % 3];
        CharSequence[] texts = new CharSequence[array.length];
        String stored;
        try {
            System.arraycopy(array, 0, texts, 0, array.length);
            stored = "all";
        } catch (ArrayStoreException e) {
            stored = "some";
        }
        return twin.getClass().getName() + twin.age + twin.wool + twin.name + (twin != sheep)
                + (twin instanceof Lamb lamb ? lamb.weight : 0) + same.getClass() + Arrays.toString(same)
                + made.getClass() + Array.getLength(made) + rows[1].length + (rows[0] != rows[1]) + stored
                + Arrays.toString(texts) + type.getSuperclass() + type.getModifiers() + type.isInterface()
                + type.isAssignableFrom(String.class) + Base.class.isAssignableFrom(type);
    }

    public static void main(String[] args) throws Exception {
        Wide proxy = (Wide) Proxy.newProxyInstance(Main.class.getClassLoader(), new Class<?>[] {Wide.class},
                (self, method, values) -> (double) Arrays.hashCode(values));
        Wide[] targets = {Main::wide, Main::wide, Main::wide, Main::wide};
        double sum = 0;
        for (int i = 0; i < 20_000; i++) {
            Wide target = i % 5000 == 4999 ? proxy : targets[i & 3];
            sum += target.of(i, .5, -i, 1.5f, "e", 1L << 33, i, 2, 3, 4, i, 6, 7, 8, -i, 9, 10);
        }
        Check.p("wide", sum);

        long total = 0;
        for (int i = 0; i < 20_000; i++) {
            try {
                total += descend(i % 16, i);
            } catch (Quiet | ArithmeticException e) {
                total += 1000;
            }
        }
        Check.p("thrown", total, unwound, Thread.holdsLock(Main.class));

        for (int i = 0; i < 30_000; i++) {
            total = total * 3 + faults(i > 25_000 && i % 11 == 0 ? null : new int[] {1, 2, 3}, i % 13 == 0 ? "text" : 9, i);
        }
        Check.p("faults", total, Thread.holdsLock(Main.class));

        Object[][] arrays = {{"a", null, new StringBuilder("b")}, new String[] {"c"}, {"d", 5, "e"}};
        Class<?>[] types = {String.class, int.class, Comparable.class, First.class, long[].class, Object.class, Base.class};
        Set<String> seen = new TreeSet<>();
        for (int i = 0; i < 12_000; i++) {
            seen.add(copies(i > 9000 && i % 2 == 0 ? new Lamb() : new Sheep(), arrays[i % 3], types[i % 7], i));
        }
        seen.forEach(System.out::println);
        Check.t("not cloneable", () -> new Goat().copy());
        Check.t("negative length", () -> copies(new Sheep(), arrays[0], String.class, -1));

        Check.p("one implementor", readAll(new Meter[] {new Base(), new First(), new Second(), new Base() {}}));
        Check.p("an override", readAll(new Meter[] {new Base(), (Meter) Class.forName("Main$Third").getDeclaredConstructor().newInstance()}));
        Check.p("another", readAll(new Meter[] {new Base(), (Meter) Class.forName("Main$Stranger").getDeclaredConstructor().newInstance()}));

        for (int round = 0; round < 3; round++) {
            WeakReference<ClassLoader> loader = sortWithPlugin();
            for (int i = 0; i < 50 && loader.get() != null; i++) {
                System.gc();
                Thread.sleep(10);
            }
            Check.p("unloaded", loader.get() == null);
        }
    }
}
