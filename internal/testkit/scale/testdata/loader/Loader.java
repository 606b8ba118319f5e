import java.util.*;

public class Loader extends ClassLoader {
    static Loader next;

    final Map<String, byte[]> files = new HashMap<>();

    /** Makes the loader for the next run, and returns how many classes it has. */
    static int prepare(String[] names, byte[][] contents) {
        next = new Loader();
        for (int i = 0; i < names.length; i++) next.files.put(names[i], contents[i]);
        return next.files.size();
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        byte[] file = files.get(name);
        if (file == null) return Class.forName(name);
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : defineClass(name, file, 0, file.length);
    }

    /** Loads the classes in order, and calls the last one's run. */
    static int run(String[] names) throws Exception {
        Class<?> last = null;
        for (String name : names) last = Class.forName(name, true, next);
        return (int) last.getMethod("run", int.class).invoke(null, 1);
    }

    /** Makes the VM find the references in the frames of the callers. */
    public static void collect() { System.gc(); }
}
