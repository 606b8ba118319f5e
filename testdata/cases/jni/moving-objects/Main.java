// C reads fields and holds arrays while another thread makes the collector move them.
public class Main extends Check {
    boolean z = true;
    byte b = -2;
    char c = '\ufffd';
    short s = -4;
    int i = -5;
    long j = -(6L << 40);
    float f = 7.5f;
    double d = -8.25;

    static volatile boolean done;

    static native int check(Main object, int[] array, int rounds);

    public static void main(String[] args) throws InterruptedException {
        System.loadLibrary("native");
        Thread collector = new Thread(() -> {
            for (int i = 0; i < 10; i++) {
                System.gc();
                java.util.concurrent.locks.LockSupport.parkNanos(3_000_000);
            }
            done = true;
        });
        collector.start();
        int wrong = 0;
        do {
            for (int length : new int[] {2, 4000, 10_000}) {
                int[] array = new int[length];
                int rounds = length == 10_000 ? 5000 : 50;
                wrong += check(new Main(), array, rounds);
                if (array[0] != rounds || array[length - 1] != rounds) wrong++;
            }
        } while (!done);
        p("wrong", wrong);
    }
}
