// Java calls C through java.lang.foreign.
import static java.lang.foreign.MemoryLayout.*;
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.foreign.Linker.Option;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

public class Main extends Check {
    static final Linker LINKER = Linker.nativeLinker();
    static final Path LIBRARY = Path.of(System.getProperty("java.library.path"), "libnative.so");
    static final SymbolLookup LOOKUP = SymbolLookup.libraryLookup(LIBRARY, Arena.global()).or(LINKER.defaultLookup());
    static final Arena ARENA = Arena.ofAuto();
    static final StructLayout INTS = structLayout(JAVA_INT, JAVA_INT, JAVA_INT);
    static final MethodHandle LDEXP = function("ldexp", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE, JAVA_INT));

    static MethodHandle function(String name, FunctionDescriptor descriptor, Option... options) {
        return LINKER.downcallHandle(LOOKUP.find(name).orElseThrow(), descriptor, options);
    }

    static MemorySegment turn(String name, StructLayout layout, MemorySegment struct) throws Throwable {
        MethodHandle turn = function(name, FunctionDescriptor.of(layout, layout));
        return (MemorySegment) turn.invokeExact((SegmentAllocator) ARENA, struct);
    }

    static void primitives() {
        t("hot", () -> {
            double sum = 0;
            for (int i = 0; i < 25_000; i++) sum += (double) LDEXP.invokeExact(0.75, i & 7);
            return sum;
        });
        t("narrow", () -> (byte) function("narrow", FunctionDescriptor.of(JAVA_BYTE, JAVA_BOOLEAN, JAVA_BYTE, JAVA_CHAR,
                JAVA_SHORT)).invokeExact(true, (byte) -3, '\uffff', (short) -100));
        MemorySegment text = ARENA.allocate(200);
        t("many", () -> {
            var descriptor = FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, INTS, JAVA_INT,
                    JAVA_INT, JAVA_FLOAT, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE,
                    JAVA_DOUBLE, JAVA_FLOAT, JAVA_DOUBLE);
            function("many", descriptor).invokeExact(text, 1L, -2L, 3L << 40, 4L, ARENA.allocateFrom(JAVA_INT, 5, 6, 7), 8,
                    -9, .5f, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5f, 9.5);
            return text.getString(0);
        });
        t("variadic", () -> {
            var descriptor = FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_DOUBLE, JAVA_INT, ADDRESS);
            int length = (int) function("sprintf", descriptor, Option.firstVariadicArg(2))
                    .invokeExact(text, ARENA.allocateFrom("%.2f %d %s"), 2.25, -4, ARENA.allocateFrom("end"));
            return all(length, text.getString(0));
        });
    }

    static void structs() {
        t("ints", () -> turn("turnInts", INTS, ARENA.allocateFrom(JAVA_INT, 1, -2, 3)).toArray(JAVA_INT));
        t("floats", () -> turn("turnFloats", structLayout(JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT),
                ARENA.allocateFrom(JAVA_FLOAT, 1, -2, 3)).toArray(JAVA_FLOAT));
        t("mixed", () -> {
            MemorySegment turned = turn("turnMixed", structLayout(JAVA_DOUBLE, JAVA_LONG),
                    ARENA.allocateFrom(JAVA_LONG, Double.doubleToLongBits(-6), 1L << 40));
            return all(turned.get(JAVA_DOUBLE, 0), turned.get(JAVA_LONG, 8));
        });
        t("odd", () -> turn("turnOdd", structLayout(sequenceLayout(3, JAVA_BYTE)),
                MemorySegment.ofArray(new byte[] {1, -2, 3})).toArray(JAVA_BYTE));
        t("large", () -> turn("turnLarge", structLayout(sequenceLayout(5, JAVA_LONG)),
                ARENA.allocateFrom(JAVA_LONG, 1, 2, 3, 4, 5)).toArray(JAVA_LONG));
    }

    static void options() {
        Option errno = Option.captureCallState("errno");
        t("errno", () -> {
            MemorySegment state = ARENA.allocate(Option.captureStateLayout());
            int result = (int) function("fail", FunctionDescriptor.of(JAVA_INT, JAVA_INT), errno).invokeExact(state, 42);
            return all(result, state.get(JAVA_INT, 0));
        });
        var addTo = FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_INT);
        t("critical", () -> {
            int[] sums = {1, 2, 3, 4}, state = {0};
            MethodHandle add = function("addTo", addTo, Option.critical(true), errno);
            for (int i = 0; i < 3; i++) {
                add.invokeExact(MemorySegment.ofArray(state), MemorySegment.ofArray(sums).asSlice(4),
                        ARENA.allocateFrom(JAVA_INT, 10, 20), 2);
                System.gc();
            }
            return all(sums, state);
        });
        MemorySegment heap = MemorySegment.ofArray(new int[1]);
        t("heap, not critical", () -> function("addTo", addTo).invoke(heap, heap, 1));
    }

    static void lookups() {
        t("variable", () -> LOOKUP.find("counter").orElseThrow().reinterpret(4).get(JAVA_INT, 0));
        t("no symbol", () -> LOOKUP.find("absent"));
        t("no library", () -> SymbolLookup.libraryLookup("libabsent.so", ARENA));
        t("closed library", () -> {
            MemorySegment cos;
            try (Arena arena = Arena.ofConfined()) {
                cos = SymbolLookup.libraryLookup("libm.so.6", arena).find("cos").orElseThrow();
            }
            return LINKER.downcallHandle(cos, FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE)).invoke(0.0);
        });
        t("not yet loaded", () -> SymbolLookup.loaderLookup().find("fail").isPresent());
        System.loadLibrary("native");
        t("loaded", () -> SymbolLookup.loaderLookup().find("fail").equals(LOOKUP.find("fail")));
    }

    /** A thread in C holds its arguments' arena open, and holds up no collection. */
    static void blocking() throws InterruptedException {
        Arena shared = Arena.ofShared();
        MemorySegment flags = shared.allocate(JAVA_INT, 2);
        MethodHandle await = function("await", FunctionDescriptor.ofVoid(ADDRESS));
        Thread waiter = Thread.ofVirtual().start(() -> v("waited", () -> await.invoke(flags)));
        while (flags.get(JAVA_INT, 0) == 0) Thread.sleep(1);
        System.gc();
        v("close while in C", shared::close);
        flags.set(JAVA_INT, 4, 1);
        waiter.join();
        v("close", shared::close);
    }

    public static void main(String[] args) throws InterruptedException {
        primitives();
        structs();
        options();
        lookups();
        blocking();
    }
}
