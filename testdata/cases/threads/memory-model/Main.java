import java.lang.invoke.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

/** Orderings that the memory model promises, and atomics of every width under contention. */
public class Main extends Check {
    static final int ROUNDS = 20_000;
    static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class), SHORTS = MethodHandles.arrayElementVarHandle(short[].class),
            DOUBLES = MethodHandles.arrayElementVarHandle(double[].class), OBJECTS = MethodHandles.arrayElementVarHandle(Object[].class),
            INTS = MethodHandles.arrayElementVarHandle(int[].class);

    static class Pair {
        volatile int left, right;
        int sawLeft, sawRight;
    }

    static class Message {
        final long[] words;
        Message(int n) { words = new long[] {n, -n}; }
    }

    static Message racy;
    static volatile long wide;
    static volatile boolean done;

    static void together(Runnable... jobs) throws Exception {
        CyclicBarrier start = new CyclicBarrier(jobs.length);
        Thread[] threads = new Thread[jobs.length];
        for (int i = 0; i < jobs.length; i++) {
            Runnable job = jobs[i];
            threads[i] = new Thread(() -> {
                try {
                    start.await();
                } catch (InterruptedException | BrokenBarrierException e) {
                    throw new AssertionError(e);
                }
                job.run();
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
    }

    public static void main(String[] args) throws Exception {
        Pair[] pairs = new Pair[ROUNDS];
        for (int i = 0; i < ROUNDS; i++) pairs[i] = new Pair();
        together(() -> { for (Pair p : pairs) { p.left = 1; p.sawRight = p.right; } }, () -> { for (Pair p : pairs) { p.right = 1; p.sawLeft = p.left; } });
        int reordered = 0;
        for (Pair p : pairs) if (p.sawLeft + p.sawRight == 0) reordered++;
        p("volatile stores pass no loads", reordered);

        int[] a = new int[ROUNDS], b = new int[ROUNDS], sawA = new int[ROUNDS], sawB = new int[ROUNDS];
        together(() -> { for (int i = 0; i < ROUNDS; i++) { INTS.setVolatile(a, i, 1); sawB[i] = (int) INTS.getVolatile(b, i); } },
                () -> { for (int i = 0; i < ROUNDS; i++) { INTS.setOpaque(b, i, 1); VarHandle.fullFence(); sawA[i] = (int) INTS.getOpaque(a, i); } });
        for (int i = 0; i < ROUNDS; i++) if (sawA[i] + sawB[i] == 0) reordered++;
        p("nor do handles and fences", reordered);

        AtomicInteger broken = new AtomicInteger();
        together(() -> {
            for (int i = 1; i <= ROUNDS; i++) {
                racy = new Message(i);
                wide = i * 0x1_0000_0001L;
            }
            done = true;
        }, () -> {
            while (!done) {
                Message seen = racy;
                long value = wide;
                if (seen != null && (seen.words[0] == 0 || seen.words[0] != -seen.words[1]) || (int) value != (int) (value >> 32)) broken.incrementAndGet();
            }
        });
        p("final fields and volatile longs", broken);

        byte[] bytes = new byte[4];
        short[] shorts = new short[2];
        double[] doubles = new double[1];
        Object[] boxes = {0};
        Runnable count = () -> {
            for (int i = 0; i < ROUNDS / 4; i++) {
                BYTES.getAndAdd(bytes, i % 3, (byte) 1);
                SHORTS.getAndAdd(shorts, 1, (short) 1);
                DOUBLES.getAndAdd(doubles, 0, 0.5);
                for (Object old = OBJECTS.getAcquire(boxes, 0), seen; (seen = OBJECTS.compareAndExchange(boxes, 0, old, (Object) ((Integer) old + 1))) != old; ) old = seen;
            }
        };
        together(count, count, count);
        p("atomics", bytes, shorts, doubles, boxes);
    }
}
