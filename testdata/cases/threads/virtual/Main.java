import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Virtual threads: frames that leave their carrier, are collected meanwhile, and go on elsewhere. */
public class Main extends Check {
    static final ThreadLocal<String> local = new ThreadLocal<>();
    static volatile boolean spinning, release;

    static void virtual(String label, Value code) throws InterruptedException {
        Thread.ofVirtual().name(label).start(() -> t(label, code)).join();
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static List<String> own(StackTraceElement[] trace) {
        return Arrays.stream(trace).filter(e -> e.getClassName().equals("Main")).map(e -> e.getMethodName().replaceAll("\\d", "")).toList();
    }

    /** Each frame holds values of every kind across the suspension at the bottom. */
    static String descend(int depth, long wide, double real, int[] array) {
        Object mine = new StringBuilder("s").append(depth);
        if (depth == 0) {
            Thread.yield();
            System.gc();
            LockSupport.parkNanos(1_000_000);
            return "";
        }
        String below = descend(depth - 1, wide * 31 + 1, real / 2, new int[] {depth});
        return Integer.toHexString((below + mine + wide + real + array[0]).hashCode());
    }

    static long hotLoop() {
        long sum = 0;
        double real = 1;
        for (int i = 0; i < 200_000; i++) {
            sum += i ^ sum >> 3;
            real += i % 7;
            if (i % 500 == 0) Thread.yield();
        }
        return sum + (long) real;
    }

    static int endless(int n) { return endless(n + 1) + 1; }

    static void parkHere() { while (!release) LockSupport.park(); }

    static void spinHere() { for (spinning = true; spinning; ) Thread.onSpinWait(); }

    public static String nap(String word) throws InterruptedException {
        Thread.sleep(1);
        return word;
    }

    static class Sleepy {
        static String value;

        static {
            try {
                value = nap("pinned by an initialiser");
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        virtual("identity", () -> {
            Thread me = Thread.currentThread();
            local.set("kept");
            Thread.sleep(2);
            return all(me == Thread.currentThread(), me.isVirtual(), me.isDaemon(), me.getName(), me.getState(), me.getThreadGroup().getName(), local.get());
        });
        virtual("deep", () -> descend(300, 7, 1e9, new int[1]));
        virtual("thrown after a suspension", () -> {
            try {
                try {
                    nap("").charAt(1);
                } finally {
                    Thread.yield();
                }
            } catch (IndexOutOfBoundsException e) {
                return own(e.getStackTrace());
            }
            return null;
        });
        virtual("bottom of the trace", () -> {
            Thread.yield();
            StackTraceElement[] trace = new Throwable().getStackTrace();
            return all(trace[trace.length - 1].getClassName(), trace.length, StackWalker.getInstance().<Long>walk(s -> s.count()));
        });
        virtual("overflow", () -> {
            Thread.yield();
            return endless(0);
        });
        virtual("through reflection", () -> Main.class.getMethod("nap", String.class).invoke(null, "back"));
        virtual("through a handle", () -> MethodHandles.lookup().findStatic(Main.class, "nap", MethodType.methodType(String.class, String.class)).invoke("back"));
        virtual("class", () -> Sleepy.value);
        virtual("holding a monitor", () -> {
            synchronized (Main.class) {
                Thread.sleep(2);
                Main.class.wait(2);
                return Thread.holdsLock(Main.class);
            }
        });

        Thread parked = Thread.startVirtualThread(Main::parkHere);
        await(parked, Thread.State.WAITING);
        p("parked", own(parked.getStackTrace()), parked.isAlive(), Thread.getAllStackTraces().containsKey(parked));
        release = true;
        LockSupport.unpark(parked);
        parked.join();
        p("ended", parked.getState(), parked.getStackTrace().length);

        Thread spinner = Thread.startVirtualThread(Main::spinHere);
        while (!spinning) Thread.sleep(1);
        p("mounted", own(spinner.getStackTrace()));
        spinning = false;
        spinner.join();

        Thread sleeper = Thread.startVirtualThread(() -> v("interrupted", () -> Thread.sleep(100_000)));
        await(sleeper, Thread.State.TIMED_WAITING);
        sleeper.interrupt();
        sleeper.join();

        CountDownLatch proceed = new CountDownLatch(1);
        BlockingQueue<WeakReference<Object>> weak = new ArrayBlockingQueue<>(1);
        Thread holder = Thread.startVirtualThread(() -> t("held by a suspended frame", () -> {
            Object only = new StringBuilder("alive");
            weak.put(new WeakReference<>(only));
            proceed.await();
            return only;
        }));
        WeakReference<Object> reference = weak.take();
        await(holder, Thread.State.WAITING);
        System.gc();
        p("survives", reference.get() != null);
        proceed.countDown();
        holder.join();

        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor(); ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            Set<Long> sums = new HashSet<>();
            for (Future<Long> sum : pool.invokeAll(Collections.<Callable<Long>>nCopies(6, Main::hotLoop))) sums.add(sum.get());
            p("hot loops", sums);

            SynchronousQueue<Integer> queue = new SynchronousQueue<>();
            Future<Integer> total = pool.submit(() -> {
                int sum = 0;
                for (int i = 0; i < 500; i++) sum += queue.take();
                return sum;
            });
            for (int i = 0; i < 500; i++) {
                int item = i;
                pool.submit(() -> { queue.put(item); return null; });
            }
            p("hand-offs", total.get());

            pool.submit(() -> {
                try (Socket peer = server.accept()) {
                    peer.getOutputStream().write(peer.getInputStream().read() + 1);
                }
                return null;
            });
            p("socket", pool.submit(() -> {
                try (Socket socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
                    Thread.sleep(5);
                    socket.getOutputStream().write(41);
                    return socket.getInputStream().read();
                }
            }).get());
        }
        Thread.ofVirtual().name("careless").start(() -> { throw new IllegalStateException(); }).join();
    }
}
