import java.util.function.Function;
import java.util.function.IntUnaryOperator;

/** What generated methods use, and the driver that calls them. */
class World {
    static class A implements Cloneable {
        int x;
        byte small;
        long wide;
        double real;
        Integer box;
        A next;

        A(int x) { this.x = x; }

        A(int x, A next) {
            this.x = x;
            this.next = next;
        }

        int value() { return x + 1; }

        synchronized int add(int n) { return x += n; }

        A with(int n) { return new A(x + n, next); }

        @Override
        public A clone() {
            try {
                return (A) super.clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static class B extends A {
        final float first;

        B(int x) {
            super(x);
            first = x;
        }

        @Override
        int value() { return x * 3 + (int) first; }

        @Override
        A with(int n) { return n % 2 == 0 ? this : new B(n); }
    }

    static class C extends A {
        C(A next) { super(7, next); }

        @Override
        int value() { return next == null ? 5 : next.x; }
    }

    record P(int n, A a, Object o) {}

    static class Carrier extends RuntimeException {
        final A load;

        Carrier(A load) {
            super(null, null, false, false);
            this.load = load;
        }
    }

    // Where objects escape to.
    static A kept, other;
    static Object any;
    static int[] numbers;

    /** The rare path that is open, or 0. */
    static int rare;

    private static long hash;

    static void see(long n) { hash = hash * 31 + n; }

    static void see(boolean holds) { see(holds ? 1 : 2); }

    static void see(A a) {
        for (int i = 0; i < 3 && a != null; i++, a = a.next) {
            see(a.x);
            see(a.small + a.wide + (long) a.real);
            see(a.box == null ? -7 : a.box);
            see(a instanceof B);
        }
    }

    static <T, U> U map(T t, Function<T, U> f) { return f.apply(t); }

    static void mayKeep(A a, int n) {
        a.x += String.valueOf(n).length();
        if (n % 5 == 0) other = a;
    }

    static int mayThrow(int n, A a) {
        if (n % 5 == rare - 1) throw new Carrier(a);
        return n + 1;
    }

    static int triangle(int n) {
        int sum = 0;
        for (int k = 1; k <= (n & 3); k++) sum += k;
        return sum;
    }

    /** Has more arguments than there are registers for, and is not inlined to the end. */
    static double recur(A a, double d, int n, long l, float f, Integer b, double e, int i, A c, long m) {
        return (n & 7) == 0 ? d + f : recur(c, e, n - 1, m, f + 1, b + 1, d, i, a, l) / 2 + a.x + l + b + i - e;
    }

    static void drive(int number, IntUnaryOperator method) {
        hash = 0;
        other = null;
        any = null;
        numbers = new int[4];
        for (int call = 0; call < 900; call++) {
            if (call % 64 == 0) kept = new A(call);
            rare = call >= 300 && call % 25 == 24 ? call / 150 - 1 : 0;
            try {
                see(method.applyAsInt(call * 7 % 400 - 20));
            } catch (Carrier e) {
                see(e.load);
            } catch (RuntimeException e) {
                see(e.getClass().getName().length());
            }
            seeEscaped();
        }
        System.out.println(number + " " + hash);
    }

    private static void seeEscaped() {
        see(kept);
        see(other);
        see(numbers[0]);
        if (any instanceof A a) see(a);
        if (any instanceof A[] array) see(array[0]);
        if (any instanceof Number n) see(n.longValue());
        if (any instanceof P p) see(p.a());
        if (any instanceof IntUnaryOperator f) see(f.applyAsInt(1));
    }
}
