import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntSupplier;

/** Guesses that fail in frames which are deep in a stack, waiting for a monitor, or running on another thread. */
public class Main {
    static class Shape {
        int sides() { return 3; }
    }

    static class Square extends Shape {
        @Override int sides() { return 4; }
    }

    static class Gate {
        boolean open() { return false; }
    }

    static class OpenGate extends Gate {
        @Override boolean open() { return true; }
    }

    static class Level {
        int height() { return 1; }
    }

    static class Tall extends Level {
        @Override int height() { return 100; }
    }

    static Shape shape = new Shape();
    static volatile Gate gate = new Gate();
    static Level level = new Level();
    static final Object LOCK = new Object();

    @SuppressWarnings("unchecked")
    static <T> T make(String name) {
        try {
            return (T) Class.forName("Main$" + name).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static double descend(int depth, IntSupplier bottom) {
        long before = shape.sides() * 1000L;
        return (depth == 0 ? bottom.getAsInt() : descend(depth - 1, bottom) * 0.5) + before + shape.sides();
    }

    static int climb() {
        int before = level.height();
        synchronized (LOCK) {
            return before + level.height();
        }
    }

    static int inner(int i) { return i % 1000 == 999 ? thrower(i) : i; }
    static synchronized int middle(int i) { return inner(i) + 1; }
    static int thrower(int i) { throw i % 2000 == 999 ? new IllegalStateException() : new IllegalArgumentException(); }

    static int catcher(int i, List<String> traces) {
        try {
            return middle(i);
        } catch (IllegalStateException e) {
            StringBuilder trace = new StringBuilder().append(Thread.holdsLock(Main.class));
            for (StackTraceElement element : e.getStackTrace()) trace.append(' ').append(element.getMethodName()).append(':').append(element.getLineNumber());
            if (!traces.contains(trace.toString())) traces.add(trace.toString());
            return -1;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        double sum = 0;
        IntSupplier[] bottoms = {() -> 1, () -> 2, () -> 3, () -> 4, () -> (shape = make("Square")).sides()};
        for (int i = 0; i < 5000; i++) sum += descend(20, bottoms[i % 4]);
        System.out.println("deep: " + sum + " " + descend(20, bottoms[4]));

        CountDownLatch spinning = new CountDownLatch(1);
        Thread spinner = new Thread(() -> {
            for (int turns = 0; !gate.open(); turns++) if (turns == 2_000_000) spinning.countDown();
        });
        spinner.start();
        spinning.await();
        gate = make("OpenGate");
        spinner.join();
        System.out.println("the spinner has seen the new class");

        int heights = 0;
        for (int i = 0; i < 200_000; i++) heights += climb();
        Thread climber = new Thread(() -> System.out.println("after waiting: " + climb() + " " + Thread.holdsLock(LOCK)));
        synchronized (LOCK) {
            climber.start();
            while (climber.getState() != Thread.State.BLOCKED) Thread.yield();
            level = make("Tall");
        }
        climber.join();
        System.out.println("heights: " + heights);

        List<String> traces = new ArrayList<>();
        long total = 0;
        for (int i = 0; i < 200_000; i++) {
            try {
                total += catcher(i, traces);
            } catch (IllegalArgumentException e) {
                total ^= i;
            }
        }
        System.out.println("caught: " + total + " " + traces);
    }
}
