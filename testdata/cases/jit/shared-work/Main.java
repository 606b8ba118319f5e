/** Work that a compiler does once, early or not at all: first on tame operands until it is hot, then on the edges. */
public class Main {
    static final long[] EDGES = {0, 1, -1, 2, 7, -10, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 31, 1L << 32, -(1L << 32),
        3037000499L, 3037000500L, -3037000500L, Long.MAX_VALUE, Long.MIN_VALUE};
    static final String[] WORDS = {"Aa", "BB", "one", "two", "", "C#", "other"};
    static long sum;

    interface Work {
        void run(long x, long y);
    }

    static void check(String name, Work work) {
        final int tame = 3000;
        long digest = 0;
        for (int round = 0; round < tame + EDGES.length * EDGES.length; round++) {
            int edge = round - tame;
            sum = 0;
            try {
                if (edge < 0) work.run(round * 1001L, round % 13 + 1);
                else work.run(EDGES[edge / EDGES.length], EDGES[edge % EDGES.length]);
            } catch (RuntimeException e) {
                digest += e.getClass().getName().length();
            }
            digest = digest * 31 + sum;
        }
        System.out.println(name + ": " + digest);
    }

    static void addShares(int whole, int... parts) {
        for (int part : parts) sum += whole / part;
    }

    static int valueOf(String word) {
        switch (word) {
            case "Aa": return 1;
            case "BB": sum++; // its hash is that of "Aa" and of "C#"
            case "one": return 2;
            case "": return 3;
            default: return -1;
        }
    }

    public static void main(String[] args) {
        check("invariant quotient", (x, y) -> { for (int i = 0; i < 20; i++) { sum += i; sum ^= x / y; } });
        check("invariant remainder", (x, y) -> { for (int i = 0; i < 20; i++) { sum += i; sum ^= (int) x % (int) y; } });
        check("in a loop that does not run", (x, y) -> { for (int i = 0; i < (y & 15); i++) sum += x / y + i; });
        check("behind a test", (x, y) -> { for (int i = 0; i < 20; i++) if (y != 0 && i != 3) sum += x / y + i; });
        check("behind the counter", (x, y) -> { for (int i = 0; i < 20; i++) if (i < y) sum += (int) x / (int) y; });
        check("invariant doubles", (x, y) -> { for (int i = 0; i < 20; i++) sum += (long) ((double) x / y + (double) x % y * i); });
        check("quotient first", (x, y) -> sum = x / y * 3 + x % y);
        check("remainder first", (x, y) -> sum = (int) x % (int) y * 3 + (int) x / (int) y);
        check("remainder on one path", (x, y) -> sum = x / y + ((x & 1) == 0 ? x % y : 5));
        check("quotient on one path", (x, y) -> sum = x % y + ((x & 1) == 0 ? x / y : 5));
        check("one on each path", (x, y) -> sum = (x & 1) == 0 ? x / y : x % y);
        check("digits", (x, y) -> { for (long n = x; n != 0; n /= 10) sum = sum * 7 + n % 10; });
        check("days and hours", (x, y) -> sum = (int) x % 60 + (int) x / 60 % 60 * 100 + (int) x / 60 / 60 * 10_000L);
        check("negative base", (x, y) -> sum = x % -7 * 3 + x / -7 + (int) x / -1 + (int) x % -1);
        check("exact product", (x, y) -> sum = Math.multiplyExact(x, y));
        check("exact product with an int", (x, y) -> sum = Math.multiplyExact(x, (int) y));
        check("variable arguments", (x, y) -> addShares((int) x, 3, (int) y, (int) y + 1));
        check("switch on a string", (x, y) -> sum += valueOf(y == 0 ? null : WORDS[Math.floorMod(x + y, WORDS.length)]));
    }
}
