// Prints what each argument names: a property, or one of a few other facts.
public class Show {
    static int depth;

    static void dive() {
        depth++;
        dive();
    }

    static Object fact(String name) throws Exception {
        switch (name) {
            case "assertions": return Show.class.desiredAssertionStatus();
            case "heap": return Math.round(Runtime.getRuntime().maxMemory() / 32.0 / (1 << 20)) * 32 + " MiB";
            case "gc": System.gc(); return "collected";
            case "exit": System.exit(42);
            case "throw": throw new IllegalStateException("asked for");
            case "opens": return String.class.getDeclaredField("value").trySetAccessible();
            case "exports": return Object.class.getModule().isExported("jdk.internal.misc", Show.class.getModule());
            case "modules": return ModuleLayer.boot().modules().stream().map(Module::getName).sorted().toList();
            case "library": return Class.forName("shop.Till").getName();
            case "signers": return Show.class.getSigners().length;
            case "stdin": return new String(System.in.readAllBytes());
            case "unwritten": return unwritten();
            case "flood":
                while (!System.out.checkError()) System.out.println("line");
                System.exit(7);
            case "fault":
                var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
                field.setAccessible(true);
                return ((sun.misc.Unsafe) field.get(null)).getLong(8192); // in the first page, a race build would stop it before it faults
            case "deep":
                try {
                    dive();
                } catch (StackOverflowError e) {
                }
                return depth > 200_000;
            default: return System.getProperty(name);
        }
    }

    static native int unwritten();

    public static void main(String[] args) throws Exception {
        for (String name : args) System.out.println(name + "=" + fact(name));
    }
}
