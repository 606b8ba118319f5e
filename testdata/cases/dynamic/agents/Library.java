import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;

/** The library's own classes, which the VM is running on. */
class Library extends Check {
    static void run() throws Throwable {
        ClassFileTransformer renamer = new ClassFileTransformer() {
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                if (old == null) return null;
                file = Agent.replace(file, "\1\0\1@", "\1\0\1#");
                return Agent.replace(file, ".java", ".JAVA");
            }
        };
        Class<?>[] classes = {Object.class, String.class, Math.class, Thread.class, ArrayList.class, List.class};
        Agent.tool.addTransformer(renamer, true);
        Agent.tool.retransformClasses(classes);
        use("changed");
        try {
            "".repeat(-1);
        } catch (IllegalArgumentException e) {
            p("source", e.getStackTrace()[0].getFileName());
        }
        Agent.tool.removeTransformer(renamer);
        Agent.tool.retransformClasses(classes);
        use("restored");
    }

    static void use(String label) {
        List<String> list = new ArrayList<>();
        long sum = 0;
        for (int i = 0; i < 500; i++) list.add("n" + Math.abs(-i));
        for (String text : list) sum += text.length() + text.charAt(1);
        p(label, new Object().toString().charAt(16), new int[0].toString().charAt(2), sum);
    }
}
