/** Inference settles where a class meets its subclass at the head of a loop. */
public class Main extends ClassLoader {
    static void link(String name, ClassLoader loader) throws Exception {
        String outcome = "links";
        try {
            Class.forName(name, true, loader);
        } catch (LinkageError e) {
            outcome = e.getClass().getName();
        }
        System.out.println(name + ": " + outcome);
    }

    Main(String name) throws Exception {
        try (var in = Main.class.getResourceAsStream(name + ".class")) {
            byte[] bytes = in.readAllBytes();
            defineClass(name, bytes, 0, bytes.length);
        }
    }

    public static void main(String[] args) throws Exception {
        for (String name : new String[] {"Own", "OwnArrays", "Parent"}) link(name, Main.class.getClassLoader());
        for (String name : new String[] {"Plugin", "PluginArrays"}) link(name, new Main(name));
    }
}
