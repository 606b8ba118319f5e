import java.util.Arrays;
import java.util.function.LongUnaryOperator;

/** The state that generated code shares, and the superclass of each Batch. */
public abstract class World {
    // Not constants to javac, so that they are read from their fields.
    public static final int FINAL_I = Integer.parseInt("-7");
    public static final long FINAL_J = FINAL_I * 0x123456789L;
    public static final float FINAL_F = FINAL_I / 2f;
    public static final double FINAL_D = FINAL_I / 3d;

    public static boolean z;
    public static byte b;
    public static char c;
    public static short s;
    public static int i, trace, fuel;
    public static long j;
    public static float f;
    public static double d;
    public static volatile int volatileI;
    public static volatile long volatileJ;
    public static volatile float volatileF;
    public static volatile double volatileD;
    public static Node next;
    public static Object any;
    public static boolean[] arrayZ;
    public static byte[] arrayB;
    public static char[] arrayC;
    public static short[] arrayS;
    public static int[] arrayI;
    public static long[] arrayJ;
    public static float[] arrayF;
    public static double[] arrayD;
    public static int[][] grid;
    public static Node[] nodes;
    /** One object of each class, which generated code only reads. */
    public static Node[] receivers;

    static final int PADDING = 40;
    static final int[] LENGTHS = {0, 4, 8, 16, 16, 24, 32, 32, 44, 64, 64, 96, 140, 16, 32, 520};
    /** Differs from call to call. */
    static int turn;

    /** How many of the next calls of digest collect garbage. */
    static int collections;

    /** Makes a Base, a Left or a Right, for a kind of 0, 1 or 2. */
    public abstract Node make(int kind, int id);

    public abstract long call(int family, int a, int b, long j, float f, double d, int[] ints, Node node);

    static void reset(int n, Node[] objects) {
        z = (n & 1) != 0;
        b = (byte) n;
        s = (short) -n;
        c = (char) n;
        i = volatileI = n;
        j = volatileJ = n * 0x100000001L;
        f = volatileF = n / 4f;
        d = volatileD = n / -8d;
        trace = 0;
        fuel = 3;
        arrayZ = new boolean[] {true, false, z, true};
        arrayB = new byte[] {b, -128, 127, -1, 3};
        arrayC = new char[] {c, 0xffff, 'a', 0x8000};
        arrayS = new short[] {s, -32768, 32767, 2, 9};
        arrayI = new int[] {n, 1, -2, Integer.MAX_VALUE, 7, 0};
        arrayJ = new long[] {j, 3, Long.MIN_VALUE, -1};
        arrayF = new float[] {f, -0f, 1.5f, 3e9f};
        arrayD = new double[] {d, 0.1, -2.5, 1e19};
        grid = new int[][] {arrayI, {4, 3, 2, n}, arrayI, {n, 5, 6, 7, 8}};
        receivers = objects;
        nodes = new Node[] {objects[0], objects[1], objects[2], objects[3]};
        next = objects[0];
        any = objects[1];
    }

    static Object[] state() {
        return new Object[] {next, any, arrayZ, arrayB, arrayC, arrayS, arrayI, arrayJ, arrayF, arrayD, grid, nodes};
    }

    static int digestAll() {
        int h = ((((trace * 31 + (z ? 1 : 0)) * 31 + b) * 31 + c) * 31 + s) * 31 + i;
        long wide = (j * 31 + volatileJ) * 31 + Double.doubleToLongBits(d) * 7 + Double.doubleToLongBits(volatileD);
        h = ((h * 31 + volatileI) * 31 + Float.floatToIntBits(f)) * 31 + Float.floatToIntBits(volatileF);
        h = h * 31 + (int) (wide ^ wide >>> 32);
        for (Object o : state()) h = h * 31 + digest(o);
        for (int n = 0; n < 4; n++) if (receivers[n] != nodes[n]) h = h * 31 + receivers[n].digest();
        return h;
    }

