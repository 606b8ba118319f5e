import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicLong;

/** 2,000 threads start, meet during a collection, and end. */
public class Main extends Check {
    static int counted;

    public static void main(String[] args) throws Exception {
        Thread[] threads = new Thread[2000];
        CyclicBarrier meeting = new CyclicBarrier(threads.length, System::gc);
        AtomicLong sum = new AtomicLong();
        for (int i = 0; i < threads.length; i++) {
            int[] own = {i};
            threads[i] = new Thread(() -> {
                try {
                    meeting.await();
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
                sum.addAndGet(own[0]);
                synchronized (Main.class) { counted++; }
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        p("met", counted, sum, Thread.activeCount());
    }
}
