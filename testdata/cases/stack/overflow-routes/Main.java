import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;

/** Overflows whose recursion passes through the VM itself, and what must still work afterwards. */
public class Main extends Check {
    static Method reflected;
    static MethodHandle handle;
    static Runnable proxy;

    public static void byReflection() throws Exception { reflected.invoke(null); }

    static void byHandle() throws Throwable { handle.invokeExact(); }

    static class Built {
        public Built() throws Exception { Built.class.getConstructor().newInstance(); }
    }

    record Knot(List<Object> inside) {}

    static class Bottomless {
        static int value = descend(0);
    }

    static int descend(int n) { return descend(n + 1) + 1; }

    static class Asking extends ClassLoader {
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException { return Class.forName(name + "x", false, this); }
    }

    static int faultAtTheBottom(int[] none) {
        try {
            return faultAtTheBottom(none);
        } catch (StackOverflowError e) {
            return none[0];
        }
    }

    static void lockAllTheWay(Object lock) {
        synchronized (lock) {
            synchronized (new Object()) { lockAllTheWay(lock); }
        }
    }

    static void root(String label, Action code) {
        Set<String> causes = new TreeSet<>();
        for (int i = 0; i < 3; i++) {
            try {
                code.run();
            } catch (Throwable e) {
                while (e.getCause() != null) e = e.getCause();
                causes.add(e.getClass().getName());
            }
        }
        p(label, causes);
    }

    public static void main(String[] args) throws Throwable {
        reflected = Main.class.getMethod("byReflection");
        handle = MethodHandles.lookup().findStatic(Main.class, "byHandle", MethodType.methodType(void.class));
        proxy = (Runnable) Proxy.newProxyInstance(Main.class.getClassLoader(), new Class<?>[] {Runnable.class}, (self, method, arguments) -> {
            proxy.run();
            return null;
        });
        new InvocationTargetException(null);
        root("reflection", Main::byReflection);
        root("constructors", Built::new);
        root("handle", Main::byHandle);
        root("proxy", proxy::run);
        Knot knot = new Knot(new ArrayList<>());
        knot.inside.add(knot);
        root("record's hash", knot::hashCode);
        root("record's text", knot::toString);
        root("class loader", () -> Class.forName("x", false, new Asking()));
        t("initialiser", () -> Bottomless.value);
        t("again", () -> Bottomless.value);
        t("fault", () -> faultAtTheBottom(null));
        Object lock = new Object();
        root("monitors", () -> lockAllTheWay(lock));
        p("released", Thread.holdsLock(lock));
        try {
            descend(0);
        } catch (StackOverflowError e) {
            e.addSuppressed(new Error());
            p("the error", e.getStackTrace().length, e.getStackTrace()[0].getMethodName(), e.getMessage(), e.getSuppressed().length);
        }
    }
}