    /** A hash that is the same on every JVM. */
    public static int digest(Object o) {
        if (collections > 0 && collections-- > 0) System.gc();
        if (o instanceof Node node) return node.digest();
        if (o instanceof int[] a) return Arrays.hashCode(a);
        if (o instanceof Object[] a) {
            int h = 1;
            for (Object element : a) h = h * 31 + digest(element);
            return h;
        }
        if (o instanceof long[] a) return Arrays.hashCode(a);
        if (o instanceof float[] a) return Arrays.hashCode(a);
        if (o instanceof double[] a) return Arrays.hashCode(a);
        if (o instanceof byte[] a) return Arrays.hashCode(a);
        if (o instanceof char[] a) return Arrays.hashCode(a);
        if (o instanceof short[] a) return Arrays.hashCode(a);
        if (o instanceof boolean[] a) return Arrays.hashCode(a);
        if (o instanceof Boom boom) return boom.code;
        if (o instanceof Integer || o instanceof String) return o.hashCode();
        if (o instanceof Error error) throw error; // a fault in the generator, or in the VM
        return o == null ? 0 : o.getClass().getName().hashCode();
    }

    /** A number below a bound that differs from call to call, and with the salt. */
    public static int varying(int salt, int bound) { return (int) ((mix(salt * 1009L + turn) >>> 1) % bound); }

    static long mix(long z) {
        z = (z + 0x9e3779b97f4a7c15L) * 0xbf58476d1ce4e5b9L;
        z = (z ^ z >>> 29) * 0x94d049bb133111ebL;
        return z ^ z >>> 32;
    }

    /** A length near that of some vectors. */
    public static int edgeLength(int n) { return Math.max(0, LENGTHS[n % LENGTHS.length] + n / 100 % 3 - 1); }

    // These make arrays for loops over count elements, with some to spare. A third are small numbers, and a third edges.

    public static long[] sampleJ(int count, int salt) {
        long[] a = new long[Math.max(0, count + PADDING)];
        for (int n = 0; n < a.length; n++) {
            long z = mix(salt * 1000L + n);
            long edge = (1L << (z >>> 8 & 7) * 8 + 7) * (1 - (z >>> 12 & 2)) - (z >>> 16 & 1);
            a[n] = z % 3 == 0 ? z >> 59 : z % 3 == 1 || z % 3 == -1 ? edge : z;
        }
        return a;
    }

    public static double[] sampleD(int count, int salt) {
        long[] bits = sampleJ(count, salt);
        double[] a = new double[bits.length];
        for (int n = 0; n < a.length; n++) {
            boolean odd = salt % 2 == 0 && mix(bits[n] + n) % 8 == 0;
            a[n] = odd ? Driver.REALS[(n + salt) % Driver.REALS.length] : bits[n] % 4 == 0 ? bits[n] : (short) bits[n] / 6d;
        }
        return a;
    }

    public static float[] sampleF(int count, int salt) {
        double[] from = sampleD(count, salt);
        float[] a = new float[from.length];
        for (int n = 0; n < a.length; n++) a[n] = (float) from[n];
        return a;
    }

    public static int[] sampleI(int count, int salt) {
        long[] from = sampleJ(count, salt);
        int[] a = new int[from.length];
        for (int n = 0; n < a.length; n++) a[n] = (int) from[n];
        return a;
    }

    public static short[] sampleS(int count, int salt) {
        long[] from = sampleJ(count, salt);
        short[] a = new short[from.length];
        for (int n = 0; n < a.length; n++) a[n] = (short) from[n];
        return a;
    }

    public static char[] sampleC(int count, int salt) {
        long[] from = sampleJ(count, salt);
        char[] a = new char[from.length];
        for (int n = 0; n < a.length; n++) a[n] = (char) from[n];
        return a;
    }

    public static byte[] sampleB(int count, int salt) {
        long[] from = sampleJ(count, salt);
        byte[] a = new byte[from.length];
        for (int n = 0; n < a.length; n++) a[n] = (byte) from[n];
        return a;
    }

    public static boolean[] sampleZ(int count, int salt) {
        long[] from = sampleJ(count, salt);
        boolean[] a = new boolean[from.length];
        for (int n = 0; n < a.length; n++) a[n] = from[n] < 0;
        return a;
    }

    public static long ones(long x) { return Long.bitCount(x); }

    public static float root(float x) { return (float) Math.sqrt(x); }

    public static int boxed(int a, int b) {
        Integer x = a, y = b;
        return x.equals(y) ? 0 : x - y;
    }

    public static boolean sameClass(Object a, Object b) { return a.getClass() == b.getClass(); }

    public static char letter(int n) { return ((n & 16) == 0 ? "abcdefghijklmno" : "\u20acuro and the rest").charAt(n & 15); }

    public static long applied(long x, int n) {
        LongUnaryOperator operator = (n & 3) == 3 ? y -> y / (n >> 2) : y -> y * 3 + n;
        return operator.applyAsLong(x);
    }
}
