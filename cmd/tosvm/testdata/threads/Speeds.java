import java.util.concurrent.Callable;

/** Prints one figure about threads: the best of a few rounds, of which the first warm up. */
public class Speeds {
    static volatile long sink;
    static int turn;

    static long nanosFor(int threads, Callable<?> job) throws InterruptedException {
        long best = Long.MAX_VALUE;
        for (int round = 0; round < 6; round++) {
            Thread[] all = new Thread[threads];
            long start = System.nanoTime();
            for (int i = 0; i < threads; i++) {
                all[i] = new Thread(new java.util.concurrent.FutureTask<>(job), "" + i);
                all[i].start();
            }
            for (Thread thread : all) thread.join();
            best = Math.min(best, System.nanoTime() - start);
        }
        return best;
    }

    /** Computes and allocates, and shares nothing. */
    static Object work() {
        long[][] recent = new long[64][];
        long x = 1;
        for (int i = 0; i < 1_000_000; i++) {
            for (int j = 0; j < 40; j++) x = x * 6364136223846793005L + (x >>> 29);
            recent[i & 63] = new long[] {x};
        }
        return sink = recent[(int) x & 63][0];
    }

    static final int TURNS = 10_000;

    static Object takeTurns() throws InterruptedException {
        int me = Integer.parseInt(Thread.currentThread().getName());
        for (int i = 0; i < TURNS; i++) {
            synchronized (Speeds.class) {
                while (turn != me) Speeds.class.wait();
                turn = 1 - me;
                Speeds.class.notify();
            }
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        System.out.println(args[0].equals("scaling")
                ? 2.0 * nanosFor(1, Speeds::work) / nanosFor(2, Speeds::work)
                : nanosFor(2, Speeds::takeTurns) / (2.0 * TURNS));
    }
}
