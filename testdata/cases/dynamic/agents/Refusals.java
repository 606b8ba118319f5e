import java.lang.instrument.ClassDefinition;
import java.util.Arrays;

class Refusals extends Check {
    /** Turns a sipush of 0x1234 and its ireturn into one that returns a reference. */
    static byte[] unverifiable(byte[] file) { return Agent.replace(file, "\021\022\064\254", "\021\022\064\260"); }

    static void run() throws Throwable {
        Class<?> c = Fixed_1.class;
        for (int number = 2; number <= 9; number++) {
            try {
                Agent.redefine(c, number);
            } catch (UnsupportedOperationException e) {
                p("version " + number, e.getMessage());
            }
        }
        byte[] file = Agent.fileOf("Fixed_1"), future = file.clone();
        future[6] = 1;
        v("another name", () -> Agent.redefine(c, Agent.fileOf("Fixed_2")));
        v("cut short", () -> Agent.redefine(c, Arrays.copyOf(file, 50)));
        v("too new", () -> Agent.redefine(c, future));
        v("unverifiable", () -> Agent.redefine(c, unverifiable(file)));
        v("an array", () -> Agent.tool.retransformClasses(int[].class));
        v("a primitive", () -> Agent.tool.retransformClasses(int.class));
        Runnable lambda = () -> {};
        v("a lambda", () -> Agent.tool.retransformClasses(lambda.getClass()));
        v("null", () -> Agent.tool.retransformClasses(c, null));
        v("one of two", () -> Agent.tool.redefineClasses(
                new ClassDefinition(c, Agent.replace(file, "\021\022\064", "\021\0\1")), new ClassDefinition(Word.class, file)));
        p("unchanged", Fixed_1.get());
    }
}

class Fixed_1 { int a, b; static int get() { return 0x1234; } }
class Fixed_2 { int a, b; static int get() { return 2; } void more() {} }
class Fixed_3 { int a, b; }
class Fixed_4 { int a, b; public static int get() { return 4; } }
class Fixed_5 { int b, a; static int get() { return 5; } }
class Fixed_6 extends Word { int a, b; static String get(int hidden) { return ""; } }
class Fixed_7 implements Cloneable { int a, b; static int get() { return 7; } }
final class Fixed_8 { int a, b; static int get() { return 8; } }
class Fixed_9 { int a, b; static int get() { return 9; } class Mate {} }
