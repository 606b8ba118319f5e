import java.io.*;
import java.net.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

public class Subject {
    static final int LIMIT = 7;
    static int total;
    static volatile long turns;
    static final List<Object> KEPT = new ArrayList<>();
    String label;

    static class Broken {
        static int value = 1 / total;
    }

    Subject(String label) { this.label = label; }
    public String toString() { return "subject " + label; }

    static void empty() {}
    static boolean z(boolean x) { return x; }
    static byte b(byte x) { return x; }
    static char c(char x) { return x; }
    static short s(short x) { return x; }
    static int i(int x) { return x; }
    static long j(long x) { return x; }
    static float f(float x) { return x; }
    static double d(double x) { return x; }
    static String text(String x) { return x; }
    static Object object(Object x) { return x; }
    static int[] ints(int[] x) { return x; }
    static String[][] table(String[][] x) { return x; }
    static String show(Object... x) { return Arrays.deepToString(x); }
    static String mixed(byte a, long b, float c, String d, double e, char f, int g, long h, boolean i, short j) {
        return "" + a + b + c + d + e + f + g + h + i + j;
    }

    static synchronized String count(String name) { return name + (++total > 0); }
    static String resource(String name) throws IOException { return new String(Subject.class.getResourceAsStream(name).readAllBytes()); }
    static void echo() throws IOException {
        System.out.println(new String(System.in.readAllBytes()));
        System.err.println(System.getProperty("colour"));
    }

    static void fail() { throw new IllegalStateException("outer", new IOException("inner")); }
    static int dive(int n) { return dive(n + 1) + 1; }
    static void hoard() {
        for (List<long[]> all = new ArrayList<>(); ; ) all.add(new long[1 << 16]);
    }

    // Each of these is endless, and raises turns once it is under way.
    static void loop() { for (long n = turns = 1; ; n++) if (n == 1_000_000) turns = n; }
    static long recurse(int n) { return n < 2 ? ++turns : recurse(n - 1) + recurse(n - 2); }
    static void recursion() { recurse(200); }
    static void stubborn() {
        for (;;) try { loop(); } catch (Throwable t) { continue; }
    }
    static synchronized void locked() { loop(); }
    static void sleep() throws Exception { turns++; Thread.sleep(Long.MAX_VALUE); }
    static void await() throws Exception {
        Object monitor = new Object();
        synchronized (monitor) { turns++; monitor.wait(); }
    }
    static void park() { for (turns++; ; ) LockSupport.park(); }
    static void read() throws Exception { turns++; System.in.read(); }
    static void accept() throws Exception {
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        turns++;
        server.accept();
    }
    static void select() throws Exception {
        Selector selector = Selector.open();
        for (turns++; ; ) selector.select();
    }
    static void contend() throws Exception {
        Object monitor = new Object();
        CountDownLatch held = new CountDownLatch(1);
        new Thread(() -> { synchronized (monitor) { for (held.countDown(); ; ) LockSupport.park(); } }).start();
        held.await();
        turns++;
        synchronized (monitor) { loop(); }
    }

    static void deadlock() throws Exception {
        Object a = new Object(), b = new Object();
        CyclicBarrier both = new CyclicBarrier(2);
        new Thread(new FutureTask<>(() -> { synchronized (b) { both.await(); synchronized (a) { return 0; } } })).start();
        synchronized (a) {
            both.await();
            turns++;
            synchronized (b) { loop(); }
        }
    }

    /** Leaves threads, files and memory behind. */
    static void litter(String file) throws Exception {
        for (Callable<?> task : List.<Callable<?>>of(() -> { sleep(); return 0; }, () -> { await(); return 0; }, () -> { park(); return 0; }))
            new Thread(new FutureTask<>(task)).start();
        KEPT.add(new FileInputStream(file));
        KEPT.add(FileChannel.open(Path.of(file)).map(FileChannel.MapMode.READ_ONLY, 0, 1));
        KEPT.add(java.nio.ByteBuffer.allocateDirect(1 << 20));
        KEPT.add(new java.util.zip.Deflater());
        KEPT.add(new byte[1 << 20]);
    }
}
