// Closing a shared arena stops the threads that are using it, whatever a compiler has made of their loops.
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.util.concurrent.*;

public class Main extends Check {
    /** So large that the memory goes back to the system, and a late access crashes. */
    static final int SIZE = 4 << 20;
    static final long FOREVER = Long.MAX_VALUE;

    interface Loop {
        long run(MemorySegment segment, long steps);
    }

    static long read(MemorySegment segment, long steps) {
        long sum = 0;
        for (long i = 0; i < steps; i++) sum += segment.get(JAVA_INT, (i & 1023) * 4);
        return sum;
    }

    static long write(MemorySegment segment, long steps) {
        for (long i = 0; i < steps; i++) segment.set(JAVA_BYTE, i & 1023, (byte) i);
        return 0;
    }

    static long copy(MemorySegment segment, long steps) {
        for (long i = 0; i < steps; i++) MemorySegment.copy(segment, 0, segment, 256, 256);
        return 0;
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        for (Loop loop : new Loop[] {Main::read, Main::write, Main::copy}) {
            Arena arena = Arena.ofShared();
            MemorySegment segment = arena.allocate(SIZE);
            var warm = new CountDownLatch(1);
            Future<Long> user = pool.submit(() -> {
                for (int i = 0; i < 40; i++) loop.run(segment, 1000);
                warm.countDown();
                return loop.run(segment, FOREVER);
            });
            warm.await();
            Thread.sleep(40);
            arena.close();
            try {
                user.get();
            } catch (ExecutionException e) {
                p("stopped by", e.getCause());
            }
        }
        pool.shutdown();
    }
}
