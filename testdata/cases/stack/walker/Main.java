import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** StackWalker, and the stacks of other threads. */
public class Main extends Check {
    static final StackWalker PLAIN = StackWalker.getInstance();
    static final StackWalker CLASSES = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

    static List<String> names() { return PLAIN.walk(s -> s.map(f -> f.getMethodName() + ":" + f.getLineNumber()).toList()); }
    static Class<?> caller() { return CLASSES.getCallerClass(); }
    static long depth(int n) { return n == 0 ? PLAIN.walk(Stream::count) : depth(n - 1); }
    static Object at(int n, int skip) { return n == 0 ? PLAIN.walk(s -> s.skip(skip).findFirst().get().getMethodName()) : at(n - 1, skip); }

    static class Other {
        static final List<String> INITIALISING = names();
        final List<String> constructing = names();
        static Class<?> ask() { return caller(); }
    }

    static void describe(long a, String[] b) {
        StackFrame f = CLASSES.walk(Stream::findFirst).get();
        p("frame", f, f.getDeclaringClass(), f.getDescriptor(), f.getMethodType(), f.getByteCodeIndex(), f.getFileName(), f.isNativeMethod());
    }

    static class Quiet extends Exception {
        Quiet(boolean writable) { super("quiet", null, true, writable); }
    }

    static int traceLength(int n) { return n == 0 ? new Throwable().getStackTrace().length : traceLength(n - 1); }

    public static void main(String[] args) throws Throwable {
        p("direct", names());
        Supplier<List<String>> lambda = () -> names(), reference = Main::names;
        p("lambdas", lambda.get(), reference.get());
        p("reflected", Main.class.getDeclaredMethod("names").invoke(null));
        p("handle", MethodHandles.lookup().findStatic(Main.class, "names", MethodType.methodType(List.class)).invoke());
        p("initialisers", Other.INITIALISING, new Other().constructing);
        p("callers", caller(), Other.ask(), Main.class.getDeclaredMethod("caller").invoke(null));
        t("no caller", CLASSES::getCallerClass);
        for (int n : new int[] {0, 3, 4, 5, 6, 7, 30, 31, 32, 33, 3000}) p("depth", n, depth(n), at(n, n), at(n, n + 1));
        describe(1, null);
        t("no class kept", () -> PLAIN.walk(Stream::findFirst).get().getDeclaringClass());
        t("stream outlives its walk", () -> PLAIN.walk(s -> s).count());
        p("nested", PLAIN.<Object>walk(outer -> outer.map(f -> f.getMethodName() + depth(20) / 1000).toList()));
        p("hidden frames are more", ((Supplier<Long>) () -> StackWalker.getInstance(Option.SHOW_HIDDEN_FRAMES).walk(Stream::count)).get() > 2);
        p("traces", new Quiet(false).getStackTrace(), new Quiet(true).getStackTrace(), traceLength(2000));

        CountDownLatch done = new CountDownLatch(1);
        Thread waiter = new Thread(() -> v("released", done::await));
        p("before start", waiter.getStackTrace().length);
        waiter.start();
        while (waiter.getState() != Thread.State.WAITING) Thread.sleep(1);
        p("other thread", Arrays.stream(waiter.getStackTrace()).filter(e -> e.getModuleName() == null && e.getFileName() != null).map(e -> e.getMethodName() + ":" + e.getLineNumber()).toList());
        p("top", waiter.getStackTrace()[0].getMethodName(), waiter.getStackTrace()[0].isNativeMethod());
        p("among all", Thread.getAllStackTraces().containsKey(waiter), Thread.getAllStackTraces().containsKey(Thread.currentThread()));
        done.countDown();
        waiter.join();
        p("after end", waiter.getStackTrace().length);
    }
}
