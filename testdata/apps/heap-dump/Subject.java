import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Holds objects of every shape, each by one kind of root, and then dumps and fills its heap. */
public class Subject {
    static class Base {
        long wide = Long.MIN_VALUE + 5;
        String name = "böse €";
    }

    static class Shapes extends Base {
        boolean flag = true;
        byte octet = -3;
        char letter = 'x';
        short half = -300;
        int whole = 1 << 30;
        float single = 1.5f;
        double twice = -2.25;
        Object self = this, nothing;
        boolean[] flags = {true, false};
        byte[] octets = {-1, 2};
        char[] letters = {'a', 'b'};
        short[] halves = {-2, 300};
        int[] wholes = {-70000, 1};
        long[] wides = {1L << 40, -1};
        float[] singles = {0.5f};
        double[] twices = {1e100};
        Object[] things = {"first", null, this};
        int[] large = new int[700_001];
    }

    static class InFrame {}

    static class InHotFrame { int count; }

    static class Garbage {}

    /** A loader of its own defines this class, so that it can be unloaded. */
    public static class Plugin {
        static final Object STATE = new StringBuilder("of the plugin");
    }

    static final double RATIO = Math.sqrt(6.25);
    static Shapes shapes = new Shapes();
    static Object plugin, garbage;
    static volatile boolean done;
    static final CountDownLatch ready = new CountDownLatch(2);

    static void hold() {
        InFrame held = new InFrame();
        ready.countDown();
        while (!done) nap();
        System.out.println(held);
    }

    static void spin(InHotFrame held) {
        while (!done) {
            if (++held.count == 2_000_000) ready.countDown();
        }
        System.out.println(held);
    }

    static void nap() {
        try {
            Thread.sleep(10);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void fill() {
        List<long[]> hoard = new ArrayList<>();
        while (true) hoard.add(new long[10_000]);
    }

    public static void main(String[] args) throws Exception {
        shapes.large[700_000] = 42;
        URL[] path = {Path.of("classes").toUri().toURL()};
        plugin = new URLClassLoader(path, null).loadClass("Subject$Plugin").getConstructor().newInstance();
        new Thread(Subject::hold, "holder").start();
        new Thread(() -> spin(new InHotFrame()), "spinner").start();
        ready.await();
        HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        garbage = new Garbage();
        System.gc();
        garbage = null;
        bean.dumpHeap("all.hprof", false);
        bean.dumpHeap("live.hprof", true);
        try {
            fill();
        } catch (OutOfMemoryError expected) {
            done = true;
        }
    }
}
