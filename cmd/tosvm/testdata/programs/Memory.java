import java.nio.file.*;
import java.util.*;
import java.util.function.IntSupplier;

// Uses memory in the way that the first argument names, to the measure of the second.
public class Memory {
    record Node(Node left, Node right, int label) {}

    static final int DEPTH = 5, TREE_BYTES = 24 * ((2 << DEPTH) - 1);
    static Node[] forest;
    static Object garbage;

    static Node grow(int depth) { return depth == 0 ? new Node(null, null, 0) : new Node(grow(depth - 1), grow(depth - 1), depth); }

    static void plant(long bytes) {
        forest = new Node[(int) (bytes / TREE_BYTES)];
        Arrays.setAll(forest, i -> grow(DEPTH));
    }

    // Of so many new trees, one replaces a tree that has been kept.
    static void churn(long bytes, int oneIn) {
        var random = new SplittableRandom(1);
        for (long i = 0; i < bytes / TREE_BYTES; i++) {
            garbage = grow(DEPTH);
            if (i % oneIn == 0) forest[random.nextInt(forest.length)] = (Node) garbage;
        }
    }

    public static class Guest implements IntSupplier {
        static final int[] KEPT = new int[10];

        public int getAsInt() { return ("guest " + KEPT.length).length(); }
    }

    static void throwAway(int loaders, byte[] file) throws Exception {
        for (int i = 0; i < loaders; i++) {
            Class<?> guest = new ClassLoader() {
                final Class<?> defined = defineClass(null, file, 0, file.length);
            }.defined;
            ((IntSupplier) guest.getConstructor().newInstance()).getAsInt();
        }
    }

    static void printPeak() throws Exception {
        for (String line : Files.readAllLines(Path.of("/proc/self/status")))
            if (line.startsWith("VmHWM")) System.out.println(Long.parseLong(line.replaceAll("\\D", "")) >> 10);
    }

    public static void main(String[] args) throws Exception {
        long measure = Long.parseLong(args[1]), heap = Runtime.getRuntime().maxMemory();
        switch (args[0]) {
            case "churn" -> { // with that percentage of the heap alive
                plant(heap * measure / 100 + TREE_BYTES);
                churn(100 * heap, 50);
                printPeak();
            }
            case "loaders" -> {
                byte[] file = Memory.class.getResourceAsStream("Memory$Guest.class").readAllBytes();
                for (int half = 0; half < 2; half++) {
                    throwAway((int) measure / 2, file);
                    printPeak();
                }
            }
            case "pauses" -> { // with that many MiB alive
                plant(measure << 20);
                System.out.println("planted");
                churn(8L << 30, 50);
                for (int i = 0; i < 3; i++) {
                    churn(256 << 20, 50);
                    System.gc();
                }
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
