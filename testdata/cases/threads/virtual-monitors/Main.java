import java.util.*;
import java.util.concurrent.CountDownLatch;

/** Virtual threads leave their two carriers at monitors. One that stayed would make this hang. */
public class Main extends Check {
    static final Object lock = new Object();
    static int count, turn;
    int own;

    static Thread start(boolean virtual, Action body) {
        return (virtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(() -> {
            try {
                body.run();
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        });
    }

    static void join(List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) thread.join();
        threads.clear();
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static synchronized void bumpClass(long by) {
        int seen = count;
        Thread.yield();
        count = seen + (int) by;
    }

    synchronized void bump(Integer by) {
        int seen = own;
        synchronized (this) { Thread.yield(); }
        own = seen + by;
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        synchronized (lock) {
            for (int i = 0; i < 10; i++) threads.add(start(true, () -> { synchronized (lock) { count++; } }));
            for (Thread thread : threads) await(thread, Thread.State.BLOCKED);
            p("blocked in", threads.getFirst().getStackTrace()[0].getClassName());
            System.gc();
        }
        join(threads);
        p("entered", count);

        Main shared = new Main();
        for (int i = 0; i < 12; i++) {
            threads.add(start(i % 4 != 0, () -> {
                for (int n = 0; n < 150; n++) {
                    bumpClass(1);
                    shared.bump(1000);
                    synchronized (lock) {
                        int seen = turn;
                        if (n % 10 == 0) Thread.yield();
                        turn = seen + 1;
                    }
                }
            }));
        }
        join(threads);
        p("contended", count, shared.own, turn);

        turn = 0;
        StringBuilder order = new StringBuilder();
        for (int i = 7; i >= 0; i--) {
            int me = i;
            threads.add(start(i != 3, () -> {
                for (int round = 0; round < 50; round++) {
                    synchronized (lock) {
                        synchronized (lock) {
                            while (turn % 8 != me) lock.wait(round % 2);
                        }
                        if (turn++ < 16) order.append(me);
                        lock.notifyAll();
                    }
                }
            }));
        }
        join(threads);
        p("in turn", order, turn);

        Object outer = new Object();
        Thread waiter = start(true, () -> {
            synchronized (outer) {
                synchronized (lock) {
                    v("interrupted", lock::wait);
                    p("afterwards", Thread.holdsLock(lock), Thread.holdsLock(outer), Thread.interrupted());
                }
                v("not the owner", lock::wait);
            }
        });
        await(waiter, Thread.State.WAITING);
        threads.add(start(true, () -> { synchronized (outer) { p("outer", Thread.holdsLock(lock)); } }));
        await(threads.getFirst(), Thread.State.BLOCKED);
        System.gc();
        waiter.interrupt();
        join(threads);

        CountDownLatch meeting = new CountDownLatch(20);
        for (int i = 0; i < 20; i++) {
            threads.add(start(true, () -> {
                Object mine = new Object();
                int hash = mine.hashCode();
                synchronized (mine) {
                    meeting.countDown();
                    meeting.await();
                    if (hash != mine.hashCode() || !Thread.holdsLock(mine)) throw new IllegalStateException();
                }
            }));
        }
        join(threads);
        p("met while holding monitors", meeting.getCount());
    }
}
