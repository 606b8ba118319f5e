import java.lang.invoke.*;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.util.*;
import java.util.concurrent.*;

/** Loaders that misbehave or race, and what the VM asks of a loader, and when. */
public class Main extends Check {
    public static class Leaf {
        public static Object make() { return new Twig[1][1]; }
        public static Object untouched(Twig twig) { return twig; }
    }

    public static class Twig {}

    public static class Secretive implements Callable<Object> {
        static int calls;
        public Object call() {
            Callable<Object> self = new Secretive();
            return all(++calls, self.getClass() == getClass(), getClass().isHidden(), new Secretive[0].getClass().getComponentType() == getClass());
        }
    }

    static byte[] bytes(String name) {
        try {
            return Main.class.getResourceAsStream(name + ".class").readAllBytes();
        } catch (java.io.IOException e) {
            throw new AssertionError(e);
        }
    }

    interface Answer {
        Class<?> to(Loader loader, String name) throws ClassNotFoundException;
    }

    static class Loader extends ClassLoader {
        static { registerAsParallelCapable(); }

        final List<String> asked = Collections.synchronizedList(new ArrayList<>());
        final Answer twig;

        Loader(Answer twig) { this.twig = twig; }

        Class<?> define(String name) { return defineClass(name, bytes(name), 0, bytes(name).length); }

        Class<?> known(String name) { return findLoadedClass(name); }

        public Class<?> loadClass(String name) throws ClassNotFoundException {
            asked.add(name);
            return name.equals("Main$Twig") ? twig.to(this, name) : Class.forName(name);
        }
    }

    static void twice(String label, Answer twig) throws Throwable {
        Loader loader = new Loader(twig);
        MethodHandle make = MethodHandles.publicLookup().findStatic(loader.define("Main$Leaf"), "make", MethodType.methodType(Object.class));
        for (int i = 0; i < 2; i++) t(label, () -> make.invoke().getClass().getName());
        p("  asked", loader.asked, loader.known("Main$Twig") != null, loader.known("[LMain$Twig;"));
    }

    public static void main(String[] args) throws Throwable {
        twice("defines", Loader::define);
        twice("delegates", (loader, name) -> Twig.class);
        twice("null", (loader, name) -> null);
        twice("another class", (loader, name) -> String.class);
        twice("a primitive", (loader, name) -> int.class);
        twice("not found", (loader, name) -> { throw new ClassNotFoundException(); });
        twice("unchecked", (loader, name) -> { throw new IllegalStateException(); });
        twice("linkage error", (loader, name) -> { throw new UnsatisfiedLinkError(); });

        Loader shared = new Loader(null);
        ExecutorService pool = Executors.newFixedThreadPool(4);
        int defined = 0, refused = 0;
        for (Future<Object> attempt : pool.invokeAll(Collections.<Callable<Object>>nCopies(8, () -> shared.define("Main$Twig")))) {
            try {
                attempt.get();
                defined++;
            } catch (ExecutionException e) {
                if (e.getCause().getClass() == LinkageError.class) refused++;
            }
        }
        pool.shutdown();
        p("racing definitions", defined, refused);

        MethodHandles.Lookup lookup = MethodHandles.lookup();
        for (ClassOption[] options : new ClassOption[][] {{}, {ClassOption.NESTMATE, ClassOption.STRONG}}) {
            Class<?> hidden = lookup.defineHiddenClassWithClassData(bytes("Main$Secretive"), "data", true, options).lookupClass();
            t("hidden", () -> ((Callable<?>) hidden.getConstructor().newInstance()).call());
            p("  nest", hidden.getNestHost() == Main.class, hidden.getCanonicalName(), hidden.descriptorString().startsWith("LMain$Secretive.0x"));
            t("  by name", () -> Class.forName(hidden.getName()));
            t("  data", () -> MethodHandles.classData(MethodHandles.privateLookupIn(hidden, lookup), "_", String.class));
        }
        t("by a lookup, a second time", () -> lookup.defineClass(bytes("Main$Twig")));
    }
}
