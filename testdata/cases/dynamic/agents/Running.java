import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** An activation goes on in its old code, wherever it is, and its next call gets the new code. */
class Running extends Check {
    static final Cell_1 cell = new Cell_1();
    static final Object lock = new Object();
    static final AtomicInteger seen = new AtomicInteger();
    static volatile int spins;
    static CountDownLatch gate = new CountDownLatch(0);

    static void spin() {
        while (cell.get() == 1) spins++;
        seen.set(cell.get());
    }

    static void spinAndAllocate() {
        long total = 5;
        while (total + new int[3].length + cell.get() == 9) spins++;
        seen.set(cell.get());
    }

    static void afterBlock() { synchronized (lock) { seen.set(cell.get()); } }

    static synchronized void afterEntry() { seen.set(cell.get()); }

    static void afterColdEntry() { if (gate.getCount() > 0) coldEntry(); }

    static synchronized void coldEntry() {
        pass();
        seen.set(cell.get());
    }

    static int pass() {
        try {
            gate.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        return 0;
    }

    static void afterCall() { seen.set((int) (10L + pass() + cell.get() - 10)); }

    static void whileSpinning(String label, Runnable code) throws Exception {
        Agent.redefine(Cell_1.class, 1);
        spins = 0;
        Thread thread = new Thread(code);
        thread.start();
        while (spins < 30000) Thread.sleep(1);
        Agent.redefine(Cell_1.class, 2);
        thread.join();
        p(label, seen.get());
    }

    /** Returns what hot code sees that has waited through a redefinition. */
    static int whileWaiting(ThreadFactory threads, Object held, Thread.State state, Runnable code) throws Exception {
        Agent.redefine(Cell_1.class, 1);
        for (int i = 0; i < 1000; i++) code.run();
        gate = new CountDownLatch(1);
        Thread thread = threads.newThread(code);
        synchronized (held) {
            thread.start();
            while (thread.getState() != state) Thread.sleep(1);
            Agent.redefine(Cell_1.class, 2);
        }
        gate.countDown();
        thread.join();
        return seen.get();
    }

    static ThreadFactory virtualIfAny() throws Exception {
        if (Runtime.version().feature() < 21) return Thread::new;
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        return (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    }

    static void run() throws Throwable {
        whileSpinning("a loop", Running::spin);
        whileSpinning("a loop that allocates", Running::spinAndAllocate);
        for (ThreadFactory threads : new ThreadFactory[] {Thread::new, virtualIfAny()}) {
            p("a block", whileWaiting(threads, lock, Thread.State.BLOCKED, Running::afterBlock));
            p("an entry", whileWaiting(threads, Running.class, Thread.State.BLOCKED, Running::afterEntry));
            p("a cold entry", whileWaiting(threads, Running.class, Thread.State.BLOCKED, Running::afterColdEntry));
            p("a call", whileWaiting(threads, lock, Thread.State.WAITING, Running::afterCall));
        }
        Agent.redefine(Cell_1.class, 1);
        p("its own class", cell.work(25000), cell.work(0));
    }
}

class Cell_1 {
    int one = 1, two = 2;

    final int get() { return one; }

    String work(int times) throws Exception {
        long sum = 0;
        for (int i = 0; i < 2 * times; i++) {
            if (i == times) Agent.redefine(Cell_1.class, 2);
            sum += get();
        }
        try { // none of these constants has been resolved yet
            throw new java.util.EmptyStackException();
        } catch (java.util.EmptyStackException e) {
            Runnable lambda = () -> one = 1;
            lambda.run();
            return "old " + sum + " " + e.getStackTrace()[0].getMethodName();
        }
    }
}

class Cell_2 {
    int one = 1, two = 2;

    final int get() { return two; }

    String work(int times) throws Exception {
        Runnable lambda = () -> two = 2;
        return "new";
    }
}
