import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;

/** No notification is lost to an interrupt, a timeout or a collection, and threads end cleanly. */
public class Main extends Check {
    static int tokens;

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    public static void main(String[] args) throws Exception {
        Object lock = new Object();
        for (int round = 0; round < 60; round++) {
            Semaphore served = new Semaphore(0);
            Runnable waitOnce = () -> {
                synchronized (lock) {
                    try {
                        lock.wait();
                        served.release();
                    } catch (InterruptedException e) {
                        // The notification must then go to the other thread.
                    }
                }
            };
            Thread first = new Thread(waitOnce), second = new Thread(waitOnce);
            for (Thread thread : List.of(first, second)) {
                thread.start();
                await(thread, Thread.State.WAITING);
            }
            if (round % 20 == 0) System.gc();
            synchronized (lock) {
                if (round % 2 == 0) first.interrupt();
                lock.notify();
                first.interrupt();
            }
            served.acquire();
            second.interrupt();
            first.join();
            second.join();
        }
        p("interrupted or notified", "none lost");

        AtomicInteger taken = new AtomicInteger();
        List<Thread> takers = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            long patience = i % 2;
            Thread taker = new Thread(() -> v("taker", () -> {
                for (int n = 0; n < 500; n++) {
                    synchronized (lock) {
                        while (tokens == 0) lock.wait(patience);
                        tokens--;
                    }
                    taken.incrementAndGet();
                }
            }));
            takers.add(taker);
            taker.start();
        }
        for (int n = 0; n < 2000; n++) {
            synchronized (lock) {
                tokens++;
                lock.notify();
            }
            if (n % 400 == 0) System.gc();
        }
        for (Thread taker : takers) taker.join();
        p("taken", taken, tokens);

        Thread brief = new Thread(() -> {});
        synchronized (brief) {
            brief.start();
            brief.wait();
            p("its end notifies", brief.isAlive(), brief.getThreadGroup());
        }
        brief.interrupt();
        p("interrupted after its end", brief.isInterrupted());
        Thread early = new Thread(() -> v("interrupted before its start", () -> Thread.sleep(0)));
        early.interrupt();
        early.start();
        early.join();
        Thread tiny = new Thread(null, () -> p("tiny stack", String.format("%d", 1)), "tiny", 1);
        tiny.start();
        tiny.join();
    }
}
