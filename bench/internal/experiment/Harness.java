package toslab;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;

/**
 * Times a static method on any JVM: Harness CLASS METHOD WARMUP_NS MEASURE_NS check|any.
 *
 * Its lines begin with "toslab". After "begin" and "end", which surround the measurement, it waits
 * for a byte, so that the parent can read the processor's counters. Then come "answer TEXT" and
 * "times WARMUP CALLS NS CALLS NS ...", or else "failure TEXT". It uses no invokedynamic, whose
 * linking would give a JVM's compiler other work to do.
 */
public final class Harness {
    /** Calls are timed one by one, but after so many, those that are too short for the clock go in batches. */
    private static final int SINGLE_CALLS = 100;
    private static final long SHORTEST_BATCH_NS = 100_000;
    private static final int FEWEST_MEASURED = 3;

    private final PrintStream out = System.out;
    private final InputStream in = System.in;
    private final boolean checks;
    private Method method;
    private Object first;
    private String answer;
    private long[] timings = new long[2 * 4096];
    private int count, batch = 1;

    private Harness(boolean checks) {
        this.checks = checks;
    }

    public static void main(String[] args) throws Exception {
        Harness harness = new Harness(args[4].equals("check"));
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setIn(InputStream.nullInputStream());
        warmReflection();
        try {
            harness.method = find(Class.forName(args[0]), args[1]);
            harness.run(Long.parseLong(args[2]), Long.parseLong(args[3]));
        } catch (InvocationTargetException e) {
            harness.say("failure threw ", e.getCause());
        } catch (ExceptionInInitializerError e) {
            harness.say("failure threw, as its class was initialised, ", e.getCause());
        } catch (WrongAnswer e) {
            harness.say("failure wrong answer: ", e.getMessage());
        }
        System.exit(0); // the target may have left threads
    }

    static void nothing() {}

    /** Reflection changes its ways after some calls. What it loads for that must not count against the target. */
    private static void warmReflection() throws Exception {
        Method nothing = Harness.class.getDeclaredMethod("nothing");
        for (int i = 0; i < 20; i++) nothing.invoke(null);
    }

    private static Method find(Class<?> holder, String name) throws NoSuchMethodException {
        try {
            Method found = holder.getDeclaredMethod(name);
            found.setAccessible(true);
            return found;
        } catch (NoSuchMethodException e) {
            if (holder.getSuperclass() == null) throw e;
            return find(holder.getSuperclass(), name);
        }
    }

    private void run(long warmupNs, long measureNs) throws Exception {
        repeat(warmupNs, 1);
        int warmup = count;
        meet("begin");
        repeat(measureNs, FEWEST_MEASURED);
        meet("end");
        StringBuilder times = new StringBuilder().append(warmup);
        for (int i = 0; i < 2 * count; i++) times.append(' ').append(timings[i]);
        say("answer ", answer);
        say("times ", times);
    }

    private void repeat(long nanos, int fewest) throws Exception {
        long start = System.nanoTime();
        for (int i = 0; i < fewest || System.nanoTime() - start < nanos; i++) timeBatch();
    }

    private void timeBatch() throws Exception {
        Object result = null;
        boolean cheapToCheck = checks && (first instanceof Number && first instanceof Comparable || first instanceof Boolean);
        long start = System.nanoTime();
        for (int i = 0; i < batch; i++) {
            result = method.invoke(null);
            if (cheapToCheck && !first.equals(result)) break;
        }
        long elapsed = System.nanoTime() - start;
        if (count == 0) {
            first = result;
            answer = checks ? describe(result) : "";
        } else if (checks && !answer.equals(describe(result))) {
            throw new WrongAnswer(answer, describe(result));
        }
        if (2 * count == timings.length) timings = Arrays.copyOf(timings, 2 * timings.length);
        timings[2 * count] = batch;
        timings[2 * count + 1] = Math.max(elapsed, 1);
        if (++count >= SINGLE_CALLS && elapsed < SHORTEST_BATCH_NS) batch *= 2;
    }

    /** Returns text that is the same on every correct JVM, and so has no identity hash. */
    private static String describe(Object result) throws NoSuchMethodException {
        if (result == null) return "null";
        if (result.getClass().isArray()) {
            StringBuilder text = new StringBuilder("[");
            for (int i = 0, n = java.lang.reflect.Array.getLength(result); i < n; i++) {
                text.append(i == 0 ? "" : ", ").append(describe(java.lang.reflect.Array.get(result, i)));
            }
            return text.append(']').toString();
        }
        if (result instanceof Number || result.getClass().getMethod("toString").getDeclaringClass() != Object.class) {
            return result.toString();
        }
        return "an object";
    }

    private void meet(String word) throws java.io.IOException {
        say(word, "");
        in.read();
    }

    /** Prints one line of ASCII, whatever the JVM's encoding. */
    private void say(String word, Object text) {
        StringBuilder line = new StringBuilder("\ntoslab ").append(word);
        for (char c : String.valueOf(text).toCharArray()) {
            if (c >= ' ' && c <= '~') line.append(c);
            else line.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
        }
        out.println(line);
        out.flush();
    }

    private static final class WrongAnswer extends Exception {
        WrongAnswer(String first, String later) {
            super(new StringBuilder("the first call returned ").append(first).append(", and a later one ").append(later).toString());
        }
    }
}
