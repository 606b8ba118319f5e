import java.nio.file.Files;
import java.nio.file.Path;

public class Busy {
    static long spin(long x) {
        for (int i = 0; i < 20_000_000; i++) x = x * 6364136223846793005L + (x >>> 29) + i;
        return x;
    }

    // It ends in System.exit, after which the profile must still be written.
    public static void main(String[] args) throws Exception {
        Thread.sleep(200);
        long x = spin(spin(1));
        if (args.length > 0) System.out.print(ProcessHandle.current().pid() + "\n" + Files.readString(Path.of("/proc/self/maps")));
        System.exit(x == 0 ? 1 : 3);
    }
}
