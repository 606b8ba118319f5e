import java.util.Arrays;

/** Loops that are vectorized or mined in strips, on the arguments that they were not warmed up with. */
public class Main {
    static final int HOT = 400, MANY = 2_500_000;
    static int total;

    static void add(int[] to, int at, int[] from, int start, int count) {
        for (int i = 0; i < count; i++) to[at + i] = from[start + i] + 1;
    }

    static void addDown(byte[] to, int at, byte[] from, int start, int count) {
        for (int i = count - 1; i >= 0; i--) to[at + i] = (byte) (from[start + i] + 1);
    }

    static void scaleByElement(int[] a, int[] by, int k) {
        for (int i = 0; i < a.length; i++) a[i] *= by[k];
    }

    static void sumIntoElement(int[] into, int k, int[] a, int[] other) {
        for (int i = 0; i < a.length; i++) {
            other[i] = i;
            into[k] += a[i];
        }
    }

    static int lastButOne(int[] a, int[] b) {
        int previous = -1;
        for (int i = 0; i < a.length; i++) {
            b[i] = 7;
            total = previous;
            previous = a[i];
        }
        return total;
    }

    static float greatest(float[] a, float start) {
        for (float x : a) start = Math.max(start, x);
        return start;
    }

    static void clamp(double[] to, double[] from) {
        for (int i = 0; i < to.length; i++) to[i] = Math.min(Math.max(from[i], 0), from[i + 1]);
    }

    static int find(short[] a, int x, int count) {
        for (int i = 0; i < count; i++) if (a[i] == x) return i;
        return -1;
    }

    static long upTo(long from, long to, int fuel) {
        long sum = 0;
        for (long i = from; i <= to; i += 3) {
            sum = sum * 3 + i;
            if (--fuel == 0) break;
        }
        return sum;
    }

    static long downTo(long from, long to) {
        long sum = 0;
        for (long i = from; i != to; i--) sum += i ^ i >>> 7;
        return sum;
    }

    static int hash(int from, int to) {
        int h = 0;
        for (int i = from; i < to; i++) h = 31 * h + i;
        return h;
    }

    static int[] numbers(int length) {
        int[] a = new int[length];
        Arrays.setAll(a, i -> i * i % 11 + 2);
        return a;
    }

    static void warm() {
        int[] a = numbers(200), b = numbers(200), c = numbers(200);
        for (int round = 0; round < HOT; round++) {
            add(a, 1, b, 2, 150);
            addDown(new byte[200], 1, new byte[200], 2, 150);
            scaleByElement(a, b, 5);
            sumIntoElement(a, 5, b, c);
            lastButOne(a, c);
            greatest(new float[200], 1);
            clamp(new double[200], new double[201]);
            find(new short[200], round % 8, 200);
            upTo(round, 900, 250 + round % 100);
            downTo(200, round % 8);
            hash(round % 8, 200);
        }
    }

    static void overlaps() {
        int digest = 0;
        for (int count : new int[] {0, 7, 8, 9, 31, 32, 33, 100}) {
            for (int distance = -34; distance <= 34; distance++) {
                int[] ints = numbers(200);
                byte[] bytes = new byte[200];
                add(ints, 40 + distance, ints, 40, count);
                addDown(bytes, 40 + distance, bytes, 40, count);
                digest = (digest * 31 + Arrays.hashCode(ints)) * 31 + Arrays.hashCode(bytes);
            }
        }
        for (int at = 0; at < 20; at++) {
            int[] ints = numbers(700);
            add(ints, at, ints, 10, 600 + at);
            digest = digest * 31 + Arrays.hashCode(ints);
        }
        for (int length = 16; length < 36; length++) {
            int[] a = numbers(length), b = numbers(length);
            scaleByElement(a, a, 5);
            sumIntoElement(b, 9, b, new int[length]);
            sumIntoElement(b, 3, a, new int[length]);
            digest = (digest * 31 + Arrays.hashCode(a)) * 31 + Arrays.hashCode(b) + lastButOne(a, new int[length]);
        }
        System.out.println("overlaps " + digest);
    }

    static void floats() {
        float[] a = new float[70];
        Arrays.fill(a, -0f);
        System.out.println("negative zeros " + greatest(a, -1));
        a[21] = 0;
        System.out.println("one positive zero " + greatest(a, -1));
        a[35] = Float.NaN;
        System.out.println("a NaN " + greatest(a, 1) + ", and from one " + greatest(new float[70], Float.NaN));
        double[] edges = {-0d, 0, 1, -0d, -0d, Double.NaN, 0, -2, Double.NaN, 3, 0}, from = new double[45], to = new double[44];
        Arrays.setAll(from, i -> edges[i % edges.length]);
        clamp(to, from);
        System.out.println("clamped " + Arrays.toString(to));
    }

    static void exits() {
        short[] a = new short[90];
        for (int i = 0; i < a.length; i++) a[i] = (short) (i * 1000);
        int sum = 0;
        for (short x : a) sum = sum * 31 + find(a, x, a.length);
        System.out.println("found " + sum + ", and before the end " + find(a, a[80], 500));
        int[] written = new int[50];
        try {
            add(written, 0, numbers(45), 0, 50);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println("written before the fault " + Arrays.toString(written));
        }
    }

    static void strips() {
        System.out.println("wraps " + upTo(Long.MAX_VALUE - 100, Long.MAX_VALUE, 80));
        System.out.println("far apart " + upTo(Long.MIN_VALUE, Long.MAX_VALUE, 300_000));
        System.out.println("ends " + upTo(-5, 900_000, -1) + " " + upTo(1, 0, -1) + " " + upTo(4, 4, -1));
        System.out.println("down " + downTo(1L << 40, (1L << 40) - 300_000));
        System.out.println("down through the least " + downTo(Long.MIN_VALUE + 50, Long.MAX_VALUE - 50));
        System.out.println("many " + hash(0, MANY) + " " + hash(Integer.MAX_VALUE - MANY, Integer.MAX_VALUE) + " " + hash(9, 3));
    }

    public static void main(String[] args) {
        warm();
        overlaps();
        floats();
        exits();
        strips();
    }
}
