import java.util.Arrays;

/** Loops whose checks a compiler moves or drops: first in bounds until they are hot, then at the edges of arrays and of int. */
public class Main {
    static final int MAX = Integer.MAX_VALUE, MIN = Integer.MIN_VALUE;
    static long sum;

    interface Loop {
        void run(int[] a, int from, int to, int k);
    }

    static class Box {
        int value;
        int[] items = {1, 2, 3};
    }

    /** The turns that a loop may take before it is known to have wrapped round. */
    static void count(int i) {
        if (((sum += ((long) i << 8) + 1) & 255) == 200) throw new IllegalStateException();
    }

    static void check(String name, Loop loop) {
        long digest = 0;
        int[] edges = {0, 1, 40, 63, 64, 65, -1, -4, MAX, MAX - 1, MAX - 4, MIN, MIN + 1, MIN + 5};
        for (int round = 0; round < 1500 + edges.length * edges.length * 4; round++) {
            int[] a = new int[64];
            Arrays.setAll(a, i -> i * i);
            int edge = round - 1500, from = round % 3, to = 20 + round % 9, k = 1 + round % 2;
            if (edge >= 0) {
                from = edges[edge % edges.length];
                to = edges[edge / edges.length % edges.length];
                k = new int[] {1, 3, -1, MAX}[edge / edges.length / edges.length];
            }
            try {
                sum = 0;
                loop.run(edge % 97 == 96 ? null : a, from, to, k);
            } catch (RuntimeException e) {
                digest += e instanceof NullPointerException ? 1 : String.valueOf(e.getMessage()).hashCode();
            }
            digest = digest * 31 + sum + Arrays.hashCode(a);
        }
        System.out.println(name + ": " + digest);
    }

    public static void main(String[] args) {
        check("up", (a, from, to, k) -> { for (int i = from; i < to; i++) a[i] += i; });
        check("up to and with", (a, from, to, k) -> { for (int i = from; i <= to; i++) a[i + 1] = a[i] + k; });
        check("down", (a, from, to, k) -> { for (int i = to; i > from; i--) a[i - 1] ^= a[i]; });
        check("down by three", (a, from, to, k) -> { for (int i = to; i >= from; i -= 3) sum += a[i]; });
        check("by a variable", (a, from, to, k) -> { for (int i = from; i < to; i += k) a[i]++; });
        check("with an offset", (a, from, to, k) -> { for (int i = from; i + 4 <= to; i += 4) sum += a[i] * a[i + 3]; });
        check("scaled", (a, from, to, k) -> { for (int i = from; i < to; i++) a[2 * i + k] = a[i >>> 1] + a[i >> 2]; });
        check("mirrored", (a, from, to, k) -> { for (int i = from; i < to; i++) a[to - i] -= a[i - from]; });
        check("left early", (a, from, to, k) -> { for (int i = from; i < to; i++) if ((sum += a[i]) > 9000) break; });
        check("now and then", (a, from, to, k) -> { for (int i = from; i < to; i++) { count(i); if (i > 0) sum += a[i - 1] << 8; } });
        check("wrapping up", (a, from, to, k) -> { for (int i = from; i <= to; i += 2) count(i); });
        check("wrapping down", (a, from, to, k) -> { for (int i = to; i - 2 > from; i -= 5) count(i); });
        check("fixed turns", (a, from, to, k) -> { for (int i = 7; i >= 0; i--) sum = sum << 3 ^ a[from + i]; });
        check("nested", (a, from, to, k) -> { for (int i = 0; i < 3; i++) for (int j = from; j < to; j++) a[i * k + j] += a[j]; });
        check("invariant division", (a, from, to, k) -> { for (int i = 0; i < (to & 7); i++) { a[i] = i; sum += to / (from + 1); } });
        check("aliased", (a, from, to, k) -> {
            Box one = new Box(), other = from == 64 ? one : to == 64 ? null : new Box();
            for (int i = 0; i < (to & 15) + 1; i++) {
                sum += one.value + one.items[1];
                other.value += i;
                other.items[k & 1]++;
            }
        });
        check("cast", (a, from, to, k) -> {
            Object o = from == 63 ? "text" : new Box();
            for (int i = 0; i < (to & 7); i++) if (i > k) sum += ((Box) o).items.length;
        });
    }
}
