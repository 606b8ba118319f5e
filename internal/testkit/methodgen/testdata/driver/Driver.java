import java.io.*;
import java.util.*;

/**
 * Runs the batches in a file: Driver FILE CALLS [explain].
 *
 * Each batch has two rounds, and only the second has objects of the class Late. In each round every family
 * is called CALLS times, and eight bytes are written that stand for all it did. With explain, each call gets a line.
 */
public class Driver extends ClassLoader {
    static final int[] INTS = {0, 1, -1, 2, 31, 32, 63, 64, 127, 128, -128, 255, 32767, 65535, 65536, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static final long[] LONGS = {0, 1, -1, 1L << 31, 1L << 32, -1L << 31, (1L << 53) + 1, Long.MAX_VALUE, Long.MIN_VALUE};
    static final double[] REALS = {0, -0d, Double.NaN, 1 / 0d, -1 / 0d, 0.5, -1, 0x1p31, -0x1p31, 0x1p63, 1e300, Float.MIN_VALUE, Double.MIN_VALUE};

    static int calls;
    static boolean explain;

    final Map<String, byte[]> files = new HashMap<>();
    World world;
    long random;

    public static void main(String[] args) throws Exception {
        calls = Integer.parseInt(args[1]);
        explain = args.length > 2;
        DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(args[0])));
        DataOutputStream out = new DataOutputStream(new FileOutputStream(FileDescriptor.out));
        for (int batches = in.readInt(); batches > 0; batches--) new Driver().run(in, out);
    }

    /** Runs one batch that may be damaged, and collects in its midst. */
    static void attempt(byte[] batch) throws Exception {
        calls = 2;
        World.collections = 1;
        new Driver().run(new DataInputStream(new ByteArrayInputStream(batch)), new DataOutputStream(OutputStream.nullOutputStream()));
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        byte[] file = files.get(name);
        if (file == null) return Class.forName(name);
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : defineClass(name, file, 0, file.length);
    }

    void run(DataInputStream in, DataOutputStream out) throws Exception {
        long[] seeds = new long[in.readInt()];
        for (int i = 0; i < seeds.length; i++) seeds[i] = in.readLong();
        for (int classes = in.readInt(); classes > 0; classes--) {
            String name = in.readUTF();
            byte[] file = new byte[in.readInt()];
            in.readFully(file);
            files.put(name, file);
        }
        world = (World) loadClass("Batch").getConstructor().newInstance();
        for (int round = 0; round < 2; round++) {
            var late = round == 0 ? null : loadClass("Late").getConstructor(int.class);
            for (int family = 0; family < seeds.length; family++) {
                random = seeds[family] * 2 + round;
                long digest = 0;
                for (int call = 0; call < calls; call++) {
                    Node last = late == null ? world.make(0, 4) : (Node) late.newInstance(4);
                    digest = digest * 1000003 + call(family, round == 1 || call > calls * 2 / 3, last);
                }
                if (!explain) out.writeLong(digest);
            }
        }
    }

    int below(int n) {
        random = random * 6364136223846793005L + 1442695040888963407L;
        return (int) (random >>> 33) % n;
    }

    long call(int family, boolean wild, Node last) {
        int a = wild && below(2) == 0 ? INTS[below(INTS.length)] : below(8);
        int b = wild && below(2) == 0 ? (int) (random >> 20) : below(100);
        long j = wild && below(2) == 0 ? LONGS[below(LONGS.length)] : wild ? random : below(1000);
        float f = wild && below(2) == 0 ? (float) REALS[below(REALS.length)] : below(100) / 4f;
        double d = wild && below(2) == 0 ? REALS[below(REALS.length)] : below(1000) / 10d;
        int[] ints = wild && below(12) == 0 ? null : new int[wild ? below(13) : 8];
        for (int i = 0; ints != null && i < ints.length; i++) ints[i] = a + i * b;
        Node[] objects = {world.make(0, a), world.make(1, b), world.make(2, 3), last};
        for (int i = 0; i < 4; i++) objects[i].next = objects[i + 1 & 3];
        Node node = !wild ? objects[1] : below(12) == 0 ? null : objects[below(4)];
        World.reset(wild ? below(256) - 128 : below(3), objects);
        World.turn = below(1 << 20);
        if (explain) {
            System.out.println("call(" + a + ", " + b + ", " + j + "L, " + f + "f, " + d + ", " + Arrays.toString(ints) + ", "
                    + (node == null ? null : node.getClass().getName()) + ") with World.i = " + World.i);
        }
        long result;
        RuntimeException thrown = null;
        try {
            result = world.call(family, a, b, j, f, d, ints, node);
        } catch (RuntimeException e) {
            result = World.digest(thrown = e);
        }
        int state = World.digestAll() * 31 + Arrays.hashCode(ints);
        for (Node object : objects) if (Thread.holdsLock(object)) throw new AssertionError("a monitor is still held");
        if (explain) System.out.println("  " + (thrown == null ? "returns " : "throws " + thrown.getClass().getName() + " ") + result + ", leaves state " + state);
        return result * 31 + state;
    }
}
