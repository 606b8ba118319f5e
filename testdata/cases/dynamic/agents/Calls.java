import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.function.IntSupplier;

/** Every kind of call, once it is hot, gets the new code. Each digit of an answer is the version that one ran. */
class Calls extends Check {
    static final IllegalStateException FAILURE = new IllegalStateException();
    static final Shape_1 shape = new Shape_1(), heir = new Heir();
    static final IntSupplier lambda = Shape_1.lambda(), reference = Shape_1::fixed;
    static final MethodHandle fixed, virtual;

    static {
        try {
            fixed = MethodHandles.lookup().findStatic(Shape_1.class, "fixed", MethodType.methodType(int.class));
            virtual = MethodHandles.lookup().findVirtual(Shape_1.class, "virtual", MethodType.methodType(int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long digits() throws Throwable {
        Sized_1 sized = shape;
        long n = Shape_1.fixed();
        n = n * 10 + shape.virtual();
        n = n * 10 + heir.virtual();
        n = n * 10 + shape.getter();
        n = n * 10 + sized.size();
        n = n * 10 + sized.byDefault();
        n = n * 10 + shape.viaOwn();
        n = n * 10 + shape.locked();
        n = n * 10 + ((Heir) heir).viaSuper();
        n = n * 10 + new Shape_1().made;
        n = n * 10 + lambda.getAsInt();
        n = n * 10 + reference.getAsInt();
        n = n * 10 + (int) fixed.invokeExact();
        return n * 10 + (int) virtual.invokeExact(shape);
    }

    static void warm(String label, int times) throws Throwable {
        long first = digits(), differing = 0;
        for (int i = 0; i < times; i++) if (digits() != first) differing++;
        p(label, first, differing, new Finalized().made);
    }

    static void run() throws Throwable {
        Method reflected = Shape_1.class.getDeclaredMethod("virtual");
        warm("first", 6000);
        Agent.redefine(Shape_1.class, 2);
        warm("second", 6000);
        p("reflected", reflected.invoke(shape), Shape_1.lambda().getAsInt());
        Agent.redefine(Sized_1.class, 2);
        warm("with the interface", 10);
        Shape_1 late = (Shape_1) Class.forName("Overrider").getDeclaredConstructor().newInstance();
        p("a later override", late.virtual(), late.size());
        int stale = 0;
        for (int round = 0; round < 4; round++) {
            Agent.redefine(Shape_1.class, 1 + round % 2);
            if (digits() % 10 != 1 + round % 2 || shape.getter() != 1 + round % 2) stale++;
        }
        p("back and forth", stale);
    }
}

interface Sized_1 {
    int size();
    default int byDefault() { return 1; }
}

interface Sized_2 {
    default int byDefault() { return 2; }
    int size();
}

class Shape_1 implements Sized_1 {
    int one = 1, two = 2, made;

    Shape_1() { made = 1; }
    static int fixed() { return 1; }
    int virtual() { return 1; }
    final int getter() { return one; }
    public int size() { return 1; }
    private int own() { return 1; }
    int viaOwn() { return own(); }
    synchronized int locked() { return 1; }
    static IntSupplier lambda() { return () -> 1; }
}

class Shape_2 implements Sized_1 {
    int one = 1, two = 2, made;

    // The order, the frames and the constants differ.
    static IntSupplier lambda() { return () -> "xy".length(); }
    synchronized int locked() { long a = 5, b = 3; return (int) (a - b); }
    int viaOwn() { return own(); }
    private int own() { return 2; }
    public int size() { try { throw Calls.FAILURE; } catch (IllegalStateException e) { return 2; } }
    final int getter() { return two; }
    int virtual() { int[] a = {2}; return a[0]; }
    static int fixed() { double a = 4, b = 2; return (int) (a / b); }
    Shape_2() { made = 2; }
}

class Heir extends Shape_1 { int viaSuper() { return super.size(); } }
class Overrider extends Shape_1 { int virtual() { return 7; } }
class Finalized extends Shape_1 { @SuppressWarnings({"deprecation", "removal"}) protected void finalize() { made = 0; } }
