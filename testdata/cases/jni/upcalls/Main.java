// C calls Java through java.lang.foreign.
import static java.lang.foreign.MemoryLayout.*;
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.*;
import java.util.function.IntUnaryOperator;

public class Main extends Check {
    static { System.loadLibrary("native"); }

    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.global();
    static final FunctionDescriptor WITH_CALLBACK = FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT);
    static final MethodHandle APPLY = function("apply", WITH_CALLBACK);

    static MethodHandle function(String name, FunctionDescriptor descriptor) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().or(LINKER.defaultLookup()).find(name).get(), descriptor);
    }

    static MemorySegment stub(String name, FunctionDescriptor descriptor) throws ReflectiveOperationException {
        MethodHandle target = MethodHandles.lookup().findStatic(Main.class, name, descriptor.toMethodType());
        return LINKER.upcallStub(target, descriptor, ARENA);
    }

    static MemorySegment stub(IntUnaryOperator f, Arena arena) throws ReflectiveOperationException {
        var descriptor = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
        return LINKER.upcallStub(MethodHandles.lookup().findVirtual(IntUnaryOperator.class, "applyAsInt",
                descriptor.toMethodType()).bindTo(f), descriptor, arena);
    }

    static int apply(MemorySegment f, int x) {
        try {
            return (int) APPLY.invokeExact(f, x);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    static int compare(MemorySegment a, MemorySegment b) { return Integer.compare(a.get(JAVA_INT, 0), b.get(JAVA_INT, 0)); }

    /** Flips the sign of the floating-point value, or the top bit of the integer, that ends a struct. */
    static MemorySegment flip(MemorySegment struct) {
        byte[] bytes = struct.toArray(JAVA_BYTE);
        bytes[bytes.length - 1] ^= (byte) 0x80;
        return ARENA.allocate(bytes.length, 8).copyFrom(MemorySegment.ofArray(bytes));
    }

    static MemorySegment flipper(MemoryLayout... members) throws ReflectiveOperationException {
        return stub("flip", FunctionDescriptor.of(structLayout(members), structLayout(members)));
    }

    static float many(boolean z, byte b, char c, short s, int i, long j, int k, long l, float f, double d1, double d2,
            double d3, double d4, double d5, double d6, double d7, float g, double d8) {
        p("got", z, b, c, s, i, j, k, l, f, d1, d2, d3, d4, d5, d6, d7, g, d8);
        return f - g;
    }

    static MemorySegment recursion;

    public static void main(String[] args) throws Throwable {
        t("sorted", () -> {
            MemorySegment array = ARENA.allocateFrom(JAVA_INT, new Random(1).ints(200, 0, 1000).toArray());
            AddressLayout toInt = ADDRESS.withTargetLayout(JAVA_INT);
            function("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS))
                    .invokeExact(array, 200L, 4L, stub("compare", FunctionDescriptor.of(JAVA_INT, toInt, toInt)));
            return Arrays.equals(array.toArray(JAVA_INT), new Random(1).ints(200, 0, 1000).sorted().toArray());
        });
        t("structs", () -> {
            MemorySegment text = ARENA.allocate(200);
            function("structs", FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, ADDRESS, ADDRESS, ADDRESS)).invokeExact(text,
                    flipper(JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT), flipper(JAVA_LONG, JAVA_DOUBLE),
                    flipper(JAVA_LONG, JAVA_LONG), flipper(JAVA_LONG, JAVA_LONG, JAVA_LONG));
            return text.getString(0);
        });
        t("many", () -> (float) function("many", FunctionDescriptor.of(JAVA_FLOAT, ADDRESS)).invokeExact(stub("many",
                FunctionDescriptor.of(JAVA_FLOAT, JAVA_BOOLEAN, JAVA_BYTE, JAVA_CHAR, JAVA_SHORT, JAVA_INT, JAVA_LONG,
                        JAVA_INT, JAVA_LONG, JAVA_FLOAT, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE,
                        JAVA_DOUBLE, JAVA_DOUBLE, JAVA_FLOAT, JAVA_DOUBLE))));

        recursion = stub(depth -> {
            if (depth > 0) return depth + apply(recursion, depth - 1);
            System.gc();
            return (int) Arrays.stream(new Throwable().getStackTrace()).filter(f -> f.getMethodName().equals("apply")).count();
        }, ARENA);
        p("nested", apply(recursion, 20));

        t("many stubs", () -> {
            int sum = 0;
            for (int round = 0; round < 2; round++) {
                try (Arena arena = Arena.ofConfined()) {
                    for (int i = 0; i < 300; i++) {
                        int step = i + round;
                        sum += apply(stub(x -> x * step, arena), i);
                    }
                }
            }
            return sum;
        });

        // A thread made in C is one daemon for as long as it lives.
        List<Thread> callers = new Vector<>();
        MemorySegment noting = stub(x -> {
            callers.add(Thread.currentThread());
            return 10 * x;
        }, ARENA);
        p("elsewhere", (int) function("elsewhere", WITH_CALLBACK).invokeExact(noting, 0));
        p("its thread", callers.get(0) == callers.get(1), callers.get(0).isDaemon(), callers.get(0).isAlive());

        Thread virtual = Thread.ofVirtual().start(() -> t("pinned", () -> apply(stub(x -> {
            java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
            return Thread.currentThread().isVirtual() ? x : 0;
        }, ARENA), 5)));
        virtual.join();

        apply(stub(x -> 1 / x, ARENA), 0);
        p("an exception in an upcall did not end the program");
    }
}
