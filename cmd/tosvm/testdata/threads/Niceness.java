import java.nio.file.*;

/** Prints how much nicer than the main thread others are, as the kernel has it. */
public class Niceness {
    static int own() {
        try {
            String stat = Files.readString(Path.of("/proc/thread-self/stat"));
            return Integer.parseInt(stat.substring(stat.lastIndexOf(')') + 2).split(" ")[16]);
        } catch (java.io.IOException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Exception {
        int base = own();
        Thread thread = new Thread(() -> {
            System.out.println(own() == Math.min(base + 2, 19));
            Thread.currentThread().setPriority(Thread.MIN_PRIORITY);
            System.out.println(own() == Math.min(base + 4, 19));
        });
        thread.setPriority(Thread.NORM_PRIORITY - 2);
        thread.start();
        thread.join();
        System.out.println(own() == base);
    }
}
