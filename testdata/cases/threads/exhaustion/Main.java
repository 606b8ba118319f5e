import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.*;

/** Running out of heap in awkward places: in several threads, in a class initialiser, in small steps, behind soft references. */
public class Main extends Check {
    static class Node { Node next; }
    static class Greedy { static final long[] ALL = new long[1 << 28]; }
    static class Mortal {
        static final CountDownLatch FINALIZED = new CountDownLatch(1);
        static volatile Mortal risen;
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() { risen = this; FINALIZED.countDown(); }
    }

    static String fill() {
        try {
            for (Node head = null; ; ) {
                Node node = new Node();
                node.next = head;
                head = node;
            }
        } catch (OutOfMemoryError e) {
            return e.getMessage();
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 3; i++) p("small steps", fill().startsWith("Java heap space"));
        Thread[] threads = new Thread[4];
        CountDownLatch go = new CountDownLatch(1);
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                try {
                    go.await();
                    fill();
                } catch (InterruptedException | OutOfMemoryError e) {
                    // Another thread has taken what was left.
                }
            });
            threads[i].start();
        }
        go.countDown();
        for (Thread thread : threads) thread.join();
        p("threads recovered");
        t("initialiser", () -> Greedy.ALL);
        t("again", () -> Greedy.ALL);
        t("longest array", () -> new byte[Integer.MAX_VALUE]);
        t("grid", () -> new int[1 << 14][1 << 14]);

        List<SoftReference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 400; i++) cache.add(new SoftReference<>(new byte[1 << 18]));
        p("soft references give way", cache.get(0).get() == null);
        cache = null;
        p("most of the heap in one piece", new byte[14 << 20].length);

        ReferenceQueue<Mortal> queue = new ReferenceQueue<>();
        Mortal mortal = new Mortal();
        WeakReference<Mortal> weak = new WeakReference<>(mortal);
        PhantomReference<Mortal> phantom = new PhantomReference<>(mortal, queue);
        mortal = null;
        do System.gc(); while (!Mortal.FINALIZED.await(10, TimeUnit.MILLISECONDS));
        p("risen", weak.get(), phantom.refersTo(Mortal.risen), queue.poll());
        Mortal.risen = null;
        do System.gc(); while (queue.remove(10) == null);
        p("gone", phantom.refersTo(null));
    }
}
