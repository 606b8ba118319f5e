import java.lang.invoke.*;
import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

/** Classes come and go while threads run them, and a suspended frame keeps its class. */
public class Main extends Check {
    public static final Semaphore ARRIVED = new Semaphore(0), GO = new Semaphore(0);

    public static class Guest implements IntUnaryOperator {
        static final List<String> KEPT = new ArrayList<>(List.of("kept"));

        public int applyAsInt(int n) { return n + KEPT.get(0).length(); }

        public static String pause() {
            ARRIVED.release();
            GO.acquireUninterruptibly();
            return KEPT.get(0) + " " + Guest.class.getName();
        }
    }

    static byte[] file;

    static Class<?> guest() {
        return new ClassLoader() {
            final Class<?> defined = defineClass(null, file, 0, file.length);
        }.defined;
    }

    static volatile Reference<?> watched;

    static MethodHandle pauser() throws Exception {
        Class<?> c = guest();
        watched = new WeakReference<>(c);
        return MethodHandles.publicLookup().findStatic(c, "pause", MethodType.methodType(String.class));
    }

    // Its call site sees one class after another, each of which soon dies.
    static long sum(IntUnaryOperator operator, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += operator.applyAsInt(i);
        return sum;
    }

    static long visit() throws Exception {
        long total = 0;
        for (int i = 0; i < 150; i++) {
            Class<?> c = i % 2 == 0 ? guest() : MethodHandles.lookup().defineHiddenClass(file, true).lookupClass();
            total += sum((IntUnaryOperator) c.getConstructor().newInstance(), i % 25 == 0 ? 20_000 : 400);
            if (i % 20 == 0) System.gc();
        }
        return total;
    }

    public static void main(String[] args) throws Exception {
        file = Main.class.getResourceAsStream("Main$Guest.class").readAllBytes();
        var result = new CompletableFuture<String>();
        Thread.startVirtualThread(() -> {
            try {
                result.complete((String) pauser().invokeExact());
            } catch (Throwable e) {
                result.completeExceptionally(e);
            }
        });
        ARRIVED.acquire();
        try (var pool = Executors.newFixedThreadPool(3)) {
            for (var total : pool.invokeAll(Collections.<Callable<Long>>nCopies(3, Main::visit))) p("total", total.get());
        }
        p("freed while suspended", watched.refersTo(null));
        GO.release();
        p("resumed", result.get());
    }
}
