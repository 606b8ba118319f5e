import java.lang.classfile.ClassFile;
import java.lang.foreign.*;
import java.util.stream.*;

/** An instance main method without parameters, and what else came between JDK 22 and 25. */
class Main extends Check {
    static final ScopedValue<String> USER = ScopedValue.newInstance();
    final String made = "by the constructor";

    static class Base {
        Base() { p("seen early", this); }
    }

    static class Early extends Base {
        final int value;

        Early(int value) {
            this.value = value * 2;
            super();
        }

        public String toString() { return "" + value; }
    }

    static void overflow() { ScopedValue.where(USER, "deep").run(Main::overflow); }

    void main() throws Exception {
        p("instance", made);
        new Early(21);
        ScopedValue.where(USER, "outer").run(() -> {
            ScopedValue.where(USER, "inner").run(() -> p("nested", USER.get()));
            v("overflow", Main::overflow);
            p("restored", USER.get());
        });
        t("unbound", USER::get);
        Thread.startVirtualThread(() -> ScopedValue.where(USER, "virtual").run(() -> {
            USER.get();
            Thread.yield();
            p("after a suspension", USER.get());
        })).join();

        p("gatherers", Stream.of(1, 2, 3, 4, 5).gather(Gatherers.mapConcurrent(3, n -> n * n)).gather(Gatherers.windowFixed(2)).toList());
        for (Arena arena : new Arena[] {Arena.ofConfined(), Arena.ofShared()}) {
            MemorySegment segment = arena.allocate(ValueLayout.JAVA_INT, 4);
            segment.setAtIndex(ValueLayout.JAVA_INT, 2, 7);
            p("segment", segment.toArray(ValueLayout.JAVA_INT), arena.allocateFrom("text").getString(0));
            t("outside", () -> segment.get(ValueLayout.JAVA_INT, 16));
            arena.close();
            t("closed", () -> segment.get(ValueLayout.JAVA_INT, 0));
        }
        p("class file", ClassFile.of().parse(Main.class.getResourceAsStream("Main.class").readAllBytes()).majorVersion());
        p("flags", Early.class.accessFlags(), int[].class.accessFlags(), int.class.isPrimitive(), Main[].class.getProtectionDomain() == Main.class.getProtectionDomain());
        p("walker", StackWalker.getInstance(StackWalker.Option.DROP_METHOD_INFO).<Object>walk(s -> s.map(f -> f.getClassName()).toList()));
    }
}
