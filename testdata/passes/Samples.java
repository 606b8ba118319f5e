import java.util.Optional;
import java.util.Random;
import java.util.function.IntUnaryOperator;

/** For each of some passes, a method of its name that it was made for. `make pass-samples` times them. */
public class Samples {
    static final int N = 4096;
    static final int[] A = new Random(1).ints(N, 0, 1000).toArray(), B = new int[N];
    static final int[] NOISE = new Random(2).ints(32 * N, 0, 1000).toArray();
    static final long[] LONGS = new long[N];
    static final byte[] BYTES = new byte[N];
    static final Samples SELF = new Samples();

    // What the compiler cannot take for constants.
    static int scale = 7, mode;
    static Object kept;

    long total;

    record Point(int x, int y) {}

    public static long gvn() {
        long sum = 0;
        for (int a : A) sum += a / scale + (a / scale >> 1) + (a / scale >> 2);
        return sum;
    }

    static final class Chain { Chain next = this; }

    public static long loads() {
        Chain chain = kept instanceof Chain c ? c : new Chain();
        long count = 0;
        for (int i = 0; i < N; i++) {
            if (chain.next.next != null && chain.next.next.next != null) chain = chain.next.next.next;
            chain.next = chain;
            if (chain.next.next.next == chain) count++;
        }
        kept = chain;
        return count;
    }

    static boolean isLetter(int c) { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'; }

    public static long jumps() {
        int count = 0;
        for (int i = 0; i < N; i++) {
            if (isLetter(i >> 2 & 127)) B[count++] = i;
        }
        return count;
    }

    static final class Stage {
        IntUnaryOperator step;

        int apply(int n) { return step.applyAsInt(n); }
    }

    static int through(IntUnaryOperator step, int n) {
        Stage stage = new Stage();
        stage.step = step;
        return stage.apply(n);
    }

    public static long late() {
        long sum = 0;
        for (int a : A) {
            sum += through(n -> n + a, 1) + through(n -> n * a, 2) + through(n -> n ^ a, 3) + through(n -> n - a, 4);
        }
        return sum;
    }

    public static long partial() {
        long sum = 0;
        for (int a : A) {
            Point point = new Point(a, a * 3);
            if (a < 20) kept = point;
            sum += Optional.of(point).filter(p -> p.x() > 100).map(p -> new Point(p.y(), 1)).map(Point::x).orElse(0);
        }
        return sum;
    }

    public static long boxes() {
        Long sum = 0L;
        for (Integer a : A) sum += a;
        return sum;
    }

    synchronized void add(int n) { total += n; }

    public static long coarsen() {
        SELF.total = 0;
        for (int a : A) {
            SELF.add(a);
            SELF.add(1);
            SELF.add(a >> 1);
        }
        return SELF.total;
    }

    public static long promote() {
        SELF.total = 0;
        for (int i = 0; i < N; i++) SELF.total += A[i];
        return SELF.total;
    }

    public static long peel() {
        boolean first = true;
        for (int i = 0; i < N; i++) {
            B[i] = first ? A[i] : A[i] - A[i - 1];
            first = false;
        }
        return B[N - 1];
    }

    public static long unswitch() {
        for (mode = 0; mode < 2; mode++) {
            for (int i = 0; i < N; i++) {
                if (mode == 0) B[i] = A[i] + 1;
                else LONGS[i] = A[i];
            }
        }
        return B[9] + LONGS[9];
    }

    public static long strips() {
        long sum = 0;
        for (long i = 0; i < A.length; i++) sum += A[(int) i];
        return sum;
    }

    public static long fullunroll() {
        for (int i = 0; i < N - 3; i++) {
            int sum = 0;
            for (int k = 0; k < 3; k++) sum += A[i + k] * (k + 1);
            B[i] = sum;
        }
        return B[9];
    }

    public static long vectorize() {
        for (int i = 0; i < N; i++) B[i] = A[i] * scale + 1;
        return B[9];
    }

    public static long unroll() {
        int sum = 0;
        for (int i = 0; i < N; i++) B[i] = sum += A[i];
        return sum;
    }

    public static long selects() {
        int level = 0;
        for (int n : NOISE) level = n > 500 ? level + n : level >> 1;
        return level;
    }

    public static long offsets() {
        int base = scale;
        for (int i = 0; i < N - 16; i += 4) {
            int pixel = A[i];
            BYTES[base + i] = (byte) pixel;
            BYTES[base + i + 1] = (byte) (pixel >> 8);
            BYTES[base + i + 2] = (byte) (pixel >> 4);
            BYTES[base + i + 3] = (byte) (pixel >> 3);
        }
        return BYTES[9];
    }

    public static long divmod() {
        long sum = 0;
        for (int a : A) sum += a / scale ^ a % scale;
        return sum;
    }
}
