import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;

/** 100,000 virtual threads are suspended at once. */
public class Main extends Check {
    public static void main(String[] args) throws Exception {
        Thread[] crowd = new Thread[100_000];
        CountDownLatch arrived = new CountDownLatch(crowd.length), leave = new CountDownLatch(1);
        LongAdder sum = new LongAdder();
        for (int i = 0; i < crowd.length; i++) {
            long[] ticket = {i};
            crowd[i] = Thread.startVirtualThread(() -> {
                arrived.countDown();
                try {
                    leave.await();
                    sum.add(ticket[0]);
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            });
        }
        arrived.await();
        System.gc();
        leave.countDown();
        for (Thread thread : crowd) thread.join();
        p("sum", sum);
    }
}
