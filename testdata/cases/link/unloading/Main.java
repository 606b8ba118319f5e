import java.lang.invoke.*;
import java.lang.management.ManagementFactory;
import java.lang.ref.*;
import java.lang.reflect.Proxy;
import java.util.*;
import java.util.function.*;

/** What keeps a class loaded, and that nothing else does. */
public class Main extends Check {
    public interface Shared {}

    public static class Guest implements IntSupplier, Runnable {
        interface Own {}
        public static String note = "unset";
        static int calls;

        public int getAsInt() {
            note = "call " + ++calls;
            IntSupplier length = () -> note.length();
            return length.getAsInt() + ((Object) note instanceof Own ? 100 : 0);
        }

        public void run() { throw new IllegalStateException(); }

        public static Shared constrained(Shared s) { return pass(s); }

        public static Supplier<String> lambda() { return () -> "from a lambda"; }

        public static boolean collectInside(Reference<?> loader) {
            note = new String("held by a running class");
            System.gc();
            return loader.get() != null && note.startsWith("held");
        }

        public static void failToLink() {
            try {
                new Absent();
            } catch (NoClassDefFoundError expected) {
            }
        }
    }

    public static class Absent {}

    public static class Plain implements IntSupplier {
        static int[] kept = {42};

        public int getAsInt() { return kept[0]; }
    }

    public static Shared pass(Shared s) { return s; }

    static byte[] bytesOf(String name) {
        try (var in = Main.class.getResourceAsStream(name + ".class")) {
            return in.readAllBytes();
        } catch (java.io.IOException e) {
            throw new AssertionError(e);
        }
    }

    static final Map<String, byte[]> FILES = Map.of("Main$Guest", bytesOf("Main$Guest"), "Main$Guest$Own", bytesOf("Main$Guest$Own"));

    static class Throwaway extends ClassLoader {
        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.equals("Main$Absent")) throw new ClassNotFoundException(name);
            byte[] file = FILES.get(name);
            if (file == null) return super.loadClass(name, resolve);
            Class<?> known = findLoadedClass(name);
            return known != null ? known : defineClass(name, file, 0, file.length);
        }
    }

    static Class<?> guest() throws Exception { return new Throwaway().loadClass("Main$Guest"); }

    static boolean freed(Reference<?> reference) {
        for (int i = 0; i < 5 && !reference.refersTo(null); i++) System.gc();
        return reference.refersTo(null);
    }

    interface Use<T, R> { R on(T t) throws Throwable; }

    static Object holder;

    static Reference<?> hold(Use<Class<?>, ?> make) throws Throwable {
        Class<?> c = guest();
        holder = make.on(c);
        return new WeakReference<>(c.getClassLoader());
    }

    @SuppressWarnings("unchecked")
    static <T> void heldBy(String label, Use<Class<?>, T> make, Use<T, Object> use) throws Throwable {
        Reference<?> loader = hold(make::on);
        boolean early = freed(loader);
        String result = String.valueOf(use.on((T) holder));
        holder = null;
        p(label, early, result, freed(loader));
    }

    static Reference<?> hidden(MethodHandles.Lookup.ClassOption... options) throws Exception {
        Class<?> c = MethodHandles.lookup().defineHiddenClass(bytesOf("Main$Plain"), true, options).lookupClass();
        holder = c.getConstructor().newInstance();
        return new WeakReference<>(c);
    }

    static VarHandle staticHandle() throws Exception { return MethodHandles.publicLookup().findStaticVarHandle(guest(), "note", String.class); }

    public static void main(String[] args) throws Throwable {
        heldBy("its class", c -> c, Class::getName);
        heldBy("its loader", Class::getClassLoader, l -> l.loadClass("Main$Guest").getField("note").get(null));
        heldBy("an instance", c -> (IntSupplier) c.getConstructor().newInstance(), IntSupplier::getAsInt);
        heldBy("an empty array", c -> java.lang.reflect.Array.newInstance(c, 0, 0), a -> a.getClass().getName());
        heldBy("a lambda", c -> (Supplier<?>) c.getMethod("lambda").invoke(null), Supplier::get);
        heldBy("a module", Class::getModule, Module::isNamed);
        heldBy("a field", c -> c.getField("note"), f -> f.get(null));
        heldBy("a stack trace", c -> {
            try {
                ((Runnable) c.getConstructor().newInstance()).run();
                return null;
            } catch (IllegalStateException e) {
                return e;
            }
        }, e -> e.getStackTrace()[0].getMethodName());
        heldBy("a loader that was given the class", c -> {
            var given = new WeakReference<Class<?>>(c);
            var other = new ClassLoader(null) {
                @Override protected Class<?> findClass(String name) { return given.get(); }
            };
            Class.forName("Main$Guest", false, other);
            return other;
        }, l -> Class.forName("Main$Guest", false, l).getName());
        p("after a failed link", freed(hold(c -> c.getMethod("failToLink").invoke(null))));
        p("after a loader constraint", freed(hold(c -> c.getMethod("constrained", Shared.class).invoke(null, (Object) null))));
        p("after a proxy", freed(hold(c -> Proxy.newProxyInstance(c.getClassLoader(), new Class<?>[] {Shared.class}, (o, m, a) -> "").toString())));
        p("while it runs", hold(c -> c.getMethod("collectInside", Reference.class).invoke(null, new WeakReference<>(c.getClassLoader()))) != null, holder);

        Reference<?> weak = hidden();
        p("hidden, with an instance", freed(weak), ((IntSupplier) holder).getAsInt());
        Reference<?> strong = hidden(MethodHandles.Lookup.ClassOption.STRONG);
        holder = null;
        p("hidden", freed(weak), freed(strong));

        VarHandle note = staticHandle();
        note.set("through a handle");
        int sum = 0;
        for (int i = 0; i < 300; i++) {
            var guest = (IntSupplier) guest().getConstructor().newInstance();
            for (int call = 0; call < (i % 50 == 0 ? 2000 : 2); call++) sum += guest.getAsInt();
            if (i % 30 == 0) System.gc();
        }
        p("many", sum, note.get(), ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() > 500);
    }
}
