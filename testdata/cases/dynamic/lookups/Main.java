import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.lang.reflect.Method;
import java.util.*;

/** Member lookups of every kind, and hidden classes, with the library's own assertions on. */
public class Main extends Check {
    interface Greeter {
        default String greet() { return "default"; }
        String name();
        private String secret() { return "secret"; }
        static String make() { return "static"; }
    }
    static abstract class Base implements Greeter { protected String who() { return "base"; } abstract String size(); }
    static class Derived extends Base {
        static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
        public String name() { return "derived"; }
        String size() { return "large"; }
        public String greet() { return "overridden"; }
        protected String who() { return "derived"; }
    }
    static class Lazy {
        static long counter = 5;
        static String text;
        static final int CONSTANT = Integer.parseInt("7");
        static { p("Lazy initialised"); }
    }
    public static class Template implements Runnable {
        static int runs;
        public void run() {
            p("in a hidden class", ++runs, getClass().isHidden(), new Throwable().getStackTrace()[0].getClassName());
            try {
                p("class data", MethodHandles.classData(MethodHandles.lookup(), "_", String.class));
                p("private access", mainsOwn());
            } catch (IllegalAccessException | IllegalAccessError e) {
                p("refused", e);
            }
        }
    }

    private static String mainsOwn() { return "nestmate"; }
    static final MethodHandles.Lookup L = MethodHandles.lookup();
    static final MethodType TEXT = methodType(String.class);

    interface Finder { MethodHandle find() throws Exception; }

    static void call(String label, Finder finder, Object... args) {
        t(label, () -> {
            MethodHandle h = finder.find();
            return all(h.type(), h.invokeWithArguments(args));
        });
    }

    public static void main(String[] args) throws Throwable {
        Derived d = new Derived();
        call("default through a class", () -> L.findVirtual(Base.class, "greet", TEXT), d);
        call("abstract through a class", () -> L.findVirtual(Base.class, "name", TEXT), d);
        call("Object's through an interface", () -> L.findVirtual(List.class, "getClass", methodType(Class.class)), new ArrayList<>());
        call("hashCode through an interface", () -> L.findVirtual(CharSequence.class, "hashCode", methodType(int.class)), "a");
        call("private of an interface", () -> L.findVirtual(Greeter.class, "secret", TEXT), d);
        call("static of an interface", () -> L.findStatic(Greeter.class, "make", TEXT));
        call("not inherited", () -> L.findStatic(Base.class, "make", TEXT));
        call("super", () -> Derived.LOOKUP.findSpecial(Base.class, "who", TEXT, Derived.class), d);
        call("super's default", () -> Derived.LOOKUP.findSpecial(Base.class, "greet", TEXT, Derived.class), d);
        call("super's abstract", () -> Derived.LOOKUP.findSpecial(Base.class, "size", TEXT, Derived.class), d);
        call("clone of an array", () -> L.findVirtual(int[].class, "clone", methodType(Object.class)), new int[] {1});
        call("static as virtual", () -> L.findVirtual(Main.class, "mainsOwn", TEXT));
        call("virtual as static", () -> L.findStatic(Derived.class, "name", TEXT));
        call("missing", () -> L.findVirtual(Derived.class, "name", methodType(Object.class)));
        call("private elsewhere", () -> L.findVirtual(String.class, "isLatin1", methodType(boolean.class)));
        call("not exported", () -> L.findStatic(Class.forName("jdk.internal.misc.VM"), "isBooted", methodType(boolean.class)));
        call("abstract constructor", () -> L.findConstructor(Base.class, methodType(void.class)));
        call("null receiver", () -> L.findVirtual(Greeter.class, "name", TEXT), (Object) null);
        call("caller sensitive", () -> L.findStatic(MethodHandles.class, "lookup", methodType(MethodHandles.Lookup.class)).asType(methodType(Object.class)).asType(methodType(void.class)));
        call("invoker", () -> L.findVirtual(MethodHandle.class, "invoke", TEXT), L.findStatic(Main.class, "mainsOwn", TEXT));
        call("instance field as static", () -> L.findStaticGetter(java.io.StreamTokenizer.class, "ttype", int.class));
        call("final setter", () -> L.findStaticSetter(Lazy.class, "CONSTANT", int.class));
        MethodHandle getter = L.findStaticGetter(Lazy.class, "counter", long.class);
        p("found, not initialised");
        p("getter", (long) getter.invokeExact());
        VarHandle counter = L.findStaticVarHandle(Lazy.class, "counter", long.class), text = L.unreflectVarHandle(Lazy.class.getDeclaredField("text"));
        text.setRelease(new String("young"));
        System.gc();
        p("statics", counter.getAndAdd(2L), counter.compareAndExchange(7L, 9L), Lazy.counter, text.getAndSet("new"), Lazy.text);

        for (Method m : List.of(Greeter.class.getMethod("greet"), Derived.class.getMethod("name"), String.class.getMethod("length"), Greeter.class.getMethod("make"))) {
            MethodHandleInfo info = L.revealDirect(L.unreflect(m));
            p("revealed", info, info.reflectAs(Method.class, L).equals(m));
        }
        t("invoke by reflection", () -> MethodHandle.class.getMethod("invoke", Object[].class).invoke(getter, (Object) new Object[0]));

        byte[] template = Main.class.getResourceAsStream("Main$Template.class").readAllBytes();
        for (var options : List.of(new MethodHandles.Lookup.ClassOption[] {MethodHandles.Lookup.ClassOption.NESTMATE}, new MethodHandles.Lookup.ClassOption[0])) {
            Class<?> hidden = L.defineHiddenClassWithClassData(template, "data", true, options).lookupClass();
            p("hidden", hidden.getName().startsWith("Main$Template/0x"), hidden.getNestHost() == Main.class, hidden.arrayType().getName().equals("[L" + hidden.getName() + ";"));
            v("run", () -> ((Runnable) hidden.getConstructor().newInstance()).run());
        }
        p("the named one is apart", Template.runs);
        t("defined twice", () -> L.defineClass(template));
    }
}
