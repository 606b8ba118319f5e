import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/** Has a deadlock and some objects to count, says when it is ready, and ends with its input. */
public class Watched {
    static class Kept {}

    static class Dropped {}

    static final Object monitor = new Object();
    static final ReentrantLock lock = new ReentrantLock();
    static final List<Object> kept = new ArrayList<>();
    static volatile Object last;

    public static void agentmain(String options) { System.setProperty("agent", options); }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void deadlock() throws InterruptedException {
        Thread first = start("first", () -> {
            lock.lock();
            while (!lock.hasQueuedThreads()) Thread.yield();
            synchronized (monitor) {}
        });
        while (!lock.isLocked()) Thread.sleep(1);
        start("second", () -> {
            synchronized (monitor) { lock.lock(); }
        });
        while (first.getState() != Thread.State.BLOCKED) Thread.sleep(1);
    }

    public static void main(String[] args) throws Exception {
        deadlock();
        for (int i = 0; i < 1234; i++) kept.add(new Kept());
        System.gc();
        for (int i = 0; i < 77; i++) last = new Dropped();
        last = null;
        byte[] ready = "ready\n".getBytes();
        FileOutputStream out = new FileOutputStream(FileDescriptor.out);
        if (List.of(args).contains("full")) fill();
        out.write(ready);
        System.in.read();
        last = null;
    }

    static void fill() {
        try {
            while (true) last = new Object[] {last};
        } catch (OutOfMemoryError expected) {
        }
    }
}
