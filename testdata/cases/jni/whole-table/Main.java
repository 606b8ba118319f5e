// The parts of the JNIEnv table that libraries seldom use, and the failures of loading and linking.
import java.lang.reflect.Member;

public class Main extends Check {
    static class Holder {
        private int count = 3;
        static String label = "static";
        private Holder(int count) { this.count = count; }
        private int twice() { return 2 * count; }
    }
    interface Greeter {
        default String greet() { return "default"; }
    }
    static class Defined {
        public String toString() { return "defined from C"; }
    }
    static boolean z(boolean x) { return !x; }
    static byte b(byte x) { return (byte) -x; }
    static char c(char x) { return ++x; }
    static short s(short x) { return (short) -x; }
    static long j(long x) { return -x; }
    static float f(float x) { return -x; }
    static String where() { return Thread.currentThread().getThreadGroup().getName() + " " + Thread.currentThread().getName(); }

    static native Object reflect(Member member, Class<?> holder, boolean isField, boolean isStatic);
    static native Class<?> define(String name, ClassLoader loader, byte[] file);
    static native Module module(Class<?> c);
    static native String greet(Greeter g);
    static native String results();
    static native Object[] arrays();
    static native int lock(Object o);
    static native int unlock(Object o);
    static native void fill(byte[] array, int from, int to, byte value);
    static native boolean overlap(int[] array);
    static native String attach(ThreadGroup group);
    static native void fail(int how, Object o);
    static native int heavy(int depth);
    static native void missing();
    static int deeper(int depth) { return depth == 0 ? 0 : heavy(depth - 1) + 1; }

    static boolean lockedByOther(Object o) throws InterruptedException {
        var entered = new java.util.concurrent.atomic.AtomicBoolean();
        Thread other = new Thread(() -> { synchronized (o) { entered.set(true); } });
        other.setDaemon(true);
        other.start();
        while (!entered.get() && other.getState() != Thread.State.BLOCKED) Thread.sleep(1);
        return !entered.get();
    }

    public static void main(String[] args) throws Throwable {
        v("no library", () -> System.loadLibrary("absent"));
        v("no file", () -> System.load("/absent/libabsent.so"));
        v("not a library", () -> System.load(java.nio.file.Files.writeString(java.nio.file.Path.of("libtext.so"), "text").toAbsolutePath().toString()));
        System.loadLibrary("native");
        v("no symbol", Main::missing);

        p("method", reflect(Holder.class.getDeclaredMethod("twice"), Holder.class, false, false));
        p("constructor", reflect(Holder.class.getDeclaredConstructor(int.class), Holder.class, false, false));
        p("field", reflect(Holder.class.getDeclaredField("count"), Holder.class, true, false));
        p("static field", reflect(Holder.class.getDeclaredField("label"), Holder.class, true, true));

        byte[] file = Main.class.getResourceAsStream("Main$Defined.class").readAllBytes();
        ClassLoader loader = new ClassLoader(null) {};
        Class<?> defined = define("Main$Defined", loader, file);
        p("defined", defined.getName(), defined.getClassLoader() == loader, defined == Defined.class);
        t("defined twice", () -> define("Main$Defined", loader, file));
        t("defined under another name", () -> define("Other", new ClassLoader(null) {}, file));
        t("defined from junk", () -> define(null, loader, new byte[16]));
        p("modules", module(String.class), module(int[].class), module(Main.class).isNamed());

        p("interface", greet(new Greeter() {}), greet(new Greeter() { public String greet() { return "own"; } }));
        p("results", results());
        p("arrays", arrays());

        Object monitor = new Object();
        p("locked past the native", lock(monitor), lock(monitor), Thread.holdsLock(monitor));
        synchronized (monitor) { p("unlocked once", unlock(monitor)); }
        p("still held", Thread.holdsLock(monitor), lockedByOther(monitor));
        p("unlocked twice", unlock(monitor), Thread.holdsLock(monitor), lockedByOther(new Object()));
        t("unlocked too often", () -> unlock(monitor));

        for (int size : new int[] {400, 400000}) {
            byte[] shared = new byte[size];
            Thread[] writers = new Thread[4];
            for (int k = 0; k < writers.length; k++) {
                int from = k * size / 4, to = from + size / 4;
                (writers[k] = new Thread(() -> {
                    for (int round = 1; round <= 100; round++) {
                        fill(shared, from, to, (byte) round);
                        if (round % 50 == 0) System.gc();
                    }
                })).start();
            }
            for (Thread writer : writers) writer.join();
            int sum = 0;
            for (byte x : shared) sum += x;
            p("threads share a critical array", sum);
            int[] twice = new int[size];
            p("critical twice", overlap(twice), twice[0], twice[1]);
        }

        p("attached", attach(new ThreadGroup("visitors")));
        for (int how = 0; how < 9; how++) {
            int which = how;
            v("failure " + how, () -> fail(which, new String[1]));
        }
        p("large C frames", heavy(5));
        t("large C frames without end", () -> heavy(-1));
    }
}
