import java.lang.invoke.*;
import java.lang.reflect.*;

/** The texts of the errors that linking and reflection throw, since people search for them. */
public class Main extends Check {
    static void m(String label, Action code) {
        try {
            code.run();
            p(label, "ok");
        } catch (Throwable e) {
            p(label, e, e.getMessage(), e.getCause());
        }
    }

    static class Failing {
        static int value = Integer.parseInt("x");
    }

    static class Loader extends ClassLoader {
        Loader() { super("mine", null); }

        Class<?> define(String name, String file) throws Exception {
            byte[] bytes = Main.class.getResourceAsStream(file + ".class").readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    public static void take(int number) {}

    public static void main(String[] args) throws Exception {
        m("no field", () -> { int x = new Lib().gone; });
        m("no static field", () -> { Object x = Lib.goneToo; });
        m("no method", () -> new Lib().removed(1, new String[0]));
        m("no constructor", () -> new Lib(1L));
        m("now static", () -> new Lib().turned());
        m("now private", () -> new Lib().hidden());
        m("private field", () -> { int x = new Lib().secret; });
        m("now final", () -> new Lib().fixed = 1);
        m("now abstract", () -> new Plain());
        m("new method", () -> Lib.use(new Old()));
        m("no class", () -> Gone.call());
        m("no class again", () -> Gone.call());
        m("first use", () -> { int x = Failing.value; });
        m("second use", () -> { int x = Failing.value; });
        m("wrong name", () -> new Loader().define("Other", "Lib"));
        m("cast", () -> { Object x = (String) (Object) new Lib[0]; });
        m("store", () -> { Object[] a = new String[1]; a[0] = new int[0]; });
        m("native", Lib::absent);
        m("not the owner", () -> new Object().notify());
        m("clone", () -> new Lib().copy());

        Method take = Main.class.getMethod("take", int.class);
        m("argument count", () -> take.invoke(null));
        m("argument type", () -> take.invoke(null, "one"));
        m("receiver", () -> String.class.getMethod("length").invoke(1));
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        m("handle of no method", () -> lookup.findStatic(Main.class, "none", MethodType.methodType(void.class)));
        m("handle of no field", () -> lookup.findGetter(Main.class, "none", int.class));
        m("handle of the wrong kind", () -> lookup.findVirtual(Main.class, "take", MethodType.methodType(void.class, int.class)));
        m("forName", () -> Class.forName("a.b.C", false, null));
        m("forName of an array", () -> Class.forName("[La.b.C;"));
    }
}
