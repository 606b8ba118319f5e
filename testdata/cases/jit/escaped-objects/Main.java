import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Arrays;

/** Objects that stay inside a hot method, until a rare path, a fault or a new class lets them out. */
public class Main {
    static class Cell {
        byte b;
        char c;
        boolean z;
        long l;
        double d;
        float f;
        Object next;

        synchronized long add(int i, boolean rare) {
            l += i;
            return rare ? look(this) : l;
        }

        @Override public String toString() { return b + " " + (int) c + " " + z + " " + l + " " + d + " " + f + " " + next; }
    }

    static class Step {
        int take(int i) { return i; }
    }

    static class Later extends Step {
        @Override int take(int i) { return -i; }
    }

    static Step step = new Step();
    static final Object OUTER = new Object();

    static long look(Object o) {
        System.gc();
        System.out.println("  " + (o instanceof int[] a ? Arrays.toString(a) : o) + ", locked " + Thread.holdsLock(o) + ", outer " + Thread.holdsLock(OUTER));
        return 1;
    }

    static long nested(int i, boolean rare) {
        Cell inner = new Cell(), outer = new Cell();
        int[] array = {i, 2, 3};
        inner.b = (byte) (i + 130);
        inner.c = (char) -i;
        outer.next = inner;
        for (int k = 0; k < (i & 3) + 1; k++) {
            outer.d += k;
            if (k % 2 == 0) inner.f -= 0.5f;
            else outer.z = !outer.z;
            array[1] += k;
        }
        if (rare) return look(outer) + look(array) + (outer.next == inner ? 10 : 20);
        return inner.b + inner.c + (long) (outer.d + inner.f) + array[1];
    }

    static long locked(int i, boolean rare) {
        Cell first = new Cell(), second = new Cell();
        synchronized (first) {
            synchronized (OUTER) {
                long result = second.add(i, rare) + first.add(1, rare);
                if (rare) look(second);
                return result;
            }
        }
    }

    static long faulty(int i, boolean rare) {
        Cell cell = new Cell();
        try {
            synchronized (cell) {
                cell.l = i;
                cell.l += 100 / (rare ? 0 : 1);
            }
        } catch (ArithmeticException e) {
            return look(cell);
        }
        return cell.l;
    }

    /** Too large to inline, so that the class is loaded while its caller waits in a call. */
    static Object load(int i, boolean rare) {
        if (i < 0) return "" + i + i + i + load(i + 1, rare) + load(i + 2, rare) + load(i + 3, rare);
        try {
            if (rare) step = (Step) Class.forName("Main$Later").getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
        return OUTER;
    }

    static long overridden(int i, boolean rare) {
        Cell cell = new Cell();
        synchronized (cell) {
            cell.l = step.take(i);
            Object result = load(i, rare);
            cell.l = cell.l * 3 + step.take(i + 1);
            return result == OUTER ? cell.l : 0;
        }
    }

    static long fenced(int i, boolean rare) {
        Object kept = new Cell();
        WeakReference<Object> weak = new WeakReference<>(kept);
        if (i % 10_000 == 0) System.gc();
        long result = weak.get() == null ? 1 << 20 : 1;
        Reference.reachabilityFence(kept);
        return result;
    }

    interface Trial {
        long run(int i, boolean rare);
    }

    static void check(String name, Trial trial) {
        long sum = 0;
        for (int i = 0; i < 60_000; i++) sum = sum * 31 + trial.run(i, i == 50_001 || i == 59_998);
        System.out.println(name + ": " + sum);
    }

    public static void main(String[] args) {
        check("nested", Main::nested);
        check("locked", Main::locked);
        check("faulty", Main::faulty);
        check("overridden", Main::overridden);
        check("fenced", Main::fenced);
    }
}
