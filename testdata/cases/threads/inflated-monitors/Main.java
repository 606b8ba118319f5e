// Monitors that have a record of their own, in loops hot enough to be compiled: taken again, contended, and waited on.
public class Main {
    static final int THREADS = 4;
    static final Object LOCK = new Object();
    static long total;
    static int turn;

    static int nest(int depth) {
        synchronized (LOCK) {
            int below = depth == 0 ? 0 : nest(depth - 1);
            total++;
            return below + (Thread.holdsLock(LOCK) ? 1 : 0);
        }
    }

    static void count() {
        for (int i = 0; i < 20_000; i++) {
            if (nest(i % 3) != i % 3 + 1 || Thread.holdsLock(LOCK)) throw new AssertionError("at " + i);
        }
    }

    // The inner block ends between the notification and the release that has to deliver it.
    static void takeTurns(int me) throws InterruptedException {
        for (int i = 0; i < 500; i++) {
            synchronized (LOCK) {
                while (turn % THREADS != me) LOCK.wait();
                turn++;
                LOCK.notifyAll();
                nest(0);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        int hash = LOCK.hashCode();
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            int me = i;
            threads[i] = new Thread(() -> {
                try {
                    count();
                    takeTurns(me);
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        System.gc();
        System.out.println(total + " " + turn + " " + (LOCK.hashCode() == hash));
    }
}
