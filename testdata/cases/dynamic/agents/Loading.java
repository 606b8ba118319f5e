import java.io.FileOutputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;

class Loading extends Check {
    /** Changes one class, and says when it sees that. */
    record Change(String label, String target, UnaryOperator<byte[]> change) implements ClassFileTransformer {
        public byte[] transform(Module module, ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
            if (!target.equals(name)) return null;
            p(label, name, module.getName(), loader == null ? null : loader.getName(), old, domain != null);
            return change.apply(file);
        }
    }

    static void run() throws Throwable {
        Instrumentation tool = Agent.tool;
        Change second = new Change("retransformer", "Word", file -> Agent.replace(file, "bbbb", "cccc"));
        tool.addTransformer(second, true);
        tool.addTransformer(new Change("thrower", "Word", file -> { throw new IllegalStateException(); }));
        tool.addTransformer(new Change("transformer", "Word", file -> Agent.replace(file, "aaaa", "bbbb")));
        p("loaded", Word.get());
        tool.retransformClasses(Word.class);
        p("retransformed", Word.get());
        tool.removeTransformer(second);
        tool.retransformClasses(Word.class);
        p("without the retransformer", Word.get());
        Agent.redefine(Word.class, Agent.fileOf("Word"));
        p("redefined", Word.get());

        tool.addTransformer(new Change("spoiler", "Spoiled", Refusals::unverifiable));
        t("unverifiable", () -> Spoiled.get());
        tool.addTransformer(new Change("cutter", "Cut", file -> Arrays.copyOf(file, 40)));
        t("malformed", () -> new Cut());

        tool.addTransformer(new Change("boot", "java/util/IllegalFormatWidthException",
                file -> Agent.replace(file, "\0\10toString", "\0\13toHexString")));
        p("java.base reads the agent", Object.class.getModule().canRead(Agent.class.getModule()));
        p("boot class", new java.util.IllegalFormatWidthException(255).getMessage());
        p("java.base reads the agent", Object.class.getModule().canRead(Agent.class.getModule()));

        tool.appendToBootstrapClassLoaderSearch(jarWith("Boot"));
        tool.appendToSystemClassLoaderSearch(jarWith("Late"));
        p("appended", Class.forName("Boot").getClassLoader(), Class.forName("Late").getClassLoader().getName());

        Class<?>[] some = {Word.class, Word[].class, String.class, int[].class, int.class, Class.forName("Boot")};
        Class<?> lambda = second.change().getClass();
        for (Class<?> c : some) {
            p(c.getName(), tool.isModifiableClass(c), Arrays.asList(tool.getAllLoadedClasses()).contains(c),
                    Arrays.asList(tool.getInitiatedClasses(null)).contains(c),
                    Arrays.asList(tool.getInitiatedClasses(Word.class.getClassLoader())).contains(c));
        }
        p("lambda", tool.isModifiableClass(lambda), Arrays.asList(tool.getAllLoadedClasses()).contains(lambda));
        p("sizes", tool.getObjectSize(new long[101]) - tool.getObjectSize(new long[1]), tool.getObjectSize(1) >= 8);

        Change wrapper = new Change("wrapper", "Wrapped_1", file -> Agent.version("Wrapped_1", 2));
        tool.addTransformer(wrapper);
        tool.setNativeMethodPrefix(wrapper, "wrapped_");
        System.loadLibrary("native");
        Wrapped_1.register();
        p("wrapped natives", Wrapped_1.found(), Wrapped_1.registered());
    }

    static JarFile jarWith(String name) throws Exception {
        try (JarOutputStream jar = new JarOutputStream(new FileOutputStream(name + ".jar"))) {
            jar.putNextEntry(new JarEntry(name + ".class"));
            jar.write(Agent.replace(Agent.fileOf("Word"), "Word", name));
        }
        return new JarFile(name + ".jar");
    }
}

class Word { static String get() { return "aaaa"; } }
class Spoiled { static int get() { return 0x1234; } }
class Cut {}

class Wrapped_1 {
    static native void register();
    static native int found();
    static native int registered();
}

class Wrapped_2 {
    static native void register();
    static native int wrapped_found();
    static native int wrapped_registered();
    static int found() { return 100 + wrapped_found(); }
    static int registered() { return 200 + wrapped_registered(); }
}
